//! Compares stored items and gold with what the ledger says there should be.

use std::{collections::BTreeMap, fmt, mem};

use crate::{
    error::Result,
    sql::{Transaction, row},
    tables::Number,
};

/// Each stack as it is stored, and as the ledger has it: the sum of what came and went, in the
/// place where the last of it arrived. The sum is in two halves, since past 64 bits it would fail
/// the query.
const STACKS_BESIDE_LEDGER: &str = "(
    SELECT stack, FALSE AS is_recorded, item, quantity AS low, 0 AS high,
        CAST(NULL AS BIGINT) AS holder, entity, space, zone, x, y FROM heaps
    UNION ALL SELECT id, FALSE, item, quantity, 0, holder, NULL, NULL, NULL, NULL, NULL FROM stacks
    UNION ALL SELECT stack, TRUE, COALESCE(item, ''), low, high,
        to_character, to_entity, to_space, to_zone, to_x, to_y
    FROM (
        SELECT stack, MAX(entry) AS last_entry,
            CAST(SUM(sign * (quantity % 4294967296)) AS BIGINT) AS low,
            CAST(SUM(sign * (quantity / 4294967296)) AS BIGINT) AS high
        FROM (
            SELECT to_stack AS stack, 1 AS sign, quantity, id AS entry FROM ledger
            UNION ALL SELECT from_stack, -1, quantity, 0 FROM ledger
        ) AS flows WHERE stack IS NOT NULL GROUP BY stack
    ) AS totals LEFT JOIN ledger ON id = last_entry
) AS accounts ORDER BY stack";

row! {
    struct Stack {
        stack: u64,
        is_recorded: bool,
        item: String,
        low: i64,
        high: i64,
        holder: Option<u64>,
        entity: Option<u64>,
        space: Option<String>,
        zone: Option<i64>,
        x: Option<i64>,
        y: Option<i64>,
    }
}

pub fn check_items(tx: &mut Transaction, findings: &mut Vec<String>) -> Result<()> {
    let mut same_id = Vec::<Stack>::new();
    tx.each(STACKS_BESIDE_LEDGER, |stack: Stack| {
        if same_id.first().is_some_and(|last| last.stack != stack.stack) {
            findings.extend(compare(mem::take(&mut same_id)));
        }
        same_id.push(stack);
    })?;
    findings.extend(compare(same_id));
    Ok(())
}

fn compare(same_id: Vec<Stack>) -> Option<String> {
    let id = same_id.first()?.stack;
    let (recorded, stored): (Vec<_>, Vec<_>) = same_id.into_iter().partition(|it| it.is_recorded);
    Some(match (&stored[..], recorded.first()) {
        ([], Some(recorded)) if recorded.quantity() != 0 => {
            format!("item {id} is in the ledger, but its row is missing")
        }
        ([stored], None) => format!("item {id} is {stored}, but the ledger does not know it"),
        ([stored], Some(recorded))
            if stored.quantity() == 0 || stored.to_string() != recorded.to_string() =>
        {
            format!("item {id} is {stored}, but the ledger says {recorded}")
        }
        ([one, other, ..], _) => format!("item {id} is both {one} and {other}"),
        _ => return None,
    })
}

pub fn check_balances(tx: &mut Transaction, findings: &mut Vec<String>) -> Result<()> {
    row! {
        struct Flow { holder: u64, gold: i64, received: i64, given: i64 }
    }
    // Summed here, since all that one character has ever received may not fit a BIGINT.
    let mut balances = BTreeMap::<u64, (i128, i128)>::new();
    let source = "(
        SELECT character AS holder, gold, 0 AS received, 0 AS given FROM saves
        UNION ALL SELECT to_character, 0, quantity, 0 FROM ledger
            WHERE to_character IS NOT NULL AND to_stack IS NULL
        UNION ALL SELECT from_character, 0, 0, quantity FROM ledger
            WHERE from_character IS NOT NULL AND from_stack IS NULL
    ) AS flows";
    tx.each(source, |flow: Flow| {
        let (stored, recorded) = balances.entry(flow.holder).or_default();
        *stored += i128::from(flow.gold);
        *recorded += i128::from(flow.received) - i128::from(flow.given);
    })?;
    let wrong = balances.into_iter().filter(|(_, (stored, recorded))| stored != recorded);
    findings.extend(wrong.map(|(id, (stored, recorded))| {
        format!("character {id} has {stored} gold, but the ledger says {recorded}")
    }));
    Ok(())
}

pub fn count_items(tx: &mut Transaction) -> Result<u64> {
    let sql = "SELECT (SELECT COUNT(*) FROM stacks) + (SELECT COUNT(*) FROM heaps)";
    Ok(tx.number(sql)?.unwrap_or(0))
}

pub fn count_gold(tx: &mut Transaction) -> Result<u64> {
    let source = "(
        SELECT gold AS number FROM saves UNION ALL SELECT quantity FROM heaps WHERE item = 'gold'
    ) AS amounts WHERE number > 0";
    let mut total = 0u64;
    tx.each(source, |it: Number| total = total.saturating_add(it.number)).map(|()| total)
}

impl Stack {
    fn quantity(&self) -> i128 {
        i128::from(self.low) + (i128::from(self.high) << 32)
    }
}

impl fmt::Display for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.quantity(), self.item)?;
        if self.is_recorded && self.quantity() == 0 {
            return f.write_str(" (destroyed)");
        }
        if let Some(holder) = self.holder {
            write!(f, " with character {holder}")?;
        }
        if let (Some(entity), Some(space)) = (self.entity, &self.space) {
            let [zone, x, y] = [self.zone, self.x, self.y].map(Option::unwrap_or_default);
            write!(f, " on the ground as entity {entity} in {space:?} zone {zone} at ({x}, {y})")?;
        }
        Ok(())
    }
}
