//! The gateways that this node has links to. What one event or tick has to say to each of them is
//! gathered into one batch.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use tessera_proto::cluster::{ClientOutput, Notice, ZoneBatch, notice};
use tessera_rules::boundary::CharacterId;

use super::io::GatewayId;

/// A batch is cut here, to stay well within what a link carries.
const PAYLOAD_BYTES_PER_BATCH: usize = 1 << 20;

/// One session of a character, and the gateway that it comes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    pub gateway: GatewayId,
    pub session: u64,
}

#[derive(Default)]
pub struct Gateways {
    linked: BTreeSet<GatewayId>,
    open: BTreeMap<GatewayId, Batch>,
    /// The batches that are ready to be sent, oldest first.
    closed: Vec<(GatewayId, Batch)>,
}

#[derive(Default)]
struct Batch {
    notices: Vec<Notice>,
    outputs: Vec<ClientOutput>,
    payload: Vec<u8>,
    /// It is sent even if it is empty.
    is_due: bool,
}

impl Gateways {
    pub fn link(&mut self, gateway: GatewayId) {
        self.linked.insert(gateway);
    }

    pub fn unlink(&mut self, gateway: GatewayId) {
        self.linked.remove(&gateway);
    }

    pub fn linked(&self) -> &BTreeSet<GatewayId> {
        &self.linked
    }

    /// Sends a client whatever `write` appends, if anything. `commands` gives the number of the
    /// client's last command that was taken, and those of its commands that have no result yet.
    pub fn output(
        &mut self,
        character: CharacterId,
        Caller { gateway, session }: Caller,
        write: impl FnOnce(&mut Vec<u8>),
        commands: impl FnOnce() -> (u64, Vec<u64>),
    ) {
        let batch = self.open.entry(gateway).or_default();
        let start = batch.payload.len();
        write(&mut batch.payload);
        let payload_bytes = (batch.payload.len() - start) as u32;
        if payload_bytes > 0 {
            let (last_command, open_commands) = commands();
            let output =
                ClientOutput { character, session, payload_bytes, last_command, open_commands };
            batch.outputs.push(output);
        }
        if batch.payload.len() >= PAYLOAD_BYTES_PER_BATCH {
            self.closed.push((gateway, mem::take(batch)));
        }
    }

    pub fn notice(&mut self, character: CharacterId, caller: Caller, kind: notice::Kind) {
        let batch = self.open.entry(caller.gateway).or_default();
        // A gateway reads a batch's notices first, but this one must follow the outputs so far.
        if !batch.outputs.is_empty() {
            self.closed.push((caller.gateway, mem::take(batch)));
        }
        batch.notices.push(Notice { character, session: caller.session, kind: Some(kind) });
    }

    pub fn send_sign_of_life(&mut self) {
        for &gateway in &self.linked {
            self.open.entry(gateway).or_default().is_due = true;
        }
    }

    pub fn close_batches(&mut self) {
        self.closed.extend(mem::take(&mut self.open));
    }

    /// `is_full` asks the gateways to hold log-ins back. `unscreened_edition` is as in the batch.
    pub fn take_closed(
        &mut self,
        is_full: bool,
        unscreened_edition: Option<u64>,
    ) -> impl Iterator<Item = (GatewayId, ZoneBatch)> {
        self.closed.drain(..).filter_map(move |(gateway, batch)| {
            let Batch { notices, outputs, payload, is_due } = batch;
            let is_empty = notices.is_empty() && outputs.is_empty();
            let batch = ZoneBatch {
                notices,
                outputs,
                payload: payload.into(),
                is_full,
                unscreened_edition,
            };
            (is_due || !is_empty).then_some((gateway, batch))
        })
    }
}
