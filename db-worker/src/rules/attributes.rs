//! What one item may have beside its kind.

use prost::Message;
use tessera_proto::{
    client::{Attributes, ResultCode, ScriptValue, Stack, script_value::Kind},
    game::Goods,
};
use tessera_world::GOLD;

use super::{Ruling, ensure};

/// Encoded. Scripts may give an item 1 KiB of data, and the rest is for its bonus. More is TOO_LONG.
const ATTRIBUTES_BYTES_MAX: usize = 2 << 10;

/// Those that each of the goods is made with. Empty ones count as none.
pub fn of_new(goods: &Goods) -> Ruling<Option<Attributes>> {
    let given = goods.attributes.clone().map(|it| Attributes { revision: 0, ..it });
    let Some(attributes) = given.filter(|it| *it != Attributes::default()) else { return Ok(None) };
    ensure(goods.item != GOLD && goods.stack_max <= 1, ResultCode::Malformed)?;
    check(&attributes).map(|()| Some(attributes))
}

/// Those that a stack has after an update. `wanted` has the revision that the script read.
pub fn updated(stack: &Stack, wanted: &Attributes) -> Ruling<Attributes> {
    check(wanted)?;
    check_revision(stack, wanted.revision)?;
    ensure(stack.count == 1, ResultCode::NotUsable)?;
    ensure(wanted.bound || !is_bound(&stack.attributes), ResultCode::Bound)?;
    Ok(Attributes { revision: wanted.revision + 1, ..wanted.clone() })
}

pub fn revision_of(stack: &Stack) -> u64 {
    stack.attributes.as_ref().map_or(0, |it| it.revision)
}

pub fn check_revision(stack: &Stack, revision: u64) -> Ruling {
    ensure(revision_of(stack) == revision, ResultCode::Changed)
}

/// It has data, a bonus or a binding. An update may have left an item with only a revision.
pub fn is_unique(stack: &Stack) -> bool {
    stack.attributes.as_ref().is_some_and(|it| {
        it.data.as_ref().is_some_and(|data| data.kind.is_some()) || !it.bonus.is_empty() || it.bound
    })
}

pub fn is_bound(attributes: &Option<Attributes>) -> bool {
    attributes.as_ref().is_some_and(|it| it.bound)
}

/// NaN equals nothing, not even itself, so what held it would always seem to have changed.
pub fn is_finite(value: &ScriptValue) -> bool {
    match &value.kind {
        Some(Kind::Number(number)) => number.is_finite(),
        Some(Kind::List(list)) => list.items.iter().all(is_finite),
        Some(Kind::Table(table)) => table.fields.values().all(is_finite),
        _ => true,
    }
}

fn check(attributes: &Attributes) -> Ruling {
    ensure(attributes.encoded_len() <= ATTRIBUTES_BYTES_MAX, ResultCode::TooLong)?;
    ensure(attributes.data.as_ref().is_none_or(is_finite), ResultCode::Malformed)
}
