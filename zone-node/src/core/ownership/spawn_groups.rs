//! A spawn group is one zone's spawners, with their monsters and scripts' spawns. It follows its zone from node to node
//! as a player would: it is frozen, committed under its epoch, and then claimed.

use std::collections::BTreeMap;

use prost::Message;
use tessera_proto::{
    cluster::{
        ClaimSpawnGroup, ClaimedSpawnGroup, PassSpawnGroup, SpawnGroupArrival, SpawnGroupRespawns,
        Zone, job, mail,
    },
    stored::{Herd, HerdMember},
};
use tessera_rules::boundary::EntityId;

use super::{
    Context,
    monsters::{self, Company},
};
use crate::core::{io::NodeId, simulation::Slot, store::Asker, zone::ZoneId};

/// The groups that come or go at once. More would stall a tick, or the players whose hand-offs queue
/// behind them.
const MOVING_MAX: usize = 4;
/// What one job carries. The other monsters of a larger group vanish, and spawn afresh.
const MEMBERS_CARRIED_MAX: usize = 8192;
const BYTES_CARRIED_MAX: usize = 16 << 20;

/// It holds for one edition.
#[derive(Default)]
pub struct SpawnGroups {
    owned: BTreeMap<ZoneId, Group>,
    /// The groups that may be this node's to claim, with the monsters that are said to be coming.
    expected: BTreeMap<ZoneId, Vec<EntityId>>,
    /// The groups whose claim is in flight, with the same monsters and with the zone's instance.
    claiming: BTreeMap<ZoneId, (Vec<EntityId>, u64)>,
}

struct Group {
    /// In a copy, the instance that was open when the group was claimed.
    instance: u64,
    /// While it is frozen for a hand-off: the target, and the job.
    passing: Option<(NodeId, u64)>,
}

/// A group on its way to the next edition's simulation.
pub struct PackedGroup {
    zone: Zone,
    instance: u64,
    claimed: ClaimedSpawnGroup,
}

impl SpawnGroups {
    pub fn is_any_moving(&self) -> bool {
        !self.claiming.is_empty() || self.owned.values().any(|group| group.passing.is_some())
    }

    /// Whether this node owns the groups of its zones, and no others.
    pub fn match_placement(&self, cx: &Context) -> bool {
        let mut zones = cx.simulation.spawner_zones();
        self.owned.keys().all(|&zone| cx.membership.holds(zone))
            && zones.all(|zone| self.owned.contains_key(&zone) || !cx.membership.holds(zone))
    }

    pub fn is_empty(&self) -> bool {
        self.claiming.is_empty() && self.owned.is_empty()
    }

    /// Whether the node could end now and lose nothing. A group's next owner fills it afresh.
    pub fn may_be_abandoned(&self, cx: &Context) -> bool {
        !self.is_any_moving()
            && !self.owned.keys().any(|&zone| cx.simulation.has_unsaved_respawns(zone))
    }

    pub fn take_unsaved_respawns(&self, cx: &mut Context) -> Vec<SpawnGroupRespawns> {
        let unsaved = self.resting().filter_map(|zone| {
            Some(SpawnGroupRespawns {
                respawns: Some(cx.simulation.take_unsaved_respawns(zone)?),
                zone: Some(zone.to_wire(cx.world())),
                epoch: cx.ghosts.group_epoch(zone),
            })
        });
        unsaved.collect()
    }

    /// The database says that `stored` are this node's. The groups of its zones may be free to take.
    pub fn expect_stored(&mut self, cx: &mut Context, stored: &[Zone]) {
        let is_placed = |&zone: &ZoneId| cx.membership.holds(zone) && !cx.membership.is_draining();
        let stored = stored.iter().filter_map(|zone| ZoneId::from_wire(cx.world(), zone));
        for zone in cx.simulation.spawner_zones().filter(is_placed).chain(stored) {
            if !self.claiming.contains_key(&zone) {
                self.expect(zone);
            }
        }
        self.claim_expected(cx);
    }

