//! The two stores, and how a release keeps a database of each.

use std::{fs, path::Path, process::Command};

use tessera_test_postgres::{Postgres, program, psql};

use super::run;
use crate::harness::Sandbox;

const SQLITE_FILE: &str = "tessera.sqlite";
const POSTGRES_FILE: &str = "postgres.sql";
/// How the lines start that a dump can do without. An older `psql` fails on the last three.
const NEEDLESS: [&str; 4] = ["--", "\\restrict", "\\unrestrict", "SET transaction_timeout"];

#[derive(Clone, Copy)]
pub enum Store {
    Sqlite,
    Postgres,
}

/// A sandbox whose commands use one database.
pub struct Site {
    pub sandbox: Sandbox,
    server: Option<Postgres>,
}

impl Store {
    /// Each database was played by itself, so the times in the answers differ.
    pub fn answers_file(self) -> &'static str {
        match self {
            Self::Sqlite => "answers.json",
            Self::Postgres => "postgres-answers.json",
        }
    }

    pub fn empty(self) -> Site {
        let server = matches!(self, Self::Postgres).then(Postgres::start);
        Site { sandbox: Sandbox::new(), server }
    }

    /// With a copy of the release's database.
    pub fn load(self, release: &Path) -> Site {
        let site = self.empty();
        if let Some(server) = &site.server {
            let mut psql = Command::new(program("psql"));
            psql.args(["-Xq", "-v", "ON_ERROR_STOP=1", "-d", &server.url(), "-f"]);
            output(psql.arg(release.join(POSTGRES_FILE)));
        } else {
            let folder = site.sandbox.path("tessera-data");
            fs::create_dir(&folder).unwrap();
            fs::copy(release.join(SQLITE_FILE), folder.join(SQLITE_FILE)).unwrap();
        }
        site
    }
}

impl Site {
    /// `words`, with the flag that names the database.
    pub fn on_database(&self, words: &str) -> String {
        match &self.server {
            Some(server) => format!("{words} --database {}", server.url()),
            None => words.into(),
        }
    }

    /// Runs a statement behind the services' backs.
    pub fn change(&self, sql: &str) {
        let Some(server) = &self.server else {
            let file = self.sandbox.path("tessera-data").join(SQLITE_FILE);
            return rusqlite::Connection::open(file).unwrap().execute_batch(sql).unwrap();
        };
        psql(&server.url(), sql);
    }

    pub fn save(&self, release: &Path) {
        let Some(server) = &self.server else {
            return drop(run(&self.sandbox, "backup", &release.join(SQLITE_FILE)));
        };
        let mut dump = Command::new(program("pg_dump"));
        dump.args(["--no-owner", "--no-privileges", "-d", &server.url()]);
        // Most of it is the world's files, which are text, and twice as long in hexadecimal.
        let dump = output(dump.env("PGOPTIONS", "-c bytea_output=escape"));
        let is_needed =
            |line: &&str| *line != "\n" && !NEEDLESS.iter().any(|start| line.starts_with(start));
        let dump = String::from_iter(dump.split_inclusive('\n').filter(is_needed));
        fs::write(release.join(POSTGRES_FILE), dump).unwrap();
    }
}

#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
