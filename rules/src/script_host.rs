//! What players and monsters share for scripts: running hooks, and performing the commands that the
//! hooks give.

use std::{mem, slice};

use tessera_proto::{
    client::{ChatChannel, ChatLine, event::Kind as Event},
    game::{Hit, Order, ScriptCommand, script_command::Kind},
};
use tessera_world::{BuffId, Cell, SkillId};

use crate::{
    boundary::{Action, DoorId, Effect, EntityId, Turn},
    creature::{
        Aim, Attack, Cause, Creature, Source, Wound,
        memory::{TIMERS_MAX, VARIABLE_BYTES_MAX},
    },
    player::{AbandonedCall, Progress, Uncommitted},
    script::{Handler, HitDetails, HookEvent, Own, Reads, Reply, Stopped},
};

/// The most that a script's formula can make of a hit.
const DAMAGE_MAX: f64 = 1e12;

pub(crate) trait ScriptHost {
    fn creature(&mut self) -> &mut Creature;

    fn own(&self, turn: &Turn) -> Own<'_>;

    /// Whether it takes no harm from that entity.
    fn evades(&self, turn: &Turn, source: EntityId) -> bool;

    /// What the creature does about a wound, before any hook runs.
    fn react_to_wound(&mut self, turn: &mut Turn, wound: Wound);

    /// Performs a command that is only for players, or only for monsters.
    fn perform_specific(&mut self, turn: &mut Turn, kind: Kind);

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
        let (source, source_character) = (turn.me.id, turn.me.character().unwrap_or(0));
        for (target, kind) in commands {
            let command = ScriptCommand { source, source_character, kind: Some(kind) };
            if target == source {
                self.perform(turn, command);
            } else {
                turn.act(Action::Send { target, effect: Effect::ScriptCommand(command) });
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

    fn take_hit(&mut self, turn: &mut Turn, hit: &Hit) {
        let id = turn.world.skill_id(&hit.skill).filter(|_| self.creature().is_alive());
        let source = Source::new(hit.source, hit.source_character);
        let attack = Attack { source, made_ms: hit.made_ms, is_skill: true };
        let Some(id) = id.filter(|_| attack.may_harm(turn, self.own(turn).inventory)) else {
            return;
        };
        self.blaming(turn, attack, turn.world[id].buff, |it, turn| it.land_hit(turn, id, hit));
    }

    /// Runs `land`, and then blames the attacker for `own_buff` and for the harmful buffs that
    /// hooks have added. A hook's buff that also helps, such as a rage, counts as the victim's own.
    fn blaming(
        &mut self,
        turn: &mut Turn,
        attack: Attack,
        own_buff: Option<BuffId>,
        land: impl FnOnce(&mut Self, &mut Turn),
    ) {
        let before = self.creature().harmful_buffs(turn.world);
        land(self, turn);
        for new @ (buff, _) in self.creature().harmful_buffs(turn.world) {
            if own_buff == Some(buff) || !(before.contains(&new) || turn.world[buff].is_helpful()) {
                self.creature().blame(turn, buff, attack);
            }
        }
    }

    fn land_hit(&mut self, turn: &mut Turn, id: SkillId, hit: &Hit) {
        let (base, attack) = (turn.world[id].damage, hit.attack);
        let (defence, is_evaded) = (self.creature().stats.defence(), self.evades(turn, hit.source));
        let damage = if is_evaded || base == 0 { 0 } else { (base + attack - defence).max(1) };
        let mut details = HitDetails { source: hit.source, cause: &hit.skill, damage };

        let formula = |details| HookEvent::Damage { hit: details, base, attack, defence };
        for handler in if is_evaded { &[] } else { turn.handlers(&formula(details)) } {
            if let Ok(Reply { number, commands, .. }) =
                self.call(turn, handler, &formula(details), &Reads::default())
            {
                details.damage =
                    number.map_or(details.damage, |it| it.clamp(0.0, DAMAGE_MAX).round() as i64);
                self.dispatch(turn, commands);
            }
        }
        if self.creature().is_alive() {
            let wound = self.creature().take_hit(turn, id, hit, details.damage, is_evaded);
            self.take_wound(turn, wound);
            if !is_evaded {
                self.hook(turn, &HookEvent::Hit(HitDetails { damage: wound.damage, ..details }));
            }
        }
    }

    fn take_wound(&mut self, turn: &mut Turn, wound: Wound) {
        self.react_to_wound(turn, wound);
        let (source, damage) = (wound.source.entity, wound.damage);
        let cause = match wound.cause {
            _ if wound.is_fatal => {
                self.hook(turn, &HookEvent::Death { killer: source });
                return;
            }
            Cause::Skill(id) => &turn.world[id].key,
            Cause::Buff(id) => &turn.world[id].key,
            // A script's damage runs no `on_hurt`. Otherwise two hooks could hurt each other
            // without end.
            Cause::Script => return,
        };
        if damage > 0 && self.creature().is_alive() {
            let event = HookEvent::Hurt(HitDetails { source, cause, damage });
            match wound.lingering {
                Some(attack) => {
                    self.blaming(turn, attack, None, |it, turn| _ = it.hook(turn, &event))
                }
                None => _ = self.hook(turn, &event),
            }
        }
    }

    /// Adds a buff that a script gives. A harmful buff is an attack, unless it comes from the
    /// entity itself or from an NPC.
    fn take_buff(&mut self, turn: &mut Turn, id: BuffId, source: Source) {
        let is_of_an_npc =
            turn.view.body(source.entity).is_some_and(|it| it.is_bystander(turn.world));
        if source.entity == turn.me.id || is_of_an_npc || !turn.world[id].is_harmful() {
            return self.creature().add_buff(turn, id, source);
        }
        let attack = Attack { source, made_ms: turn.now_ms, is_skill: false };
        if attack.may_harm(turn, None) {
            self.creature().add_buff(turn, id, source);
            self.creature().blame(turn, id, attack);
        }
    }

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
                    creature.hurt(turn, source, Cause::Script, &amount.cause, amount.health);
                self.take_wound(turn, wound);
            }
            Kind::Heal(amount) => creature.heal(turn, &amount.cause, amount.health),
            Kind::AddBuff(key) if is_alive => {
                world.buff_id(&key).into_iter().for_each(|id| self.take_buff(turn, id, source))
            }
            Kind::RemoveBuff(key) => {
                world.buff_id(&key).into_iter().for_each(|id| creature.remove_buff(world, id))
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
                let aim = Aim::from(cast.aim);
                if world
                    .skill_id(&cast.skill)
                    .is_some_and(|id| creature.use_skill(turn, id, aim).is_ok())
                {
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
            Kind::TransactForWorld(transaction) => {
                turn.act(Action::TransactForWorld(transaction.into()))
            }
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

impl<'a> Turn<'a> {
    #[inline]
    pub(crate) fn handlers(&self, event: &HookEvent) -> &'a [Handler] {
        self.scripts.map_or(&[], |scripts| scripts.handlers(self, event))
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
        ChatLine { channel: channel.into(), from, text, entity: self.me.id, label: String::new() }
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
