//! Changes parties and invitations. Both are shown in inventories, so each change touches those of
//! all who see it.

use std::collections::BTreeMap;

use tessera_proto::client::{AnswerInvitation, ResultCode};

use super::{Entry, Refusable, approaches, ruling_of, want_inventory};
use crate::{
    batch::{Attempt, Record, Rows, Series},
    jobs::characters::owner_of,
    rules::{Ruling, ensure, party::Company},
    tables::{
        accounts::Account,
        characters::Character,
        social::{Invitation, Member},
    },
};

pub fn want(rows: &mut Rows, character: u64) {
    want_inventory(rows, character);
    rows.want_key::<Character>(character);
    rows.want(Invitation::by(character));
}

pub fn invite(
    entry: &mut Entry,
    host: u64,
    folded_name: &String,
    size: u32,
    now_ms: u64,
) -> Refusable {
    let Character { account, name, .. } = entry.rows.expect(host)?;
    let named = entry.rows.view(Character::id_of(folded_name))?.pop();
    let guest = named.map(|it| it.number).filter(|&id| id != host);
    guest.into_iter().for_each(|guest| want(entry.rows, guest));
    approaches::want(entry.rows, host);
    let muted_until_ms = entry.rows.one(Account::end_of_mute(account))?.number;
    ensure(muted_until_ms <= entry.rows.now_ms, ResultCode::Muted)?;
    company_of(entry.rows, &[host])?.check_leading(host)?;
    let guest = guest.ok_or(ResultCode::NoTarget)?;
    ensure(owner_of(entry.rows, guest)?.is_some(), ResultCode::NoTarget)?;
    if change(entry, &[host, guest], |company, _| company.invite(host, name, guest, size, now_ms))?
    {
        approaches::change(entry.rows, (host, guest), now_ms, |it| it.invite(now_ms))??;
    }
    Ok(())
}

pub fn answer(
    entry: &mut Entry,
    guest: u64,
    answer: &AnswerInvitation,
    size: u32,
    now_ms: u64,
) -> Refusable {
    let host = answer.host;
    // Checks that the invitation exists before the host is locked. Otherwise any player could delay
    // the jobs of any other.
    company_of(entry.rows, &[guest])?.decline(guest, host)?;
    if !answer.accept {
        approaches::want(entry.rows, host);
        change(entry, &[guest, host], |company, _| company.decline(guest, host))?;
        return Ok(turn_down(entry.rows, host, guest, now_ms)?);
    }
    let name = entry.rows.expect::<Character>(guest)?.name;
    change(entry, &[guest, host], |company, rows| {
        company.accept(guest, name, host, size, now_ms, || rows.new_id(Series::Parties))
    })
}

/// `named` is who is to go, or 0 for the character itself.
pub fn leave(entry: &mut Entry, character: u64, named: u64, now_ms: u64) -> Refusable {
    let leaver = if named == 0 { character } else { named };
    let dismiss = |company: &mut Company, _: &mut Rows| company.dismiss(character, leaver, now_ms);
    // Before the leaver is locked, as in `answer`.
    company_of(entry.rows, &[character])?.dismiss(character, leaver, now_ms)?;
    if let Some(host) = change(entry, &[character, leaver], dismiss)? {
        turn_down(entry.rows, host, leaver, now_ms)?;
    }
    Ok(())
}

fn turn_down(rows: &mut Rows, host: u64, guest: u64, now_ms: u64) -> Attempt {
    approaches::change(rows, (host, guest), now_ms, |it| it.turn_down_invitation(now_ms))
}

/// Takes a character that is deleted out of its party, and out of all invitations.
pub fn end_company(rows: &mut Rows, character: u64) -> Attempt {
    want(rows, character);
    approaches::forget(rows, character)?;
    let mut entry = Entry::open(rows, "party", None);
    let forget = |company: &mut Company, _: &mut Rows| {
        company.forget(character);
        Ok(())
    };
    ruling_of(change(&mut entry, &[character], forget))?.expect("nothing refuses it");
    entry.close(Some(character)).map(drop)
}

/// The leader first. Empty if the character is in none.
pub fn party_of(rows: &mut Rows, character: u64) -> Attempt<Vec<Member>> {
    let Some(own) = rows.within(Member::beside(character), character)? else {
        return Ok(Vec::new());
    };
    let mut party = rows.all(Member::beside(character), |it| it.party == own.party)?;
    party.sort_by_key(|member| member.number);
    Ok(party)
}

fn company_of(rows: &mut Rows, characters: &[u64]) -> Attempt<Company> {
    characters.iter().for_each(|&character| want(rows, character));
    let (mut members, mut invitations) = (Vec::new(), Vec::new());
    for &character in characters {
        members.extend(party_of(rows, character)?);
        invitations.extend(rows.under(Invitation::to(character), character)?);
        invitations.extend(rows.all(Invitation::by(character), |it| it.host == character)?);
    }
    Ok(Company { members: distinct(members), invitations: distinct(invitations) })
}

fn distinct<R: Record>(rows: Vec<R>) -> Vec<R> {
    BTreeMap::from_iter(rows.into_iter().map(|row| (row.key(), row))).into_values().collect()
}

fn change<T>(
    entry: &mut Entry,
    characters: &[u64],
    rule: impl FnOnce(&mut Company, &mut Rows) -> Ruling<T>,
) -> Refusable<T> {
    let before = company_of(entry.rows, characters)?;
    let mut after = before.clone();
    let value = rule(&mut after, entry.rows)?;
    for (one, other) in [(&before, &after), (&after, &before)] {
        for changed in one.members.iter().filter(|it| !other.members.contains(it)) {
            one.party_of(changed.character).iter().for_each(|it| entry.touch(it.character));
        }
        let changed = one.invitations.iter().filter(|it| !other.invitations.contains(it));
        changed.for_each(|it| entry.touch(it.guest));
    }
    let members = entry.rows.replace(&before.members, &after.members);
    entry.rows.replace(&before.invitations, &after.invitations).and(members)?;
    Ok(value)
}
