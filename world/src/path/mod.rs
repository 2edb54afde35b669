//! Paths that cut no corner, for each kind of [`Movement`](crate::Movement).
//!
//! A [`Terrain`] is prepared once per map, and cloned by whoever keeps track of its doors. Each
//! thread keeps a [`Search`], which tries the two direct routes and then runs A* over jump points
//! (Harabor and Grastien), from [tables](Terrain::build_tables) if the terrain has them.
//! A [`Detour`] steers round bodies nearby, and a [`ray`] follows a direction with no search.

mod a_star;
mod any_angle;
mod budget;
mod detour;
mod direct;
mod eight_way;
mod four_way;
mod frontier;
mod marks;
mod octile;
mod ray;
mod regions;
mod rooms;
mod route;
mod search;
mod stops;
mod tables;
mod terrain;
pub(crate) mod union_find;

pub use budget::{OverBudget, TICK_BUDGET};
pub use detour::Detour;
pub use ray::ray;
pub use regions::Region;
pub use route::Route;
pub use search::Search;
pub use terrain::Terrain;
