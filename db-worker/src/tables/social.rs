//! Offers, parties and invitations. To change one takes the lock of every character who sees it.

use bytes::Bytes;

use super::locked;
use crate::{
    batch::{Lock, Scope, record},
    sql::values,
};

record! {
    pub struct Offer in "offers" by (maker) {
        maker: u64,
        id: u64,
        partner: u64,
        accepted: Option<u64>,
        terms: Bytes,
        shown: Bytes,
    }
}
locked!(Offer: u64, |&maker| Lock::Character(maker), |row| [Some(Lock::Character(row.partner))]);

impl Offer {
    pub fn by_or_to(character: u64) -> Scope<Self> {
        Scope::new(Lock::Character(character), "maker = ?1 OR partner = ?1", values![character])
    }
}

record! {
    pub struct Member in "members" by (character) {
        character: u64,
        party: u64,
        number: u64,
        name: String,
        joined_ms: u64,
    }
}
// The other members' locks come with the change to their inventories, which show the party.
locked!(Member: u64, |&character| Lock::Character(character));

impl Member {
    /// All of its party.
    pub fn beside(character: u64) -> Scope<Self> {
        let condition = "party = (SELECT party FROM members AS own WHERE own.character = ?1)";
        Scope::new(Lock::Character(character), condition, values![character])
    }
}

record! {
    pub struct Invitation in "invitations" by (guest, host) {
        guest: u64,
        host: u64,
        number: u64,
        host_name: String,
        made_ms: u64,
    }
}
locked!(Invitation: (u64, u64), |&(guest, _)| Lock::Character(guest), |row| [Some(Lock::Character(row.host))]);

impl Invitation {
    pub fn to(guest: u64) -> Scope<Self> {
        Scope::new(Lock::Character(guest), "guest = ?1", values![guest])
    }

    pub fn by(host: u64) -> Scope<Self> {
        Scope::new(Lock::Character(host), "host = ?1", values![host])
    }
}

record! {
    pub struct Approach in "approaches" by (sender, recipient) {
        sender: u64,
        recipient: u64,
        rested_ms: u64,
        next_invitation_ms: u64,
        next_offer_ms: u64,
    }
}
// The recipient's own jobs never load it.
locked!(Approach: (u64, u64), |&(sender, _)| Lock::Character(sender));

impl Approach {
    pub fn by(sender: u64) -> Scope<Self> {
        Scope::new(Lock::Character(sender), "sender = ?1", values![sender])
    }
}
