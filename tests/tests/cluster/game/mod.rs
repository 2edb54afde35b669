//! The game. Most tests run twice, on one node and with a border between the two parties, and
//! must end alike.

mod bodies;
mod borders;
mod chat_screening;
mod combat;
mod crowds;
mod doors;
mod fair_play;
mod instances;
mod loot;
mod monkey;
mod monsters;
mod moving;
mod node_failures;
mod overload;
mod parties;
mod reload;
mod scripts;
mod support;
mod trade;

use std::fmt::Debug;

use tessera_proto::client::{
    AnswerInvitation, ChatChannel, Custom, Event, Inventory, Invite, LogOut, PropertyKey,
    ResultCode, ScriptValue, UseSkill, command::Action, event, property::Value,
    server_message::Body, use_skill::Aim,
};
use tessera_tests::{Cluster, Setup, TestWorld, Who};
use tessera_world::{Cell, Grid};

use crate::split_at_64;

const SKILLS: &str = "
    slash = { damage = 10, cooldown_seconds = 1 }
    jab = { damage = 1 }
    smite = { damage = 200, range = 8 }
    zap = { damage = 20, range = 6, mana = 30, cast_seconds = 1 }
    lob = { damage = 25, range = 8, over_walls = true }
    shove = { damage = 1, knock_back = 4 }
    sting = { range = 8, buff = 'poison' }
    chill = { range = 8, buff = 'slow' }
    shoot = { shape = 'arrow', damage = 7, range = 8, speed = 16 }
    blast = { shape = 'area', damage = 2, range = 6, radius = 3 }
    mend = { shape = 'self', heal = 15, mana = 5, buff = 'haste' }
    dash = { shape = 'dash', range = 6 }
    bite = { damage = 3, cooldown_seconds = 1 }";
const BUFFS: &str = "
    poison = { seconds = 4, damage = 3 }
    slow = { seconds = 20, speed_percent = 50 }
    haste = { seconds = 2, speed_percent = 200, bonus = { defence = 4 } }";
const ITEMS: &str = "
    potion = { stack = 5, heal = 30 }
    pelt = { stack = 10 }
    sword = { slot = 'hand', bonus = { attack = 5 } }
    axe = { slot = 'hand', bonus = { attack = 8, health = 20 } }";
const CLASSES: &str = "[walker]
    health = 100
    mana = 50
    per_level = { health = 10, attack = 1 }
    skills = ['slash', 'jab', 'smite', 'zap', 'lob', 'shove', 'sting', 'chill', 'shoot', 'blast', 'mend', 'dash']";
const MONSTERS: &str = "
    dummy = { health = 50, experience = 100, loot = 'hoard', wander_range = 0 }
    wolf = { health = 100, speed = 4, skills = ['bite'], sight = 8, wander_range = 0, experience = 10 }
    boar = { health = 100, speed = 4, skills = ['bite'], wander_range = 0, loot = 'hoard' }
    hound = { speed = 4, skills = ['chill', 'jab'], sight = 10, wander_range = 4, wander_seconds = 1 }
    gnat = { speed = 4, skills = ['buzz'], sight = 10, wander_range = 0 }";

/// 128 x 64 cells, walled where `is_wall`, with a view range of 10.
fn arena_with(is_wall: impl Fn(Cell) -> bool) -> TestWorld {
    TestWorld::on(&Grid::from_fn(128, 64, |cell| !is_wall(cell)), 10)
        .add("world.toml", "tuning = { inventory_slots = 3 }")
        .add("skills.toml", SKILLS)
        .add("skills.toml", "buzz = { cooldown_seconds = 1 }")
        .add("buffs.toml", BUFFS)
        .add("items.toml", ITEMS)
        .set("classes.toml", CLASSES)
        .add("monsters.toml", MONSTERS)
        .add("loot.toml", "hoard = [{ item = 'pelt', count = 3 }]")
        .add("levels.toml", "experience = [60, 500]")
}

fn arena() -> TestWorld {
    arena_with(|_| false)
}

trait Options {
    fn pvp(self) -> Self;
    fn solid(self) -> Self;
    /// As `scripts/main.luau`, whose first line requires `game`.
    fn script(self, text: &str) -> Self;
}

impl Options for TestWorld {
    fn pvp(self) -> Self {
        self.add("world.toml", "spaces.field.pvp = true")
    }

    fn solid(self) -> Self {
        self.add("world.toml", "bodies = 'solid'")
    }

    fn script(self, text: &str) -> Self {
        self.set("scripts/main.luau", &format!("local game = require('@tessera') {text}"))
    }
}

/// The border, in the second run, lies between x = 63 and x = 64.
#[track_caller]
fn twice<T: PartialEq + Debug>(
    world: impl Fn() -> TestWorld,
    play: impl Fn(&mut Cluster) -> T,
) -> T {
    let [alone, apart] = [Setup::new(world().load(), 1), split_at_64(world())].map(|setup| {
        let mut cluster = setup.start();
        let outcome = play(&mut cluster);
        assert_eq!(cluster.database.audit_now().unwrap().findings, [""; 0]);
        outcome
    });
    assert_eq!(alone, apart, "one node, and two");
    alone
}

