//! Random fights round a safe area, a locked vault and the way into an instance, by players who keep
//! changing parties. `FIGHT_SEEDS=300` plays more of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
};

use fastrand::Rng;
use tessera_proto::client::{LeaveParty, Respawn};
use tessera_rules::boundary::{Attacker, Body as Entity};
use tessera_world::{Area, SpaceId};

use super::super::*;

const NAMES: [&str; 8] = ["Ada", "Bo", "Cy", "Di", "Eve", "Flo", "Gus", "Hal"];
const SKILLS: [&str; 8] = ["lob", "curse", "snare", "zap", "shove", "dart", "cloud", "dash"];
const PLAY_MS: u64 = 60_000;
/// No push crosses a cell between two looks.
const LOOK_MS: u64 = 25;
/// What an event may take to reach a client, or news another node, with a hand-off in between.
const NEWS_MS: u64 = 400;
/// Two who form a party in two copies are brought together within this time.
const MEETING_MS: u64 = 2500;
const PARTY_SIZE: usize = 3;
/// No party's size divides it.
const REWARD: i64 = 7;

/// The border between the nodes runs through the safe area, and along the vault's east wall.
const FIELD: Area = Area { x: 57, y: 15, width: 14, height: 9 };
const SAFE: Area = Area { x: 62, y: 16, width: 4, height: 3 };
const VAULT: Area = Area { x: 59, y: 22, width: 4, height: 3 };
const DOOR: Cell = Cell::new(63, 23);
const ENTRANCE: Cell = Cell::new(69, 18);
const CAVE: Area = Area { x: 0, y: 0, width: 8, height: 5 };

fn world(is_solid: bool) -> TestWorld {
    let toml = |Area { x, y, width, height }| {
        format!("{{ x = {x}, y = {y}, width = {width}, height = {height} }}")
    };
    let [field, safe, door, entrance] =
        [FIELD, SAFE, Area::around(DOOR, 0), Area::around(ENTRANCE, 0)].map(toml);
    let is_wall = |cell| {
        let is_by_the_vault = Area::around(cell, 1).cells().any(|it| VAULT.contains(it));
        is_by_the_vault && !VAULT.contains(cell) && cell != DOOR
    };
    let spaces = format!(
        "start.area = {safe}
        spaces.field.safe_areas = [{safe}]
        spaces.cave = {{ map = 'cave.map', view_range = 10, pvp = true, instances = 6, \
            safe_areas = [{{ x = 1, y = 1, width = 3, height = 3 }}] }}"
    );
    let skills = "
        curse = { range = 8, buff = 'curse' }
        snare = { range = 8, buff = 'root', cooldown_seconds = 8 }
        dart = { shape = 'arrow', damage = 5, range = 8, speed = 4, buff = 'curse' }
        cloud = { shape = 'area', damage = 4, range = 6, radius = 2, cast_seconds = 0.3, knock_back = 2 }";
    let buffs = "
        curse = { seconds = 6, damage = 1, pulse_seconds = 0.25, speed_percent = 90 }
        root = { seconds = 1, speed_percent = 0 }";
    let class = format!("walker = {{ health = 400, mana = 900, speed = 6, skills = {SKILLS:?} }}");
    let imp = format!(
        "imp = {{ health = 40, speed = 4, skills = ['bite', 'dart'], sight = 3, experience = {REWARD} }}"
    );
    let portals = format!(
        "in = {{ space = 'field', area = {entrance}, to_space = 'cave', to = {{ x = 2, y = 2 }} }}
        out = {{ space = 'cave', area = {{ x = 0, y = 0 }}, to_space = 'field', to = {{ x = 67, y = 20 }} }}"
    );
    let spawners = format!(
        "field = {{ monster = 'imp', space = 'field', count = 3, area = {field}, respawn_seconds = 2 }}
        cave = {{ monster = 'imp', space = 'cave', area = {{ x = 6, y = 3 }}, respawn_seconds = 5 }}"
    );
    let script = "game.on_request('door', { fields = { open = 'flag' } }, function(me, fields)
        if me.space == 'field' then game.set_door('vault', fields.open) end
    end)";
    let world = arena_with(is_wall)
        .pvp()
        .map("cave.map", &Grid::from_fn(CAVE.width.into(), CAVE.height.into(), |_| true))
        .replace("world.toml", "inventory_slots = 3", &format!("party_size = {PARTY_SIZE}"))
        .add("world.toml", &spaces)
        .add("skills.toml", skills)
        .add("buffs.toml", buffs)
        .set("classes.toml", &class)
        .add("monsters.toml", &imp)
        .add("spawners.toml", &spawners)
        .add("portals.toml", &portals)
        .add(
            "doors.toml",
            &format!("vault = {{ space = 'field', area = {door}, by_hand = false }}"),
        )
        .script(script);
    if is_solid { world.solid() } else { world }
}

