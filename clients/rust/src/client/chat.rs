//! Speaking. What others say comes as [`Event::Chat`](crate::Event::Chat).

use tessera_proto::client::{Chat, ChatChannel, command::Action};

use super::Client;
use crate::{Error, Outcome};

impl Client {
    /// To those who see the player.
    pub async fn say(&mut self, text: &str) -> Result<Outcome, Error> {
        self.chat(ChatChannel::Near, "", text).await
    }

    /// To the character called `to`, wherever it is. Returns once its gateway has the line.
    pub async fn whisper(&mut self, to: &str, text: &str) -> Result<Outcome, Error> {
        self.chat(ChatChannel::Whisper, to, text).await
    }

    pub async fn say_to_party(&mut self, text: &str) -> Result<Outcome, Error> {
        self.chat(ChatChannel::Party, "", text).await
    }

    /// `label` is one of the player's [`channels`](crate::Entity::channels), such as a guild's.
    pub async fn say_to_channel(&mut self, label: &str, text: &str) -> Result<Outcome, Error> {
        self.chat(ChatChannel::Named, label, text).await
    }

    pub async fn say_to_world(&mut self, text: &str) -> Result<Outcome, Error> {
        self.chat(ChatChannel::World, "", text).await
    }

    async fn chat(&mut self, channel: ChatChannel, to: &str, text: &str) -> Result<Outcome, Error> {
        let chat = Chat { channel: channel.into(), text: text.into(), to: to.into() };
        self.perform(Action::Chat(chat), None).await
    }
}
