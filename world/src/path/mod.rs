//! Shortest eight-way paths that cut no corner.
//!
//! A [`Terrain`] is prepared once per map and shared. Each thread keeps a [`Search`], which tries
//! the two direct routes and then runs A* over jump points (Harabor and Grastien).

mod budget;
mod direct;
mod frontier;
mod jump_points;
mod octile;
mod regions;
mod route;
mod search;
mod stops;
mod terrain;

pub use budget::{OverBudget, TICK_BUDGET};
pub use regions::Region;
pub use route::Route;
pub use search::Search;
pub use terrain::Terrain;
