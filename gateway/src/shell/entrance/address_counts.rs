//! Open connections, counted by address.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    net::IpAddr,
};

/// Fewer clients than this at one address may be a classroom or an office, and not a proxy.
const CLIENTS_MIN: usize = 50;
/// An average, so that one busy address among real players raises no alarm.
const CLIENTS_PER_ADDRESS_MIN: usize = 10;

/// It keeps only addresses that have a connection.
#[derive(Default)]
pub struct AddressCounts {
    by_address: BTreeMap<IpAddr, u32>,
    total: usize,
}

impl AddressCounts {
    pub fn of(&self, address: IpAddr) -> u32 {
        self.by_address.get(&address).copied().unwrap_or(0)
    }

    pub fn add(&mut self, address: IpAddr) {
        *self.by_address.entry(address).or_default() += 1;
        self.total += 1;
    }

    pub fn remove(&mut self, address: IpAddr) {
        if let Entry::Occupied(mut count) = self.by_address.entry(address) {
            self.total -= 1;
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    pub fn connections(&self) -> usize {
        self.total
    }

    pub fn addresses(&self) -> usize {
        self.by_address.len()
    }

    /// Whether the connections come from so few addresses that a proxy must be hiding their own.
    pub fn is_bunched(&self) -> bool {
        self.total >= CLIENTS_MIN && self.total >= self.addresses() * CLIENTS_PER_ADDRESS_MIN
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    /// Each pair is a number of addresses, and the connections of each.
    fn is_bunched(groups: &[(usize, u32)]) -> bool {
        let mut counts = AddressCounts::default();
        let sizes = groups.iter().flat_map(|&(addresses, each)| vec![each; addresses]);
        for (address, count) in (0..).zip(sizes) {
            (0..count).for_each(|_| counts.add(Ipv4Addr::from_bits(address).into()));
        }
        counts.is_bunched()
    }

    #[test]
    fn a_few_proxies_are_told_from_a_classroom_and_from_a_busy_address_among_many() {
        assert!(is_bunched(&[(1, 50)]) && is_bunched(&[(6, 20), (3, 1)]));
        assert!(!is_bunched(&[(1, 49)]) && !is_bunched(&[(1, 1000), (200, 1)]));
    }
}
