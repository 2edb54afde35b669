//! What the Luau library makes of reloads, death and mistakes. The demo's own tests play the rest.

use tessera_proto::client::{
    Custom, Interact, ResultCode, ScriptValue, command::Action, server_message::Body,
};
use tessera_tests::{Cluster, Setup, Who};
use tessera_world::{World, content::Content};

const PAGES: &str = "dialogue.add('guide', {
    start = { text = 'Hi.', options = { { text = 'More.', to = 'more' } } },
    more = { text = 'Well?', options = {
        { text = 'Pay me.', act = function(player) player:transact({ give = { gold = 1 } }) end },
    } },
})";
const SHOP: &str =
    "shop.add('guide', { title = 'Stall', wares = { { item = 'potion', buy = 5 } } })";
const QUEST: &str = "quests.add('jam', { title = 'Jam', giver = 'guide', text = 'Bring jelly.',
    goals = { { collect = 'jelly', count = 2 } }, reward = { gold = 7 } })";
const GUILD: &str = "require('./lib/guild').setup({ size = 50,
    ranks = { { name = 'Boss' }, { name = 'Hand', rights = { 'kick' } } } })";
const BOARD: &str = "require('./lib/leaderboard').add('jam', { title = 'Jam', keep = 'best' })";
const RECIPE: &str = "require('./lib/crafting').add('guide', { title = 'Bench',
    recipes = { { item = 'sword', count = 2, cost = { jelly = 3 } } } })";
const AFFIX: &str = "require('./lib/affixes').add({ items = { 'sword' }, chance = 0.5,
    prefixes = { { text = 'Keen', bonus = { attack = 1 } } } })";
const FORGE: &str = "require('./lib/refining').add('guide', { title = 'Forge', items = { 'sword' },
    levels = { { chance = 1, cost = { jelly = 3 }, bonus = {}, failure = 'lower' } } })";

/// The starter, with this in place of its script.
fn world(script: &str) -> World {
    let requires = ["dialogue", "quests", "shop"]
        .map(|name| format!("local {name} = require('./lib/{name}')"));
    let mut files = tessera_worlds::starter();
    let script = format!("{}\n{script}", requires.join(" "));
    files.insert("scripts/village.luau".into(), script.into());
    World::load(&Content::from_files(files)).unwrap()
}

/// Ada, with 20 gold and 3 jelly, who has spoken to the guide.
struct Visit {
    cluster: Cluster,
    ada: Who,
}

impl Visit {
    fn begin(script: &str) -> Self {
        let mut cluster = Setup::new(world(script), 1).start();
        let ada = cluster.enter_with("Ada", 11, 10, &[("gold", 20), ("jelly", 3)]);
        let mut visit = Self { cluster, ada };
        visit.speak();
        visit
    }

    fn guide(&self) -> u64 {
        self.cluster[self.ada].mirror.entities().find(|it| it.archetype == "guide").unwrap().id
    }

    fn perform(&mut self, action: Action) -> ResultCode {
        let code = self.cluster.perform(self.ada, action);
        self.cluster.run_ms(300);
        assert!(self.cluster.script_log.is_empty(), "{}", self.cluster.script_log[0].text);
        code
    }

    fn speak(&mut self) {
        let entity = self.guide();
        assert_eq!(self.perform(Action::Interact(Interact { entity })), ResultCode::Ok);
    }

    fn request(&mut self, name: &str, fields: &[(&str, ScriptValue)]) -> ResultCode {
        let fields = fields.iter().cloned().chain([("npc", ScriptValue::entity(self.guide()))]);
        self.perform(Action::Custom(Custom::new(name, fields)))
    }

    fn take_first_option(&mut self) {
        assert_eq!(self.request("answer", &[("option", 1.0.into())]), ResultCode::Ok);
    }

    fn buy_potion(&mut self) -> ResultCode {
        self.request("buy", &[("item", "potion".into()), ("count", 1.0.into())])
    }

    fn newest<T>(&self, pick: impl Fn(&Body) -> Option<T>) -> T {
        self.cluster[self.ada].messages.iter().rev().find_map(|(_, body)| pick(body)).unwrap()
    }

    fn event(&self) -> Custom {
        self.newest(|body| if let Body::Custom(event) = body { Some(event.clone()) } else { None })
    }

    fn gold(&self) -> i64 {
        self.newest(|body| if let Body::Inventory(it) = body { Some(it.gold) } else { None })
    }

