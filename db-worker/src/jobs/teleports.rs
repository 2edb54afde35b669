//! An operator's teleport. It stands until the character leaves the world, and each owner is told
//! of it unless a checkpoint shows it obeyed. So a hand-off or a crash neither loses nor repeats
//! it.

use tessera_proto::{
    cluster::{Changes, Destination, PendingTeleport},
    stored::CharacterState,
};
use tessera_world::Cell;

use super::{characters, required};
use crate::{
    batch::{Attempt, Rows},
    tables::{
        characters::{Save, Teleport},
        decode_any, encode,
        feed::Topic,
    },
};

pub fn issue(rows: &mut Rows, character: u64, action: u64, to: &Destination) -> Attempt {
    let Cell { x, y } = Cell::from(*required(&to.cell, "cell")?);
    let teleport = Teleport { character, action, space: to.space.clone(), x, y };
    rows.want_key::<Save>(character);
    withdraw(rows, character)?;
    let Some(owner) = characters::owner_of(rows, character)? else {
        return carry_out(rows, teleport);
    };
    let teleports = vec![shown(&teleport)];
    rows.post(Topic::Node(owner), &Changes { teleports, ..Changes::default() });
    rows.put(teleport)
}

/// For a character whose last checkpoint is `state`.
pub fn pending(
    rows: &mut Rows,
    character: u64,
    state: Option<&CharacterState>,
) -> Attempt<Option<PendingTeleport>> {
    let obeyed = state.map_or(0, |state| state.last_summons);
    Ok(rows.get::<Teleport>(character)?.filter(|it| obeyed < it.action).as_ref().map(shown))
}

/// For a character that has just left the world, with `state` as its last word.
pub fn settle(rows: &mut Rows, character: u64, state: &CharacterState) -> Attempt {
    let due = withdraw(rows, character)?.filter(|it| state.last_summons < it.action);
    due.map_or(Ok(()), |teleport| carry_out(rows, teleport))
}

pub fn withdraw(rows: &mut Rows, character: u64) -> Attempt<Option<Teleport>> {
    let teleport = rows.get::<Teleport>(character)?;
    teleport.iter().try_for_each(|it| rows.remove(it)).map(|()| teleport)
}

/// For a character that is not in the world.
fn carry_out(rows: &mut Rows, Teleport { character, action, space, x, y }: Teleport) -> Attempt {
    let save = rows.expect::<Save>(character)?;
    let state = CharacterState {
        space,
        position: Some(Cell::new(x, y).centre().into()),
        visit: None,
        came_from: None,
        last_summons: action,
        ..decode_any(&save.state)?.unwrap_or_default()
    };
    rows.put(Save { state: Some(encode(&state)), ..save })
}

fn shown(&Teleport { character, action, ref space, x, y }: &Teleport) -> PendingTeleport {
    let to = Some(Destination { space: space.clone(), cell: Some(Cell::new(x, y).into()) });
    PendingTeleport { character, action, to }
}
