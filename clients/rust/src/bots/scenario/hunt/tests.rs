use tessera_proto::client::{
    Attributes, CommandResult, Deadlines, Inventory, Offer, Property, PropertyKey as Key,
    ScriptTable, Stack, Update, property::Value, server_message::Body,
};
use tessera_world::{Grid, Motion, Point};

use super::*;
use crate::{
    bots::{Scenario, scenario::stage::Stage},
    script::{SAFE_CELLS, YOU, enter},
};

const START: Cell = Cell::new(50, 50);
const MY_CHARACTER: u64 = 100;
const THEIR_CHARACTER: u64 = 200;

/// A hunter that never gets anywhere, on a field whose last column is walled off.
struct Field {
    stage: Stage,
    time_ms: u64,
    inventory: Inventory,
}

impl Field {
    fn new(scenario: Scenario, start: Cell) -> Self {
        let stage = Stage::new(scenario, &Grid::from_fn(60, 60, |cell| cell.x != 58), start);
        let mut field = Self { stage, time_ms: 2000, inventory: Inventory::default() };
        field.set(YOU, &[(Key::Character, 100), (Key::Health, 10), (Key::HealthMax, 10)]);
        field.own(|_| {});
        field
    }

    fn hunter() -> Self {
        Self::new(Scenario::Hunt, START)
    }

    /// With one other player, entity 2, this far off.
    fn trader(cells: i32) -> Self {
        let mut field = Self::new(Scenario::Trade, START);
        field.add(2, "hero", START.offset(cells, 0));
        field.set(2, &[(Key::Character, 200)]);
        field.carry(&[("pelt", 1)]);
        field.own(|inventory| inventory.gold = 1);
        field
    }

    fn hear(&mut self, body: Body) {
        for event in self.stage.script.hear(self.time_ms, [body]) {
            assert!(!matches!(event, Event::Violation(_)), "{event:?}");
            self.stage.behaviour.needs_new_plan(&event, self.stage.script.session.view());
        }
    }

    fn add(&mut self, entity: u64, archetype: &str, at: Cell) {
        self.hear(enter(entity, archetype, &Motion::resting(0, at.centre(), 0)));
    }

    fn set_value(&mut self, entity: u64, key: Key, value: Value) {
        let properties = vec![Property { key: key as u32, value: Some(value) }];
        self.hear(Body::Update(Update { entity, motion: None, properties }));
    }

    fn set(&mut self, entity: u64, integers: &[(Key, i64)]) {
        integers.iter().for_each(|&(key, it)| self.set_value(entity, key, Value::Integer(it)));
    }

    fn own(&mut self, change: impl FnOnce(&mut Inventory)) {
        change(&mut self.inventory);
        self.inventory.version += 1;
        self.hear(Body::Inventory(self.inventory.clone()));
    }

    /// As stacks 1, 2...
    fn carry(&mut self, items: &[(&str, i64)]) {
        let stack = |(&(item, count), id): (&(&str, i64), u64)| Stack {
            id,
            item: item.into(),
            count,
            worn: String::new(),
            attributes: None,
        };
        self.own(|inventory| inventory.stacks = items.iter().zip(1..).map(stack).collect());
    }

    /// What the bot does on its next turn, which gets this result.
    fn turn_with(&mut self, code: ResultCode) -> String {
        self.time_ms += TURN.as_millis() as u64;
        let Some(action) = self.stage.plan(self.time_ms).action else { return "-".into() };
        let (words, script) = (describe(&action), &mut self.stage.script);
        let number = script.session.command(script.at(self.time_ms), action).unwrap();
        self.hear(Body::Result(CommandResult { number, code: code.into(), position: None }));
        words
    }

    fn turns(&mut self, count: usize) -> String {
        (0..count).map(|_| self.turn_with(ResultCode::Ok)).collect::<Vec<_>>().join(", ")
    }

    /// Lets it roam until it does something else.
    fn next_action(&mut self) -> String {
        let mut actions = (0..100).map(|_| self.turns(1));
        actions.find(|it| it != "-" && !it.starts_with("go")).unwrap_or_else(|| "none".into())
    }
}

fn describe(action: &Action) -> String {
    match action {
        Action::MoveTo(it) => {
            let Cell { x, y } = Point::from(it.destination.unwrap()).cell();
            format!("go {x} {y}")
        }
        Action::UseSkill(it) => format!("{} {:?}", it.skill, it.aim.unwrap()),
        Action::OfferTrade(it) => {
            let portions: Vec<_> = it.portions.iter().map(|it| (it.stack, it.count)).collect();
            format!("offer {} {portions:?} and {} gold", it.partner, it.gold)
        }
        Action::Respawn(_) => "respawn".into(),
        Action::PickUp(it) => format!("pick up {}", it.entity),
        Action::Drop(it) => format!("drop {} of {}", it.count, it.stack),
        Action::UseItem(it) => format!("use {}", it.stack),
        Action::Equip(it) => format!("equip {}", it.stack),
        Action::AcceptTrade(it) => format!("accept {}", it.offer),
        Action::CancelTrade(it) => format!("cancel {}", it.offer),
        other => panic!("a hunter sent {other:?}"),
    }
}

