//! Hands each of a client's requests to the module that handles it.

use tessera_proto::client::{
    Chat, Command, FetchAsset, Refusal, ResultCode, client_envelope::Body as Request,
    command::Action, server_message::Body as Message,
};

use super::{GatewayCore, screening::screen};
use crate::core::{
    chat::Spoken, io::ConnectionId, limits::UNANSWERED_COMMANDS_MAX, log_in::refuse_out_of_turn,
    routing::is_carried_here, writing::Handled,
};

impl GatewayCore {
    pub(super) fn receive(&mut self, id: ConnectionId, bytes: &[u8]) -> Handled {
        let Some(connection) = self.connections.get_mut(id) else { return Ok(()) };
        let mut input = connection.start_reading(bytes);
        while let Some(connection) = self.connections.get_mut(id) {
            let Some(request) = connection.next_request(&mut input, &mut self.cx)? else {
                connection.finish_reading(input);
                break;
            };
            self.receive_request(id, request)?;
        }
        Ok(())
    }

    pub(super) fn count_overhead(&mut self, id: ConnectionId, frames: u32) -> Handled {
        let Some(connection) = self.connections.get_mut(id) else { return Ok(()) };
        connection.count_messages(frames, &mut self.cx)
    }

    fn receive_request(&mut self, id: ConnectionId, request: Request) -> Handled {
        match request {
            Request::Command(command) => self.receive_command(id, command),
            Request::Ping(ping) => self.cx.writer.send_pong(id, ping.sent_ms, self.cx.now_ms()),
            // It shows that the client is there, which the connection has already noted.
            Request::Pong(_) => Ok(()),
            Request::Hello(_) => refuse_out_of_turn(id, &mut self.cx),
            Request::FetchAsset(fetch) => self.fetch_asset(id, &fetch),
            Request::LogIn(_)
            | Request::Resume(_)
            | Request::ListCharacters(_)
            | Request::CreateCharacter(_)
            | Request::DeleteCharacter(_)
            | Request::EnterWorld(_) => {
                // Each of these costs a job, so it counts against the limit on commands.
                if !self.connections.sender(id).take_command(&mut self.cx) {
                    return self.cx.refuse(
                        id,
                        Refusal::TooManyAttempts,
                        "too many requests a second",
                    );
                }
                let world = &self.content.edition().world;
                self.log_ins.receive(id, request, world, self.nodes.admission(), &mut self.cx)
            }
        }
    }

    fn receive_command(&mut self, id: ConnectionId, mut command: Command) -> Handled {
        let (number, cx) = (command.number, &mut self.cx);
        let Some(route) = self.routes.get_mut(id) else {
            return cx.answer(id, number, ResultCode::NotInWorld);
        };
        route.check_number(number)?;
        self.commands.received += 1;
        cx.traces.begin_command(id, &command, &cx.sessions, cx.now_ms());
        // The newest command is refused, since dropping the oldest would leave a gap in a replay.
        if route.unanswered() + self.chat.unanswered(id) >= UNANSWERED_COMMANDS_MAX {
            self.commands.too_many += 1;
            return cx.answer(id, number, ResultCode::TooMany);
        }
        if !self.connections.sender(id).take_command(cx) {
            return cx.answer(id, number, ResultCode::TooEarly);
        }
        if let Err(code) = screen(&mut command) {
            return cx.answer(id, number, code);
        }
        if let Some(Action::Chat(chat)) = &mut command.action {
            if let Err(code) = self.chat.admit(id, chat, cx) {
                return cx.answer(id, number, code);
            }
            if is_carried_here(chat) && !self.nodes.screens_chat() {
                return self.deliver_chat(id, number, chat);
            }
        }
        route.send(command, &mut self.nodes, cx);
        Ok(())
    }

    /// For a whisper or a world line that has been admitted and, if need be, screened.
    pub(super) fn deliver_chat(&mut self, id: ConnectionId, number: u64, chat: &Chat) -> Handled {
        // The answer to an earlier line may have ended the connection.
        let Some(route) = self.routes.get(id) else { return Ok(()) };
        match self.chat.deliver(id, number, chat, &mut self.cx) {
            Spoken::Answer(code) => self.cx.answer(id, number, code),
            Spoken::Whisper { listener, envelope } => {
                self.send_encoded(listener, &envelope);
                self.cx.answer(id, number, ResultCode::Ok)
            }
            Spoken::AwaitsReceipt => {
                self.set_alarm(id, route.deadline_ms());
                Ok(())
            }
        }
    }

    fn fetch_asset(&mut self, id: ConnectionId, fetch: &FetchAsset) -> Handled {
        let cx = &mut self.cx;
        if !self.log_ins.is_logged_in(id) && cx.sessions.get(id).is_none() {
            return refuse_out_of_turn(id, cx);
        }
        if !self.connections.sender(id).take_asset_chunk(self.content.chunk_rate(), cx) {
            return cx.refuse(
                id,
                Refusal::TooManyAttempts,
                "the assets have been fetched too often",
            );
        }
        match self.content.chunk(fetch) {
            Some(chunk) => cx.writer.send(id, Message::AssetChunk(chunk)),
            None => cx.refuse(
                id,
                Refusal::NoSuchAsset,
                "no asset has that hash and reaches that offset",
            ),
        }
    }
}
