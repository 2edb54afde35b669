//! What wounds and scripts make a player do.

use tessera_proto::{client::server_message::Body as Message, game::script_command::Kind};

use super::{Player, Uncommitted};
use crate::{
    boundary::{Action, EntityId, Turn},
    creature::{Creature, Wound},
    script::Own,
    script_host::ScriptHost,
};

impl ScriptHost for Player {
    fn creature(&mut self) -> &mut Creature {
        &mut self.creature
    }

    fn own<'a>(&'a self, turn: &Turn<'a>) -> Own<'a> {
        Own {
            creature: &self.creature,
            level: self.level(turn.world),
            experience: self.experience,
            inventory: Some(&self.inventory),
            skills: self.skills.known(),
            is_fighting: self.is_in_combat(),
        }
    }

    fn evades(&self, _: &Turn, _: EntityId) -> bool {
        false
    }

    fn react_to_wound(&mut self, turn: &mut Turn, _: Wound) {
        self.enter_combat(turn);
    }

    fn watch(&mut self, turn: &mut Turn) {
        self.creature.watch(turn, Some(&self.inventory));
    }

    fn uncommitted(&mut self) -> Option<&mut Uncommitted> {
        Some(&mut self.uncommitted)
    }

    fn perform_specific(&mut self, turn: &mut Turn, kind: Kind) {
        match kind {
            Kind::Experience(experience) => self.gain_experience(turn, experience),
            Kind::Learn(skill) => self.skills.learn(turn, self.profile.class(turn.world), skill),
            Kind::Forget(skill) => {
                self.skills.forget(turn.world, self.profile.class(turn.world), skill)
            }
            Kind::Tell(text) => turn.act(Action::notice(text)),
            Kind::Send(custom) => turn.act(Action::Tell(Message::Custom(custom))),
            Kind::Transact(script_transaction) => turn.act(Action::Transact(
                self.prepare_script_transaction(turn, *script_transaction).into(),
            )),
            Kind::Join(join) => self.channels.join(turn, join),
            Kind::Leave(channel) => self.channels.leave(turn, &self.inventory, channel),
            Kind::Ignore(ignoring) => self.channels.ignore(turn, ignoring.names),
            _ => {}
        }
    }
}