    pub fn expect_arrival(
        &mut self,
        cx: &mut Context,
        SpawnGroupArrival { zone, entities }: SpawnGroupArrival,
    ) {
        let zone = zone.and_then(|zone| ZoneId::from_wire(cx.world(), &zone));
        if let Some(expected) = zone.and_then(|zone| self.expect(zone)) {
            expected.extend(&entities);
            entities.into_iter().for_each(|entity| cx.effects.hold(entity));
            self.claim_expected(cx);
        }
    }

    /// Sees to the spawns that wait. A zone with no spawners gets its group this way.
    pub fn settle_spawns(&mut self, cx: &mut Context) {
        for zone in cx.route_spawns() {
            if !self.claiming.contains_key(&zone) && !cx.membership.is_draining() {
                self.expect(zone);
            }
        }
        self.claim_expected(cx);
    }

    /// `claimed` is `None` if the group is not this node's after all.
    pub fn finish_claim(
        &mut self,
        cx: &mut Context,
        zone: ZoneId,
        claimed: Option<ClaimedSpawnGroup>,
    ) {
        let (mut entities, instance) = self.claiming.remove(&zone).expect("its job was in flight");
        if let Some(claimed) = claimed {
            entities.extend(self.expected.remove(&zone).unwrap_or_default());
            self.insert(cx, zone, instance, claimed, Context::announce_arrival);
        }
        entities.into_iter().for_each(|entity| cx.effects.release(entity));
        self.claim_expected(cx);
    }

    /// Hands off the groups whose zones are now another node's, and ends those whose instance has closed.
    pub fn start_departures(&mut self, cx: &mut Context) {
        self.dissolve_closed(cx);
        let room = MOVING_MAX.saturating_sub(self.owned.len() - self.resting().count());
        let leaving = self.resting().filter_map(|zone| {
            Some((zone, cx.membership.holder(zone).filter(|&target| cx.may_hand_to(target, None))?))
        });
        for (zone, target) in Vec::from_iter(leaving.take(room)) {
            let job = hand_off(cx, zone, target);
            self.owned.get_mut(&zone).expect("it was just read").passing = Some((target, job));
        }
    }

    /// The hand-off has committed. Returns false if the group was not being handed off.
    pub fn confirm_hand_off(&mut self, cx: &mut Context, zone: ZoneId) -> bool {
        let Some((target, job)) = self.owned[&zone].passing else { return false };
        cx.jobs.finish(job);
        self.owned.remove(&zone);
        let members = cx.simulation.members(zone);
        let entities = members.into_iter().map(|slot| cx.give_away(slot, target)).collect();
        cx.simulation.close_group(zone);
        let arrival = SpawnGroupArrival { zone: Some(zone.to_wire(cx.world())), entities };
        cx.post(target, mail::Kind::SpawnGroup(arrival));
        true
    }

    pub fn cancel_hand_off(&mut self, cx: &mut Context, zone: ZoneId) {
        self.owned.get_mut(&zone).expect("its job was in flight").passing = None;
        cx.simulation.resume_respawns(zone);
        for slot in cx.simulation.members(zone) {
            cx.effects.release(cx.body(slot).id);
            cx.simulation.thaw(slot);
        }
    }

    /// For a reload. A heartbeat finds the expected groups again.
    pub fn extract_all(self, cx: &mut Context) -> Vec<PackedGroup> {
        assert!(!self.is_any_moving(), "a reload waits for hand-offs");
        self.expected.into_values().flatten().for_each(|entity| cx.effects.release(entity));
        let groups = self.owned.into_iter().map(|(zone, Group { instance, passing: _ })| {
            let members =
                cx.simulation.members(zone).into_iter().map(|it| pack_member(cx, it)).collect();
            let claimed = ClaimedSpawnGroup {
                epoch: cx.ghosts.group_epoch(zone),
                respawns: Some(cx.simulation.respawns(zone)),
                spawn_group: Some(Herd { members }),
            };
            PackedGroup { zone: zone.to_wire(cx.world()), instance, claimed }
        });
        groups.collect()
    }

    /// Peers want no ghosts of the new edition yet, so nothing is announced.
    pub fn insert_all(&mut self, cx: &mut Context, groups: Vec<PackedGroup>) {
        for PackedGroup { zone, instance, claimed } in groups {
            if let Some(zone) = ZoneId::from_wire(cx.world(), &zone) {
                self.insert(cx, zone, instance, claimed, |_, _| {});
                cx.simulation.note_group_reloaded(zone);
            }
        }
    }

