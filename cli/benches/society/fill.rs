//! Fills the tables through the db-worker, with the records and containers that the library makes.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use tessera_proto::{
    client::ScriptValue,
    game::{
        Goods, Location, Move, Open, RecordKey, Terms, Write, location, r#move::What, write::Change,
    },
};

use crate::{
    lists::{BOARD, GUILD_ID, List, MEMBER_RANK, Scale, WARES},
    pages::PAGES,
    races::{PRIZE, PRIZE_GOLD},
    rig::{Rig, name_of},
};

/// As many as a script's transaction may have.
const PUTS_PER_TRANSACTION: u32 = 128;
const LOTS_PER_TRANSACTION: u32 = 32;
/// They may all land in one batch, which a debug build must still decide within a second.
const TRANSACTIONS_AT_ONCE: usize = 16;
/// In the year 2100, so that no lot expires.
const LOT_ENDS: f64 = 4_102_444_800.0;
const VAULT_STACKS: u32 = 100;
/// Above the id of every real character.
const FIRST_RIVAL: u64 = 1 << 40;
/// It is a prime, so its multiples visit every number below a list's size.
const STRIDE: u64 = 2_654_435_761;

/// The first of `characters` are the guild's members, and the readers of [`PAGES`]. The last is
/// neither, and sells the prize.
pub async fn all(rig: &Rig<'_>, scale: Scale, characters: &[u64]) -> anyhow::Result<()> {
    let members = in_parts(scale, List::Guild, PUTS_PER_TRANSACTION, |terms, place, since| {
        terms.writes.push(member(characters[place as usize], place, since));
    });
    let mailboxes = PAGES.iter().zip(characters).filter(|(page, _)| page.list == List::Mailbox);
    let letters = mailboxes.flat_map(|(_, &reader)| {
        in_parts(scale, List::Mailbox, PUTS_PER_TRANSACTION, move |terms, place, sent| {
            terms.writes.push(letter(reader, place, sent));
        })
    });
    let lots = in_parts(scale, List::Auction, LOTS_PER_TRANSACTION, |terms, place, price| {
        let seller = characters[place as usize % characters.len()];
        add_lot(terms, seller, place, WARES[place as usize % WARES.len()], price);
    });
    let scores =
        in_parts(scale, List::Leaderboard, PUTS_PER_TRANSACTION, |terms, place, points| {
            terms.writes.push(score(place, points));
        });
    let mut first = guild(scale.of(List::Guild));
    add_lot(&mut first, characters[characters.len() - 1], u32::MAX, PRIZE, PRIZE_GOLD as f64 / 2.0);

    let all = [first].into_iter().chain(members).chain(letters).chain(lots).chain(scores);
    let jobs = stream::iter(all.zip(0..)).map(|(terms, number)| rig.transact(number, terms));
    jobs.buffer_unordered(TRANSACTIONS_AT_ONCE).try_collect().await
}

/// The transactions that make a list. `add` is given each record's place and sorted value. Records
/// are written out of order, as in play, so those of one page lie far apart on the disk.
fn in_parts(
    scale: Scale,
    list: List,
    part_size: u32,
    add: impl Fn(&mut Terms, u32, f64),
) -> impl Iterator<Item = Terms> {
    let size = scale.of(list);
    (0..size).step_by(part_size as usize).map(move |start| {
        let mut terms = Terms::default();
        for index in start..size.min(start + part_size) {
            let place = (u64::from(index) * STRIDE % u64::from(size)) as u32;
            add(&mut terms, place, scale.value_at(list, place));
        }
        terms
    })
}

/// With the prize in its vault.
fn guild(size: u32) -> Terms {
    let writes = vec![
        put("guilds", GUILD_ID.into(), 0, [("name", "Benchers".into()), ("tag", "BEN".into())]),
        put("guild_sizes", GUILD_ID.into(), 0, [("count", f64::from(size).into())]),
    ];
    let mut terms = Terms { writes, ..Terms::default() };
    add_container(&mut terms, format!("guild/{GUILD_ID}"), VAULT_STACKS, PRIZE);
    terms
}

fn member(character: u64, place: u32, since: f64) -> Write {
    let rank = if place == 0 { 1.0 } else { MEMBER_RANK };
    let fields = [
        ("guild", GUILD_ID.into()),
        ("rank", rank.into()),
        ("since", since.into()),
        ("name", text(name_of(place))),
    ];
    put(List::Guild.table(), character.to_string(), character, fields)
}

fn letter(to: u64, place: u32, sent: f64) -> Write {
    let fields = [
        ("to", text(to)),
        ("sender", "The post office".into()),
        ("subject", text(format!("Letter {place}"))),
        ("text", text("Meet me at the gate. ".repeat(10))),
        ("sent", sent.into()),
        ("is_unread", true.into()),
        ("has_parcel", false.into()),
    ];
    put(List::Mailbox.table(), format!("{to}/world/{place}"), to, fields)
}

/// Its buy-out is twice its price.
fn add_lot(terms: &mut Terms, seller: u64, place: u32, item: &str, price: f64) {
    let key = format!("{seller}/{place}");
    let fields = [
        ("item", item.into()),
        ("count", 1.0.into()),
        ("name", item.into()),
        ("kind", "hand".into()),
        ("price", price.into()),
        ("buyout", (2.0 * price).into()),
        ("ends", LOT_ENDS.into()),
        ("seller", text(seller)),
    ];
    add_container(terms, format!("lot/{key}"), 1, item);
    terms.writes.push(put(List::Auction.table(), key, 0, fields));
}

/// Its character does not exist, so the record has no owner.
fn score(place: u32, score: f64) -> Write {
    let character = FIRST_RIVAL + u64::from(place);
    let fields = [
        ("board", BOARD.into()),
        ("character", text(character)),
        ("name", text(format!("Rival{place}"))),
        ("score", score.into()),
    ];
    put(List::Leaderboard.table(), format!("{BOARD}/{character}"), 0, fields)
}

/// The world's, with one item in it.
fn add_container(terms: &mut Terms, name: String, size: u32, item: &str) {
    let goods = Goods { item: item.into(), count: 1, stack_max: 1, attributes: None };
    let to = Some(Location { kind: Some(location::Kind::Container(name.clone())) });
    terms.opens.push(Open { name, owner: 0, size });
    terms.moves.push(Move { from: Some(Location::default()), to, what: Some(What::Goods(goods)) });
}

fn put<const N: usize>(
    table: &str,
    key: String,
    owner: u64,
    fields: [(&str, ScriptValue); N],
) -> Write {
    let value = BTreeMap::from(fields.map(|(name, value)| (name.to_owned(), value)));
    let record = Some(RecordKey { table: table.into(), key });
    Write { record, change: Some(Change::Put(value.into())), owner }
}

fn text(value: impl ToString) -> ScriptValue {
    value.to_string().as_str().into()
}
