//! A service on another database, and a database that goes back in time.
