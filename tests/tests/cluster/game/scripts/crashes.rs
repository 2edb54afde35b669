//! The library's sale, letter and refinement, with a node killed at each of their steps.

use std::collections::BTreeSet;

use tessera_proto::client::script_value;

use super::*;

const SETUP: &str = "local panel = require('./lib/panel')
    require('./lib/mail').setup({ postage = 1 })
    require('./lib/auction').setup({ fee = 1 })
    require('./lib/refining').add('statue', { title = 'Forge', items = { 'sword' },
        levels = { { chance = 1, cost = { gold = 4 }, bonus = { attack = 1 } } } })";

/// All that a player has, and all in the letters and lots of the world, in words.
const STOCK: &str = "local words = { `{player:count('gold')} gold` }
    for _, it in player:items() do table.insert(words, `{it.item}+{it.data and it.data.plus or 0}`) end
    for name, prefix in if a == 'all' then { letters = 'mail/', lots = 'lot/' } else {} do
        for _, record in game.page(name).records do
            local held = game.container(prefix .. record.key)
            table.insert(words, `{name}({held.gold} gold, {#held.items} items)`)
        end
    end
    table.sort(words)
    player:tell(table.concat(words, ' '))";

fn market() -> Cluster {
    let requests = [("open", "panel.open(player, a)"), ("stock", STOCK)];
    split_at_64(with_library(with_requests(arena(), SETUP, &requests))).start()
}

/// The first table at any depth whose `key` is that text.
fn find<'a>(value: &'a ScriptValue, key: &str, text: &str) -> Option<&'a ScriptValue> {
    let parts: Vec<_> = match &value.kind {
        _ if value.get(key).and_then(ScriptValue::as_text) == Some(text) => return Some(value),
        Some(script_value::Kind::Table(table)) => table.fields.values().collect(),
        _ => value.items().iter().collect(),
    };
    parts.into_iter().find_map(|part| find(part, key, text))
}

/// The request that presses a button of the player's panel, with these inputs by name.
fn pressing(cluster: &Cluster, who: Who, button: &str, inputs: &[(&str, &str)]) -> Action {
    let shown = cluster[who].messages.iter().rev().find_map(|(_, body)| match body {
        Body::Custom(event) if event.name == "panel" => {
            Some(ScriptValue::from(event.fields.clone()))
        }
        _ => None,
    });
    let panel = shown.expect("a panel is open");
    let part = |key, text, field| find(&panel, key, text).and_then(|it| it.get(field)).expect(text);
    let inputs = inputs
        .iter()
        .map(|&(name, text)| (part("name", name, "field").as_text().unwrap(), text.into()));
    let fields = [
        ("version", panel.get("version").unwrap().clone()),
        ("button", part("text", button, "id").clone()),
    ];
    Action::Custom(Custom::new("panel_press", fields.into_iter().chain(inputs)))
}

fn press(cluster: &mut Cluster, who: Who, button: &str, inputs: &[(&str, &str)]) {
    assert_eq!(cluster.perform(who, pressing(cluster, who, button, inputs)), Code::Ok, "{button}");
    cluster.run_ms(200);
}

/// Ada plays on node 1, and Bo on node 2. `prepare` gives the last press, which one of them makes.
/// Whenever that player's node dies, what they have is as it was `before`, or as it is `after`.
fn kill_at_each_step(
    prepare: impl Fn(&mut Cluster, Who, Who) -> (Who, Action),
    before: &str,
    after: &str,
) {
    let mut seen = BTreeSet::new();
    for steps in 0.. {
        let mut cluster = market();
        let ada = cluster.enter_with("Ada", 20, 20, &[("sword", 1), ("gold", 10)]);
        let bo = cluster.enter_with("Bo", 100, 20, &[("gold", 10)]);
        let (who, last) = prepare(&mut cluster, ada, bo);
        let number = cluster.command(who, last);
        (0..steps).for_each(|_| cluster.step());
        let is_result =
            |(_, body): &(u64, Body)| matches!(body, Body::Result(it) if it.number == number);
        let is_answered = cluster[who].messages.iter().any(is_result);
        replace_node(&mut cluster, if who == ada { 1 } else { 2 });

        let stock = format!(
            "{} | {}",
            told(&mut cluster, ada, "stock", "all"),
            told(&mut cluster, bo, "stock", "")
        );
        assert!(
            stock == after || (stock == before && !is_answered),
            "after {steps} steps: {stock}"
        );
        let audit = cluster.database.audit_now().unwrap();
        assert_eq!((audit.findings, audit.items), (vec![], 1));
        assert_eq!(script_errors(&cluster), [""; 0]);
        seen.insert(stock);
        if is_answered {
            break;
        }
    }
    assert_eq!(seen.len(), 2, "some kills came before the commit, and some after");
}

#[test]
fn a_sale_happens_whole_or_not_at_all() {
    let buy = |cluster: &mut Cluster, ada, bo| {
        let sword = stack_of(cluster, ada, "sword").to_string();
        ask_with(cluster, ada, "open", "auction");
        press(cluster, ada, "Sell", &[]);
        press(
            cluster,
            ada,
            "List it",
            &[("stack", &sword), ("price", "2"), ("buyout", "7"), ("hours", "12")],
        );
        ask_with(cluster, bo, "open", "auction");
        (bo, pressing(cluster, bo, "Buy", &[]))
    };
    kill_at_each_step(
        buy,
        "9 gold lots(0 gold, 1 items) | 10 gold",
        "9 gold letters(7 gold, 0 items) | 3 gold sword+0",
    );
}

#[test]
fn a_letter_is_sent_whole_or_not_at_all() {
    let send = |cluster: &mut Cluster, ada, _| {
        let sword = stack_of(cluster, ada, "sword").to_string();
        ask_with(cluster, ada, "open", "mail");
        press(cluster, ada, "Write", &[]);
        (
            ada,
            pressing(
                cluster,
                ada,
                "Send",
                &[("to", "bo"), ("subject", "Yours"), ("gold", "3"), ("item_1", &sword)],
            ),
        )
    };
    kill_at_each_step(
        send,
        "10 gold sword+0 | 10 gold",
        "6 gold letters(3 gold, 1 items) | 10 gold",
    );
}

#[test]
fn a_refinement_is_paid_for_and_made_or_neither() {
    let refine = |cluster: &mut Cluster, ada, _| {
        ask_with(cluster, ada, "open", "refining statue");
        (ada, pressing(cluster, ada, "Refine to +1", &[]))
    };
    kill_at_each_step(refine, "10 gold sword+0 | 10 gold", "6 gold sword+1 | 10 gold");
}
