//! From a destination to a route. Nothing walks without one.

use std::{collections::BTreeMap, mem};

use tessera_proto::cluster::{ClosedDoors, PathAnswer, PathQuery};
use tessera_rules::boundary::{CharacterId, Stimulus};
use tessera_world::{
    Cell, Movement, Point,
    path::{Detour, Route, Search, TICK_BUDGET},
};

use super::{Alarm, Event, PlayerEvent, Simulation, Slot, path_work::PathWork, route};

/// A player's search is tried in the tick up to here, where it costs less than a round trip.
const TICK_SEARCH_CELLS: u32 = 32;
/// How far a walker goes on while a pathfind node works, so that it need not pause.
const COAST_MS: u64 = 150;
/// After this long a query is sent again. An answer to either sending will do.
const ROUTE_TIMEOUT_MS: u64 = 1000;

#[derive(Clone, Copy)]
pub struct Request {
    id: u64,
    start: Cell,
    pub goal: Cell,
    pub limit: Option<Limit>,
}

/// The terms of an approach.
#[derive(Clone, Copy)]
pub struct Limit {
    pub beside: bool,
    pub path_cells_max: u16,
}

pub struct Routing {
    search: Search,
    pub detour: Detour,
    /// At most one per entity.
    awaited: BTreeMap<u64, Slot>,
    /// Each with the player that asked, or `None` for a monster.
    unsent: Vec<(PathQuery, Option<CharacterId>)>,
    /// Queries that are sent again only so that their answers make room for their player's next.
    reminders: Vec<PathQuery>,
    work: PathWork,
}

impl Routing {
    pub fn new(movement: Movement) -> Self {
        Self {
            search: Search::new(movement),
            detour: Detour::default(),
            awaited: BTreeMap::new(),
            unsent: Vec::new(),
            reminders: Vec::new(),
            work: PathWork::default(),
        }
    }

    fn take_queries(&mut self, now_ms: u64) -> Vec<PathQuery> {
        self.work.forget_old(now_ms);
        let mut queries = mem::take(&mut self.reminders);
        for (query, player) in self.unsent.drain(..) {
            if self.awaited.contains_key(&query.id) {
                player.into_iter().for_each(|player| self.work.sent(now_ms, player, &query));
                queries.push(query);
            }
        }
        queries
    }

    pub fn forget(&mut self, request: Request) {
        self.awaited.remove(&request.id);
    }
}

impl Simulation {
    /// The path queries to send now, with the doors that they must go round.
    pub fn take_path_queries(&mut self) -> (Vec<PathQuery>, Vec<ClosedDoors>) {
        let queries = self.routing.take_queries(self.now_ms);
        let closed_doors = self.doors.closed_for(&self.world, &queries);
        (queries, closed_doors)
    }

    pub fn awaits_route(&self, id: u64) -> bool {
        self.routing.awaited.contains_key(&id)
    }

    /// How often `may_walk_to` has said no.
    pub fn refused_walks(&self) -> u64 {
        self.lasting.refused_walks
    }

    /// False if the walk needs a path query, and the player has too many unanswered.
    pub fn may_walk_to(&mut self, slot: Slot, goal: Cell) -> bool {
        let player = self.character_of(slot).expect("only a player's queries are counted");
        if self.routing.work.has_room(player) || self.search_in_tick(slot, goal).is_some() {
            return true;
        }
        self.lasting.refused_walks += 1;
        // Its queries may have been lost. The shell does not repeat one that is still being searched.
        let Routing { work, reminders, .. } = &mut self.routing;
        for query in
            Vec::from_iter(work.overdue(player, self.now_ms.saturating_sub(ROUTE_TIMEOUT_MS)))
        {
            work.sent(self.now_ms, player, &query);
            reminders.push(query);
        }
        false
    }

    /// A player sets off at once if the search is short.
    pub(super) fn walk_to(&mut self, slot: Slot, goal: Cell) {
        if let Some(avatar) = &mut self.actors[slot].avatar {
            let position = self.scene[slot].body.motion.position_at(self.now_ms);
            avatar.validator.allow(self.now_ms, [position, goal.centre()], self.now_ms);
            if let Some(found) = self.search_in_tick(slot, goal) {
                let corners = self.join_route(slot, position, found.corners);
                return self.follow(slot, corners);
            }
        }
        self.request_route(slot, goal, None);
    }

    fn search_in_tick(&mut self, slot: Slot, goal: Cell) -> Option<Route> {
        let body = &self.scene[slot].body;
        let (terrain, position) =
            (self.doors.terrain(body.space), body.motion.position_at(self.now_ms));
        // A client's goal may be anywhere, even where distances overflow.
        let goal = Some(goal).filter(|&goal| terrain.grid().contains(goal))?;
        let start = route::first_cell(terrain.grid(), self.world.movement, position, goal);
        if start.reach(goal) > TICK_SEARCH_CELLS {
            return None;
        }
        self.routing.search.route_within(terrain, start, goal, TICK_BUDGET).ok()?
    }

