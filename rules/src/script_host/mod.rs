//! What players and monsters share: running hooks, fighting with them, and performing the commands
//! that they give.

mod combat;
mod commands;

use std::mem;

use tessera_proto::{
    client::{ChatChannel, ChatLine},
    game::{ScriptCommand, script_command::Kind},
};

pub(crate) use self::{combat::Combat, commands::Commands};
use crate::{
    boundary::{Action, Effect, EntityId, Turn},
    creature::{Creature, Wound},
    player::{AbandonedCall, Progress, Uncommitted},
    script::{Handler, HookEvent, Own, Reads, Reply, Stopped},
};

pub(crate) trait ScriptHost: Sized {
    fn creature(&mut self) -> &mut Creature;

    fn own<'a>(&'a self, turn: &Turn<'a>) -> Own<'a>;

    /// Whether it takes no harm from that entity.
    fn evades(&self, turn: &Turn, source: EntityId) -> bool;

    /// What the creature does about a wound, before any hook runs.
    fn react_to_wound(&mut self, turn: &mut Turn, wound: Wound);

    /// Performs a command that is only for players, or only for monsters.
    fn perform_specific(&mut self, turn: &mut Turn, kind: Kind);

    /// Ends all that hides it.
    fn reveal(&mut self, turn: &mut Turn) {
        self.creature().reveal(turn.world);
    }

    /// Lets the creature end the attacks that a safe area or a party has called off.
    fn watch(&mut self, turn: &mut Turn) {
        self.creature().watch(turn, None);
    }

    /// What a transaction that is being committed will write. Only a player makes one.
    fn uncommitted(&mut self) -> Option<&mut Uncommitted> {
        None
    }

    /// Calls every hook for the hook event. Returns whether one of them returned true.
    #[inline]
    fn hook(&mut self, turn: &mut Turn, event: &HookEvent) -> bool {
        if turn.handlers(event).is_empty() {
            return false;
        }
        // Otherwise a player could leave an area before the hook that reads has heard it enter.
        if event.keeps_its_turn() && turn.has_abandoned_call() {
            turn.act(Action::Fetch(AbandonedCall::of_event(event, Progress::default()).into()));
            return false;
        }
        self.resume_hook(turn, event, Progress::default())
    }

    /// The same, from where an earlier call was abandoned. The hooks after one that is abandoned
    /// wait for it, so that they keep their order.
    fn resume_hook(&mut self, turn: &mut Turn, event: &HookEvent, mut progress: Progress) -> bool {
        let mut is_taken = false;
        for (place, handler) in turn.handlers(event).iter().enumerate().skip(progress.place) {
            match self.call(turn, handler, event, &mem::take(&mut progress.reads)) {
                Ok(reply) => {
                    is_taken |= reply.flag == Some(true);
                    self.dispatch(turn, reply.commands);
                }
                Err(Stopped::Failed(_)) => {}
                Err(Stopped::Abandoned(reads)) => {
                    let call = AbandonedCall::of_event(event, Progress { place, reads: *reads });
                    turn.act(Action::Fetch(call.into()));
                    break;
                }
            }
        }
        is_taken
    }

    fn call(
        &mut self,
        turn: &mut Turn,
        handler: &Handler,
        event: &HookEvent,
        reads: &Reads,
    ) -> Result<Reply, Stopped> {
        let (own, mut same_rng) = (self.own(turn), turn.rng.clone());
        let scripts = turn.scripts.expect("the handler is theirs");
        let reply = scripts.call(handler, turn, own, event, reads)?;
        // The commands of an item's hook are not done now. They wait for the item to be spent.
        let is_deferred = matches!(event, HookEvent::Use(_)) && reply.flag != Some(false);
        let touched = self.uncommitted().filter(|it| it.is_written_by(turn.me.id, &reply.commands));
        if let Some(mut uncommitted) = touched.filter(|_| !is_deferred).map(mem::take) {
            let own = self.own(turn);
            let mut again = Turn { actions: &mut Vec::new(), rng: &mut same_rng, ..*turn };
            uncommitted.rerun(&mut again, handler, own, event, reads);
            *self.uncommitted().expect("it was just taken") = uncommitted;
        }
        Ok(reply)
    }

    /// Performs the commands for this entity, and sends the others to their targets as effects.
    fn dispatch(&mut self, turn: &mut Turn, mut commands: Vec<(EntityId, Kind)>) {
        // A transaction goes last. Otherwise a later `set` of the same call would count as a
        // change, and the transaction would be refused.
        commands.sort_by_key(|(_, kind)| matches!(kind, Kind::Transact(_)));
        for (target, kind) in commands {
            if target == turn.me.id {
                self.perform(turn, turn.command(kind));
            } else {
                turn.order(target, kind);
            }
        }
    }

    fn fire_timers(&mut self, turn: &mut Turn) {
        if turn.scripts.is_none() && self.creature().memory.alarm_ms().is_none() {
            return;
        }
        for name in self.creature().memory.due_timers(turn.now_ms) {
            if let Some(data) = self.creature().memory.take_timer(turn.now_ms, &name) {
                self.hook(turn, &HookEvent::Timer(&name, data.as_ref()));
            }
        }
    }
}

impl<'a> Turn<'a> {
    #[inline]
    pub(crate) fn handlers(&self, event: &HookEvent) -> &'a [Handler] {
        self.scripts.map_or(&[], |scripts| scripts.handlers(self, event))
    }

    /// Sends another entity a script command.
    pub(crate) fn order(&mut self, target: EntityId, kind: Kind) {
        self.act(Action::Send { target, effect: Effect::ScriptCommand(self.command(kind)) });
    }

    pub(crate) fn command(&self, kind: Kind) -> ScriptCommand {
        let source_character = self.me.character().unwrap_or(0);
        ScriptCommand { source: self.me.id, source_character, kind: Some(kind) }
    }

    fn has_abandoned_call(&self) -> bool {
        self.me.character().is_some_and(|character| {
            self.view.has_abandoned_call(character)
                || self.actions.iter().any(|it| matches!(it, Action::Fetch(_)))
        })
    }

    /// A chat line from this entity.
    pub(crate) fn line(&self, channel: ChatChannel, text: String) -> ChatLine {
        let from = self.me.name(self.world).into();
        // Only those who see it hear its near chat.
        let entity =
            if channel == ChatChannel::Near { self.me.id } else { self.public_id(self.me.id) };
        ChatLine { channel: channel.into(), from, text, entity, label: String::new() }
    }

    pub(crate) fn complain(&self, excess: &str) {
        self.complain_in_detail(excess, "");
    }

    fn complain_in_detail(&self, excess: &str, detail: &str) {
        if let Some(scripts) = self.scripts {
            let kind = &self.world[self.me.archetype].key;
            let text = format!("a script was refused, since a `{kind}` would have {excess}");
            scripts.complain_in_detail(text, detail);
        }
    }
}
