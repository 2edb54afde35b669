//! Each kind of abuse, in the form that costs others most.

use clap::ValueEnum;
use tessera_client::{
    Cell, Client, Entity,
    proto::{command::Action, use_skill::Aim, *},
};

use crate::yard::{self, NPCS, PEBBLE, VICTIMS};

const DEMO_SIDE_CELLS: i32 = 512;
const LINE_CHARS: usize = 256;
const OFFERED_STACKS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// The abusers only stand there. Its ratios show the noise of the machine
    Nothing,
    /// Among the victims
    MoveTo,
    /// To anywhere in the overworld, so each is a path query
    MoveFar,
    /// Facing another way each time
    Stop,
    /// Back and forth
    Walk,
    /// With no cooldown, on the victims and one another
    AreaSkill,
    /// Slow arrows with no cooldown
    ArrowSkill,
    /// They die beside the victims, respawn in the town, and come back
    Respawn,
    ChatNear,
    ChatWhisper,
    ChatWorld,
    ChatParty,
    /// A script's request, which makes a transaction and changes a public property
    Custom,
    /// The same, by an NPC
    Interact,
    /// A door each, open and shut
    UseDoor,
    /// What they have just dropped
    PickUp,
    /// One pebble at a time
    Drop,
    /// One that gives a buff
    UseItem,
    /// Another sword each time
    Equip,
    Unequip,
    /// Another offer to a victim each time
    OfferTrade,
    /// Pairs of them trade
    AcceptTrade,
    /// Their own offers to the victims
    CancelTrade,
    /// An offer that does not exist, so each is a refusal that the database decides
    CancelNothing,
    /// Each victim in turn
    Invite,
    /// Pairs of them form a party, and end it
    AnswerInvitation,
    /// The same, as leaders who expel
    LeaveParty,
    /// And log in again, beside the victims
    LogOut,
    /// They drop their sockets, and resume
    Resume,
    ListCharacters,
    /// And delete it
    CreateCharacter,
    /// The overworld's map
    FetchAsset,
}

impl Kind {
    pub fn name(self) -> String {
        self.to_possible_value().expect("none is skipped").get_name().into()
    }

    /// Whether each command undoes what another must first do again. To send these blindly would
    /// spend the allowance on refusals, so each waits for the result before it.
    pub fn takes_turns(self) -> bool {
        matches!(
            self,
            Self::Respawn
                | Self::PickUp
                | Self::Unequip
                | Self::AcceptTrade
                | Self::CancelTrade
                | Self::AnswerInvitation
                | Self::LeaveParty
        )
    }

    /// The answer that shows that the abuse did what it was meant to.
    pub fn aim(self) -> ResultCode {
        if self == Self::CancelNothing { ResultCode::NoTarget } else { ResultCode::Ok }
    }

    /// Whether it is one of the commands that this kind is about. A new command does not compile
    /// until it has a kind.
    pub fn is_about(self, action: &Action) -> bool {
        let kinds: &[Self] = match action {
            Action::MoveTo(_) => &[Self::MoveTo, Self::MoveFar],
            Action::Stop(_) => &[Self::Stop],
            Action::LogOut(_) => &[Self::LogOut],
            Action::Custom(_) => &[Self::Custom],
            Action::Walk(_) => &[Self::Walk],
            Action::UseSkill(_) => &[Self::AreaSkill, Self::ArrowSkill],
            Action::Respawn(_) => &[Self::Respawn],
            Action::Chat(_) => {
                &[Self::ChatNear, Self::ChatWhisper, Self::ChatWorld, Self::ChatParty]
            }
            Action::PickUp(_) => &[Self::PickUp],
            Action::Drop(_) => &[Self::Drop],
            Action::UseItem(_) => &[Self::UseItem],
            Action::Equip(_) => &[Self::Equip],
            Action::Unequip(_) => &[Self::Unequip],
            Action::OfferTrade(_) => &[Self::OfferTrade],
            Action::AcceptTrade(_) => &[Self::AcceptTrade],
            Action::CancelTrade(_) => &[Self::CancelTrade, Self::CancelNothing],
            Action::UseDoor(_) => &[Self::UseDoor],
            Action::Interact(_) => &[Self::Interact],
            Action::Invite(_) => &[Self::Invite],
            Action::AnswerInvitation(_) => &[Self::AnswerInvitation],
            Action::LeaveParty(_) => &[Self::LeaveParty],
        };
        kinds.contains(&self)
    }
}

