//! Compares stored items and gold with what the ledger says there should be.

use std::{fmt, mem};

use bytes::Bytes;

use crate::{
    error::Result,
    rules::books::Holder,
    sql::{Transaction, row},
    tables::Number,
};

/// Each stack as it is stored, and as the ledger has it: the sum of what came and went, in the
/// place where the last of it arrived, with the last attributes that it was given. The sum is in two
/// halves, since past 64 bits it would fail the query.
const STACKS_BESIDE_LEDGER: &str = "(
    SELECT stack, FALSE AS is_recorded, item, quantity AS low, 0 AS high, attributes,
        CAST(NULL AS BIGINT) AS holder, CAST(NULL AS TEXT) AS container, entity, space, zone, x, y
    FROM heaps
    UNION ALL SELECT id, FALSE, item, quantity, 0, attributes,
        holder, NULL, NULL, NULL, NULL, NULL, NULL FROM stacks
    UNION ALL SELECT id, FALSE, item, quantity, 0, attributes,
        NULL, container, NULL, NULL, NULL, NULL, NULL FROM contained_stacks
    UNION ALL SELECT stack, TRUE, COALESCE(item, ''), low, high,
        (SELECT given.attributes FROM ledger AS given WHERE given.id = last_attributes),
        to_character, to_container, to_entity, to_space, to_zone, to_x, to_y
    FROM (
        SELECT stack, MAX(entry) AS last_entry, MAX(with_attributes) AS last_attributes,
            CAST(SUM(sign * (quantity % 4294967296)) AS BIGINT) AS low,
            CAST(SUM(sign * (quantity / 4294967296)) AS BIGINT) AS high
        FROM (
            SELECT to_stack AS stack, 1 AS sign, quantity, id AS entry,
                CASE WHEN attributes IS NOT NULL THEN id END AS with_attributes FROM ledger
            UNION ALL SELECT from_stack, -1, quantity, 0, NULL FROM ledger
        ) AS flows WHERE stack IS NOT NULL GROUP BY stack
    ) AS totals LEFT JOIN ledger ON id = last_entry
) AS accounts ORDER BY stack";

/// Each holder's gold as it is stored, and every move of it.
const GOLD_BESIDE_LEDGER: &str = "(
    SELECT character AS holder, CAST(NULL AS TEXT) AS container, gold, 0 AS received, 0 AS given
    FROM saves
    UNION ALL SELECT NULL, name, gold, 0, 0 FROM containers WHERE gold <> 0
    UNION ALL SELECT to_character, to_container, 0, quantity, 0 FROM ledger WHERE to_stack IS NULL
    UNION ALL SELECT from_character, from_container, 0, 0, quantity FROM ledger
        WHERE from_stack IS NULL
) AS flows WHERE holder IS NOT NULL OR container IS NOT NULL ORDER BY holder NULLS LAST, container";

row! {
    struct Stack {
        stack: u64,
        is_recorded: bool,
        item: String,
        low: i64,
        high: i64,
        attributes: Option<Bytes>,
        holder: Option<u64>,
        container: Option<String>,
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
        ([stored], Some(recorded)) if stored.attributes != recorded.attributes => {
            format!("item {id} is {stored}, but the ledger says that it has other attributes")
        }
        ([one, other, ..], _) => format!("item {id} is both {one} and {other}"),
        _ => return None,
    })
}

pub fn check_balances(tx: &mut Transaction, findings: &mut Vec<String>) -> Result<()> {
    row! {
        struct Flow {
            holder: Option<u64>,
            container: Option<String>,
            gold: i64,
            received: i64,
            given: i64,
        }
    }
    let mut check = |(holder, stored, recorded): (Option<Holder>, i128, i128)| {
        if let Some(holder) = holder.filter(|_| stored != recorded) {
            findings.push(format!("{holder} has {stored} gold, but the ledger says {recorded}"));
        }
    };
    // Summed here, since all that one holder has ever received may not fit a BIGINT.
    let mut sums = (None, 0, 0);
    tx.each(GOLD_BESIDE_LEDGER, |flow: Flow| {
        let holder = Holder::of(flow.holder, &flow.container);
        if holder != sums.0 {
            check(mem::replace(&mut sums, (holder, 0, 0)));
        }
        sums.1 += i128::from(flow.gold);
        sums.2 += i128::from(flow.received) - i128::from(flow.given);
    })?;
    check(sums);
    Ok(())
}

/// In bags and on the ground.
pub fn count_items(tx: &mut Transaction) -> Result<u64> {
    let sql = "SELECT (SELECT COUNT(*) FROM stacks) + (SELECT COUNT(*) FROM heaps)";
    Ok(tx.number(sql)?.unwrap_or(0))
}

/// In bags and on the ground.
pub fn count_gold(tx: &mut Transaction) -> Result<u64> {
    sum(
        tx,
        "SELECT gold AS number FROM saves UNION ALL SELECT quantity FROM heaps WHERE item = 'gold'",
    )
}

/// Of the positive numbers that a query gives.
pub fn sum(tx: &mut Transaction, sql: &str) -> Result<u64> {
    let (source, mut total) = (format!("({sql}) AS amounts WHERE number > 0"), 0u64);
    tx.each(&source, |it: Number| total = total.saturating_add(it.number)).map(|()| total)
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
        if let Some(name) = &self.container {
            write!(f, " in container {name:?}")?;
        }
        if let (Some(entity), Some(space)) = (self.entity, &self.space) {
            let [zone, x, y] = [self.zone, self.x, self.y].map(Option::unwrap_or_default);
            write!(f, " on the ground as entity {entity} in {space:?} zone {zone} at ({x}, {y})")?;
        }
        Ok(())
    }
}
