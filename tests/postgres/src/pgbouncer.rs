//! A private PgBouncer in transaction mode.

use std::{
    fs,
    net::{Ipv4Addr, TcpStream},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

use crate::{PASSWORD, free_port, url_at};

const PATIENCE: Duration = Duration::from_secs(20);
/// Runs it until standard input closes. It refuses to run as root.
const SCRIPT: &str = r#"
    [ "$(id -u)" = 0 ] && set -- --user postgres
    PATH="$PATH:/usr/sbin" pgbouncer "$@" pgbouncer.ini >log 2>&1 &
    read -r _; kill $!; wait"#;

/// Stopped when it is dropped, or when this process dies.
pub struct PgBouncer {
    port: u16,
    shell: Child,
    folder: TempDir,
}

impl PgBouncer {
    /// Shares `pool_size` connections to the port of a [`Postgres`](crate::Postgres) or a
    /// [`Proxy`](crate::Proxy). It lets in the users `tessera` and `game`. Returns once it takes
    /// connections.
    pub fn start(server_port: u16, pool_size: usize) -> Self {
        let (folder, port) = (TempDir::with_prefix("tessera-pgbouncer").unwrap(), free_port());
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={server_port}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = scram-sha-256\nauth_file = users\n\
             pool_mode = transaction\ndefault_pool_size = {pool_size}\n"
        );
        fs::write(folder.path().join("pgbouncer.ini"), settings).unwrap();
        let users = ["tessera", "game"].map(|user| format!("\"{user}\" \"{PASSWORD}\"\n"));
        fs::write(folder.path().join("users"), users.concat()).unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", SCRIPT]).current_dir(&folder).process_group(0).stdin(Stdio::piped());
        let pooler = Self { port, shell: shell.spawn().unwrap(), folder };
        pooler.await_port();
        pooler
    }

    /// As [`Postgres::url`](crate::Postgres::url), through the pooler.
    pub fn url(&self) -> String {
        url_at(self.port)
    }

    fn await_port(&self) {
        let deadline = Instant::now() + PATIENCE;
        let log = || fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        while TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).is_err() {
            assert!(Instant::now() < deadline, "this test needs pgbouncer: {}", log());
            thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.shell.wait();
    }
}
