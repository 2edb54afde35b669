//! The body of the fuzz target `commands`. Two clients do whatever an input says, on either side of
//! a border, while a third stands by.

mod aim;
mod step;
mod world;

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hasher},
};

use prost::Message;
use tessera_proto::client::{
    Command, ResultCode, Resume, Stop, client_envelope::Body as Request, command::Action,
    server_message::Body,
};

pub use self::step::{Kind, Step};
use crate::{Cluster, TICK_MS, Who};

/// These keep one input to a fraction of a second.
const STEPS_MAX: usize = 256;
const WAIT_TICKS_MAX: u64 = 32;
/// More than a connection may send at once.
const BURST_COMMANDS: usize = 300;
const BURSTS_MAX: usize = 8;

struct Run {
    cluster: Cluster,
    players: [(&'static str, Who); 2],
    /// Each command that was numbered here: its connection, its number and its action's name.
    given: Vec<(Who, u64, &'static str)>,
    bursts: usize,
}

/// Panics if a core does, a client is told something false, a command goes unanswered, the bystander
/// is dropped or the audit is not clean. Gives the names of the actions that were applied.
pub fn play(input: &[u8]) -> BTreeSet<&'static str> {
    let mut cluster = world::start();
    let players = [("Ada", 31), ("Bo", 32)]
        .map(|(name, x)| (name, cluster.enter_with(name, x, 8, &world::GOODS)));
    // Anyone who knows a guest's name can take over its session. So the name is a hash of the
    // input, which the input cannot contain.
    let mut hasher = DefaultHasher::new();
    hasher.write(input);
    let bystander = cluster.enter_at(&format!("B{:016x}", hasher.finish()), 30, 9);
    cluster.run_ms(4 * TICK_MS);

    let mut run = Run { cluster, players, given: Vec::new(), bursts: 0 };
    Step::all_of(input).take(STEPS_MAX).for_each(|step| run.take(&step));
    run.judge(bystander)
}

impl Run {
    fn take(&mut self, step: &Step) {
        let (player, payload) = (usize::from(step.is_second_player), &step.payload[..]);
        let (who, first_byte) = (self.players[player].1, payload.first().copied().unwrap_or(0));
        match step.kind {
            Kind::Command => self.command(who, payload),
            Kind::Burst if self.bursts < BURSTS_MAX => {
                self.bursts += 1;
                (0..BURST_COMMANDS).for_each(|_| self.command(who, payload));
            }
            Kind::Burst => {}
            Kind::Envelope => {
                self.send_raw(who, &[&(payload.len() as u32).to_le_bytes()[..], payload].concat())
            }
            Kind::Bytes => self.send_raw(who, payload),
            Kind::Wait => self.cluster.run_ms(u64::from(first_byte) % WAIT_TICKS_MAX * TICK_MS),
            Kind::Reconnect => self.reconnect(player, first_byte),
        }
        if !step.is_hurried {
            self.cluster.run_ms(TICK_MS);
        }
    }

    fn command(&mut self, who: Who, payload: &[u8]) {
        let Ok(Command { action: Some(mut action), operation, .. }) = Command::decode(payload)
        else {
            return;
        };
        aim::aim(&mut action, &self.cluster[who], self.cluster.now_ms);
        let name = action.name();
        self.given.push((who, self.cluster.command_as(who, action, operation), name));
    }

    fn send_raw(&mut self, who: Who, bytes: &[u8]) {
        self.cluster[who].sends_raw_bytes = true;
        self.cluster.send_bytes(who, bytes);
    }

    /// `how` says whether the old connection closes, and how far the new one gets.
    fn reconnect(&mut self, player: usize, how: u8) {
        let (cluster, (name, old)) = (&mut self.cluster, self.players[player]);
        if how & 1 == 1 {
            cluster.close(old);
        }
        let has_token = cluster[old].messages.iter().any(|(_, it)| matches!(it, Body::Entered(_)));
        self.players[player].1 = match (how >> 1) % 5 {
            0 => cluster.start_entering(1, name),
            1 => cluster.log_in_as_guest(1, name),
            2 => cluster.connect(1),
            3 if has_token => {
                let who = cluster.greet(1);
                cluster
                    .request(who, Request::Resume(Resume { token: cluster[old].resume_token() }));
                who
            }
            _ => cluster.greet(1),
        };
    }

    fn judge(self, bystander: Who) -> BTreeSet<&'static str> {
        let Self { mut cluster, given, .. } = self;
        for &(who, number, _) in &given {
            cluster.run_until("a command had its result", |cluster| {
                let client = &cluster[who];
                client.sends_raw_bytes || !client.is_open || client.results.contains_key(&number)
            });
        }
        cluster.run_ms(10 * TICK_MS);
        assert_eq!(cluster[bystander].disconnect, None);
        let code = cluster.perform(bystander, Action::Stop(Stop::default()));
        assert!(
            matches!(code, ResultCode::Ok | ResultCode::Dead | ResultCode::TooEarly),
            "{code:?}"
        );
        assert_eq!((cluster.zones.len(), &cluster.exited[..]), (2, &[][..]));
        assert_eq!(cluster.database.audit_now().expect("it can be read").findings, [""; 0]);

        let was_applied = |(who, number, _): &(Who, u64, &str)| {
            cluster[*who].results.get(number).is_some_and(|it| it.code() == ResultCode::Ok)
        };
        given.into_iter().filter(|it| was_applied(it)).map(|(.., name)| name).collect()
    }
}