    /// What the first goal of each quest in the log needs.
    fn needs(&self) -> Vec<f64> {
        let log = self.cluster[self.ada].mirror.player().unwrap().scripted("quests");
        let need = |quest: &ScriptValue| quest.get("goals")?.items()[0].get("need")?.as_number();
        log.map_or(&[][..], ScriptValue::items).iter().filter_map(need).collect()
    }
}

#[test]
fn an_answer_after_a_reload_does_what_it_said_or_nothing() {
    let check = |script: &str, gold, event: &str, text: Option<&str>| {
        let mut visit = Visit::begin(PAGES);
        visit.take_first_option();
        visit.cluster.reload(world(script));
        visit.take_first_option();
        let Custom { name, fields } = visit.event();
        let shown = fields.get("text").and_then(ScriptValue::as_text);
        assert_eq!((visit.gold(), &*name, shown), (gold, event, text), "{script}");
    };
    check(&PAGES.replace("Well?", "So?"), 21, "dialogue_end", None);
    check(&PAGES.replace("Pay me.", "Rob me."), 20, "dialogue", Some("Hi."));
    check(&PAGES.replace("more", "other"), 20, "dialogue", Some("Hi."));
    check("", 20, "dialogue_end", None);
}

#[test]
fn the_dead_give_no_answers() {
    let fatal = "to = 'more', act = function(player) player:hurt(1000) end";
    let mut visit = Visit::begin(&PAGES.replace("to = 'more'", fatal));
    visit.take_first_option();
    assert_eq!(visit.request("answer", &[("option", 1.0.into())]), ResultCode::Refused);
}

#[test]
fn nobody_pays_a_price_that_they_have_not_seen() {
    let mut visit = Visit::begin(SHOP);
    visit.take_first_option();
    visit.cluster.reload(world(&SHOP.replace("Stall", "Stand")));
    assert_eq!((visit.buy_potion(), visit.gold()), (ResultCode::Ok, 15));

    visit.cluster.reload(world(&SHOP.replace("buy = 5", "buy = 9")));
    assert_eq!((visit.buy_potion(), visit.gold()), (ResultCode::Refused, 15));
    assert_eq!(visit.event().fields["wares"].items()[0].get("buy"), Some(&9.0.into()));
    assert_eq!((visit.buy_potion(), visit.gold()), (ResultCode::Ok, 6));

    visit.cluster.reload(world(PAGES));
    assert_eq!(visit.buy_potion(), ResultCode::Refused);
}

#[test]
fn a_quest_in_hand_follows_its_changes_and_outlasts_its_removal() {
    let mut visit = Visit::begin(QUEST);
    (0..2).for_each(|_| visit.take_first_option());
    assert_eq!(visit.needs(), [2.0]);

    // She has only the reward left to take.
    visit.speak();
    visit.take_first_option();
    visit.cluster.reload(world(&QUEST.replace("count = 2", "count = 4")));
    visit.take_first_option();
    assert_eq!((visit.needs(), visit.gold()), (vec![4.0], 20));

    visit.cluster.reload(world(PAGES));
    assert_eq!(visit.needs(), [0.0; 0]);

    visit.cluster.reload(world(QUEST));
    assert_eq!(visit.needs(), [2.0]);
    visit.speak();
    (0..2).for_each(|_| visit.take_first_option());
    assert_eq!((visit.needs(), visit.gold()), (vec![], 27));
}

#[test]
fn a_quest_takes_a_unique_item_only_if_the_player_agrees() {
    let gift = "require('@tessera').on_enter(function(player)
        player:transact({ create = { { item = 'sword', data = { name = 'Sting' } } } })
    end)";
    let quest = QUEST.replace("'jelly', count = 2", "'sword'");
    let mut visit = Visit::begin(&format!("{quest}\n{gift}"));
    (0..2).for_each(|_| visit.take_first_option());
    for (option, gold) in [(1.0, 20), (2.0, 27)] {
        visit.speak();
        visit.take_first_option();
        let text = visit.event().fields["text"].as_text().unwrap().to_owned();
        assert!(text.ends_with("This takes unique items: Sting."), "{text}");
        assert_eq!(visit.request("answer", &[("option", option.into())]), ResultCode::Ok);
        assert_eq!(visit.gold(), gold);
    }
}

#[test]
fn a_player_may_sell_a_hundred_things_at_once() {
    let script = SHOP.replace("'potion', buy = 5", "'jelly', sell = 1");
    let mut cluster = Setup::new(world(&script), 1).start();
    let ada = cluster.enter_with("Ada", 11, 10, &[("jelly", 50), ("jelly", 50)]);
    let mut visit = Visit { cluster, ada };
    visit.speak();
    visit.take_first_option();
    let npc = ScriptValue::entity(visit.guide());
    let sale = Custom::new("sell", [("npc", npc), ("item", "jelly".into()), ("count", 1.0.into())]);
    let numbers = [(); 100].map(|()| visit.cluster.command(ada, Action::Custom(sale.clone())));
    let codes = numbers.map(|number| visit.cluster.result(ada, number).code());
    visit.cluster.run_ms(300);
    assert_eq!((codes, visit.gold()), ([ResultCode::Ok; 100], 100));
}

