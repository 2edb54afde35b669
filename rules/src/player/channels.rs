//! The channels that a player is in, and whose chat it ignores. They last until it leaves the world.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    client::{
        Chat, ChatChannel, ChatLine, Inventory, PropertyKey, ResultCode, ScriptTable,
        property::Value,
    },
    game::{JoinChannel, Publication, publication},
    stored::Activity,
};

use crate::boundary::{Action, Properties, Turn};

/// A hand-off carries them all.
const CHANNELS_MAX: usize = 256;

#[derive(Clone, Default)]
pub struct Channels {
    /// Those that scripts have had it join.
    joined: BTreeSet<String>,
    /// By label, those in which it may speak.
    labels: BTreeMap<String, String>,
    ignored: Vec<String>,
}

/// The members of a party are in its channel without joining.
fn party_channel(inventory: &Inventory) -> Option<String> {
    inventory.party.as_ref().map(|party| format!("party/{}", party.id))
}

impl Channels {
    pub fn all(&self, inventory: &Inventory) -> Vec<String> {
        self.joined.iter().cloned().chain(party_channel(inventory)).collect()
    }

    pub fn ignored(&self) -> &[String] {
        &self.ignored
    }

    /// If another channel had the label, the player now only listens to that one.
    pub fn join(&mut self, turn: &mut Turn, JoinChannel { channel, label }: JoinChannel) {
        if self.joined.len() == CHANNELS_MAX && !self.joined.contains(&channel) {
            return turn.complain(&format!("over {CHANNELS_MAX} channels"));
        }
        self.labels.retain(|_, it| *it != channel);
        if !label.is_empty() {
            self.labels.insert(label, channel.clone());
        }
        self.joined.insert(channel.clone());
        turn.act(Action::Join(channel));
    }

    pub fn leave(&mut self, turn: &mut Turn, inventory: &Inventory, channel: String) {
        self.labels.retain(|_, it| *it != channel);
        if self.joined.remove(&channel) && party_channel(inventory).as_ref() != Some(&channel) {
            turn.act(Action::Leave(channel));
        }
    }

    pub fn ignore(&mut self, turn: &mut Turn, names: Vec<String>) {
        if self.ignored != names {
            self.ignored = names;
            turn.act(Action::Ignore);
        }
    }

    /// Follows the player from the party of one inventory to that of the next.
    pub fn change_party(&self, turn: &mut Turn, before: &Inventory, after: &Inventory) {
        let id = |inventory: &Inventory| inventory.party.as_ref().map(|party| party.id);
        if id(before) != id(after) {
            let left = party_channel(before).filter(|channel| !self.joined.contains(channel));
            turn.actions.extend(left.map(Action::Leave));
            turn.actions.extend(party_channel(after).map(Action::Join));
        }
    }

    /// The gateway has checked the text, and keeps whispers and world chat to itself.
    pub fn speak(
        &self,
        turn: &mut Turn,
        inventory: &Inventory,
        chat: &Chat,
    ) -> Result<(), ResultCode> {
        let line = turn.line(chat.channel(), chat.text.clone());
        let (channel, label) = match chat.channel() {
            ChatChannel::Party => (party_channel(inventory), String::new()),
            ChatChannel::Named => (self.labels.get(&chat.to).cloned(), chat.to.clone()),
            _ => {
                turn.act(Action::Say(line));
                return Ok(());
            }
        };
        let kind = Some(publication::Kind::Line(ChatLine { label, ..line }));
        turn.act(Action::Publish(
            Publication { channel: channel.ok_or(ResultCode::NoTarget)?, kind }.into(),
        ));
        Ok(())
    }

    pub fn show_to_owner(&self, properties: &mut Properties) {
        let shown =
            properties.table(PropertyKey::Channels).into_iter().flat_map(|it| it.fields.keys());
        if !self.labels.keys().eq(shown) {
            let fields =
                BTreeMap::from_iter(self.labels.keys().map(|label| (label.clone(), true.into())));
            properties.set(
                PropertyKey::Channels,
                (!fields.is_empty()).then_some(Value::Table(ScriptTable { fields })),
            );
        }
    }

    pub fn pack(&self, activity: Activity) -> Activity {
        let Self { joined, labels, ignored } = self.clone();
        let mut channels =
            BTreeMap::from_iter(joined.into_iter().map(|channel| (channel, String::new())));
        channels.extend(labels.into_iter().map(|(label, channel)| (channel, label)));
        Activity { channels, ignored, ..activity }
    }

    pub fn unpack(Activity { channels, ignored, .. }: &Activity) -> Self {
        let labelled = channels.iter().filter(|(_, label)| !label.is_empty());
        Self {
            joined: channels.keys().cloned().collect(),
            labels: labelled.map(|(channel, label)| (label.clone(), channel.clone())).collect(),
            ignored: ignored.clone(),
        }
    }
}
