//! Performs the script commands that work alike for every creature.

use std::slice;

use tessera_proto::{
    client::{ChatChannel, event::Kind as Event},
    game::{Order, ScriptCommand, script_command::Kind},
};
use tessera_world::Cell;

use super::{Combat, ScriptHost};
use crate::{
    boundary::{Action, DoorId, Turn},
    creature::{
        Cause, Source,
        memory::{BONUS_BYTES_MAX, TIMERS_MAX, VARIABLE_BYTES_MAX},
    },
    script::HookEvent,
};

impl<T: ScriptHost> Commands for T {}

pub(crate) trait Commands: ScriptHost {
    /// A command does nothing if it names content that a reload has since removed.
    fn perform(
        &mut self,
        turn: &mut Turn,
        ScriptCommand { source, source_character, kind }: ScriptCommand,
    ) {
        let Some(kind) = kind else { return };
        if let Some(uncommitted) = self.uncommitted()
            && !(source == turn.me.id && matches!(kind, Kind::Set(_)))
        {
            uncommitted.overwrite(&kind);
        }
        let (world, source) = (turn.world, Source::new(source, source_character));
        let is_evaded = self.evades(turn, source.entity);
        let creature = self.creature();
        let is_alive = creature.is_alive();
        match kind {
            Kind::Set(set) => match creature.memory.excess_with(slice::from_ref(&set)) {
                None => creature.memory.set(set),
                Some(bytes) => turn.complain_in_detail(
                    &format!("over {VARIABLE_BYTES_MAX} bytes of variables"),
                    &format!(": {bytes} with `{}`", set.name),
                ),
            },
            Kind::Timer(timer) => {
                if !creature.memory.set_timer(turn.now_ms, timer) {
                    turn.complain(&format!("over {TIMERS_MAX} timers"));
                }
            }
            Kind::Hurt(amount) if is_alive && !is_evaded => {
                let wound =
                    creature.hurt(turn, source, Cause::Script, &amount.cause, amount.health.into());
                self.take_wound(turn, wound);
            }
            Kind::Heal(amount) => creature.heal(turn, &amount.cause, amount.health),
            Kind::AddBuff(key) if is_alive => {
                world.buff_id(&key).into_iter().for_each(|id| self.take_buff(turn, id, source))
            }
            Kind::RemoveBuff(key) => creature.end_buffs(world, |buff| buff.key == key),
            Kind::Dispel(tag) => creature.end_buffs(world, |buff| buff.has_tag(&tag)),
            Kind::Bonus(bonus) => {
                if !creature.set_bonus(world, bonus) {
                    turn.complain(&format!("over {BONUS_BYTES_MAX} bytes of bonuses"));
                }
            }
            Kind::Faction(key) if turn.me.owner().is_none() => {
                creature.faction = world.faction_id(&key)
            }
            Kind::Order(order) if order == Order::Hide as i32 => creature.is_hiding = is_alive,
            Kind::Order(order) if order == Order::Reveal as i32 => self.reveal(turn),
            Kind::Spawn(spawn) => turn.act(Action::Spawn(spawn.into())),
            Kind::SpawnPet(spawn) => turn.act(Action::SpawnPet(spawn.into())),
            Kind::SpawnLoot(loot) => turn.act(Action::SpawnLoot(loot.into())),
            Kind::RemoveLoot(heap) => {
                if turn.other(heap).is_some_and(|body| body.item(world).is_some()) {
                    turn.act(Action::RemoveLoot(heap));
                }
            }
            Kind::Teleport(to) => {
                let Some(space) = world.space_id(&to.space) else { return };
                if turn.me.character().is_some() || space == world.original(turn.me.space) {
                    creature.break_cast();
                    turn.act(Action::Teleport { space, cell: to.cell.unwrap_or_default().into() });
                }
            }
            Kind::WalkTo(_) | Kind::Cast(_) if turn.has_jumped() => {
                turn.complain("walked or cast straight after a `teleport`: start a timer")
            }
            Kind::WalkTo(goal) if is_alive && !creature.is_pushed(turn.now_ms) => {
                let goal = Cell::from(goal);
                if world[turn.me.space].grid().contains(goal) {
                    creature.break_cast();
                    turn.act(Action::WalkTo(goal));
                }
            }
            Kind::Order(order) if order == Order::Stop as i32 => {
                if is_alive && !creature.is_pushed(turn.now_ms) {
                    turn.act(Action::Halt);
                }
            }
            Kind::Cast(cast) if is_alive => {
                let skill = world.skill_id(&cast.skill);
                if skill.is_some_and(|id| self.cast(turn, id, cast.aim.into()).is_ok()) {
                    self.perform_specific(turn, Kind::Cast(cast));
                }
            }
            Kind::Say(text) => turn.act(Action::Say(turn.line(ChatChannel::Near, text))),
            Kind::Show(custom) => turn.act(Action::Show(Event::Custom(custom))),
            Kind::SetDoor(set) => {
                let door = DoorId::find(world, turn.me.space, &set.door);
                door.into_iter()
                    .for_each(|door| turn.act(Action::MoveDoor { door, open: set.open }));
            }
            Kind::TransactForWorld(transaction) => turn.act(Action::TransactForWorld(transaction)),
            Kind::Publish(publication) => turn.act(Action::Publish(publication.into())),
            Kind::Done(result) => {
                let code = result.code();
                result
                    .callback
                    .iter()
                    .for_each(|it| _ = self.hook(turn, &HookEvent::Done(it, code)));
            }
            Kind::Hurt(_) | Kind::AddBuff(_) | Kind::WalkTo(_) | Kind::Cast(_) => {}
            other => self.perform_specific(turn, other),
        }
    }
}
