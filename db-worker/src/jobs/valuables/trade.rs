//! Makes, accepts and withdraws offers.

use tessera_proto::{
    client::{self, ResultCode},
    stored::Propose,
};

use super::{Entry, Refusable, approaches, want_inventory};
use crate::{
    batch::{Attempt, Rows, Series},
    jobs::characters::owner_of,
    rules::{ensure, trade},
    tables::{
        characters::{Character, Save},
        decode, encode,
        social::{Approach, Offer},
    },
};

pub fn propose(entry: &mut Entry, maker: u64, terms: &Propose, now_ms: u64) -> Refusable {
    let partner = terms.partner;
    approaches::want(entry.rows, maker);
    ensure(partner != maker && owner_of(entry.rows, partner)?.is_some(), ResultCode::NoTarget)?;
    let (terms, stacks) = trade::check_terms(&entry.bag(maker, 0)?, terms)?;
    let mut replaced = offers_of(entry.rows, maker)?;
    replaced.retain(|offer| offer.maker == maker);
    if let Some(standing) = replaced.first()
        && trade::are_same_terms(&terms, &decode(&standing.terms)?)
    {
        return Ok(());
    }
    if !trade::check_wanted(&offers_of(entry.rows, partner)?, maker, partner)? {
        approaches::change(entry.rows, (maker, partner), now_ms, |it| it.offer(now_ms))??;
    }

    let (id, from_name) =
        (entry.rows.new_id(Series::Offers), entry.rows.expect::<Character>(maker)?.name);
    let shown = client::Offer {
        id,
        from: maker,
        to: partner,
        from_name,
        stacks,
        gold: terms.gold,
        accepted: 0,
    };
    let made =
        Offer { maker, id, partner, accepted: None, terms: encode(&terms), shown: encode(&shown) };
    Ok(replace(entry, &replaced, &[made])?)
}

pub fn accept(entry: &mut Entry, character: u64, id: u64, slots: u32, now_ms: u64) -> Refusable {
    let [own, theirs] =
        trade::pair(&offers_of(entry.rows, character)?, character, id)?.map(Offer::clone);
    want_inventory(entry.rows, theirs.maker);
    [character, theirs.maker].into_iter().for_each(|it| approaches::want(entry.rows, it));
    ensure(owner_of(entry.rows, theirs.maker)?.is_some(), ResultCode::NoTarget)?;
    if theirs.accepted != Some(own.id) {
        let accepting = Offer { accepted: Some(id), ..own.clone() };
        if accepting != own {
            replace(entry, &[own], &[accepting])?;
        }
        return Ok(());
    }
    let terms = [decode(&own.terms)?, decode(&theirs.terms)?];
    entry.with_bags([own.maker, theirs.maker], slots, |books, bags| {
        trade::swap(books, bags, &terms)
    })?;
    for offer in [&own, &theirs] {
        let save = entry.rows.expect::<Save>(offer.maker)?;
        entry.rows.put(Save { last_traded_offer: Some(offer.id), ..save })?;
        approaches::change(entry.rows, (offer.maker, offer.partner), now_ms, Approach::forgive)?;
    }
    Ok(replace(entry, &[own, theirs], &[])?)
}

pub fn cancel(entry: &mut Entry, character: u64, id: u64, now_ms: u64) -> Refusable {
    let cancelled = trade::cancelled(&offers_of(entry.rows, character)?, id)?;
    let replaced = replace(entry, &cancelled, &[]);
    if let Some(theirs) = cancelled.iter().find(|it| it.partner == character) {
        let pair = (theirs.maker, character);
        approaches::change(entry.rows, pair, now_ms, |it| it.turn_down_offer(now_ms))?;
    }
    Ok(replaced?)
}

/// Withdraws every offer by or to a character that leaves the world, or was lost with its node.
pub fn end_trades(rows: &mut Rows, character: u64) -> Attempt {
    let offers = offers_of(rows, character)?;
    let mut entry = Entry::open(rows, "trade", None);
    replace(&mut entry, &offers, &[])?;
    entry.close(Some(character)).map(drop)
}

pub fn offers_of(rows: &mut Rows, character: u64) -> Attempt<Vec<Offer>> {
    rows.all(Offer::by_or_to(character), |it| [it.maker, it.partner].contains(&character))
}

fn replace(entry: &mut Entry, before: &[Offer], after: &[Offer]) -> Attempt {
    for character in before.iter().chain(after).flat_map(|it| [it.maker, it.partner]) {
        entry.touch(character);
    }
    entry.rows.replace(before, after)
}
