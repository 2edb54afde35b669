//! Ends nodes while their jobs are in flight, to test the fence.

use std::{thread, time::Duration};

use tessera_proto::cluster::{Retire, job::Kind};

use super::{GROUPS, Race};
use crate::{
    jobs,
    worker::{Worker, extract},
};

/// For half of the deaths, all commits are held this long. With a fence, the death waits for
/// those of its node. With none, it has time to overtake them.
const HOLD: Duration = Duration::from_millis(40);

pub fn end_a_node(race: &Race, referee: &mut Worker) {
    let (index, heir) = (fastrand::usize(..GROUPS), referee.join());
    let node = race.group(index).any_node();
    let characters = race.group(index).character_ids();
    thread::scope(|scope| {
        if fastrand::bool() {
            let hold = race.proxy.hold_commits();
            scope.spawn(move || {
                thread::sleep(HOLD);
                drop(hold);
            });
            // For the workers to reach their commits.
            thread::sleep(HOLD / 4);
        }
        extract!(Done, referee.apply(Kind::Retire(Retire { node })));
        // A claim would wait for the character's lock, and so miss a late commit. This takes none.
        let found = referee.apply_all(characters.into_iter().map(jobs::locate));
        let found = Vec::from_iter(found.into_iter().map(|it| extract!(Whereabouts, it)));
        race.group(index).bury(node, heir, &found);
    });
}