/// What one player does next.
fn act(cluster: &mut Cluster, rng: &mut Rng, players: &[Who]) {
    let (who, other) = (players[rng.usize(..players.len())], rng.usize(..players.len()));
    let Some(me) = cluster[who].mirror.player().map(|it| it.id) else { return };
    let is_inside = cluster[who].mirror.space() == Some("cave");
    let (imps, walkers) = (seen(cluster, who, "imp"), seen(cluster, who, "walker"));
    let party = cluster[who].mirror.player().and_then(|it| it.party());
    let is_awaited = players.iter().map(|&it| &cluster[it].mirror).any(|it| {
        it.space() == Some("cave")
            && party.is_some()
            && it.player().and_then(|it| it.party()) == party
    });
    let here = cluster.position_of(who).cell();
    let mut go = |goal: Cell| _ = cluster.set_off(who, goal.x, goal.y);
    let action = match rng.u8(..40) {
        0..2 if is_inside => return go(CAVE.first()),
        0..16 if is_inside => return go(CAVE.random_cell(rng)),
        0..16 if VAULT.contains(here) => return go(DOOR),
        0..12 if here == DOOR => return go(VAULT.random_cell(rng)),
        0..14 if is_awaited => return go(ENTRANCE),
        0..3 => return go(ENTRANCE),
        3..8 => return go(SAFE.random_cell(rng)),
        8..10 => return go(FIELD.random_cell(rng)),
        10..12 => return go(VAULT.random_cell(rng)),
        12..16 => return go(DOOR),
        _ if integer(cluster, who, me, PropertyKey::Health) == 0 => Action::Respawn(Respawn {}),
        16..19 => request("door", [("open", (!cluster[who].sees_open("vault")).into())]),
        19..22 => Action::Invite(Invite { name: NAMES[other].into() }),
        22..27 => {
            let invitations = inventory(cluster, who).invitations;
            let Some(host) = rng.choice(invitations) else { return };
            Action::AnswerInvitation(AnswerInvitation { host: host.character, accept: true })
        }
        27 => Action::LeaveParty(LeaveParty::default()),
        roll => {
            let Some(target) = rng.choice(if roll < 33 { imps } else { walkers }) else { return };
            let skill = match roll {
                ..31 => "lob",
                38.. => "curse",
                _ => SKILLS[rng.usize(..SKILLS.len())],
            };
            at(skill, target)
        }
    };
    cluster.command(who, action);
}

/// What is known of a player or a monster from looking at its owner's copy.
#[derive(Default)]
struct Record {
    /// Since when it has been in a safe area without a break.
    safe_ms: Option<u64>,
    /// Its party, and since when.
    party: Option<(u64, u64)>,
    is_dead: bool,
    /// The last whom it cursed.
    victim: Option<u64>,
}

/// Where an entity last was in the field, outside the doorway.
#[derive(Clone, Copy)]
struct Side {
    is_in_vault: bool,
    jumps: u32,
    is_in_doorway: bool,
}

/// Watches a game from outside.
#[derive(Default)]
struct Referee {
    /// The first breach of each rule.
    breaches: BTreeMap<&'static str, String>,
    /// How often each case that puts a rule to the test has come up.
    cases: BTreeMap<&'static str, u32>,
    attackers: BTreeMap<u64, Attacker>,
    records: BTreeMap<Attacker, Record>,
    sides: BTreeMap<u64, Side>,
    door_open_ms: u64,
    /// By party: since when it has been in two copies.
    split_ms: BTreeMap<u64, u64>,
    /// By client: how many of its messages have been looked at.
    read: BTreeMap<usize, usize>,
    kills: i64,
    /// The monsters whose killer saw them die, so that somebody could get the reward.
    seen_kills: BTreeSet<u64>,
}

impl Referee {
    fn check(&mut self, rule: &'static str, holds: bool, what: impl FnOnce() -> String) {
        if !holds {
            self.breaches.entry(rule).or_insert_with(what);
        }
    }

    fn count(&mut self, case: &'static str, came_up: bool) {
        *self.cases.entry(case).or_default() += u32::from(came_up);
    }

    fn record(&mut self, entity: u64) -> Option<&mut Record> {
        self.records.get_mut(self.attackers.get(&entity)?)
    }

