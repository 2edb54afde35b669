//! Text files as editors and shells save them.