    fn insert(
        &mut self,
        cx: &mut Context,
        zone: ZoneId,
        instance: u64,
        ClaimedSpawnGroup { epoch, respawns, spawn_group }: ClaimedSpawnGroup,
        announce: fn(&mut Context, Slot),
    ) {
        self.owned.insert(zone, Group { instance, passing: None });
        cx.ghosts.own_group(zone, epoch);
        cx.simulation.open_group(zone);
        for member in spawn_group.unwrap_or_default().members {
            let monster =
                monsters::unpack(member, &cx.world()[zone.space].key, Company::Group(zone.index));
            let Some(monster) = monster else { continue };
            let position = monster.motion.position_at(cx.now_ms()).cell().centre();
            let Some(slot) = cx.simulation.insert(monster, zone.space, position) else { continue };
            cx.ghosts.own(slot, epoch);
            announce(cx, slot);
            cx.simulation.thaw(slot);
        }
        cx.simulation.fill_group(zone, respawns.unwrap_or_default());
    }

    /// The groups that are not being handed off.
    fn resting(&self) -> impl Iterator<Item = ZoneId> {
        self.owned.iter().filter(|(_, group)| group.passing.is_none()).map(|(&zone, _)| zone)
    }

    fn expect(&mut self, zone: ZoneId) -> Option<&mut Vec<EntityId>> {
        (!self.owned.contains_key(&zone)).then(|| self.expected.entry(zone).or_default())
    }

    fn claim_expected(&mut self, cx: &mut Context) {
        if cx.next_edition.is_some() {
            return;
        }
        let room = MOVING_MAX.saturating_sub(self.claiming.len());
        let unclaimed = self.expected.extract_if(.., |zone, _| !self.claiming.contains_key(zone));
        for (zone, entities) in Vec::from_iter(unclaimed.take(room)) {
            self.claiming
                .insert(zone, (entities, cx.membership.placement().instance_in(zone.space)));
            let claim = ClaimSpawnGroup { node: cx.node(), zone: Some(zone.to_wire(cx.world())) };
            cx.jobs.ask(Asker::ClaimingGroup(zone), job::Kind::ClaimSpawnGroup(claim));
        }
    }

    fn dissolve_closed(&mut self, cx: &mut Context) {
        let is_over = |zone: &ZoneId, group: &mut Group| {
            let instance = cx.membership.placement().instance_in(zone.space);
            let is_open = instance != 0 && instance == group.instance;
            !cx.world()[zone.space].is_shared() && !is_open && group.passing.is_none()
        };
        for (zone, _) in Vec::from_iter(self.owned.extract_if(.., is_over)) {
            cx.simulation.members(zone).into_iter().for_each(|slot| cx.simulation.destroy(slot));
            cx.simulation.close_group(zone);
        }
    }
}

/// Freezes the group, and sends the job that gives it to `target`. Returns the job's number.
fn hand_off(cx: &mut Context, zone: ZoneId, target: NodeId) -> u64 {
    cx.simulation.pause_respawns(zone);
    let (mut members, mut bytes) = (Vec::new(), 0);
    for slot in cx.simulation.members(zone) {
        let member = pack_member(cx, slot);
        bytes += member.encoded_len();
        if members.len() < MEMBERS_CARRIED_MAX && bytes <= BYTES_CARRIED_MAX {
            cx.freeze(slot);
            members.push(member);
        } else {
            cx.simulation.destroy(slot);
        }
    }
    let pass = PassSpawnGroup {
        node: cx.node(),
        zone: Some(zone.to_wire(cx.world())),
        epoch: cx.ghosts.group_epoch(zone),
        target,
        respawns: Some(cx.simulation.respawns(zone)),
        spawn_group: Some(Herd { members }),
    };
    cx.jobs.ask(Asker::PassingGroup(zone), job::Kind::PassSpawnGroup(pass))
}

fn pack_member(cx: &Context, slot: Slot) -> HerdMember {
    monsters::pack(cx.simulation.extract(slot), cx.now_ms())
}
