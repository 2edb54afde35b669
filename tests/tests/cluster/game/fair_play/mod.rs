//! The tricks that players use, and what one player may cost the others.

mod bursts;
mod combat;
mod doors;
mod fights;
mod ground;
mod instances;
mod invitations;
mod rates;
mod repeats;
mod rewards;
mod shapes;