fn my_offer() -> Offer {
    Offer { id: 11, from: MY_CHARACTER, to: THEIR_CHARACTER, ..Offer::default() }
}

fn their_offer() -> Offer {
    Offer { id: 22, from: THEIR_CHARACTER, to: MY_CHARACTER, ..Offer::default() }
}

fn bound_with_attack(attack: i64) -> Attributes {
    Attributes { bound: true, bonus: [("attack".into(), attack)].into(), ..Attributes::default() }
}

#[test]
fn roams_every_two_seconds_when_it_sees_no_monster() {
    assert_eq!(Field::hunter().turns(50).matches("go").count(), 11);
}

#[test]
fn makes_for_the_nearest_living_monster_that_it_can_reach() {
    let mut field = Field::hunter();
    field.add(2, "wolf", START.offset(-12, 0));
    field.add(3, "wolf", START.offset(0, -11));
    field.add(4, "wolf", Cell::new(59, 50));
    field.add(5, "wolf", START.offset(1, 0));
    field.set(5, &[(Key::State, CreatureState::Dead as i64)]);
    assert_eq!(field.turns(3), "go 50 39, -, go 50 39");
    field.turns(10);
    assert_eq!(field.turns(1), "go 38 50", "it got no nearer to the first");
}

#[test]
fn leaves_alone_an_npc_and_what_its_manifest_lacks() {
    let mut field = Field::hunter();
    field.add(2, "smith", START.offset(1, 0));
    field.add(3, "dragon", START.offset(0, 1));
    field.carry(&[("scale", 1)]);
    assert_eq!(field.next_action(), "none");
}

#[test]
fn leaves_alone_props_friends_and_players_pets() {
    let mut field = Field::hunter();
    field.add(2, "vein", START.offset(1, 0));
    field.add(3, "guard", START.offset(0, 1));
    field.add(4, "wolf", START.offset(1, 1));
    field.set(4, &[(Key::OwnerCharacter, 200)]);
    assert_eq!(field.next_action(), "none");
}

#[test]
fn uses_the_skills_that_it_has_now_and_heals_only_itself() {
    let mut field = Field::hunter();
    field.add(2, "wolf", START.offset(1, 0));
    let fields = [("mend".into(), 1.0.into())].into();
    field.set_value(YOU, Key::Skills, Value::Table(ScriptTable { fields }));
    assert_eq!(field.turns(1), "go 51 50");
    field.set(YOU, &[(Key::Health, 2)]);
    assert_eq!(field.turns(1), "mend Entity(1)");
}

#[test]
fn uses_the_strongest_skill_that_reaches_is_ready_and_can_be_paid_for() {
    let mut field = Field::hunter();
    field.add(2, "wolf", START.offset(5, 0));
    assert_eq!(field.turns(1), "go 55 50");
    field.set(YOU, &[(Key::Mana, 5)]);
    assert_eq!(field.turns(1), "bolt Entity(2)");
    field.add(3, "wolf", START.offset(1, 1));
    assert_eq!(field.turns(1), "bolt Entity(3)");
    let ends_ms = [("bolt".into(), 99_000), ("slash".into(), field.time_ms + 1000)].into();
    field.set_value(YOU, Key::Cooldowns, Value::Deadlines(Deadlines { ends_ms }));
    assert_eq!(field.turns(3), "-, -, slash Entity(3)");
}

#[test]
fn stays_with_a_wounded_monster_unless_it_is_protected() {
    let mut field = Field::hunter();
    field.add(2, "wolf", START.offset(5, 0));
    field.set(YOU, &[(Key::Mana, 5)]);
    assert_eq!(field.turn_with(ResultCode::NoLineOfSight), "bolt Entity(2)");
    field.set(2, &[(Key::Health, 3), (Key::HealthMax, 9)]);
    field.add(3, "wolf", START.offset(1, 0));
    assert_eq!(field.turns(1), "go 55 50");
    assert_eq!(field.turn_with(ResultCode::Protected), "bolt Entity(2)");
    assert_eq!(field.turns(1), "bolt Entity(3)");
}

#[test]
fn leaves_a_safe_area_on_one_heading_and_fights_only_outside() {
    let edge = Cell::new(SAFE_CELLS as i32 - 1, 0);
    let mut field = Field::new(Scenario::Hunt, edge);
    field.add(2, "wolf", edge.offset(-1, 0));
    let turns = field.turns(20);
    let walks: Vec<_> = turns.split(", ").filter(|&it| it != "-").collect();
    assert!(walks[0].starts_with("go") && walks == [walks[0]; 5], "{turns}");
    field.add(3, "wolf", edge.offset(1, 0));
    assert_eq!(field.turns(1), "go 10 0");
}

