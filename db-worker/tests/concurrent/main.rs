//! Several db-workers on a real PostgreSQL, through the public API alone. The simulator applies
//! jobs one at a time, so only these tests can see a lock that is missing, or one too many.

mod frozen;
mod instances;
mod jobs;
mod one_winner;
mod race;
mod round_trips;
mod terms;
mod worker;