/// Ada and Bo, on either side of the border, once each has the other in view.
fn pair(cluster: &mut Cluster, ada_x: i32, bo_x: i32) -> (Who, Who) {
    let (ada, bo) = (cluster.enter_at("Ada", ada_x, 20), cluster.enter_at("Bo", bo_x, 20));
    cluster.run_ms(200);
    assert_eq!(cluster[ada].mirror.node() != cluster[bo].mirror.node(), cluster.zones.len() > 1);
    (ada, bo)
}

fn skill(skill: &str, aim: Option<Aim>) -> Action {
    Action::UseSkill(UseSkill { skill: skill.into(), aim })
}

fn at(name: &str, entity: u64) -> Action {
    skill(name, Some(Aim::Entity(entity)))
}

fn toward(name: &str, x: i32, y: i32) -> Action {
    skill(name, Some(Aim::Position(Cell::new(x, y).centre().into())))
}

/// The entities of that archetype in the player's view.
fn seen(cluster: &Cluster, who: Who, archetype: &str) -> Vec<u64> {
    let is_one = |id: &u64| cluster[who].mirror.entity(*id).unwrap().archetype == archetype;
    cluster.view_of(who).into_iter().filter(is_one).collect()
}

/// As the player sees it.
fn property(cluster: &Cluster, who: Who, entity: u64, key: PropertyKey) -> Option<Value> {
    let properties = &cluster[who].mirror.entity(entity).expect("it is in view").properties;
    properties.iter().find(|property| property.key == key as u32)?.value.clone()
}

fn integer(cluster: &Cluster, who: Who, entity: u64, key: PropertyKey) -> i64 {
    let Some(Value::Integer(integer)) = property(cluster, who, entity, key) else {
        panic!("no {key:?}")
    };
    integer
}

fn own(cluster: &Cluster, who: Who, key: PropertyKey) -> i64 {
    integer(cluster, who, cluster.entity_of(who), key)
}

/// By its owner.
fn health(cluster: &Cluster, entity: u64) -> i64 {
    cluster.bodies()[&entity].properties.integer(PropertyKey::Health)
}

fn cell(cluster: &Cluster, entity: u64) -> Cell {
    cluster.bodies()[&entity].cell_at(cluster.now_ms)
}

/// What the player has been told befell the entity, in words.
fn events(cluster: &Cluster, who: Who, about: u64) -> Vec<String> {
    let told = cluster[who].messages.iter().filter_map(|(_, body)| match body {
        Body::Event(Event { entity, kind }) if *entity == about => kind.as_ref(),
        _ => None,
    });
    let words = told.map(|kind| match kind {
        event::Kind::Cast(cast) => format!("cast {}", cast.skill),
        event::Kind::Hit(hit) => format!("{} -{}", hit.cause, hit.damage),
        event::Kind::Heal(heal) => format!("{} +{}", heal.cause, heal.health),
        event::Kind::Death(_) => "death".into(),
        event::Kind::LevelUp(up) => format!("level {}", up.level),
        event::Kind::Custom(custom) => custom.name.clone(),
    });
    words.collect()
}

fn inventory(cluster: &Cluster, who: Who) -> Inventory {
    let inventory = |(_, body): &(u64, Body)| {
        if let Body::Inventory(it) = body { Some(it.clone()) } else { None }
    };
    cluster[who].messages.iter().rev().find_map(inventory).expect("it comes with the first view")
}

/// What the player has been told it has, in words.
fn holdings(cluster: &Cluster, who: Who) -> String {
    let Inventory { stacks, gold, .. } = inventory(cluster, who);
    let mut words =
        Vec::from_iter(stacks.iter().map(|stack| {
            format!("{} {} {}", stack.count, stack.item, stack.worn).trim().to_owned()
        }));
    words.sort();
    words.extend((gold != 0).then(|| format!("{gold} gold")));
    words.join(", ")
}

fn stack_of(cluster: &Cluster, who: Who, item: &str) -> u64 {
    inventory(cluster, who).stacks.iter().find(|stack| stack.item == item).expect("it is held").id
}

fn request<const N: usize>(name: &str, fields: [(&str, ScriptValue); N]) -> Action {
    Action::Custom(Custom::new(name, fields))
}

/// The lines that the player has had on that channel.
fn lines(cluster: &Cluster, who: Who, channel: ChatChannel) -> Vec<String> {
    let lines = cluster[who].messages.iter().filter_map(|(_, body)| match body {
        Body::ChatLine(line) if line.channel() == channel => Some(line.text.clone()),
        _ => None,
    });
    lines.collect()
}

fn notices(cluster: &Cluster, who: Who) -> Vec<String> {
    lines(cluster, who, ChatChannel::Notice)
}

fn script_errors(cluster: &Cluster) -> Vec<&str> {
    cluster.script_log.iter().filter(|line| line.is_error).map(|line| &*line.text).collect()
}

pub fn log_out(cluster: &mut Cluster, who: Who) {
    cluster.command(who, Action::LogOut(LogOut {}));
    cluster.ending(who);
}

fn form_party(cluster: &mut Cluster, host: Who, guest: Who) {
    let name = cluster[guest].mirror.player().unwrap().name().unwrap().into();
    assert_eq!(cluster.perform(host, Action::Invite(Invite { name })), ResultCode::Ok);
    let answer = AnswerInvitation { host: cluster.character_of(host), accept: true };
    assert_eq!(cluster.perform(guest, Action::AnswerInvitation(answer)), ResultCode::Ok);
    cluster.run_ms(200);
}
