//! Makes jobs. Each has numbers of its own, so only a copy of one counts as a repeat.

use std::sync::atomic::{AtomicU64, Ordering};

use tessera_proto::{
    client::Position,
    cluster::{job::Kind, transact::Decision, *},
    game::{transaction::Kind as Do, *},
    stored::{CharacterState, Transfer},
};

pub const SLOTS: u32 = 4;
pub const PARTY_SIZE: u32 = 3;
pub const STACK_MAX: u32 = 10;
/// In the year 2286.
const NEVER_MS: u64 = 10_000_000_000_000;

/// Rises with each call.
pub fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub fn find_account() -> Kind {
    Kind::FindAccount(FindAccount {
        method: "guest".into(),
        subject: serial().to_string(),
        ..Default::default()
    })
}

/// Makes the account's first character.
pub fn open_session(account: u64) -> Kind {
    let default_name = Some(Name { shown: format!("c{account}"), folded: format!("c{account}") });
    Kind::OpenSession(OpenSession { account, default_name, nonce: serial(), ..Default::default() })
}

pub fn locate(character: u64) -> Kind {
    Kind::Locate(Locate { character })
}

/// For a character that has no owner.
pub fn take(node: u64, found: &Whereabouts) -> Kind {
    let take = Some(Take { epoch: found.epoch, session: found.session });
    Kind::Claim(Claim { node, character: found.character.as_ref().unwrap().id, take })
}

/// For a character that is the node's already.
pub fn claim(node: u64, character: u64) -> Kind {
    Kind::Claim(Claim { node, character, take: None })
}

pub fn checkpoint(lease: Lease) -> Checkpoint {
    Checkpoint { lease: Some(lease), sequence: serial(), state: state() }
}

pub fn hand_off(lease: Lease, target: u64) -> Kind {
    let transfer = Some(Transfer::default());
    Kind::HandOff(HandOff { lease: Some(lease), target, state: state(), transfer })
}

pub fn release(lease: Lease) -> Kind {
    Kind::Release(Release { lease: Some(lease), state: state() })
}

pub fn transact(lease: Lease, transaction: Do) -> Kind {
    let decision = Some(Decision::Transaction(Transaction {
        slots: SLOTS,
        party_size: PARTY_SIZE,
        kind: Some(transaction),
    }));
    let checkpoint = Some(checkpoint(lease));
    Kind::Transact(Transact {
        checkpoint,
        operation: serial(),
        // So that waits to invite and to offer run out.
        time_ms: serial() * 100,
        decision,
    })
}

pub fn collect(entity: u64) -> Do {
    Do::Collect(Collect { entity, stack_max: STACK_MAX })
}

pub fn kill(node: u64, goods: Vec<Goods>) -> Kind {
    Kind::DropLoot(DropLoot { node, monster: serial(), goods, spot: spot(), ..Default::default() })
}

pub fn swap_variable(node: u64, swap: Swap) -> Kind {
    transact_for_world(node, Terms { swaps: vec![swap], ..Default::default() })
}

pub fn transact_for_world(node: u64, terms: Terms) -> Kind {
    let cause = Some(transact_for_world::Cause::Number(serial()));
    Kind::TransactForWorld(TransactForWorld {
        node,
        transactions: vec![terms],
        cause,
        conditions: Vec::new(),
    })
}

pub fn run_schedule(node: u64, schedule: &str, due_ms: u64, terms: Terms) -> Kind {
    let cause = Some(transact_for_world::Cause::Due(DueTime { schedule: schedule.into(), due_ms }));
    Kind::TransactForWorld(TransactForWorld {
        node,
        transactions: vec![terms],
        cause,
        conditions: Vec::new(),
    })
}

pub fn goods(item: &str, count: i64) -> Goods {
    Goods { item: item.into(), count, stack_max: STACK_MAX, attributes: None }
}

pub fn zone(index: u32) -> Zone {
    Zone { space: "field".into(), index }
}

/// All that is dropped lies in one zone, for anyone and for good.
pub fn spot() -> Option<Spot> {
    let position = Some(Position::default());
    Some(Spot { zone: Some(zone(0)), position, expires_ms: NEVER_MS, ..Default::default() })
}

/// No two are alike, so a stored one shows which job wrote it.
fn state() -> Option<CharacterState> {
    Some(CharacterState { facing: serial() as u32, ..Default::default() })
}
