//! Whether there is room for a connection: among the process's open files, and for its address.

use std::{
    net::IpAddr,
    sync::{Arc, Mutex, MutexGuard, Once},
};

use tessera_runtime::{
    metrics::{self, Counter},
    settings::Gateway,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::address_counts::AddressCounts;
use crate::core::subscriber;

/// Files that clients cannot take, so that links and the operator API always get one.
const FILES_RESERVED: u64 = 128;
/// Connections that are open only to be told why they are refused. The next are closed unanswered.
const REFUSING_MAX: usize = 256;

/// The limit that leaves no room for a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    Files,
    Address,
}

impl Shortage {
    pub fn detail(self) -> &'static str {
        match self {
            Self::Files => "the gateway has all the connections that it can hold",
            Self::Address => "too many connections come from this address",
        }
    }
}

pub struct Places {
    file_limit: u64,
    files: Arc<Semaphore>,
    refusing: Arc<Semaphore>,
    /// The connections that count against the limit per address. Trusted proxies are left out.
    limited: Mutex<AddressCounts>,
    /// Game clients, by the address that their log-ins count against, even if it is a proxy's.
    clients: Mutex<AddressCounts>,
    /// 0 is no limit.
    per_address_max: u32,
    exempt_loopback: bool,
    refused_for_files: Counter,
    refused_for_address: Counter,
    files_warning: Once,
    sharing_warning: Once,
}

/// One connection's share of the limits. It is held from `accept` until the socket closes.
pub struct Place {
    places: Arc<Places>,
    _file: OwnedSemaphorePermit,
    address: Option<IpAddr>,
    client: Option<IpAddr>,
    shortage: Option<Shortage>,
}

impl Places {
    pub fn new(settings: &Gateway, file_limit: u64) -> Arc<Self> {
        let files = file_limit - FILES_RESERVED.min(file_limit / 2);
        let files = files.min(Semaphore::MAX_PERMITS as u64) as usize;
        let refusing = REFUSING_MAX.min(files / 8);
        Arc::new(Self {
            file_limit,
            files: Semaphore::new(files - refusing).into(),
            refusing: Semaphore::new(refusing).into(),
            limited: Mutex::default(),
            clients: Mutex::default(),
            per_address_max: settings.connections_per_address.0,
            exempt_loopback: settings.exempt_loopback,
            refused_for_files: metrics::refusals("files"),
            refused_for_address: metrics::refusals("address"),
            files_warning: Once::new(),
            sharing_warning: Once::new(),
        })
    }

    /// Returns `None` if there is no room even to tell the client that it is refused.
    pub fn take(self: &Arc<Self>) -> Option<Place> {
        let Ok(file) = self.files.clone().try_acquire_owned() else {
            self.files_warning.call_once(|| {
                let limit = self.file_limit;
                tracing::warn!(limit, "the open-file limit is reached, so clients are refused")
            });
            self.refused_for_files.inc();
            return self.refuse(Shortage::Files);
        };
        Some(self.place(file, None))
    }

    fn refuse(self: &Arc<Self>, shortage: Shortage) -> Option<Place> {
        let file = self.refusing.clone().try_acquire_owned().ok()?;
        Some(self.place(file, Some(shortage)))
    }

    fn place(self: &Arc<Self>, file: OwnedSemaphorePermit, shortage: Option<Shortage>) -> Place {
        Place { places: self.clone(), _file: file, address: None, client: None, shortage }
    }
}

fn lock(counts: &Mutex<AddressCounts>) -> MutexGuard<'_, AddressCounts> {
    counts.lock().expect("a panic ends the process")
}

impl Place {
    /// If this is `Some`, the connection is to be refused.
    pub fn shortage(&self) -> Option<Shortage> {
        self.shortage
    }

    /// Counts the connection against an address, unless it is counted already. Returns `None` if
    /// there is no room even to tell the client that it is refused.
    pub fn count_against(mut self, address: IpAddr) -> Option<Self> {
        let places = self.places.clone();
        let is_due = self.address.is_none() && self.shortage.is_none();
        let Some(address) = subscriber(address, places.exempt_loopback)
            .filter(|_| is_due && places.per_address_max > 0)
        else {
            return Some(self);
        };
        let mut limited = lock(&places.limited);
        if limited.of(address) == places.per_address_max {
            places.refused_for_address.inc();
            return places.refuse(Shortage::Address);
        }
        limited.add(address);
        self.address = Some(address);
        Some(self)
    }

    /// Warns if a proxy seems to hide clients' addresses. Only open connections count, so a load
    /// balancer's health checks, which also come from a few addresses, never add up.
    pub fn note_client(&mut self, address: IpAddr) {
        let Some(address) = subscriber(address, self.places.exempt_loopback) else { return };
        let mut clients = lock(&self.places.clients);
        clients.add(address);
        self.client = Some(address);
        if clients.is_bunched() {
            self.places.sharing_warning.call_once(|| {
                tracing::warn!(
                    clients = clients.connections(),
                    addresses = clients.addresses(),
                    latest = %address,
                    "clients come from few addresses, and share the limits of each. If a load \
                     balancer or a proxy hides their own, have it keep them, or set \
                     gateway.trusted_proxies and, for TCP, gateway.proxy_protocol (see \
                     \"Proxies\" in docs/security.md)"
                )
            });
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let Places { limited, clients, .. } = &*self.places;
        for (counts, address) in [(limited, self.address), (clients, self.client)] {
            if let Some(address) = address {
                lock(counts).remove(address);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use tessera_runtime::settings::Within;

    use super::*;

    #[test]
    fn an_address_is_a_subscriber_and_is_forgotten_with_its_last_connection() {
        let settings =
            Gateway { connections_per_address: Within(1), exempt_loopback: true, ..<_>::default() };
        let places = Places::new(&settings, 1024);
        let cases = [
            ("192.0.2.1", false),
            ("::ffff:192.0.2.1", true),
            ("192.0.2.2", false),
            ("2001:db8::1", false),
            ("2001:db8::2:1", true),
            ("2001:db8:0:1::1", false),
            ("127.0.0.1", false),
            ("127.0.0.1", false),
        ];
        let held = cases.map(|(address, is_refused)| {
            let place = places.take().unwrap().count_against(address.parse().unwrap()).unwrap();
            assert_eq!(place.shortage(), is_refused.then_some(Shortage::Address), "{address}");
            place
        });
        drop(held);
        assert_eq!(lock(&places.limited).addresses(), 0);
    }

    #[test]
    fn health_checks_that_come_and_go_are_not_taken_for_a_crowd() {
        let places = Places::new(&Gateway::default(), 1024);
        let connect = || {
            let mut place = places.take().unwrap();
            place.note_client([10, 0, 0, 1].into());
            place
        };
        iter::repeat_with(connect).take(100).for_each(drop);
        assert!(!places.sharing_warning.is_completed());
        let _held = Vec::from_iter(iter::repeat_with(connect).take(100));
        assert!(places.sharing_warning.is_completed());
    }

    #[test]
    fn clients_and_refusals_together_leave_the_reserve() {
        let places = Places::new(&Gateway::default(), 1024);
        let held = Vec::from_iter(iter::from_fn(|| places.take()));
        let refused = held.iter().filter(|place| place.shortage() == Some(Shortage::Files));
        assert_eq!((held.len(), refused.count()), (896, 112));
        drop(held);
        assert_eq!(places.take().unwrap().shortage(), None);
    }
}
