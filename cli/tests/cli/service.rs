//! Processes that a test starts beside a cluster, or in place of one.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Child, ChildStderr, Command, Stdio},
};

use serde_json::Value;

use crate::harness::{ADMIN_TOKEN, Sandbox, eventually};

/// One service, killed when it is dropped.
pub struct Service(Child);

impl Service {
    pub fn start(sandbox: &Sandbox, words: &str) -> Self {
        Self::spawn(&mut sandbox.command(words))
    }

    /// With what a gateway needs to serve the tests.
    pub fn spawn(command: &mut Command) -> Self {
        command.env("TESSERA_GATEWAY__ADMIN_TOKEN", ADMIN_TOKEN);
        Self::spawn_as_it_is(command.env("TESSERA_GATEWAY__GUESTS", "true"))
    }

    /// Supervised, so that it ends with this test whatever happens.
    pub fn spawn_as_it_is(command: &mut Command) -> Self {
        Self(command.arg("--supervised").stdin(Stdio::piped()).spawn().unwrap())
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("the service ends", || self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A run of `tessera bots` in the background, which stops by itself.
pub struct Bots<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    log: BufReader<ChildStderr>,
}

impl<'a> Bots<'a> {
    /// Returns once all have entered.
    pub fn start(sandbox: &'a Sandbox, gateways: &[&str], flags: &str) -> Self {
        let words = format!("bots --json --gateway {} {flags}", gateways.join(" --gateway "));
        let report = File::create(sandbox.path("bots.json")).unwrap();
        let mut process =
            sandbox.command(&words).stdout(report).stderr(Stdio::piped()).spawn().unwrap();
        let (mut log, mut line) = (BufReader::new(process.stderr.take().unwrap()), String::new());
        log.read_line(&mut line).unwrap();
        assert!(line.ends_with("bots entered\n"), "{line}");
        Self { sandbox, process, log }
    }

    /// The report of a run that passed.
    pub fn finish(mut self) -> Value {
        let log = std::io::read_to_string(self.log).unwrap();
        let report = fs::read_to_string(self.sandbox.path("bots.json")).unwrap();
        assert!(self.process.wait().unwrap().success(), "{log}{report}");
        serde_json::from_str(&report).unwrap()
    }
}
