//! Tessera's protocols, as Rust types.

mod command;
mod convert;
#[cfg(feature = "cluster")]
mod cursor;
pub mod frame;
#[cfg(feature = "cluster")]
mod job;
mod script;
mod secrets;
#[cfg(feature = "cluster")]
mod stable;

pub use convert::BadMotion;
#[cfg(feature = "cluster")]
pub use job::JobClass;
#[cfg(feature = "cluster")]
pub use stable::Stable;
pub use tessera::client::v1 as client;
#[cfg(feature = "cluster")]
pub use tessera::game::v1 as game;
#[cfg(feature = "cluster")]
pub use tessera::stored::v1 as stored;

#[cfg(feature = "cluster")]
pub mod cluster {
    // Jobs and links carry these as they are stored.
    pub use crate::stored::{
        Cell, Changes, Destination, DoorChange, GroundChange, GroundItem, OfferedPortion,
        OwnedInventory, PendingTeleport, Proclamation, Propose, Spot, WorldVariable, Zone,
    };
    pub use crate::tessera::cluster::v1::*;
}

/// The version that `Hello` and `Welcome` carry.
pub const PROTOCOL_VERSION: u32 = 1;

/// Every `.proto` file, as an encoded `FileDescriptorSet`, for gRPC reflection.
#[cfg(feature = "cluster")]
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

// Generated code names other packages by relative paths, so it needs this nesting.
#[allow(clippy::large_enum_variant)]
mod tessera {
    pub mod client {
        pub mod v1 {
            include!(concat!(env!("OUT_DIR"), "/tessera.client.v1.rs"));
        }
    }
    #[cfg(feature = "cluster")]
    pub mod cluster {
        pub mod v1 {
            include!(concat!(env!("OUT_DIR"), "/tessera.cluster.v1.rs"));
        }
    }
    #[cfg(feature = "cluster")]
    pub mod game {
        pub mod v1 {
            include!(concat!(env!("OUT_DIR"), "/tessera.game.v1.rs"));
        }
    }
    #[cfg(feature = "cluster")]
    pub mod stored {
        pub mod v1 {
            include!(concat!(env!("OUT_DIR"), "/tessera.stored.v1.rs"));
        }
    }
}
