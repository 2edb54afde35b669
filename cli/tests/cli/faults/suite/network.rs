//! Network namespaces on one bridge, with no way out to the machine's own network.
//!
//! They have no names, so the kernel removes each, with its links and rules, once nothing uses it.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    os::fd::AsFd,
    process::{Child, Command, Stdio},
};

use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

pub const MAINLAND: &str = "10.0.0.1";

/// While it lasts, this thread and all that it starts are on the mainland.
pub struct Network {
    islands: u8,
    _visit: Visit,
}

/// A namespace with one link to the mainland's bridge.
pub struct Island {
    pub address: String,
    namespace: Namespace,
}

/// Takes the thread back to where it was when it is dropped.
pub struct Visit {
    home: File,
}

/// Held by a process that ends when its standard input closes.
struct Namespace(Child);

impl Network {
    pub fn enter() -> Self {
        let visit = Namespace::new().visit();
        run("ip link set dev lo up");
        // A bridge with no address of its own changes it as ports come and go.
        run("ip link add name hub address 02:00:00:00:00:01 up type bridge");
        run(&format!("ip address add {MAINLAND}/24 dev hub"));
        Self { islands: 0, _visit: visit }
    }

    pub fn add_island(&mut self) -> Island {
        self.islands += 1;
        let (number, namespace) = (self.islands + 1, Namespace::new());
        let far_end = format!("peer name uplink netns {}", namespace.0.id());
        run(&format!("ip link add name port{number} up master hub type veth {far_end}"));
        let (address, _visit) = (format!("10.0.0.{number}"), namespace.visit());
        run(&format!("ip address add {address}/24 dev uplink"));
        run("ip link set dev uplink up");
        Island { address, namespace }
    }
}

impl Island {
    pub fn visit(&self) -> Visit {
        self.namespace.visit()
    }

    pub fn cut_from_other_islands(&self) {
        self.drop_packets(&format!("!= {MAINLAND}"));
    }

    pub fn cut_from_all(&self) {
        self.drop_packets("0.0.0.0/0");
    }

    pub fn reconnect(&self) {
        let _visit = self.visit();
        run("nft delete table ip cut");
    }

    /// Both ways and in silence, as a broken switch does.
    fn drop_packets(&self, addresses: &str) {
        let _visit = self.visit();
        run("nft add table ip cut");
        for (hook, end) in [("input", "saddr"), ("output", "daddr")] {
            run(&format!("nft add chain ip cut {hook} {{ type filter hook {hook} priority 0; }}"));
            run(&format!("nft add rule ip cut {hook} ip {end} {addresses} drop"));
        }
    }
}

impl Namespace {
    fn new() -> Self {
        let mut command = Command::new("unshare");
        command.args(["--net", "sh", "-c", "echo made; read -r _"]);
        let mut holder = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(holder.stdout.take().unwrap()).lines().next();
        let namespace = Self(holder);
        assert!(line.is_some(), "this test needs the right to make network namespaces");
        namespace
    }

    fn visit(&self) -> Visit {
        let home = File::open("/proc/thread-self/ns/net").unwrap();
        move_to(&File::open(format!("/proc/{}/ns/net", self.0.id())).unwrap());
        Visit { home }
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.0.wait();
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        move_to(&self.home);
    }
}

fn move_to(namespace: &File) {
    move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network)).unwrap();
}

fn run(line: &str) {
    let mut words = line.split(' ');
    let output = Command::new(words.next().unwrap()).args(words).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run `{line}`: {error}"));
    assert!(output.status.success(), "`{line}`: {}", String::from_utf8_lossy(&output.stderr));
}
