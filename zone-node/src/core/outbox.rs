//! Gathers what one event or tick has to say into one batch per listener.

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
};

use tessera_proto::cluster::{
    ClientOutput, FindPathsRequest, Job, Letter, Notice, PeerBatch, ZoneBatch, notice,
};

use tessera_rules::boundary::CharacterId;

use super::{
    GatewayId, NodeId, Output,
    player::{Caller, Player},
};

/// A batch is cut here, to stay well within what a link carries.
const PAYLOAD_BYTES_PER_BATCH: usize = 1 << 20;
const GHOSTS_PER_BATCH: usize = 4096;

#[derive(Default)]
pub struct Outbox {
    /// Said in every batch to a gateway.
    pub is_full: bool,
    /// Said in every batch to a peer.
    pub edition: u64,
    ready: VecDeque<Output>,
    gateways: BTreeMap<GatewayId, ForGateway>,
    peers: BTreeMap<NodeId, PeerBatch>,
    jobs: Vec<(u64, Job)>,
    last_job: u64,
}

#[derive(Default)]
struct ForGateway {
    notices: Vec<Notice>,
    outputs: Vec<ClientOutput>,
    payload: Vec<u8>,
    letters: Vec<Letter>,
    /// It goes even if it is empty.
    is_due: bool,
}

impl Outbox {
    /// Sends a client whatever `write` appends, if anything.
    pub fn output(
        &mut self,
        character: CharacterId,
        caller: Caller,
        player: &mut Player,
        write: impl FnOnce(&mut Player, &mut Vec<u8>),
    ) {
        let batch = self.gateways.entry(caller.gateway).or_default();
        let start = batch.payload.len();
        write(player, &mut batch.payload);
        let payload_bytes = (batch.payload.len() - start) as u32;
        if payload_bytes > 0 {
            batch.outputs.push(ClientOutput {
                character,
                session: caller.session,
                payload_bytes,
                last_command: player.last_command,
                open_commands: player.queue.open_commands().collect(),
            });
        }
        if batch.payload.len() >= PAYLOAD_BYTES_PER_BATCH {
            self.ready.extend(batch.take(caller.gateway, self.is_full));
        }
    }

    pub fn notice(&mut self, character: CharacterId, caller: Caller, kind: notice::Kind) {
        let batch = self.gateways.entry(caller.gateway).or_default();
        // A batch's notices are read first, and this one must follow the outputs so far.
        if !batch.outputs.is_empty() {
            self.ready.extend(batch.take(caller.gateway, self.is_full));
        }
        batch.notices.push(Notice { character, session: caller.session, kind: Some(kind) });
    }

    pub fn letter(&mut self, gateway: GatewayId, letter: Letter) {
        self.gateways.entry(gateway).or_default().letters.push(letter);
    }

    pub fn sign_of_life(&mut self, gateway: GatewayId) {
        self.gateways.entry(gateway).or_default().is_due = true;
    }

    pub fn peer(&mut self, peer: NodeId) -> &mut PeerBatch {
        let batch = self.peers.entry(peer).or_default();
        if batch.ghosts.len() >= GHOSTS_PER_BATCH {
            self.ready.push_back(Output::ToPeer(peer, mem::take(batch)));
        }
        batch.edition = self.edition;
        batch
    }

    /// A number for a job, which its outcome will bear.
    pub fn next_job(&mut self) -> u64 {
        self.last_job += 1;
        self.last_job
    }

    pub fn job(&mut self, number: u64, job: Job) {
        self.jobs.push((number, job));
    }

    pub fn flush(&mut self, paths: FindPathsRequest) {
        let gateways = mem::take(&mut self.gateways).into_iter();
        self.ready
            .extend(gateways.filter_map(|(gateway, mut batch)| batch.take(gateway, self.is_full)));
        let peers = mem::take(&mut self.peers).into_iter();
        self.ready.extend(peers.map(|(peer, batch)| Output::ToPeer(peer, batch)));
        if !self.jobs.is_empty() {
            self.ready.push_back(Output::Jobs(mem::take(&mut self.jobs)));
        }
        if !paths.queries.is_empty() {
            self.ready.push_back(Output::Paths(paths));
        }
    }

    pub fn push(&mut self, output: Output) {
        self.ready.push_back(output);
    }

    pub fn poll(&mut self) -> Option<Output> {
        self.ready.pop_front()
    }
}

impl ForGateway {
    fn take(&mut self, gateway: GatewayId, is_full: bool) -> Option<Output> {
        let Self { notices, outputs, payload, letters, is_due } = mem::take(self);
        let is_empty = notices.is_empty() && outputs.is_empty() && letters.is_empty() && !is_due;
        (!is_empty).then(|| {
            Output::ToGateway(
                gateway,
                ZoneBatch { notices, outputs, payload: payload.into(), is_full, letters },
            )
        })
    }
}
