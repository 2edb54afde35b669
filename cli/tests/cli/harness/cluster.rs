//! A running `tessera dev`.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc,
    thread,
};

use rustix::process::{self, Pid, Signal};
use serde_json::Value;
use tessera_gateway::shell::admin::{NodeStatus, Status};

use super::{PATIENCE, Sandbox, eventually};

const LOG_FILE: &str = "dev.log";

/// Stopped when it is dropped. If that is in a panic, its log is printed.
pub struct Cluster<'a> {
    sandbox: &'a Sandbox,
    supervisor: Child,
    ready_line: String,
    later_lines: mpsc::Receiver<io::Result<String>>,
}

impl<'a> Cluster<'a> {
    /// Runs `tessera WORDS` on ports that the OS picks, and returns once it is ready.
    pub fn start(sandbox: &'a Sandbox, words: &str) -> Self {
        Self::spawn(sandbox, &mut sandbox.command(words))
    }

    pub fn spawn(sandbox: &'a Sandbox, command: &mut Command) -> Self {
        let mut supervisor = command
            .args(["--port", "0"])
            .process_group(0)
            .stdout(Stdio::piped())
            .stderr(File::create(sandbox.path(LOG_FILE)).unwrap())
            .spawn()
            .unwrap();
        let (stdout, (sender, later_lines)) = (supervisor.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|line| sender.send(line))
        });
        let mut cluster = Self { sandbox, supervisor, ready_line: String::new(), later_lines };
        cluster.ready_line = cluster.next_line();
        assert!(cluster.ready_line.starts_with("ready "), "{}", cluster.ready_line);
        cluster
    }

    /// Of its standard output.
    pub fn next_line(&self) -> String {
        self.later_lines.recv_timeout(PATIENCE).expect("it prints no line").unwrap()
    }

    /// The addresses that the ready line gives under this name.
    pub fn addresses(&self, name: &str) -> Vec<&str> {
        let fields = self.ready_line.split(' ').filter_map(|field| field.split_once('='));
        fields.filter(|(key, _)| *key == name).map(|(_, address)| address).collect()
    }

    pub fn game(&self) -> &str {
        self.addresses("game")[0]
    }

    /// Runs an operator's tool against the first gateway. It must succeed.
    #[track_caller]
    pub fn operate(&self, words: &str) -> Value {
        self.sandbox.json(&format!("{words} --admin {}", self.addresses("admin")[0]))
    }

    pub fn pid(&self) -> u32 {
        self.supervisor.id()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.sandbox.path(LOG_FILE)).unwrap()
    }

    /// The first answer of `tessera status` that is as wanted.
    #[track_caller]
    pub fn nodes_when(
        &self,
        what: &str,
        wanted: impl Fn(&[NodeStatus]) -> bool,
    ) -> Vec<NodeStatus> {
        let words = format!("status --json --admin {}", self.addresses("admin")[0]);
        eventually(what, || {
            let answer = self.sandbox.command(&words).output().unwrap().stdout;
            let Status { nodes, .. } = serde_json::from_slice(&answer).ok()?;
            wanted(&nodes).then_some(nodes)
        })
    }

    #[track_caller]
    pub fn nodes(&self) -> Vec<NodeStatus> {
        self.nodes_when("status answers", |_| true)
    }

    /// Signals the supervisor's whole process group, as a terminal does, and waits for its end.
    pub fn end(&mut self, signal: Signal) -> ExitStatus {
        process::kill_process_group(Pid::from_child(&self.supervisor), signal).unwrap();
        eventually("the supervisor ends", || self.supervisor.try_wait().unwrap())
    }
}

impl Drop for Cluster<'_> {
    fn drop(&mut self) {
        if let Ok(None) = self.supervisor.try_wait() {
            signal(self.pid(), Signal::TERM);
            let _ = self.supervisor.wait();
        }
        if thread::panicking() {
            eprintln!("the cluster's log:\n{}", self.log());
        }
    }
}

pub fn signal(pid: u32, signal: Signal) {
    process::kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

/// A process that has ended and waits to be reaped, as in a container with no init, is not running.
pub fn is_running(pid: u32) -> bool {
    let is_zombie =
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|it| it.contains(") Z "));
    process::test_kill_process(Pid::from_raw(pid as i32).unwrap()).is_ok() && !is_zombie
}
