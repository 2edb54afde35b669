//! What scripts have to say before a command takes effect: `game.before`, and chat commands.

use tessera_proto::client::{Chat, ChatChannel, ResultCode, Unequip, command::Action as Command};

use super::{PendingTransaction, Player, Progress, allowances::Allowance, requests::Halt};
use crate::{
    boundary::Turn,
    script::{HookEvent, Reads},
    script_host::ScriptHost,
};

impl Player {
    /// To be called once the built-in rules have allowed the command. A hook that fails refuses it,
    /// since it may be what guards the command.
    pub(super) fn screen(&mut self, turn: &mut Turn, command: &Command) -> Result<(), ResultCode> {
        if turn.scripts.is_none() {
            return Ok(());
        }
        if let Some(stack) = self.displaced_by(turn, command) {
            self.screen(turn, &Command::Unequip(Unequip { stack }))?;
        }
        let (event, was_alive) = (HookEvent::Before(command), self.creature.is_alive());
        for handler in turn.handlers(&event) {
            self.check_stack(command)?;
            let reply = self.call(turn, handler, &event, &Reads::default());
            let reply = reply.map_err(|_| ResultCode::ScriptFailed)?;
            self.charge_for_jobs(turn, &reply.commands, true);
            self.dispatch(turn, reply.commands);
            if reply.flag == Some(false) {
                return Err(ResultCode::Refused);
            }
        }
        if was_alive { self.check_alive() } else { Ok(()) }
    }

    /// The worn stack that equipping would take off.
    fn displaced_by(&self, turn: &Turn, command: &Command) -> Option<u64> {
        let Command::Equip(equip) = command else { return None };
        let slot = turn.world[self.item_of(turn, equip.stack).ok()?].slot.as_ref()?;
        self.worn.iter().find(|it| it.worn == *slot && it.id != equip.stack).map(|it| it.id)
    }

    /// Otherwise only the database would check it, and no hook could be told what the stack is.
    fn check_stack(&self, command: &Command) -> Result<(), ResultCode> {
        let stack = match command {
            Command::Drop(drop) if drop.stack != 0 => drop.stack,
            Command::Unequip(unequip) => unequip.stack,
            _ => return Ok(()),
        };
        self.inventory.stacks.iter().find(|it| it.id == stack).map(drop).ok_or(ResultCode::NotOwned)
    }

    /// Runs a chat command, or else speaks the line. In a world with chat commands, no line that
    /// starts with a slash is spoken: a mistyped command may hold what others are not to read.
    pub(super) fn chat(
        &mut self,
        turn: &mut Turn,
        (command, chat): (&Command, &Chat),
        progress: Progress,
    ) -> Result<Option<PendingTransaction>, Halt> {
        let has_commands = turn.scripts.is_some_and(|scripts| scripts.has_chat_commands());
        let slashed = chat.text.trim().strip_prefix('/').filter(|_| has_commands);
        if let Some(line) = slashed {
            let (name, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let name = name.to_lowercase();
            let event = HookEvent::Command { name: &name, text: text.trim_start() };
            if !turn.handlers(&event).is_empty() && self.may_give(turn, &name) {
                if !self.allowances.has(Allowance::Database, turn.now_ms) {
                    return Err(ResultCode::TooEarly.into());
                }
                return self.answer(turn, &event, progress);
            }
        }
        self.screen(turn, command)?;
        match chat.channel() {
            _ if slashed.is_some() => Err(ResultCode::UnknownCommand.into()),
            ChatChannel::Whisper | ChatChannel::World => Err(Halt::Relay),
            _ => Ok(self.channels.speak(turn, &self.inventory, chat).map(|()| None)?),
        }
    }

    /// A command for everyone has no such hook. What the hook does is dropped.
    fn may_give(&mut self, turn: &mut Turn, command: &str) -> bool {
        let event = HookEvent::Allow(command);
        turn.handlers(&event).iter().all(|handler| {
            let own = self.own(turn);
            let scripts = turn.scripts.expect("the handler is theirs");
            let reply = scripts.call(handler, turn, own, &event, &Reads::default());
            reply.is_ok_and(|reply| reply.flag == Some(true))
        })
    }
}
