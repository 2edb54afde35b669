//! The zone node's logic. It is told events and the time, and asked for outputs. It has no socket,
//! clock, lock or unordered iteration, so the shell and the simulator drive the same code.
//!
//! Each module owns its data, and calls only modules that are below it in this table.
//!
//! | Module | Owns |
//! |---|---|
//! | `node` | [`ZoneCore`], and the order of work in an event, a tick and a reload |
//! | `ownership` | This node's players, spawn groups and ground items, and their hand-offs |
//! | `vision` | What each client sees |
//! | `peers` | The links to other nodes, mail, ghosts and epochs |
//! | `store` | The jobs in flight, the stored doors and world variables, and the world's transactions |
//! | `placement` | The roster, and the planning of the next placement |
//! | `gateways` | The links to gateways, and the batch for each |
//! | `channels` | Which players hear each channel, and what was lately published |
//! | `journal` | The one-shot events of the last two seconds |
//! | `simulation` | The entities, and how they move and fight |
//! | `io` | The events, outputs and statistics that the driver sees |
//! | `load_level` | How overloaded the node is |
//! | `timers` | Timers as data |
//! | `cache` | Reading memory ahead of a long loop |
//! | `zone` | A zone's id |

mod cache;
mod channels;
mod gateways;
mod io;
mod journal;
mod load_level;
mod node;
mod ownership;
mod peers;
mod placement;
mod simulation;
mod store;
mod timers;
mod vision;
mod zone;

pub use self::{io::*, load_level::LoadLevel, node::ZoneCore, placement::first_placement};
