//! Applies persistence jobs to the database.

mod audit;
mod backup;
mod batch;
mod content;
mod database;
mod error;
mod jobs;
mod lineage;
mod migrate;
mod prune;
mod rules;
pub mod shell;
mod sql;
mod tables;
mod task;
#[cfg(test)]
mod tests;

pub use audit::Audit;
pub use backup::{Restoration, back_up};
pub use content::Publishing;
pub use database::Database;
pub use error::Error;
