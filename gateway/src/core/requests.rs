//! Cuts a client's bytes into envelopes, and sends each to what handles it.

use std::mem;

use prost::Message as _;
use tessera_proto::{
    PROTOCOL_VERSION,
    client::{
        ClientEnvelope, DisconnectReason, FetchAsset, Refusal, Refused,
        client_envelope::Body as Request, server_message::Body as Message,
    },
    cluster::manage_characters::Change,
    frame::{self, CLIENT_ENVELOPE_BYTES_MAX},
};

use super::{ConnectionId, GatewayCore, connection::Phase};

/// Why a request is turned down, and the words for it.
pub type Denial = (Refusal, &'static str);

impl GatewayCore {
    pub(super) fn receive(&mut self, id: ConnectionId, bytes: &[u8]) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        let mut joined = mem::take(&mut connection.partial);
        let mut input = bytes;
        if !joined.is_empty() {
            joined.extend_from_slice(bytes);
            input = &joined;
        }
        let whole = input.len();
        while let Some(connection) = self.connections.get_mut(&id).filter(|it| !it.is_closing()) {
            let fault = match frame::take(&mut input, CLIENT_ENVELOPE_BYTES_MAX) {
                // Kept as it is when nothing was taken, or a frame that drips would be copied each time.
                Ok(None) if input.len() == whole && !joined.is_empty() => {
                    return connection.partial = joined;
                }
                Ok(None) => return connection.partial = input.to_vec(),
                Ok(Some(_)) if !connection.allowance.take_message(self.now_ms) => {
                    return self.end_flood(id);
                }
                Ok(Some(envelope)) => match ClientEnvelope::decode(envelope) {
                    Ok(envelope) => {
                        connection.heard_ms = self.now_ms;
                        self.dispatch(id, envelope.body);
                        continue;
                    }
                    Err(error) => error.to_string(),
                },
                Err(oversized) => oversized.to_string(),
            };
            self.tally.refusals.bad_frame += 1;
            self.end(id, DisconnectReason::BadFrame, &fault);
        }
    }

    fn dispatch(&mut self, id: ConnectionId, request: Option<Request>) {
        if request.as_ref().is_some_and(asks_database) && !self.take_request(id) {
            return;
        }
        let Some(connection) = self.connections.get_mut(&id) else { return };
        match (request, &connection.phase) {
            (Some(Request::Hello(hello)), Phase::AwaitingHello)
                if hello.protocol_version == PROTOCOL_VERSION =>
            {
                connection.phase = Phase::Anonymous;
            }
            (Some(Request::Hello(hello)), Phase::AwaitingHello) => {
                let detail = format!(
                    "this server speaks protocol {PROTOCOL_VERSION}, not {}",
                    hello.protocol_version
                );
                self.end(id, DisconnectReason::WrongVersion, &detail);
            }
            (Some(Request::Pong(_)), _) => {}
            (_, Phase::AwaitingHello) => {
                self.end(id, DisconnectReason::BadFrame, "the first message must be Hello")
            }
            // From a newer client.
            (None, _) => {}
            (Some(Request::Command(command)), _) => self.receive_command(id, command),
            (Some(Request::Ping(ping)), _) => self.send_pong(id, ping.sent_ms),
            (Some(Request::LogIn(log_in)), Phase::Anonymous) => self.log_in(id, log_in),
            (Some(Request::Resume(resume)), Phase::Anonymous) => self.resume(id, &resume.token),
            (Some(Request::ListCharacters(_)), Phase::LoggedIn(account)) => {
                let account = account.clone();
                self.manage_characters(id, account, None);
            }
            (Some(Request::CreateCharacter(create)), Phase::LoggedIn(account)) => {
                let account = account.clone();
                self.create_character(id, account, create);
            }
            (Some(Request::DeleteCharacter(delete)), Phase::LoggedIn(account)) => {
                let account = account.clone();
                self.manage_characters(id, account, Some(Change::Delete(delete.character)));
            }
            (Some(Request::EnterWorld(enter)), Phase::LoggedIn(account)) => {
                let account = account.clone();
                self.enter_world(id, account, enter.character);
            }
            (
                Some(Request::FetchAsset(fetch)),
                Phase::LoggedIn(_) | Phase::Asking(_) | Phase::Playing(_),
            ) => {
                self.fetch_asset(id, &fetch);
            }
            (Some(_), _) => self.refuse(
                id,
                Refusal::OutOfTurn,
                "the request does not fit this step of logging in",
            ),
        }
    }

    fn fetch_asset(&mut self, id: ConnectionId, fetch: &FetchAsset) {
        let (rate, connection) = (self.edition.assets.rate(), self.connections.get_mut(&id));
        if !connection.is_some_and(|it| it.allowance.asset_chunks.take(rate, self.now_ms)) {
            return self.refuse_for_rate(id, "the assets have been fetched too often");
        }
        let editions = [&self.edition.assets, &self.former_assets];
        match editions.iter().find_map(|assets| assets.chunk(&fetch.hash, fetch.offset)) {
            Some(chunk) => self.send(id, Message::AssetChunk(chunk)),
            None => self.refuse(
                id,
                Refusal::NoSuchAsset,
                "no asset has that hash and reaches that offset",
            ),
        }
    }

    pub(super) fn refuse(&mut self, id: ConnectionId, reason: Refusal, detail: &str) {
        self.send(id, Message::Refused(Refused { reason: reason.into(), detail: detail.into() }));
    }
}

fn asks_database(request: &Request) -> bool {
    matches!(
        request,
        Request::LogIn(_)
            | Request::Resume(_)
            | Request::ListCharacters(_)
            | Request::CreateCharacter(_)
            | Request::DeleteCharacter(_)
            | Request::EnterWorld(_)
    )
}
