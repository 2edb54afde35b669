//! A private PostgreSQL server on loopback, for tests. Whatever goes wrong is a panic.

mod pgbouncer;
mod proxy;

use std::{
    fs,
    net::{Ipv4Addr, TcpListener},
    ops::Range,
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

pub use pgbouncer::PgBouncer;
pub use proxy::{CommitCounts, Hold, Proxy};

pub const PASSWORD: &str = "open-sesame";
/// Below those that the OS hands out, so that none is taken while its server is stopped.
const PORTS: Range<u16> = 10_000..30_000;
/// Where Debian puts each version's programs.
const VERSIONS_FOLDER: &str = "/usr/lib/postgresql";

/// Stopped and removed when it is dropped, or when this process dies.
pub struct Postgres {
    folder: PathBuf,
    port: u16,
    /// The user and group to run as, since PostgreSQL refuses to run as root.
    owner: Option<(u32, u32)>,
    /// Cleans up once its standard input closes.
    janitor: Option<Child>,
}

impl Postgres {
    /// Returns once it takes connections. It does not wait for the disk.
    pub fn start() -> Self {
        Self::start_with("fsync = off")
    }

    /// With PostgreSQL's own settings, and so with `fsync` on: for benchmarks.
    pub fn start_with_defaults() -> Self {
        Self::start_with("")
    }

    fn start_with(settings: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("tessera-postgres").tempdir().unwrap().keep();
        let id = |flag| output(Command::new("id").args([flag, "postgres"])).parse().unwrap();
        let owner = (fs::metadata(&folder).unwrap().uid() == 0).then(|| (id("-u"), id("-g")));
        let port = free_port();
        fs::write(folder.join("password"), PASSWORD).unwrap();
        if let Some((user, group)) = owner {
            chown(&folder, Some(user), Some(group)).unwrap();
            chown(folder.join("password"), Some(user), Some(group)).unwrap();
        }
        let mut server = Self { folder, port, owner, janitor: None };
        server.janitor = Some(server.hire_janitor());
        server.run(
            "initdb -D data -U tessera --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N",
        );
        server.configure(&format!(
            "listen_addresses = '127.0.0.1'\nport = {port}\nunix_socket_directories = ''\n{settings}"
        ));
        server.start_again();
        server
    }

    /// Of a database that starts empty, with the password.
    pub fn url(&self) -> String {
        url_at(self.port)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Ends its connections and shuts down cleanly.
    pub fn stop(&self) {
        self.run("pg_ctl -D data stop -m fast");
    }

    /// Ends it at once, so that its next start is a recovery.
    pub fn crash(&self) {
        self.run("pg_ctl -D data stop -m immediate");
    }

    /// With the same data and port. Returns once it takes connections.
    pub fn start_again(&self) {
        self.run("pg_ctl -D data start -l log");
    }

    /// Adds lines to `postgresql.conf`, which count from the next start.
    pub fn configure(&self, lines: &str) {
        let file = self.folder.join("data/postgresql.conf");
        fs::write(&file, format!("{}\n{lines}\n", fs::read_to_string(&file).unwrap())).unwrap();
    }

    /// Makes a self-signed certificate for 127.0.0.1, and gives its file.
    pub fn make_authority(&self, name: &str) -> PathBuf {
        self.make_certificate(name, "")
    }

    /// Makes a certificate for 127.0.0.1 that the named authority has signed.
    pub fn make_signed(&self, name: &str, authority: &str) -> PathBuf {
        let signer = format!("-CA {authority}.crt -CAkey {authority}.key");
        self.make_certificate(name, &format!("{signer} -addext basicConstraints=CA:FALSE"))
    }

    /// Restarts it, to offer TLS with the named certificate.
    pub fn serve_tls(&self, name: &str) {
        self.stop();
        self.configure(&format!(
            "ssl = on\nssl_cert_file = '../{name}.crt'\nssl_key_file = '../{name}.key'"
        ));
        self.start_again();
    }

    /// Makes the authority's list of revoked certificates, with the named one if any, and gives
    /// its file.
    pub fn make_revocations(&self, authority: &str, revoked: Option<&str>) -> PathBuf {
        let list = format!("{}.crl", revoked.unwrap_or("none"));
        // With a number the list is of version 2.
        let settings = "[ca]\ndefault_ca = it\n[it]\ndatabase = index\ncrlnumber = number\n";
        for (file, text) in [("ca.cnf", settings), ("index", ""), ("number", "01\n")] {
            fs::write(self.folder.join(file), text).unwrap();
        }
        let ca = format!(
            "openssl ca -config ca.cnf -md sha256 -cert {authority}.crt -keyfile {authority}.key"
        );
        if let Some(name) = revoked {
            self.run(&format!("{ca} -revoke {name}.crt"));
        }
        self.run(&format!("{ca} -gencrl -crldays 1 -out {list}"));
        self.folder.join(list)
    }

    /// Replaces `pg_hba.conf`, which counts from the next start.
    pub fn admit(&self, lines: &str) {
        fs::write(self.folder.join("data/pg_hba.conf"), lines).unwrap();
    }

    /// Makes a user that has no rights of its own, and gives its URL.
    pub fn make_user(&self, name: &str) -> String {
        psql(&self.url(), &format!("CREATE USER {name} PASSWORD '{PASSWORD}'"));
        self.url().replacen("tessera", name, 1)
    }

    fn make_certificate(&self, name: &str, options: &str) -> PathBuf {
        self.run(&format!(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}
             -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.crt {options}"
        ));
        self.folder.join(format!("{name}.crt"))
    }

    fn hire_janitor(&self) -> Child {
        let script = r#"read -r _; "$0" -D data stop -m immediate; rm -rf "$1""#;
        let mut janitor = self.command("sh");
        janitor.args(["-c", script]).arg(program("pg_ctl")).arg(&self.folder);
        // In a group of its own it outlives a Ctrl-C.
        janitor.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        janitor.spawn().unwrap()
    }

    fn run(&self, line: &str) {
        let mut words = line.split_whitespace();
        output(self.command(words.next().unwrap()).args(words));
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(program(name));
        command.current_dir(&self.folder);
        if let Some((user, group)) = self.owner {
            command.uid(user).gid(group);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.janitor.as_mut().map(Child::wait);
    }
}

/// Runs SQL with `psql`, and gives what that prints. The server's own user is named as Tessera's
/// schema is, and so has that on its search path.
pub fn psql(url: &str, sql: &str) -> String {
    output(Command::new(program("psql")).args(["-XAtq", "-d", url, "-c", sql]))
}

/// Makes an empty schema in the database of `url`, and gives a URL that sees only that.
pub fn new_schema(url: &str) -> String {
    let schema = format!("test_{}", fastrand::u64(..));
    psql(url, &format!("CREATE SCHEMA {schema}"));
    let separator = if url.contains('?') { '&' } else { '?' };
    format!("{url}{separator}options=-csearch_path%3D{schema}")
}

/// One of PostgreSQL's programs, such as `pgbench`: the newest that Debian has installed, or else
/// whichever is on the path.
pub fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir(VERSIONS_FOLDER).into_iter().flatten().flatten();
    let found = versions.map(|version| version.path().join("bin").join(name));
    found.filter(|file| file.exists()).max().unwrap_or_else(|| Path::new(name).into())
}

fn free_port() -> u16 {
    let is_free = |&port: &u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
    std::iter::repeat_with(|| fastrand::u16(PORTS)).find(is_free).unwrap()
}

fn url_at(port: u16) -> String {
    format!("postgres://tessera:{PASSWORD}@127.0.0.1:{port}/postgres")
}

fn output(command: &mut Command) -> String {
    let name = command.get_program().display().to_string();
    let output = command.output().unwrap_or_else(|error| panic!("this test needs {name}: {error}"));
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().into()
}
