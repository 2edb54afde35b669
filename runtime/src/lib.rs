//! What every Tessera service needs.
