//! Stats, factions and props, and the keys of skills, buffs and creatures that go with them.

use tessera_world::{Ability, Attitude, Kind, Monster, Nature, Shape, StatId, World};

use super::{check_errors, with};

fn monster<'a>(world: &'a World, key: &str) -> &'a Monster {
    let Kind::Monster(monster) = &world[world.archetype_id(key).unwrap()].kind else { panic!() };
    monster
}

#[test]
fn declared_stats_are_given_by_creatures_items_and_buffs() {
    let world = World::load(&with(&[
        (
            "stats.toml",
            "luck = {}\nmight = { name = 'Might', gives = { health = 2.5, speed = 1 } }",
        ),
        ("classes.toml", "might = 12\nper_level = { luck = 1 }"),
        ("monsters.toml", "luck = -3"),
        ("items.toml", "ring = { slot = 'hand', bonus = { might = 2 } }"),
        ("buffs.toml", "jinx.bonus.luck = -5"),
    ]))
    .unwrap();
    let [luck, might] = ["luck", "might"].map(|key| world.stat_id(key).unwrap());
    assert_eq!(world[might].name, "Might");
    assert_eq!(world[might].gives, [(StatId::HEALTH, 2.5), (StatId::SPEED, 256.0)]);
    let Kind::Class(hero) = &world[world.start_class].kind else { panic!() };
    assert_eq!((hero.stats[might], hero.stats[luck], hero.per_level[luck]), (12, 0, 1));
    assert_eq!(monster(&world, "rat").stats[luck], -3);
    assert_eq!(world[world.item_id("ring").unwrap()].bonus[might], 2);
    assert!(world[world.buff_id("jinx").unwrap()].has_tag("harmful"));
}

#[test]
fn hostility_goes_one_way_and_friendship_both() {
    let world = World::load(&with(&[
        ("factions.toml", "town = { hostile = ['vermin'], friendly = ['players'] }\nvermin = {}"),
        ("monsters.toml", "faction = 'vermin'\n[wolf]"),
    ]))
    .unwrap();
    let id = |key| world.faction_id(key).unwrap();
    for (own, other, attitude) in [
        ("town", "vermin", Attitude::Hostile),
        ("vermin", "town", Attitude::Neutral),
        ("town", "players", Attitude::Friendly),
        ("players", "town", Attitude::Friendly),
        ("vermin", "vermin", Attitude::Friendly),
        ("monsters", "players", Attitude::Hostile),
    ] {
        assert_eq!(world[id(own)].attitudes[id(other).index()], attitude, "{own} to {other}");
    }
    let factions = ["rat", "wolf"].map(|key| monster(&world, key).faction);
    assert_eq!(factions, [id("vermin"), id("monsters")]);
    assert_eq!(world[world.start_class].faction(), Some(id("players")));
}

#[test]
fn a_spawner_places_props_and_an_npc_may_have_no_place() {
    let world = World::load(&with(&[
        ("props.toml", "vein.solid = true\ntrap.hidden = true"),
        ("npcs.toml", "ghost.sees_hidden = true"),
        ("spawners.toml", "ore = { prop = 'vein', count = 2, area = { x = 1, y = 0, width = 3 } }"),
    ]))
    .unwrap();
    let traits = |key| {
        let it = monster(&world, key);
        (it.nature, it.is_solid, it.starts_hidden, it.sees_hidden)
    };
    assert_eq!(traits("vein"), (Nature::Prop, true, false, false));
    assert_eq!(traits("trap"), (Nature::Prop, false, true, false));
    assert_eq!(traits("ghost"), (Nature::Npc, true, false, true));
    let spawned = world.spawners.iter().map(|it| (&world[it.monster].key[..], it.count));
    assert_eq!(Vec::from_iter(spawned), [("vein", 2)]);
}

