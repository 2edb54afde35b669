//! What is run.

use std::path::Path;

use anyhow::ensure;

/// The map of `hunt`.
pub const CITY: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/maps/movingai/Berlin_0_1024.map");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Workload {
    Field,
    Crowd,
    Hunt,
    /// The map of `field` with this many monsters, and no player.
    Asleep(u32),
}

#[derive(Clone, Copy)]
pub enum Peer {
    Replicon,
    /// It writes to each socket on this share of the ticks.
    Floor(f64),
}

pub struct Case {
    pub name: &'static str,
    pub workload: Workload,
    pub players: u16,
    pub zone_nodes: u8,
    pub peer: Option<Peer>,
}

const fn case(name: &'static str, workload: Workload, players: u16, peer: Option<Peer>) -> Case {
    Case { name, workload, players, zone_nodes: 1, peer }
}

pub const FIELD_1000: Case = case("field-1000", Workload::Field, 1000, Some(Peer::Replicon));
pub const FIELD_5000: Case = case("field-5000", Workload::Field, 5000, Some(Peer::Floor(0.5)));
pub const FOUR_NODES: Case = Case { name: "field-5000x4", zone_nodes: 4, peer: None, ..FIELD_5000 };
pub const FIELD_10000: Case = case("field-10000", Workload::Field, 10_000, None);
pub const CROWD_200: Case = case("crowd-200", Workload::Crowd, 200, Some(Peer::Replicon));
pub const CROWD_500: Case = case("crowd-500", Workload::Crowd, 500, None);
pub const CROWD_2000: Case = case("crowd-2000", Workload::Crowd, 2000, Some(Peer::Floor(1.0)));
pub const HUNTED_MONSTERS: u32 = 7000;
pub const HUNT: Case =
    Case { zone_nodes: 2, ..case("hunt", Workload::Hunt, 2500, Some(Peer::Floor(0.5))) };
pub const EMPTY: Case = case("empty", Workload::Asleep(0), 0, None);
pub const SLEEPERS: u32 = 100_000;
pub const ASLEEP: Case = case("asleep", Workload::Asleep(SLEEPERS), 0, None);

pub const CASES: [Case; 10] = [
    FIELD_1000,
    FIELD_5000,
    FOUR_NODES,
    FIELD_10000,
    CROWD_200,
    CROWD_500,
    CROWD_2000,
    HUNT,
    EMPTY,
    ASLEEP,
];

impl Peer {
    pub fn name(self) -> String {
        match self {
            Self::Replicon => "bevy_replicon".into(),
            Self::Floor(share) => format!("floor({share})"),
        }
    }
}

pub fn check_city(city: &Path) -> anyhow::Result<()> {
    ensure!(city.is_absolute() && city.is_file(), "--city needs a whole path, not {city:?}");
    Ok(())
}
