//! The four long lists, and how the library stores and reads each.
//!
//! The record at place `n` of a list has a number that follows from `n` in its sort's last field. So
//! a page at any depth can be asked for without reading the pages before it.

use tessera_proto::game::{PageQuery, Sort};

pub const GUILD_ID: &str = "benchers";
pub const BOARD: &str = "kills";
/// It may withdraw from the vault. `society.luau` has the same number.
pub const MEMBER_RANK: f64 = 3.0;
/// The items on sale take turns, so a search for one finds a quarter of the lots.
pub const WARES: [&str; 4] = ["axe", "bow", "mace", "sword"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Guild,
    Mailbox,
    Auction,
    Leaderboard,
}

/// The sizes of all the lists.
#[derive(Clone, Copy)]
pub struct Scale {
    /// Of every list.
    divisor: u32,
    /// Of the two that take long to fill.
    shrink: u32,
}

impl Scale {
    pub fn large(shrink: u32) -> Self {
        Self { divisor: 1, shrink }
    }

    /// A hundredth of the large.
    pub fn small(shrink: u32) -> Self {
        Self { divisor: 100, shrink }
    }

    pub fn of(self, list: List) -> u32 {
        let large = match list {
            List::Guild => 500,
            List::Mailbox => 1_000,
            List::Auction => 100_000 / self.shrink,
            List::Leaderboard => 1_000_000 / self.shrink,
        };
        large / self.divisor
    }

    /// The sorted value of the record at that place, counted from 0.
    pub fn value_at(self, list: List, place: u32) -> f64 {
        f64::from(if list.is_descending() { self.of(list) - place } else { place + 1 })
    }

    /// Of a random record in the list's second half, other than the last.
    pub fn deep_value(self, list: List) -> f64 {
        self.value_at(list, fastrand::u32(self.of(list) / 2..self.of(list) - 1))
    }
}

impl List {
    /// The key of its panel.
    pub fn key(self) -> &'static str {
        match self {
            Self::Guild => "guild",
            Self::Mailbox => "mail",
            Self::Auction => "auction",
            Self::Leaderboard => "leaderboard",
        }
    }

    pub fn table(self) -> &'static str {
        match self {
            Self::Guild => "guild_members",
            Self::Mailbox => "letters",
            Self::Auction => "lots",
            Self::Leaderboard => "scores",
        }
    }

    /// What the panel reads for the first page that this character sees.
    pub fn first_page(self, character: u64) -> PageQuery {
        let character = character.to_string();
        let (fields, equal, limit): (&[&str], _, _) = match self {
            Self::Guild => (&["guild", "rank", "since"], Some(GUILD_ID), 20),
            Self::Mailbox => (&["to", "sent"], Some(&*character), 10),
            Self::Auction => (&["price"], None, 10),
            Self::Leaderboard => (&["board", "score"], Some(BOARD), 20),
        };
        PageQuery {
            table: self.table().into(),
            sort: Some(sort(fields)),
            equal: equal.into_iter().map(Into::into).collect(),
            is_descending: self.is_descending(),
            limit,
            ..PageQuery::default()
        }
    }

    /// Reads the one record with this sorted value, for the cursor that follows it.
    pub fn seek(self, character: u64, value: f64) -> PageQuery {
        let mut query = PageQuery { limit: 1, ..self.first_page(character) };
        query.equal.extend((self == Self::Guild).then(|| MEMBER_RANK.into()));
        let bound = if self.is_descending() { &mut query.max } else { &mut query.min };
        *bound = Some(value.into());
        query
    }

    fn is_descending(self) -> bool {
        matches!(self, Self::Mailbox | Self::Leaderboard)
    }
}

/// What the auction's panel reads for a search.
pub fn search(name: &str) -> PageQuery {
    let sort = Some(sort(&["name", "price"]));
    PageQuery { sort, prefix: name.into(), ..List::Auction.first_page(0) }
}

fn sort(fields: &[&str]) -> Sort {
    Sort { fields: fields.iter().map(|&field| field.into()).collect() }
}
