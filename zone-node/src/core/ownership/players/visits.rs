//! A player's visit to an instance. The database says which instances are open, on which node, and who
//! may be in each. Getting into one is then a teleport like any other.

use tessera_proto::{
    cluster::{Admitted, job},
    stored::Visit,
};
use tessera_rules::boundary::CharacterId;
use tessera_runtime::placement;
use tessera_world::{Cell, Point, SpaceId};

use super::{Players, player::Player};
use crate::core::{
    ownership::{Context, entries::Entry},
    store::Asker,
};

impl Player {
    /// `None` unless the player's body is in a copy.
    pub fn current_visit(&self, cx: &Context) -> Option<&Visit> {
        self.visit.as_deref().filter(|_| !cx.world()[cx.body(self.slot).space].is_shared())
    }

    pub fn start_entering(&mut self, cx: &mut Context, space: SpaceId, cell: Cell) {
        if cx.entries.renew(self.character, &cx.simulation.world()[space].key, cell) {
            return;
        }
        let state = self.state(cx);
        let from_here =
            Visit { entrance_space: state.space, entrance: state.position, ..Visit::default() };
        let visit =
            Visit { arrival: Some(cell.centre().into()), ..state.visit.unwrap_or(from_here) };
        cx.simulation.halt(self.slot);
        self.start_entry(cx, space, visit, false);
    }

    /// The database has answered: moves the player into its copy, or tells it that there is no room.
    pub fn end_entry(&mut self, cx: &mut Context, Entry { space, visit, is_regrouping }: Entry) {
        let placement = cx.membership.placement();
        let copy = placement.instances().find(|(_, open)| open.id == visit.instance);
        let copy =
            copy.map(|(copy, _)| copy).filter(|&it| !placement.is_over(it, self.character, &visit));
        let is_there = self.current_visit(cx).is_some_and(|it| it.instance == visit.instance);
        match (copy, visit.arrival) {
            (Some(_), _) if is_there => self.visit = Some(visit.into()),
            (Some(copy), Some(arrival)) => {
                self.visit = Some(visit.into());
                self.teleport(cx, copy, Point::from(arrival).cell());
            }
            // The entry was called off.
            (Some(_), None) => {}
            (None, _) => {
                let here = cx.world().original(cx.body(self.slot).space);
                if is_regrouping && cx.world()[here].key == space {
                    self.put_out(cx);
                }
                cx.simulation.notify(self.slot, "There is no room there now.");
                self.handle_events(cx);
            }
        }
        self.check_visit(cx);
    }

    /// Finds the player its party's copy if it has joined a party since it came, and puts it out if
    /// its visit is over. This is due whenever the player thaws, or the roster or its party changes.
    pub fn check_visit(&mut self, cx: &mut Context) {
        let Some(visit) = self.current_visit(cx).filter(|_| self.is_playing()) else { return };
        let body = cx.body(self.slot);
        let is_over = cx.membership.placement().is_over(body.space, self.character, visit);
        if body.party().is_some_and(|party| party != visit.party)
            && !cx.entries.contains(self.character)
        {
            self.start_entry(cx, cx.world().original(body.space), visit.clone(), true);
        }
        if is_over {
            self.put_out(cx);
        }
    }

    fn start_entry(&self, cx: &mut Context, space: SpaceId, visit: Visit, is_regrouping: bool) {
        let space = cx.world()[space].key.clone();
        cx.entries.start(self.character, Entry { space, visit, is_regrouping });
        ask_for_admission(cx, self.character);
    }

    fn put_out(&mut self, cx: &mut Context) {
        let entrance =
            self.current_visit(cx).and_then(|visit| placement::entrance(visit, cx.world()));
        let entrance = entrance.map(|(space, at)| (space, at.cell()));
        let (space, cell) = entrance.unwrap_or_else(|| cx.world().start_of(self.character));
        self.teleport(cx, space, cell);
    }

    fn teleport(&mut self, cx: &mut Context, space: SpaceId, cell: Cell) {
        cx.simulation.teleport(self.slot, space, cell);
        self.handle_events(cx);
    }
}

impl Players {
    pub fn check_visits(&mut self, cx: &mut Context) {
        self.players.values_mut().for_each(|player| player.check_visit(cx));
    }

    pub fn advance_entries(&mut self, cx: &mut Context) {
        cx.entries.forget_full_buckets(cx.now_ms());
        for character in cx.entries.characters() {
            ask_for_admission(cx, character);
            self.end_entry_if_due(cx, character);
        }
    }

    /// `admitted` is `None` if the job was fenced. The node must have adopted its roster.
    pub fn finish_entering(
        &mut self,
        cx: &mut Context,
        character: CharacterId,
        admitted: Option<Admitted>,
    ) {
        let (version, now_ms) = (cx.membership.version(), cx.now_ms());
        match admitted {
            Some(admitted) => cx.entries.admit(character, &admitted, version, now_ms),
            None => _ = cx.entries.remove(character),
        }
        self.end_entry_if_due(cx, character);
    }

    fn end_entry_if_due(&mut self, cx: &mut Context, character: CharacterId) {
        if let Some(entry) = cx.entries.take_due(character, cx.now_ms())
            && let Some(player) = self.players.get_mut(&character).filter(|it| it.is_playing())
        {
            player.end_entry(cx, entry);
        }
    }
}

fn ask_for_admission(cx: &mut Context, character: CharacterId) {
    if let Some(open) = cx.entries.take_request(&cx.simulation, &cx.membership, character) {
        cx.jobs.ask(Asker::OpeningInstance(character), job::Kind::OpenInstance(open));
    }
}
