//! Which messages may be kept in the database.

/// A message that every later release reads: one of `stored.v1` or `client.v1`, which
/// `buf breaking` checks. `build.rs` lists them, and no other crate can add an internal one.
///
/// ```
/// fn store(_: impl tessera_proto::Stable) {}
/// store(tessera_proto::stored::Propose::default());
/// ```
///
/// ```compile_fail,E0277
/// fn store(_: impl tessera_proto::Stable) {}
/// store(tessera_proto::game::Transaction::default());
/// ```
#[diagnostic::on_unimplemented(note = "to store a message, move it to `tessera.stored.v1`")]
pub trait Stable: prost::Message + Default {}

include!(concat!(env!("OUT_DIR"), "/stable.rs"));
