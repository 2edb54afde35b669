//! Parties, and invitations to them. A party is its members, at least two. The longest-standing
//! leads.

use std::cmp::Reverse;

use tessera_proto::client::ResultCode;

use super::{Ruling, approach::RECEIVED_MAX, ensure};
use crate::tables::social::{Invitation, Member};

/// Past this the oldest lapses. It bounds the inventories that one transaction can touch.
const INVITATIONS_MADE_MAX: usize = 64;
/// Until it is this old, an invitation does not give way to another host's.
const INVITATION_KEPT_MS: u64 = 60_000;
/// To be out of a party this soon after joining it counts as declining.
const BRIEF_STAY_MS: u64 = 10_000;

/// The parties of some characters, and all invitations by and to them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Company {
    pub members: Vec<Member>,
    pub invitations: Vec<Invitation>,
}

impl Company {
    /// The leader first. Empty if the character is in none.
    pub fn party_of(&self, character: u64) -> Vec<&Member> {
        let own = self.members.iter().find(|it| it.character == character).map(|it| it.party);
        let mut party = Vec::from_iter(self.members.iter().filter(|it| Some(it.party) == own));
        party.sort_by_key(|member| member.number);
        party
    }

    pub fn check_leading(&self, host: u64) -> Ruling {
        let leads = self.party_of(host).first().is_none_or(|leader| leader.character == host);
        ensure(leads, ResultCode::NotLeader)
    }

    /// Whether it is new. One that stands already is left as it is.
    pub fn invite(
        &mut self,
        host: u64,
        host_name: String,
        guest: u64,
        size: u32,
        now_ms: u64,
    ) -> Ruling<bool> {
        self.check_leading(host)?;
        self.check_joining(host, guest, size)?;
        let received = Vec::from_iter(self.invitations.iter().filter(|it| it.guest == guest));
        if received.iter().any(|it| it.host == host) {
            return Ok(false);
        }
        let oldest = received.iter().min_by_key(|it| it.number);
        let can_lapse = oldest.is_some_and(|it| it.made_ms + INVITATION_KEPT_MS <= now_ms);
        ensure(received.len() < RECEIVED_MAX || can_lapse, ResultCode::TooMany)?;
        let number = self.invitations.iter().map(|it| it.number).max().unwrap_or(0) + 1;
        self.invitations.push(Invitation { guest, host, number, host_name, made_ms: now_ms });
        self.keep_newest(INVITATIONS_MADE_MAX, |it| it.host == host);
        self.keep_newest(RECEIVED_MAX, |it| it.guest == guest);
        Ok(true)
    }

    pub fn decline(&mut self, guest: u64, host: u64) -> Ruling<Invitation> {
        let index = self.invitations.iter().position(|it| (it.guest, it.host) == (guest, host));
        Ok(self.invitations.remove(index.ok_or(ResultCode::NoTarget)?))
    }

    pub fn accept(
        &mut self,
        guest: u64,
        guest_name: String,
        host: u64,
        size: u32,
        joined_ms: u64,
        new_party: impl FnOnce() -> u64,
    ) -> Ruling {
        let Invitation { host_name, .. } = self.decline(guest, host)?;
        self.check_joining(host, guest, size)?;
        let last = self.party_of(host).last().map(|last| (last.party, last.number));
        let (party, number) = last.unwrap_or_else(|| {
            let party = new_party();
            self.members.push(Member {
                character: host,
                party,
                number: 1,
                name: host_name,
                joined_ms,
            });
            (party, 1)
        });
        let (character, number) = (guest, number + 1);
        self.members.push(Member { character, party, number, name: guest_name, joined_ms });
        self.invitations.retain(|it| it.host != guest);
        Ok(())
    }

    /// `character` has `leaver`, which may be itself, leave its party. Gives the leader, if the
    /// leaver was its guest and had only just joined.
    pub fn dismiss(&mut self, character: u64, leaver: u64, now_ms: u64) -> Ruling<Option<u64>> {
        let party = self.party_of(character);
        let leader = party.first().ok_or(ResultCode::NoTarget)?.character;
        ensure(character == leaver || character == leader, ResultCode::NotLeader)?;
        let member = party.iter().find(|it| it.character == leaver).ok_or(ResultCode::NoTarget)?;
        let was_brief = leaver != leader && now_ms < member.joined_ms + BRIEF_STAY_MS;
        self.remove(leaver);
        Ok(was_brief.then_some(leader))
    }

    /// For a character that is deleted.
    pub fn forget(&mut self, character: u64) {
        self.remove(character);
        self.invitations.retain(|it| it.guest != character);
    }

    /// A party with one member left is dissolved. The leaver's invitations are withdrawn.
    fn remove(&mut self, leaver: u64) {
        let party = self.party_of(leaver);
        let dissolved = party.first().filter(|_| party.len() <= 2).map(|it| it.party);
        self.members.retain(|it| it.character != leaver && Some(it.party) != dissolved);
        self.invitations.retain(|it| it.host != leaver);
    }

    fn check_joining(&self, host: u64, guest: u64, size: u32) -> Ruling {
        ensure(self.party_of(guest).is_empty(), ResultCode::InParty)?;
        // A host with no party will be the first member.
        ensure(self.party_of(host).len().max(1) < size as usize, ResultCode::PartyFull)
    }

    fn keep_newest(&mut self, count: usize, is_counted: impl Fn(&Invitation) -> bool) {
        self.invitations.sort_by_key(|it| Reverse(it.number));
        let mut counted = 0;
        self.invitations.retain(|it| {
            counted += usize::from(is_counted(it));
            counted <= count || !is_counted(it)
        });
    }
}
