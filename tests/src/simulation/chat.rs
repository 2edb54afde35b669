//! Chat: nobody hears a line twice, or one that is not meant for it. A line may be lost during
//! faults, but not once they have stopped. Each line's text is its number.

use std::collections::{BTreeMap, BTreeSet};

use tessera_client::ViewEvent;
use tessera_proto::client::{
    self, ChatChannel as Channel, ChatLine, Inventory, ResultCode, command::Action,
    server_message::Body,
};

use super::{ACTORS, Simulation, actor::Actor};
use crate::{Host, TestClient};

/// Those that a player can speak on. The last needs scripts.
const CHANNELS: [Channel; 5] =
    [Channel::Near, Channel::Party, Channel::Whisper, Channel::World, Channel::Named];
const GUILD_LABEL: &str = "Guild";

#[derive(Default)]
pub struct Chat {
    lines: Vec<Line>,
    /// The lines that have no result yet, by connection and command.
    unanswered: BTreeMap<(Host, u64), usize>,
    /// For two characters, the last version of the first's inventory with the second in its party.
    /// It is the highest number while the second still is.
    companions: BTreeMap<(u64, u64), u64>,
}

#[derive(Debug, Default)]
struct Line {
    channel: Channel,
    /// The speaker's character and name. An announcement has neither.
    speaker: u64,
    from: String,
    guild: usize,
    /// The character that a whisper is for.
    to: u64,
    /// Of the speaker's inventory, as its client had it. Its node has that one or a later.
    inventory_version: u64,
    code: Option<ResultCode>,
    heard_on: BTreeSet<Host>,
}

impl Line {
    /// A whisper whose receipt is late is NO_TARGET, though it has arrived.
    fn is_refused(&self) -> bool {
        match self.code {
            None | Some(ResultCode::Ok | ResultCode::Interrupted) => false,
            Some(ResultCode::NoTarget) => self.channel != Channel::Whisper,
            Some(_) => true,
        }
    }
}

impl Chat {
    /// Gives the number of a line for an operator to announce.
    pub fn new_announcement(&mut self) -> usize {
        self.lines.push(Line { channel: Channel::Notice, ..Line::default() });
        self.lines.len() - 1
    }

    pub fn note_party(&mut self, character: u64, inventory: &Inventory) {
        for (_, last) in self.companions.range_mut((character, 0)..=(character, u64::MAX)) {
            *last = inventory.version.saturating_sub(1).min(*last);
        }
        for member in inventory.party.iter().flat_map(|party| &party.members) {
            self.companions.insert((character, member.character), u64::MAX);
        }
    }

    /// `client` has the view as it is after `body`, and the events since the last turn.
    pub fn hear(&mut self, actor: &Actor, client: &TestClient, body: &Body) {
        let line = match body {
            // The server has notices of its own, such as that no instance is free.
            Body::ChatLine(it) if it.channel() == Channel::Notice && it.text.contains(' ') => {
                return;
            }
            Body::ChatLine(heard) => self.receive(actor, client, heard),
            Body::Result(result) => {
                let command = (actor.who.host(), result.number);
                let Some(number) = self.unanswered.remove(&command) else { return };
                self.lines[number].code = Some(result.code());
                &self.lines[number]
            }
            _ => return,
        };
        assert!(!line.is_refused() || line.heard_on.is_empty(), "refused, yet heard: {line:?}");
    }

    fn receive(&mut self, actor: &Actor, client: &TestClient, heard: &ChatLine) -> &Line {
        let line = heard.text.parse().ok().and_then(|number: usize| self.lines.get_mut(number));
        let line = line.filter(|it| (it.channel, &it.from) == (heard.channel(), &heard.from));
        let line = line.unwrap_or_else(|| panic!("nobody said {heard:?}"));
        let has_just_left = |(_, event): &(u64, ViewEvent)| matches!(event, ViewEvent::Left { entity, .. } if entity.id == heard.entity);
        let listener = actor.character;
        let is_meant = match line.channel {
            Channel::Near => {
                client.mirror.entity(heard.entity).is_some()
                    || client.view_events.iter().any(has_just_left)
            }
            Channel::Party => {
                self.companions.get(&(line.speaker, listener)) >= Some(&line.inventory_version)
            }
            Channel::Whisper => listener == line.to,
            Channel::Named => actor.guild == line.guild && heard.label == GUILD_LABEL,
            _ => true,
        };
        assert!(is_meant, "character {listener} overheard {line:?}");
        assert!(
            line.heard_on.insert(actor.who.host()),
            "character {listener} heard twice {line:?}"
        );
        line
    }
}

