//! Players send random commands, sound and unsound, in odd but legal worlds. No core may panic,
//! every client checks all that it receives, and at the end views are true and the audit is clean.

use fastrand::Rng;
use tessera_proto::client::{
    AcceptTrade, CancelTrade, Drop, Equip, LogOut, MoveTo, OfferTrade, PickUp, Portion, Position,
    Respawn, Stop, Unequip, UseItem, Walk,
};
use tessera_tests::{Host, TICK_MS};
use tessera_world::Point;

use super::*;

const SEEDS: u64 = 4;
const PLAYERS: usize = 8;
const TICKS: u32 = 400;
const ODD_SKILLS: &str = "
    root = { range = 5, buff = 'rooted' }
    rush = { shape = 'self', buff = 'frantic', cast_seconds = 0.1 }
    blink = { shape = 'dash', range = 9, speed = 50, buff = 'slow' }
    creep = { shape = 'dash', range = 2, speed = 5 }
    bolt = { shape = 'arrow', range = 9, speed = 50, damage = 1000000, knock_back = 9, cooldown_seconds = 9 }
    quake = { shape = 'area', range = 0, radius = 4, damage = 9, knock_back = 3, buff = 'frail', cast_seconds = 0.3 }";
const ODD_BUFFS: &str = "
    rooted = { seconds = 0.7, speed_percent = 0 }
    frantic = { seconds = 1, speed_percent = 1000, heal = 1, pulse_seconds = 0.05 }
    frail = { seconds = 0.5, bonus = { health = -1000000, mana = -1000000, speed = -3 } }";
const ODD_MONSTERS: &str = "
    tree = { speed = 0, skills = ['root', 'bite'], sight = 9, loot = 'riches' }
    monk = { skills = ['rush'], sight = 9, chase = 0, leash = 0, wander_range = 0 }
    ogre = { health = 300, skills = ['quake', 'shoot', 'shove'], sight = 6, experience = 1000000000 }
    flea = { health = 1, speed = 50, skills = ['sting'], sight = 3, wander_seconds = 0.05, loot = 'riches' }";
const KNOWN_SKILLS: [&str; 17] = [
    "slash", "jab", "zap", "lob", "shove", "sting", "chill", "shoot", "blast", "mend", "dash",
    "root", "rush", "blink", "creep", "bolt", "quake",
];
const GOODS: [(&str, i64); 3] = [("potion", 5), ("axe", 1), ("gold", 50)];

fn pick<T>(rng: &mut Rng, choices: impl IntoIterator<Item = T>) -> Option<T> {
    rng.choice(Vec::from_iter(choices))
}

fn random_world(rng: &mut Rng) -> TestWorld {
    let (width, height) = (rng.choice([4, 40, 40, 70]).unwrap(), rng.choice([3, 12, 28]).unwrap());
    let clutter = rng.f32() * 0.25;
    let grid = Grid::from_fn(width, height, |cell| cell.y == 0 || rng.f32() >= clutter);
    let options = format!(
        "name = 'Odd'
        zone_cells = 16
        start.space = 'field'
        movement = '{}'
        bodies = '{}'
        spaces.field.map = 'field.map'
        spaces.field.view_range = {}
        spaces.field.pvp = {}
        spaces.field.safe_areas = [{{ x = 0, y = 0, width = 2, height = 2 }}]
        spaces.cave = {{ map = 'field.map', view_range = 9, pvp = true }}
        [tuning]
        inventory_slots = 4
        corpse_seconds = {}
        knock_back_speed = {}
        ground_item_seconds = 4
        loot_reserved_seconds = 1",
        rng.choice(["four-way", "eight-way", "any-angle"]).unwrap(),
        rng.choice(["solid", "solid", "passable"]).unwrap(),
        rng.u32(10..16),
        rng.bool(),
        rng.u32(..2),
        rng.choice([5, 16, 50]).unwrap(),
    );
    let mut world = TestWorld::on(&grid, 0)
        .set("world.toml", &options)
        .add("skills.toml", &[SKILLS, "buzz = {}", ODD_SKILLS].join("\n"))
        .add("buffs.toml", &[BUFFS, ODD_BUFFS].concat())
        .add("items.toml", ITEMS)
        .set(
            "classes.toml",
            &format!("walker = {{ mana = 50, mana_regeneration = 20, skills = {KNOWN_SKILLS:?} }}"),
        )
        .add("monsters.toml", &[MONSTERS, ODD_MONSTERS].concat())
        .add("loot.toml", "hoard = [{ item = 'pelt', count = 3 }]")
        .add("loot.toml", "riches = [{ item = 'gold', count = 1000000000 }, { item = 'sword' }]")
        .add("levels.toml", "experience = [60, 500]");
    for (key, space, to_space, x) in
        [("a", "field", "cave", 2), ("b", "cave", "field", 2), ("c", "field", "field", width - 1)]
    {
        let area = format!("{{ x = {x}, y = 0, width = 1, height = {} }}", rng.u32(1..4));
        let line = format!(
            "{key} = {{ space = '{space}', area = {area}, to_space = '{to_space}', to = {{ x = 1, y = 0 }} }}"
        );
        world = world.add("portals.toml", &line);
    }
    for monster in ["dummy", "wolf", "hound", "tree", "monk", "ogre", "flea"] {
        let (count, respawn) = (rng.u32(..3), rng.u32(..2));
        let line = format!(
            "{monster} = {{ monster = '{monster}', count = {count}, respawn_seconds = {respawn} }}"
        );
        world = world.add("spawners.toml", &line);
    }
    world
}