#[test]
fn a_mistake_is_reported_at_the_line_of_its_definition() {
    let edited = |script: &str, from, to| script.replace(from, to).replace('\n', " ");
    for (script, expected) in [
        (edited(PAGES, "'guide'", "'gide'"), r#"there is no NPC or monster "gide""#),
        (edited(PAGES, "'guide'", "{}"), "expected the key of an NPC or monster, found a table"),
        (edited(PAGES, "to = 'more'", "to = 'mor'"), r#"option 1: there is no page "mor""#),
        (edited(PAGES, "to =", "next ="), r#"option 1: there is no field "next""#),
        (edited(PAGES, "text = 'Well?',", ""), r#"page "more" of guide: "text" is missing"#),
        (edited(PAGES, "'Hi.'", "7"), r#""text" must be a string or a function"#),
        (edited(&PAGES.repeat(2), ")dia", "); dia"), "it has a text already"),
        (edited(SHOP, "'potion'", "'potoin'"), r#"ware 1: there is no item "potoin""#),
        (edited(SHOP, "5", "2.5"), r#""buy" must be a whole number, at least 1"#),
        (edited(SHOP, "5", "5, sell = 6"), "would give players endless gold"),
        (edited(SHOP, ", buy = 5", ""), r#"it needs "buy", "sell" or both"#),
        (edited(&SHOP.repeat(2), ")shop", "); shop"), "it has one already"),
        (edited(QUEST, "'jam', ", ""), "a quest's key comes first, and is a text of 1 to 64 bytes"),
        (edited(QUEST, "reward", "rewards"), r#"quest "jam": there is no field "rewards""#),
        (edited(QUEST, "giver = 'guide',", ""), r#""giver" is missing"#),
        (edited(QUEST, "collect", "kill"), r#"goal 1: there is no NPC or monster "jelly""#),
        (edited(QUEST, "count = 2", "kill = 'slime'"), r#"it needs either "kill" or "collect""#),
        (edited(QUEST, "count = 2", "}, { collect = 'jelly'"), r#""jelly" is a goal already"#),
        (
            edited(QUEST, "{ { collect = 'jelly', count = 2 } }", "{ count = 2 }"),
            r#"field "count""#,
        ),
        (edited(QUEST, "gold = 7", "'gold'"), "counts by item, such as { gold = 10 }"),
        (edited(&QUEST.repeat(2), ")quests", "); quests"), "there is one of that key already"),
        (edited(QUEST, "reward", "reset_hour = 4, reward"), r#"needs "daily = true""#),
        (edited(QUEST, "reward", "daily = true, reset_hour = 24, reward"), "and under 24"),
        (edited(GUILD, "50", "5000"), r#""size" is 5000, and the limit is 800"#),
        (edited(GUILD, "'kick'", "'ban'"), r#"rank 2: right 1: there is no right "ban""#),
        (edited(GUILD, "{ name = 'Boss' },", ""), "there must be at least 2 ranks"),
        (edited(BOARD, "'best'", "'top'"), r#""keep" must be "sum" or "best""#),
        (edited(RECIPE, "jelly = 3", ""), "would give players endless items"),
        (edited(RECIPE, "count = 2", "count = 33"), r#""count" is 33, and the limit is 32"#),
        (edited(AFFIX, "0.5", "50"), r#""chance" must be from 0 to 1"#),
        (edited(AFFIX, "attack", "luck"), r#"prefix 1: bonus: there is no stat "luck""#),
        (edited(AFFIX, "'sword'", "'jelly'"), "stacks, so it cannot have a bonus of its own"),
        (edited(FORGE, "jelly", "sword"), "so the cost could take the item itself"),
        (edited(FORGE, "'lower'", "'burn'"), r#"must be "keep" or "lower" or "break""#),
    ] {
        let errors = tessera_rules::check_scripts(&world(&script));
        let errors = Vec::from_iter(errors.iter().map(ToString::to_string));
        let is_it = |error: &String| {
            error.starts_with("scripts/village.luau:2: ") && error.ends_with(expected)
        };
        assert!(matches!(&errors[..], [error] if is_it(error)), "{script}\n{errors:#?}");
    }
}
