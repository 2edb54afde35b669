//! What every Tessera service needs: settings, telemetry, discovery, the database's jobs and
//! clock, links between nodes, and a way to stop. Nothing here knows the game's rules.

mod backoff;
mod clock;
pub mod death_watch;
pub mod grpc;
pub mod health;
pub mod http;
pub mod link;
pub mod metrics;
pub mod net;
mod pace;
pub mod pem;
pub mod placement;
pub mod platform;
mod pool;
pub mod process;
pub mod registry;
mod rotating;
mod secret;
pub mod settings;
mod shutdown;
pub mod small_file;
pub mod store;
pub mod telemetry;
pub mod text;
mod ticker;
pub mod trace;

pub use backoff::Backoff;
pub use clock::Clock;
pub use pace::next_round;
pub use pool::Pool;
pub use process::Node;
pub use rotating::RotatingSecret;
pub use secret::Secret;
pub use settings::Settings;
pub use shutdown::{Shutdown, StopCause};
pub use ticker::{TickMeter, Ticker};