#[test]
fn picks_up_what_is_not_reserved_for_another() {
    let mut field = Field::hunter();
    field.add(2, "item:gold", START.offset(1, 0));
    field.add(3, "item:pelt", START.offset(2, 2));
    field.set(2, &[(Key::ReservedFor, 200), (Key::ReservedUntilMs, 9000)]);
    field.set(3, &[(Key::ReservedFor, 100), (Key::ReservedUntilMs, 9000)]);
    assert_eq!(field.turn_with(ResultCode::InventoryFull), "pick up 3");
    assert_eq!((field.next_action(), field.time_ms), ("pick up 2".into(), 9200));
}

#[test]
fn drinks_when_hurt_and_respawns_when_dead() {
    let mut field = Field::hunter();
    field.carry(&[("pelt", 1), ("potion", 2)]);
    assert_eq!(field.next_action(), "none");
    field.set(YOU, &[(Key::Health, 4)]);
    assert_eq!(field.turns(1), "use 2");
    field.set(YOU, &[(Key::State, CreatureState::Dead as i64)]);
    assert_eq!(field.turns(1), "respawn");
}

#[test]
fn a_full_inventory_is_worn_or_dropped_and_junk_left_lying() {
    let mut field = Field::hunter();
    field.carry(&[("potion", 1), ("pelt", 4), ("sword", 1)]);
    assert_eq!(field.turns(1), "equip 3");
    field.carry(&[("potion", 1), ("pelt", 4), ("sword", 1), ("sword", 1)]);
    field.own(|inventory| inventory.stacks[2].worn = "hand".into());
    assert_eq!(field.turns(1), "drop 4 of 2");
    field.own(|inventory| drop(inventory.stacks.remove(1)));
    field.add(2, "item:pelt", START);
    assert_eq!(field.next_action(), "none");
    field.add(3, "item:potion", START);
    assert_eq!(field.turns(1), "pick up 3");
}

#[test]
fn what_is_bound_is_neither_dropped_nor_offered() {
    let mut field = Field::trader(1);
    field.carry(&[("pelt", 1), ("pelt", 1), ("pelt", 1)]);
    field.own(|it| it.stacks[0].attributes = Some(bound_with_attack(0)));
    assert_eq!(field.turns(1), "drop 1 of 2");
    field.own(|it| it.stacks.iter_mut().for_each(|it| it.attributes = Some(bound_with_attack(0))));
    assert_eq!(field.next_action(), "offer 2 [] and 1 gold");
}

#[test]
fn takes_a_bound_item_only_if_its_own_bonus_makes_it_worth_wearing() {
    let mut field = Field::hunter();
    field.carry(&[("sword", 1), ("sword", 1)]);
    field.own(|inventory| inventory.stacks[0].worn = "hand".into());
    field.add(2, "item:sword", START);
    field.set_value(2, Key::Attributes, Value::Attributes(bound_with_attack(0).into()));
    assert_eq!(field.next_action(), "none");
    field.set_value(2, Key::Attributes, Value::Attributes(bound_with_attack(1).into()));
    assert_eq!(field.turns(1), "pick up 2");
    field.own(|inventory| inventory.stacks[1].attributes = Some(bound_with_attack(1)));
    assert_eq!(field.turns(1), "equip 2");
}

#[test]
fn answers_an_offer_at_once_and_accepts_once() {
    let mut field = Field::trader(5);
    field.own(|inventory| inventory.offers_received = vec![their_offer()]);
    assert_eq!(field.turns(1), "offer 2 [(1, 1)] and 1 gold");
    field.own(|inventory| inventory.offer = Some(my_offer()));
    assert_eq!(field.turns(1), "accept 22");
    field.own(|inventory| inventory.offer = Some(Offer { accepted: 22, ..my_offer() }));
    assert_eq!(field.turns(2), "-, -");
}

#[test]
fn walks_to_a_partner_that_is_out_of_range() {
    let mut field = Field::trader(6);
    field.own(|inventory| inventory.offers_received = vec![their_offer()]);
    assert_eq!(field.turns(1), "go 56 50");
}

#[test]
fn withdraws_an_offer_that_is_not_answered_and_asks_another() {
    let mut field = Field::trader(1);
    field.add(3, "hero", START.offset(3, 0));
    assert!(field.next_action().starts_with("offer 2"));
    field.own(|inventory| inventory.offer = Some(my_offer()));
    assert_eq!(field.turns(11), "-, ".repeat(10) + "cancel 11");
    field.own(|inventory| inventory.offer = None);
    assert!(field.next_action().starts_with("offer 3"));
}

#[test]
fn cancels_one_in_five_of_the_trades_that_it_starts() {
    let cancels = (0..500).scan(Field::trader(1), |field, _| {
        assert!(field.next_action().starts_with("offer 2"));
        field.own(|it| (it.offer, it.offers_received) = (Some(my_offer()), vec![their_offer()]));
        let action = field.turns(1);
        field.own(|it| (it.offer, it.offers_received) = (None, Vec::new()));
        Some(action == "cancel 11")
    });
    let cancels = cancels.filter(|&cancelled| cancelled).count();
    assert!((80..120).contains(&cancels), "{cancels}");
}
