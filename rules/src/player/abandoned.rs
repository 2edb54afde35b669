//! A player's hook that has read what was not loaded, and so is to run again once it is.

use tessera_proto::{
    client::{ResultCode, ScriptValue, Stack, command::Action as Command},
    game::{Callback, Found, Query},
    stored::ScriptMessage,
};

use super::Player;
use crate::{
    boundary::{Answer, Turn},
    script::{HookEvent, Reads},
    script_host::ScriptHost,
};

/// It names content by key, since the world may be reloaded while it waits.
#[derive(Clone, Debug)]
pub struct AbandonedCall {
    occasion: Occasion,
    progress: Progress,
}

/// How far the hooks of one event have got.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress {
    /// Of the hook that is to run next, among the event's hooks. Those before it have taken effect.
    /// A reload keeps the number, since a hook has no name.
    pub place: usize,
    pub reads: Reads,
}

/// A [`HookEvent`] that owns its data.
#[derive(Clone, Debug)]
enum Occasion {
    /// It is checked again, since the player may have moved or died meanwhile.
    Command {
        command: Command,
        has_operation: bool,
    },
    Enter,
    Leave,
    Reload,
    Respawn,
    Level(u32),
    Equip(Box<Stack>),
    Unequip(Box<Stack>),
    Area(String),
    AreaLeft(String),
    Kill(String),
    Timer(String, Option<ScriptValue>),
    Done(Callback, ResultCode),
    Message(ScriptMessage),
    Signal(ScriptMessage),
}

impl AbandonedCall {
    pub(super) fn of_command(command: &Command, has_operation: bool, progress: Progress) -> Self {
        Self { occasion: Occasion::Command { command: command.clone(), has_operation }, progress }
    }

    pub(crate) fn of_event(event: &HookEvent, progress: Progress) -> Self {
        let occasion = match *event {
            HookEvent::Enter => Occasion::Enter,
            HookEvent::Leave => Occasion::Leave,
            HookEvent::Reload => Occasion::Reload,
            HookEvent::Respawn => Occasion::Respawn,
            HookEvent::Level(level) => Occasion::Level(level),
            HookEvent::Equip(stack) => Occasion::Equip(stack.clone().into()),
            HookEvent::Unequip(stack) => Occasion::Unequip(stack.clone().into()),
            HookEvent::Area(area) => Occasion::Area(area.into()),
            HookEvent::AreaLeft(area) => Occasion::AreaLeft(area.into()),
            HookEvent::Kill(monster) => Occasion::Kill(monster.into()),
            HookEvent::Timer(name, data) => Occasion::Timer(name.into(), data.cloned()),
            HookEvent::Done(callback, code) => Occasion::Done(callback.clone(), code),
            HookEvent::Message(message) => Occasion::Message(message.clone()),
            HookEvent::Signal(message) => Occasion::Signal(message.clone()),
            HookEvent::Interact(_)
            | HookEvent::Use(_)
            | HookEvent::Request(..)
            | HookEvent::Command { .. } => {
                unreachable!("the command itself is kept")
            }
            HookEvent::Damage { .. }
            | HookEvent::Before(_)
            | HookEvent::Allow(_)
            | HookEvent::Cast(_)
            | HookEvent::Heal { .. }
            | HookEvent::Pulse(_)
            | HookEvent::Hit(_)
            | HookEvent::Hurt(_)
            | HookEvent::Death { .. }
            | HookEvent::Loot { .. }
            | HookEvent::Spawn
            | HookEvent::Home
            | HookEvent::Think => unreachable!("these hooks cannot read"),
        };
        Self { occasion, progress }
    }

    /// What the node is to fetch.
    pub fn queries(&self) -> &[Query] {
        self.progress.reads.missing()
    }
}

impl Player {
    /// See [`Mind::resume`](crate::boundary::Mind::resume).
    pub fn resume(
        &mut self,
        turn: &mut Turn,
        call: AbandonedCall,
        found: Vec<Found>,
    ) -> Option<Answer> {
        let AbandonedCall { occasion, mut progress } = call;
        progress.reads.load(found);
        let event = match &occasion {
            Occasion::Command { command, has_operation } => {
                return Some(self.decide(turn, command, *has_operation, None, progress));
            }
            Occasion::Enter => HookEvent::Enter,
            Occasion::Leave => HookEvent::Leave,
            Occasion::Reload => HookEvent::Reload,
            Occasion::Respawn => HookEvent::Respawn,
            Occasion::Level(level) => HookEvent::Level(*level),
            Occasion::Equip(stack) => HookEvent::Equip(stack),
            Occasion::Unequip(stack) => HookEvent::Unequip(stack),
            Occasion::Area(area) => HookEvent::Area(area),
            Occasion::AreaLeft(area) => HookEvent::AreaLeft(area),
            Occasion::Kill(monster) => HookEvent::Kill(monster),
            Occasion::Timer(name, data) => HookEvent::Timer(name, data.as_ref()),
            Occasion::Done(callback, code) => HookEvent::Done(callback, *code),
            Occasion::Message(message) => HookEvent::Message(message),
            Occasion::Signal(message) => HookEvent::Signal(message),
        };
        self.resume_hook(turn, &event, progress);
        self.end_turn(turn);
        None
    }
}