    pub(super) fn request_route(&mut self, slot: Slot, goal: Cell, limit: Option<Limit>) {
        let coast =
            route::cut_short(&self.scene[slot].body.motion, self.now_ms, self.now_ms + COAST_MS);
        self.follow(slot, coast);
        self.abandon_walk(slot);

        let body = &self.scene[slot].body;
        let start = route::first_cell(
            self.doors.grid(body.space),
            self.world.movement,
            body.motion.end(),
            goal,
        );
        self.lasting.last_path_query += 1;
        let request = Request { id: self.lasting.last_path_query, start, goal, limit };
        self.routing.awaited.insert(request.id, slot);
        self.actors[slot].walk.request = Some(request);
        self.events.push_back(match self.character_of(slot) {
            Some(character) => Event::Player(character, PlayerEvent::RouteRequested(request.id)),
            None => Event::RouteRequested(slot, request.id),
        });
        self.send_query(slot);
    }

    /// A monster that nobody is near gives up instead, so that it can sleep.
    pub(super) fn route_overdue(&mut self, slot: Slot) {
        if self.scene.is_watched(slot) {
            self.send_query(slot);
        } else {
            self.abandon_walk(slot);
        }
    }

    fn send_query(&mut self, slot: Slot) {
        let player = self.actors.character_of(slot);
        let walk = &mut self.actors[slot].walk;
        let Some(Request { id, start, goal, .. }) = walk.request else { return };
        let space = self.world[self.scene[slot].body.space].key.clone();
        let query = PathQuery {
            id,
            space,
            start: Some(start.into()),
            goal: Some(goal.into()),
            trace: None,
        };
        self.routing.unsent.push((query, player));
        self.timers.reset(
            &mut walk.timer,
            self.now_ms + ROUTE_TIMEOUT_MS,
            Alarm::RouteOverdue(slot),
        );
    }

    pub fn receive_route(&mut self, answer: PathAnswer) {
        self.routing.work.answered(answer.id);
        let Some(&slot) = self.routing.awaited.get(&answer.id) else { return };
        let request = self.actors[slot].walk.request.expect("it is awaited");
        let cells = Vec::from_iter(answer.corners.into_iter().map(Cell::from));
        let centres = cells.iter().map(|cell| cell.centre());
        if self.meets_a_door(self.scene[slot].body.space, request.start.centre(), centres) {
            // The door closed while the query was out.
            return self.request_route(slot, request.goal, request.limit);
        }
        let length_cells: u32 = cells.array_windows().map(|[from, to]| from.reach(*to)).sum();
        let is_too_long =
            request.limit.is_some_and(|limit| length_cells > limit.path_cells_max.into());
        let reaches = cells.last() == Some(&request.goal) && !is_too_long;

        let from = self.scene[slot].body.motion.end();
        let corners = match request.limit {
            _ if is_too_long => Vec::new(),
            Some(Limit { beside: true, path_cells_max: cells_max }) if reaches => {
                self.chase_route(slot, from, cells, request, cells_max)
            }
            _ => self.join_route(slot, from, cells),
        };
        self.walk_on(slot, corners);
        self.react(slot, Stimulus::Routed { reaches });
    }

    /// Ends beside the goal. If bodies are in the way, it goes round them, or as near as it can.
    fn chase_route(
        &mut self,
        slot: Slot,
        from: Point,
        cells: Vec<Cell>,
        request: Request,
        cells_max: u16,
    ) -> Vec<Point> {
        let corners = route::without_last_step(self.join_route(slot, from, cells));
        if !self.is_solid(slot) || !self.meets_a_body(slot, from, &corners) {
            return corners;
        }
        let detour = self.find_detour(slot, from.cell(), request.goal, true, cells_max);
        detour.corners.into_iter().map(Cell::centre).collect()
    }

    /// At any angle there is no need to go to the centre of the first cell.
    fn join_route(&self, slot: Slot, from: Point, cells: Vec<Cell>) -> Vec<Point> {
        let grid = self.doors.grid(self.scene[slot].body.space);
        let cuts_across = self.world.movement == Movement::AnyAngle
            && cells.len() > 1
            && grid.line_has_room(from, cells[1].centre());
        let lead =
            if cuts_across { from } else { cells.first().map_or(from, |cell| cell.centre()) };
        [lead].into_iter().chain(cells.into_iter().skip(1).map(Cell::centre)).collect()
    }
}