    fn look(&mut self, cluster: &Cluster, players: &[Who]) {
        let (world, mut bodies) = (&cluster.setup.world, cluster.bodies());
        bodies.retain(|_, body| body.is_creature(world));
        if players.iter().any(|&who| cluster[who].sees_open("vault")) {
            self.door_open_ms = cluster.now_ms;
        }
        for body in bodies.values() {
            self.look_at(cluster, &bodies, body);
            self.check_side(cluster, body);
        }
        self.check_copies(cluster, &bodies);
        for (index, &who) in players.iter().enumerate() {
            let messages = &cluster[who].messages;
            let read = self.read.insert(index, messages.len()).unwrap_or(0);
            for (time_ms, message) in &messages[read..] {
                if let Body::Event(Event { entity, kind: Some(kind) }) = message {
                    self.hear(*time_ms, cluster[who].mirror.you(), *entity, kind);
                }
            }
        }
    }

    fn look_at(&mut self, cluster: &Cluster, bodies: &BTreeMap<u64, &Entity>, body: &Entity) {
        let (now_ms, cell) = (cluster.now_ms, body.cell_at(cluster.now_ms));
        let attacker = Attacker::new(body.id, body.character().unwrap_or(0));
        self.attackers.insert(body.id, attacker);
        let is_safe = cluster.setup.world[body.space].safe_areas.iter().any(|it| it.contains(cell));
        let record = self.records.entry(attacker).or_default();
        let (has_entered, has_died) =
            (is_safe && record.safe_ms.is_none(), !body.is_alive() && !record.is_dead);
        record.safe_ms = is_safe.then(|| record.safe_ms.unwrap_or(now_ms));
        let same_party = record.party.filter(|(party, _)| body.party() == Some(*party));
        let has_joined = same_party.is_none() && body.party().is_some();
        record.party = same_party.or(body.party().map(|party| (party, now_ms)));
        record.is_dead = !body.is_alive();

        // Every buff of this world is a harmful one.
        let has_buff = |body: &Entity| body.properties.get(PropertyKey::Buffs).is_some();
        let victim = record.victim.and_then(|id| bodies.get(&id)).filter(|it| has_buff(it));
        let is_settled = record.safe_ms.is_some_and(|since_ms| since_ms + NEWS_MS < now_ms);
        self.check("safe areas", !(is_settled && has_buff(body)), || format!("{body:?}"));
        self.count("a victim takes shelter", has_entered && has_buff(body));
        self.count("an attacker takes shelter", has_entered && victim.is_some());
        let is_far = victim.is_some_and(|it| it.space != body.space);
        self.count("an attacker takes shelter out of view", has_entered && is_far);
        self.count("a monster is in a safe area", has_entered && body.character().is_none());
        let is_in_a_copy = !cluster.setup.world[body.space].is_shared();
        self.count("a player in a copy joins a party", has_joined && is_in_a_copy);
        self.kills += i64::from(has_died && body.character().is_none());
    }

    /// An event that the client of the entity `hearer` got.
    fn hear(&mut self, time_ms: u64, hearer: Option<u64>, entity: u64, kind: &event::Kind) {
        let is_old = |since_ms: u64| since_ms + NEWS_MS < time_ms;
        match kind {
            event::Kind::Hit(hit) => {
                let [victim, source] = [entity, hit.source].map(|id| {
                    self.record(id).map_or((None, None), |record| (record.safe_ms, record.party))
                });
                let what = || format!("at {time_ms}, {entity} {victim:?} took {hit:?} {source:?}");
                let is_safe = victim.0.is_some_and(is_old) || source.0.is_some_and(is_old);
                self.check("safe areas", !is_safe, what);
                let are_allies = victim
                    .1
                    .zip(source.1)
                    .is_some_and(|(one, other)| one.0 == other.0 && is_old(one.1.max(other.1)));
                self.check("party fire", !are_allies, what);
                self.count("a hit lands", true);
                if let Some(source) = self.record(hit.source).filter(|_| hit.cause == "curse") {
                    source.victim = Some(entity);
                }
            }
            event::Kind::Death(death) if hearer == Some(death.killer) => {
                if matches!(self.attackers.get(&entity), Some(Attacker::Monster(_))) {
                    self.seen_kills.insert(entity);
                    let has_party = self.record(death.killer).is_some_and(|it| it.party.is_some());
                    self.count("a party kills", has_party);
                }
            }
            _ => {}
        }
    }

