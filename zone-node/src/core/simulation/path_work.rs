//! What each player has asked of the pathfind nodes. A search goes on though its player has chosen
//! another goal, so without a bound one player's long searches would fill their queues.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::cluster::PathQuery;
use tessera_rules::boundary::CharacterId;

/// A player's unanswered queries, even those that it no longer wants. Past this, a walk that needs
/// another is refused. An answer usually takes a few milliseconds, so this covers a pointer that is
/// held down through a second's outage.
const PLAYER_QUERIES_MAX: usize = 4;
/// A lost query is sent again only if its player runs out of room. After this long it is forgotten.
const REMEMBERED_MS: u64 = 60_000;

#[derive(Default)]
pub struct PathWork {
    /// By id, and so oldest first.
    open: BTreeMap<u64, Open>,
    by_player: BTreeSet<(CharacterId, u64)>,
}

struct Open {
    player: CharacterId,
    query: PathQuery,
    sent_ms: u64,
}

impl PathWork {
    pub fn sent(&mut self, now_ms: u64, player: CharacterId, query: &PathQuery) {
        let query = query.clone();
        self.by_player.insert((player, query.id));
        self.open.insert(query.id, Open { player, query, sent_ms: now_ms });
    }

    pub fn answered(&mut self, id: u64) {
        if let Some(open) = self.open.remove(&id) {
            self.by_player.remove(&(open.player, id));
        }
    }

    pub fn forget_old(&mut self, now_ms: u64) {
        while let Some((&id, open)) = self.open.first_key_value()
            && open.sent_ms + REMEMBERED_MS <= now_ms
        {
            self.answered(id);
        }
    }

    pub fn has_room(&self, player: CharacterId) -> bool {
        self.ids_of(player).count() < PLAYER_QUERIES_MAX
    }

    /// The player's that were last sent by `sent_by_ms`.
    pub fn overdue(&self, player: CharacterId, sent_by_ms: u64) -> impl Iterator<Item = PathQuery> {
        let open = self.ids_of(player).map(|id| &self.open[&id]);
        open.filter(move |open| open.sent_ms <= sent_by_ms).map(|open| open.query.clone())
    }

    fn ids_of(&self, player: CharacterId) -> impl Iterator<Item = u64> {
        self.by_player.range((player, 0)..=(player, u64::MAX)).map(|&(_, id)| id)
    }
}