#[test]
fn skills_have_shapes_and_targets_and_buffs_have_controls() {
    let world = World::load(&with(&[
        (
            "buffs.toml",
            "stun = { prevents = ['move', 'use'], tags = ['hold'], breaks_on_damage = true }
            veil = { stacks = 3, hides = true, outlasts_death = true, immune = ['hold'] }",
        ),
        (
            "skills.toml",
            "beam = { shape = 'line', width = 3 }
            fan = { shape = 'cone' }
            mend = { targets = 'friends', heal = 9, dispels = ['harmful', 'hold'] }",
        ),
        ("monsters.toml", "immune = ['hold']\nhidden = true"),
    ]))
    .unwrap();
    let [stun, veil] = &world.buffs[..] else { panic!() };
    assert_eq!((&stun.prevents[..], stun.stacks_max), (&[Ability::Move, Ability::Use][..], 1));
    assert!(stun.breaks_on_damage && stun.has_tag("hold") && stun.has_tag("harmful"));
    assert!(veil.hides && veil.outlasts_death && veil.has_tag("helpful") && !veil.sees_hidden);
    assert_eq!((veil.stacks_max, &veil.immune[..]), (3, &["hold".to_owned()][..]));
    let [beam, fan, mend] = &world.skills[..] else { panic!() };
    assert_eq!(
        [beam.shape, fan.shape],
        [Shape::Line { width_cells: 3 }, Shape::Cone { degrees: 90 }]
    );
    assert!(mend.is_for_friends && !beam.is_for_friends);
    assert_eq!(mend.dispels, ["harmful", "hold"]);
    assert!(monster(&world, "rat").starts_hidden && monster(&world, "rat").immune == ["hold"]);
}

#[test]
fn each_mistake_is_refused_with_its_line() {
    for (file, text, error) in [
        ("stats.toml", "level = {}", "1: a stat cannot be called \"level\""),
        ("stats.toml", "a.gives.b = 1", "1: there is no stat \"b\""),
        ("stats.toml", "a.gives.b = 1\nb.gives.mana = 1", "1: \"b\" has `gives` itself"),
        ("stats.toml", "a.gives.mana = 1001", "1: `mana` must be a number from -1000 to 1000"),
        ("classes.toml", "might = 1", "2: unknown key \"might\""),
        ("classes.toml", "faction = 'elves'", "2: there is no faction \"elves\""),
        ("factions.toml", "a.hostile = ['b']", "1: there is no faction \"b\""),
        ("factions.toml", "a.hostile = ['b']\nb.friendly = ['a']", "2: \"b\" and \"a\" cannot be"),
        ("props.toml", "rat = {}", "1: \"rat\" is already the key of a class or a monster"),
        ("props.toml", "vein.health = 5", "1: unknown key \"health\""),
        ("npcs.toml", "guide.space = 'cave'", "1: `at` is missing"),
        ("spawners.toml", "a.prop = 'rat'", "1: there is no prop \"rat\""),
        ("spawners.toml", "a = { prop = 'x', monster = 'rat' }", "1: give `monster` or `prop`"),
        ("monsters.toml", "immune = ['fire']", "2: no buff has the tag \"fire\""),
        ("buffs.toml", "a.prevents = ['talk']", "1: `prevents` must be one of \"move\""),
        ("buffs.toml", "a.stacks = 0", "1: `stacks` must be a whole number from 1 to 1000"),
        ("skills.toml", "a.degrees = 45", "1: `degrees` is only for a `shape` of \"cone\""),
        ("skills.toml", "a = { shape = 'cone', degrees = 361 }", "1: `degrees` must be"),
        ("skills.toml", "a.heal = 5", "1: `heal` is only for"),
        ("skills.toml", "a = { targets = 'friends', damage = 1 }", "1: a skill for friends cannot"),
        ("skills.toml", "a = { targets = 'friends', shape = 'arrow' }", "1: an arrow hits"),
        ("skills.toml", "a.dispels = ['curse']", "1: no buff has the tag \"curse\""),
    ] {
        check_errors(&with(&[(file, text)]), &[&format!("{file}:{error}")]);
    }
}