/// What one abuser chooses its next command by.
pub struct Turn<'a> {
    pub client: &'a Client,
    pub index: usize,
    /// The name of the abuser that it makes a pair with.
    pub partner: &'a str,
    /// The commands that it has sent, less those that it knows were refused.
    pub step: usize,
}

pub fn victim_name(victim: usize) -> String {
    format!("Victim{victim}")
}

impl Turn<'_> {
    /// None for the kinds that are no stream of commands.
    pub fn command(&self, kind: Kind) -> Option<Action> {
        let (home, is_even) = (yard::abuser_cell(self.index), self.step.is_multiple_of(2));
        let inventory = self.inventory();
        Some(match kind {
            Kind::MoveTo => {
                move_to(Cell::new(home.x + fastrand::i32(-8..=8), home.y + fastrand::i32(-6..=6)))
            }
            Kind::MoveFar => {
                let any = || fastrand::i32(0..DEMO_SIDE_CELLS);
                move_to(Cell::new(any(), any()))
            }
            Kind::Stop => Action::Stop(Stop {
                believed: self.client.position().map(Into::into),
                facing: Some(fastrand::u32(..360)),
            }),
            Kind::Walk => Action::Walk(Walk { direction: if is_even { 90 } else { 270 } }),
            Kind::AreaSkill => skill("quake", home),
            // Away from the victims, so that each arrow flies for its whole range.
            Kind::ArrowSkill => skill("dart", Cell::new(home.x, home.y + (home.y - 50) * 5)),
            Kind::Respawn => Action::Respawn(Respawn {}),
            Kind::ChatNear => self.chat(ChatChannel::Near),
            Kind::ChatWhisper => self.chat(ChatChannel::Whisper),
            Kind::ChatWorld => self.chat(ChatChannel::World),
            Kind::ChatParty => self.chat(ChatChannel::Party),
            Kind::Custom => yard::request("earn"),
            Kind::Interact => {
                Action::Interact(Interact { entity: self.id_of(|it| it.archetype == NPCS[0]) })
            }
            Kind::UseDoor => {
                let door = yard::door_of(self.index);
                let open = self.client.view().is_door_open(&door) == Some(false);
                Action::UseDoor(UseDoor { door, open })
            }
            Kind::PickUp => Action::PickUp(PickUp { entity: self.pebble_underfoot() }),
            Kind::Drop => Action::Drop(Drop { stack: self.stack("pebble", 0), count: 1 }),
            Kind::UseItem => Action::UseItem(UseItem { stack: self.stack("snack", 0) }),
            Kind::Equip => Action::Equip(Equip { stack: self.stack("rusty_sword", self.step) }),
            Kind::Unequip => Action::Unequip(Unequip { stack: self.stack("rusty_sword", 0) }),
            Kind::OfferTrade => {
                let swords = (0..OFFERED_STACKS).map(|nth| self.stack("rusty_sword", nth));
                self.offer(
                    &self.victim(),
                    swords.map(|stack| Portion { stack, count: 1 }).collect(),
                )
            }
            Kind::AcceptTrade => {
                let offer = inventory.offers_received.first().map_or(0, |offer| offer.id);
                Action::AcceptTrade(AcceptTrade { offer })
            }
            Kind::CancelTrade => {
                let offer = inventory.offer.as_ref().map_or(0, |offer| offer.id);
                Action::CancelTrade(CancelTrade { offer })
            }
            Kind::CancelNothing => Action::CancelTrade(CancelTrade { offer: u32::MAX.into() }),
            Kind::Invite => Action::Invite(Invite { name: victim_name(self.step % VICTIMS) }),
            Kind::AnswerInvitation => Action::AnswerInvitation(AnswerInvitation {
                host: self.partners_character(),
                accept: true,
            }),
            Kind::LeaveParty => {
                let character = if self.is_host() { self.partners_character() } else { 0 };
                Action::LeaveParty(LeaveParty { character })
            }
            Kind::Nothing
            | Kind::LogOut
            | Kind::Resume
            | Kind::ListCharacters
            | Kind::CreateCharacter
            | Kind::FetchAsset => return None,
        })
    }

    /// What must be done first, as far as the abuser can see, for the kind's command to succeed.
    pub fn preparation(&self, kind: Kind) -> Option<Action> {
        let (view, inventory) = (self.client.view(), self.inventory());
        let has_party = inventory.party.is_some();
        match kind {
            Kind::Respawn if view.player()?.is_dead() => None,
            Kind::Respawn if view.space() == Some("yard") => Some(yard::request("fall")),
            Kind::Respawn => Some(yard::go_to(yard::abuser_cell(self.index))),
            Kind::PickUp if self.pebble_underfoot() == 0 => self.command(Kind::Drop),
            Kind::Unequip if inventory.stacks.iter().all(|stack| stack.worn.is_empty()) => {
                Some(Action::Equip(Equip { stack: self.stack("rusty_sword", 0) }))
            }
            Kind::AcceptTrade if inventory.offer.is_none() => {
                Some(self.offer(self.partner, Vec::new()))
            }
            Kind::CancelTrade if inventory.offer.is_none() => self.command(Kind::OfferTrade),
            Kind::AnswerInvitation if has_party => self.command(Kind::LeaveParty),
            Kind::AnswerInvitation | Kind::LeaveParty | Kind::ChatParty
                if !has_party && self.is_host() =>
            {
                Some(Action::Invite(Invite { name: self.partner.into() }))
            }
            Kind::LeaveParty | Kind::ChatParty if !inventory.invitations.is_empty() => {
                self.command(Kind::AnswerInvitation)
            }
            _ => None,
        }
    }

    fn is_host(&self) -> bool {
        self.index.is_multiple_of(2)
    }

    fn victim(&self) -> String {
        victim_name(yard::victim_of(self.index))
    }

    /// Each character takes three bytes.
    fn chat(&self, channel: ChatChannel) -> Action {
        let to = if channel == ChatChannel::Whisper { self.victim() } else { String::new() };
        Action::Chat(Chat { channel: channel.into(), text: "가".repeat(LINE_CHARS), to })
    }

    fn offer(&self, name: &str, portions: Vec<Portion>) -> Action {
        let partner = self.id_of(|it| it.name() == Some(name));
        Action::OfferTrade(OfferTrade { partner, portions, gold: fastrand::i64(1..1000) })
    }

    fn inventory(&self) -> &Inventory {
        self.client.view().inventory().expect("it has been given its kit")
    }

    /// It counts round and round.
    fn stack(&self, item: &str, nth: usize) -> u64 {
        let stacks = self.inventory().stacks.iter().filter(|stack| stack.item == item);
        stacks.clone().nth(nth % stacks.count().max(1)).map_or(0, |stack| stack.id)
    }

    fn partners_character(&self) -> u64 {
        let partner = self.client.view().entities().find(|it| it.name() == Some(self.partner));
        partner.and_then(Entity::character).unwrap_or(0)
    }

    fn pebble_underfoot(&self) -> u64 {
        let here = self.client.position().map(|position| position.cell());
        self.id_of(|it| it.archetype == PEBBLE && Some(it.motion.start.cell()) == here)
    }

    /// 0 if there is none in view.
    fn id_of(&self, is_meant: impl Fn(&Entity) -> bool) -> u64 {
        self.client.view().entities().find(|it| is_meant(it)).map_or(0, |entity| entity.id)
    }
}

pub fn move_to(cell: Cell) -> Action {
    Action::MoveTo(MoveTo { destination: Some(cell.centre().into()) })
}

fn skill(skill: &str, toward: Cell) -> Action {
    let aim = Some(Aim::Position(toward.centre().into()));
    Action::UseSkill(UseSkill { skill: skill.into(), aim })
}
