//! The characters whose every command an operator wants traced.
//!
//! Each gateway repeats the orders that it knows to the others, and the latest for a name counts.
//! So an order reaches a gateway that missed it or starts later, and outlives the one that took it.

use std::collections::BTreeMap;

use tessera_proto::cluster::TraceOrder;

use crate::core::names;

/// The longest that an order lasts. Every order is remembered for this long, even after it ends, so
/// that another gateway cannot bring back the older order that it replaced.
pub const TRACE_SECONDS_MAX: u64 = 24 * 60 * 60;
/// Past this, the oldest order is forgotten.
const ORDERS_MAX: usize = 64;
const REPEAT_INTERVAL_MS: u64 = 5000;

/// 0 seconds ends an earlier order. The error says what is wrong.
pub fn trace_order(name: &str, seconds: u64, now_ms: u64) -> Result<TraceOrder, &'static str> {
    if seconds > TRACE_SECONDS_MAX {
        return Err("a character is traced for at most a day");
    }
    let name = names::parse(name)?.folded;
    Ok(TraceOrder { name, given_ms: now_ms, until_ms: now_ms + seconds * 1000 })
}

#[derive(Default)]
pub struct TraceOrders {
    by_name: BTreeMap<String, TraceOrder>,
    repeat_ms: u64,
}

impl TraceOrders {
    pub fn add(&mut self, order: TraceOrder) {
        if self.by_name.get(&order.name).is_none_or(|known| known.given_ms < order.given_ms) {
            self.by_name.insert(order.name.clone(), order);
        }
        if self.by_name.len() > ORDERS_MAX
            && let Some(oldest) = self.by_name.values().min_by_key(|order| order.given_ms)
        {
            self.by_name.remove(&oldest.name.clone());
        }
    }

    pub fn covers(&self, folded_name: &str, now_ms: u64) -> bool {
        self.by_name.get(folded_name).is_some_and(|order| now_ms < order.until_ms)
    }

    /// Returns the orders, if it is time to repeat them to the other gateways.
    pub fn take_due_repeats(&mut self, now_ms: u64) -> Vec<TraceOrder> {
        if now_ms < self.repeat_ms {
            return Vec::new();
        }
        self.repeat_ms = now_ms + REPEAT_INTERVAL_MS;
        self.by_name.retain(|_, order| now_ms < order.given_ms + TRACE_SECONDS_MAX * 1000);
        self.by_name.values().cloned().collect()
    }
}