fn random_action(cluster: &Cluster, who: Who, rng: &mut Rng) -> Action {
    let (mirror, here) = (&cluster[who].mirror, cluster.position_of(who));
    let Inventory { stacks, offers_received, .. } = inventory(cluster, who);
    let near = mirror.entities().filter(|it| it.position_at(cluster.now_ms).reach(here) < 1500);
    let entity = pick(rng, near.map(|it| it.id).chain([0])).unwrap();
    let stack = pick(rng, stacks.iter().map(|stack| stack.id).chain([0])).unwrap();
    let offer = pick(rng, offers_received.iter().map(|offer| offer.id)).unwrap_or(u64::MAX);
    let count = rng.choice([1, 1, 1, 1, 2, 0, -1, i64::MAX]).unwrap();
    let position = Position::from(match rng.u32(..20) {
        0 => Point::new(i32::MIN, i32::MAX),
        1 => here,
        2..14 => cluster.setup.world.spaces[0].grid().area().random_cell(rng).centre(),
        _ => Point::new(here.x + rng.i32(-2000..2000), here.y + rng.i32(-1000..1000)),
    });
    let aim = rng.choice([Aim::Entity(entity), Aim::Entity(entity), Aim::Position(position)]);
    match rng.u32(..200) {
        ..100 if own(cluster, who, PropertyKey::Health) == 0 => Action::Respawn(Respawn {}),
        0 => Action::LogOut(LogOut {}),
        1..40 => Action::MoveTo(MoveTo { destination: Some(position) }),
        40..60 => Action::Walk(Walk { direction: rng.u32(..370) }),
        60..70 => Action::Stop(Stop { believed: Some(position), facing: Some(rng.u32(..370)) }),
        70..130 => skill(rng.choice(KNOWN_SKILLS).unwrap(), aim),
        130..132 => Action::Respawn(Respawn {}),
        132..160 => Action::PickUp(PickUp { entity }),
        160..164 => Action::Drop(Drop { stack, count }),
        164..167 => Action::UseItem(UseItem { stack }),
        167..171 => Action::Equip(Equip { stack }),
        171..174 => Action::Unequip(Unequip { stack }),
        174..186 => {
            let portions = Vec::from_iter((stack != 0).then_some(Portion { stack, count }));
            Action::OfferTrade(OfferTrade { partner: entity, portions, gold: count })
        }
        186..198 => Action::AcceptTrade(AcceptTrade { offer }),
        _ => Action::CancelTrade(CancelTrade { offer }),
    }
}

/// Monsters never rest, so this holds at some moments only; with a stale entity, at none.
fn has_true_view(cluster: &Cluster, who: Who) -> bool {
    let bodies = cluster.bodies();
    bodies.contains_key(&cluster.entity_of(who))
        && cluster.view_of(who) == cluster.scan(who, cluster.now_ms, 0)
        && cluster[who].mirror.entities().all(|seen| {
            let body = bodies[&seen.id];
            // The deadline of a buff that is renewed at every think is always a tick behind.
            let mut steady =
                body.properties.all().iter().filter(|it| it.key != PropertyKey::Buffs as u32);
            seen.motion == body.motion && steady.all(|it| seen.properties.contains(it))
        })
}

fn play(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let (world, nodes) = (random_world(rng).load(), 1 + seed % 4);
    let area = world[world.start.space].grid().area();
    let mut cluster = Setup { seed, gateways: 2, ..Setup::new(world, nodes as u32) }
        .place(|_, _, _| rng.u64(1..=nodes))
        .start();
    cluster.network.jitter_ms = rng.choice([0, 10, 60]).unwrap();
    let delay_ms = rng.choice([0, 150]).unwrap();
    cluster.network.delay(Host::Database, Host::Zone(1), delay_ms);
    let name = |index| format!("P{index}");
    let mut players = Vec::from_iter((0..PLAYERS).map(|index| {
        let Cell { x, y } = area.random_cell(rng);
        cluster.enter_with(&name(index), x, y, &GOODS)
    }));

    for _ in 0..TICKS {
        for _ in 0..rng.usize(..6) {
            let index = rng.usize(..PLAYERS);
            let who = players[index];
            if !cluster[who].is_open || rng.u32(..300) == 0 {
                players[index] = cluster.start_entering(rng.u64(1..=2), &name(index));
            } else if rng.u32(..300) == 0 {
                cluster.close(who);
            } else if cluster[who].mirror.is_complete() {
                // Few operations, so that many are sent again with another command.
                cluster.command_as(who, random_action(&cluster, who, rng), rng.u64(..300));
            }
        }
        let (node, other) = (rng.u64(1..=nodes), rng.u64(1..=nodes));
        if rng.u32(..60) == 0 {
            let other = if other == node { Host::Gateway(1) } else { Host::Zone(other) };
            cluster.unlink(other, node);
            cluster.run_ms(rng.u64(..300));
            cluster.link(other, node);
        }
        cluster.run_ms(TICK_MS);
    }

    cluster.network.jitter_ms = 0;
    cluster.run_ms(3000);
    players.retain(|&who| cluster[who].is_open);
    for who in players {
        assert_eq!(cluster[who].results.len() as u64, cluster[who].last_command, "seed {seed}");
        let what = format!("{who:?} had a true view, with seed {seed}");
        cluster.run_until(&what, |cluster| has_true_view(cluster, who));
    }
    assert_eq!(cluster.database.audit_now().unwrap().findings, [""; 0], "seed {seed}");
}

#[test]
fn random_commands_break_nothing() {
    (0..SEEDS).for_each(play);
}