    /// The only way into the vault or out of it is to walk, or be pushed, through its open door.
    fn check_side(&mut self, cluster: &Cluster, body: &Entity) {
        let (now_ms, cell) = (cluster.now_ms, body.cell_at(cluster.now_ms));
        if !cluster.setup.world[body.space].is_shared() {
            return;
        }
        let (is_in_vault, jumps) = (VAULT.contains(cell), body.motion.jumps);
        let mut side = Side { is_in_vault, jumps, is_in_doorway: cell == DOOR };
        let before = *self.sides.entry(body.id).or_insert(side);
        if side.is_in_doorway {
            side.is_in_vault = before.is_in_vault;
        }
        self.sides.insert(body.id, side);
        let (has_crossed, has_jumped) =
            (side.is_in_vault != before.is_in_vault, jumps != before.jumps);
        let may_cross = !has_jumped && now_ms < self.door_open_ms + NEWS_MS;
        self.check("doors", !has_crossed || may_cross, || format!("at {now_ms}, {body:?}"));
        let is_put_out = before.is_in_doorway && has_jumped;
        self.count("the door closes on one from outside", is_put_out && !before.is_in_vault);
        self.count("the door closes on one from inside", is_put_out && before.is_in_vault);
    }

    fn check_copies(&mut self, cluster: &Cluster, bodies: &BTreeMap<u64, &Entity>) {
        let (world, now_ms) = (&cluster.setup.world, cluster.now_ms);
        let mut heads = BTreeMap::<SpaceId, usize>::new();
        let mut places = BTreeMap::<u64, Vec<SpaceId>>::new();
        for body in bodies.values().filter(|it| it.character().is_some()) {
            if !world[body.space].is_shared() {
                *heads.entry(body.space).or_default() += 1;
                body.party()
                    .into_iter()
                    .for_each(|it| places.entry(it).or_default().push(body.space));
            }
        }
        let most = heads.values().copied().max().unwrap_or(0);
        self.check("a copy's size", most <= PARTY_SIZE, || format!("at {now_ms}, {heads:?}"));
        self.count("a copy is full", most == PARTY_SIZE);
        self.count("two of a party are in copies", places.values().any(|it| it.len() > 1));

        places.retain(|_, copies| copies.iter().any(|&copy| copy != copies[0]));
        self.split_ms.retain(|party, _| places.contains_key(party));
        for (party, copies) in places {
            let is_brief = now_ms < *self.split_ms.entry(party).or_insert(now_ms) + MEETING_MS;
            self.check("one copy", is_brief, || format!("at {now_ms}, {party} is in {copies:?}"));
        }
    }

    /// A kill whose killer was gone gives all of its reward, or if nobody could get it, none.
    fn check_experience(&mut self, cluster: &Cluster, players: &[Who]) {
        let sum: i64 = players.iter().map(|&who| own(cluster, who, PropertyKey::Experience)).sum();
        let owed = self.seen_kills.len() as i64 * REWARD..=self.kills * REWARD;
        let adds_up = sum % REWARD == 0 && owed.contains(&sum);
        self.check("experience", adds_up, || format!("the players have {sum} of {owed:?}"));
    }
}

fn play(seed: u64, nodes: u32) -> Referee {
    let world = world(seed % 2 == 1);
    let setup = if nodes == 1 { Setup::new(world.load(), 1) } else { split_at_64(world) };
    let (mut cluster, mut rng) = (Setup { seed, ..setup }.start(), Rng::with_seed(seed));
    let players = Vec::from_iter((60..).zip(NAMES).map(|(x, name)| cluster.enter_at(name, x, 20)));
    let mut referee = Referee::default();
    for _ in 0..PLAY_MS / LOOK_MS {
        if rng.u8(..4) == 0 {
            act(&mut cluster, &mut rng, &players);
        }
        cluster.run_ms(LOOK_MS);
        referee.look(&cluster, &players);
    }
    // The last curses run out, and the last rewards arrive.
    for _ in 0..10_000 / LOOK_MS {
        cluster.run_ms(LOOK_MS);
        referee.look(&cluster, &players);
    }
    referee.check_experience(&cluster, &players);
    referee.count(
        "a player changes nodes",
        players.iter().any(|&who| cluster[who].nodes().windows(2).any(|pair| pair[0] != pair[1])),
    );
    assert_eq!(script_errors(&cluster), [""; 0]);
    referee
}

#[test]
fn random_fights_keep_the_rules_of_safe_areas_experience_doors_and_instances() {
    let (mut breaches, mut cases) = (Vec::new(), BTreeMap::<_, u32>::new());
    for seed in 0..env::var("FIGHT_SEEDS").map_or(4, |seeds| seeds.parse().unwrap()) {
        for nodes in [1, 2] {
            let referee = play(seed, nodes);
            let describe = |(rule, what)| format!("{rule}: seed {seed} on {nodes} nodes: {what}");
            breaches.extend(referee.breaches.into_iter().map(describe));
            referee.cases.into_iter().for_each(|(case, n)| *cases.entry(case).or_default() += n);
        }
    }
    println!("{cases:#?}");
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
    assert!(cases.values().all(|&count| count >= 3), "a case hardly came up");
}
