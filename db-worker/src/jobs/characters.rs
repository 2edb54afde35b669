//! A character's ownership and checkpoints. This is where "one writer" is enforced.

use bytes::Bytes;
use tessera_proto::{
    cluster::{Checkpoint, Claim, Claimed, HandOff, Lease, Release},
    stored::CharacterState,
};

use super::{
    DONE, FENCED, Outcome, TARGET_DEAD, encoding, messages, nodes, required, teleports, valuables,
};
use crate::{
    batch::{Attempt, Rows},
    tables::{
        accounts::Session,
        characters::{Character, Save, Teleport},
        cluster::Node,
        decode_any,
        social::Offer,
    },
};

pub fn claim(rows: &mut Rows, &Claim { node, character, take }: &Claim) -> Attempt<Outcome> {
    rows.want_key::<Character>(character);
    rows.want_key::<Teleport>(character);
    rows.want(Session::playing(character));
    valuables::want_inventory(rows, character);
    if !nodes::is_alive(rows, node)? {
        return Ok(FENCED);
    }
    let Some(save) = rows.get::<Save>(character)? else { return Ok(FENCED) };
    let sessions = rows.all(Session::playing(character), |it| it.character == Some(character))?;
    let session = sessions.first().map_or(0, |session| session.number);
    if take.is_some_and(|take| (take.epoch, take.session) == (save.epoch, session))
        && nodes::living_owner(rows, save.owner)?.is_none()
    {
        rows.put(Save { transfer: None, ..next_epoch(save, Some(node)) })?;
        valuables::end_trades(rows, character)?;
    }

    let save = rows.expect::<Save>(character)?;
    if save.owner != Some(node) {
        return Ok(FENCED);
    }
    let Character { name, class, appearance, .. } = rows.expect(character)?;
    let state = decode_any::<CharacterState>(&save.state)?;
    let taken = state.as_ref().map_or(0, |state| state.last_message);
    Ok(Outcome::Claimed(Claimed {
        epoch: save.epoch,
        transfer: decode_any(&save.transfer)?,
        inventory: valuables::inventory_of(rows, character)?.inventory,
        teleport: teleports::pending(rows, character, state.as_ref())?,
        messages: messages::bring(rows, save, taken)?,
        name,
        class,
        appearance,
        state,
    }))
}

pub fn checkpoint(rows: &mut Rows, job: &Checkpoint) -> Attempt<Outcome> {
    let lease = required(&job.lease, "lease")?;
    let Some(save) = held(rows, lease)? else { return Ok(FENCED) };
    store_if_newer(rows, save, job).map(|_| DONE)
}

/// Says whether it was newer. `save` is what [`held`] gave.
pub fn store_if_newer(rows: &mut Rows, save: Save, job: &Checkpoint) -> Attempt<bool> {
    let state = Some(encoding::state(required(&job.lease, "lease")?, &job.state)?);
    let is_newer = save.sequence < job.sequence;
    if is_newer {
        rows.put(Save { sequence: job.sequence, state, transfer: None, ..save })?;
    }
    Ok(is_newer)
}

pub fn hand_off(rows: &mut Rows, job: &HandOff) -> Attempt<Outcome> {
    let lease = required(&job.lease, "lease")?;
    rows.want_key::<Node>(job.target);
    let Some(save) = held(rows, lease)? else {
        // While its holder lives, only the holder ends an epoch: so this job has been here before.
        return Ok(if nodes::is_alive(rows, lease.node)? { DONE } else { FENCED });
    };
    if !nodes::is_staying(rows, job.target)? {
        return Ok(TARGET_DEAD);
    }
    let state = encoding::state(lease, &job.state)?;
    let transfer = encoding::transfer(lease, &job.transfer)?;
    end_epoch(rows, save, Some(job.target), state, Some(transfer)).map(|()| DONE)
}

pub fn release(rows: &mut Rows, job: &Release) -> Attempt<Outcome> {
    let lease = required(&job.lease, "lease")?;
    rows.want(Offer::by_or_to(lease.character));
    rows.want_key::<Teleport>(lease.character);
    let Some(save) = held(rows, lease)? else { return Ok(FENCED) };
    end_epoch(rows, save, None, encoding::state(lease, &job.state)?, None)?;
    valuables::end_trades(rows, lease.character)?;
    teleports::settle(rows, lease.character, required(&job.state, "state")?).map(|()| DONE)
}

/// The character's save, if the node lives and owns it at that epoch.
pub fn held(rows: &mut Rows, lease: &Lease) -> Attempt<Option<Save>> {
    let (is_alive, save) = (nodes::is_alive(rows, lease.node), rows.get::<Save>(lease.character)?);
    let is_alive = is_alive?;
    Ok(save.filter(|it| is_alive && (it.owner, it.epoch) == (Some(lease.node), lease.epoch)))
}

/// Whether it exists and is not deleted. If so, it stays so until the batch has committed.
pub fn exists(rows: &mut Rows, character: u64) -> Attempt<bool> {
    Ok(rows.get::<Character>(character)?.is_some_and(|it| it.deleted_ms.is_none()))
}

/// The living node that has its body.
pub fn owner_of(rows: &mut Rows, character: u64) -> Attempt<Option<u64>> {
    let owner = rows.get::<Save>(character)?.and_then(|save| save.owner);
    nodes::living_owner(rows, owner)
}

pub fn next_epoch(save: Save, owner: Option<u64>) -> Save {
    Save { owner, epoch: save.epoch + 1, sequence: 0, ..save }
}

fn end_epoch(
    rows: &mut Rows,
    save: Save,
    next_owner: Option<u64>,
    state: Bytes,
    transfer: Option<Bytes>,
) -> Attempt {
    rows.put(Save { state: Some(state), transfer, ..next_epoch(save, next_owner) })
}