/// A line that is said once the faults have stopped.
struct Probe {
    number: usize,
    /// The actors who must hear it.
    audience: Vec<usize>,
}

impl Simulation {
    pub(super) fn channels(&self) -> &'static [Channel] {
        &CHANNELS[..CHANNELS.len() - usize::from(!self.plan.has_scripts)]
    }

    /// Gives the line's number.
    pub(super) fn say(&mut self, speaker: usize, channel: Channel) -> usize {
        let number = self.chat.lines.len();
        let other = &self.actors[(speaker + self.rng.usize(1..ACTORS)) % ACTORS];
        let (to, name) = (other.character, other.name.clone());
        let actor = &mut self.actors[speaker];
        let name = match channel {
            Channel::Whisper => name,
            Channel::Named => GUILD_LABEL.into(),
            _ => String::new(),
        };
        let chat = client::Chat { channel: channel.into(), text: number.to_string(), to: name };
        let command = actor.command(&mut self.cluster, Action::Chat(chat), 0);
        self.chat.unanswered.insert((actor.who.host(), command), number);
        self.chat.lines.push(Line {
            channel,
            speaker: actor.character,
            from: actor.name.clone(),
            guild: actor.guild,
            to,
            inventory_version: actor.inventory.version,
            ..Line::default()
        });
        number
    }

    /// Every actor speaks on every channel, and an operator announces.
    pub(super) fn check_chat(&mut self) {
        self.count_lines();
        let channels = self.channels();
        let all = (0..ACTORS).flat_map(|speaker| channels.iter().map(move |&it| (speaker, it)));
        let mut probes = Vec::from_iter(all.map(|(by, channel)| (by, self.probe(by, channel))));
        let announcement = self.announce();
        self.wait_until("every line is answered and heard", |it| {
            probes.retain_mut(|(speaker, probe)| !it.is_delivered(*speaker, probe));
            probes.is_empty() && it.chat.lines[announcement].heard_on.len() == ACTORS
        });
    }

    fn probe(&mut self, speaker: usize, channel: Channel) -> Probe {
        let number = self.say(speaker, channel);
        let party = self.actors[speaker].inventory.party.clone().unwrap_or_default();
        let is_due = |actor: &Actor| match channel {
            Channel::Party => party.members.iter().any(|it| it.character == actor.character),
            Channel::Whisper => actor.character == self.chat.lines[number].to,
            Channel::Named => actor.guild == self.actors[speaker].guild,
            _ => true,
        };
        Probe { number, audience: (0..ACTORS).filter(|&it| is_due(&self.actors[it])).collect() }
    }

    /// To be called at each turn, since a near line is due only to those who see its speaker throughout.
    fn is_delivered(&mut self, speaker: usize, probe: &mut Probe) -> bool {
        let (line, actor) = (&self.chat.lines[probe.number], &self.actors[speaker]);
        let entity = self.cluster[actor.who].mirror.you().unwrap_or_default();
        probe.audience.retain(|&listener| {
            let who = self.actors[listener].who;
            let is_near = self.cluster[who].mirror.entity(entity).is_some();
            !line.heard_on.contains(&who.host()) && (is_near || line.channel != Channel::Near)
        });
        let expected = match line.channel {
            _ if self.operator.has_muted(actor.character) => ResultCode::Muted,
            Channel::Party if actor.inventory.party.is_none() => ResultCode::NoTarget,
            _ => ResultCode::Ok,
        };
        match line.code {
            None => false,
            Some(ResultCode::TooEarly) => {
                *probe = self.probe(speaker, line.channel);
                false
            }
            Some(code) => {
                assert_eq!(code, expected, "the result of {line:?}");
                self.tally.muted_lines += u64::from(code == ResultCode::Muted);
                code != ResultCode::Ok || probe.audience.is_empty()
            }
        }
    }

    /// Those of the play, that somebody other than the speaker heard.
    fn count_lines(&mut self) {
        for line in &self.chat.lines {
            let (count, echoes) = match line.channel {
                Channel::Near => (&mut self.tally.near_lines, 1),
                Channel::Party => (&mut self.tally.party_lines, 1),
                Channel::Named => (&mut self.tally.named_lines, 1),
                Channel::World => (&mut self.tally.world_lines, 1),
                Channel::Whisper => (&mut self.tally.whispers, 0),
                _ => (&mut self.tally.announcements, 0),
            };
            *count += u64::from(line.heard_on.len() > echoes);
        }
    }
}
