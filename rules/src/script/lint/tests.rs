//! Keeps the lint in step with the script API. The cluster's tests say what it finds.

use std::collections::BTreeSet;

use super::api::{API, Type};

/// Where the API takes text that is no key of the world's. The functions named `on_…` check
/// their keys as the scripts load.
const FREE_TEXT: &str = "
    bonus.name buff.key character.name characters.ids container.name containers.names data.key
    entity.id every.name faction.key get.name heal.cause hurt.cause ignore.names item.key join.channel
    join.label kind.key leave.channel page.after page.prefix page.sort property.name record.key
    records.keys remove_loot.id say.text send.channel send.event send.fields set.name
    set_bonus.name show.event show.fields signal.channel skill.key spawn.set stat.key swap.name table.name
    table.sorts tell.channel tell.text transact.bonuses transact.close transact.field
    transact.from transact.key transact.name transact.once transact.owner transact.reason
    transact.set transact.stack transact.swap transact.to transact.unset variable.name warn.text";

/// The parameters and fields within it that take any text.
fn free_text<'a>(name: &'a str, taken: &'a Type) -> Vec<&'a str> {
    match taken {
        Type::Text => vec![name],
        Type::List(entry) => free_text(name, entry),
        Type::Map(map) => [free_text(name, &map.0), free_text(name, &map.1)].concat(),
        Type::Union(options) => options.iter().flat_map(|it| free_text(name, it)).collect(),
        Type::Record(fields) => fields.iter().flat_map(|(name, it)| free_text(name, it)).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn each_text_that_the_api_takes_is_a_key_or_is_known_to_be_free() {
    let mut found = BTreeSet::new();
    for (function, declared) in API.game.iter().chain(&API.entity) {
        if let (Type::Function(signature), false) = (declared, function.starts_with("on_")) {
            let texts = signature.parameters.iter().flat_map(|(name, it)| free_text(name, it));
            found.extend(texts.map(|name| format!("{function}.{name}")));
        }
    }
    let listed = BTreeSet::from_iter(FREE_TEXT.split_whitespace().map(String::from));
    let odd = Vec::from_iter(found.symmetric_difference(&listed));
    assert!(odd.is_empty(), "give these a type such as `ItemKey`, or mend FREE_TEXT: {odd:?}");
}

#[test]
fn each_function_of_game_has_its_type() {
    let (_lua, game) = crate::script::game::new_machine().unwrap();
    for (name, _) in game.pairs::<String, mlua::Value>().flatten() {
        assert!(API.game.contains_key(&name), "tessera.luau lacks `{name}`");
    }
}
