//! What a test makes its players do, through the real protocol.

use std::{
    net::{IpAddr, Ipv4Addr},
    ops::{Index, IndexMut},
};

use tessera_gateway::core::Event;
use tessera_proto::{
    client::{
        ClientEnvelope, Command, CommandResult, EnterWorld, MoveTo, ResultCode,
        client_envelope::Body as Request, command::Action, server_message::Body,
    },
    frame,
    game::Goods,
    stored::CharacterState,
};
use tessera_world::{Cell, Point};

use crate::{Cluster, Host, Message, TICK_MS, TestClient, guest};

/// One connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Who(usize);

impl Who {
    pub fn host(self) -> Host {
        Host::Client(self.0)
    }
}

impl Index<Who> for Cluster {
    type Output = TestClient;

    fn index(&self, who: Who) -> &TestClient {
        &self.clients[who.0]
    }
}

impl IndexMut<Who> for Cluster {
    fn index_mut(&mut self, who: Who) -> &mut TestClient {
        &mut self.clients[who.0]
    }
}

impl Cluster {
    /// Opens a connection, and says nothing.
    pub fn connect(&mut self, gateway: u64) -> Who {
        self.connect_from(gateway, Ipv4Addr::LOCALHOST.into())
    }

    pub fn connect_from(&mut self, gateway: u64, address: IpAddr) -> Who {
        let who = Who(self.clients.len());
        let edition = self.edition();
        self.clients.push_mut(TestClient::new(gateway)).use_world(edition, &self.setup.world);
        self.send(
            who.host(),
            Host::Gateway(gateway),
            Message::Gateway(Event::Connected(who.0 as u64, address)),
        );
        who
    }

    /// Logs in as a guest and asks to enter, without waiting for the world.
    pub fn start_entering(&mut self, gateway: u64, name: &str) -> Who {
        let who = self.greet(gateway);
        self.request(who, guest(name));
        self.run_until("it logged in", |cluster| {
            cluster[who].messages.iter().any(|(_, body)| matches!(body, Body::LoggedIn(_)))
        });
        self.request(who, Request::EnterWorld(EnterWorld::default()));
        who
    }

    /// Returns at the step that completes the player's first view.
    pub fn enter(&mut self, name: &str) -> Who {
        let who = self.start_entering(1, name);
        self.run_until("it entered", |cluster| cluster[who].mirror.is_complete());
        who
    }

    /// Enters a character that was last saved on that cell of the start space.
    pub fn enter_at(&mut self, name: &str, x: i32, y: i32) -> Who {
        self.enter_with(name, x, y, &[])
    }

    /// The same, having been granted these items.
    pub fn enter_with(&mut self, name: &str, x: i32, y: i32, goods: &[(&str, i64)]) -> Who {
        let space = self.setup.world[self.setup.world.start.space].key.clone();
        let position = Some(Cell::new(x, y).centre().into());
        let world = &self.setup.world;
        let goods = Vec::from_iter(goods.iter().map(|&(item, count)| {
            let stack_max = world[world.item_id(item).expect("an item of the world")].stack_max;
            Goods { item: item.into(), count, stack_max, attributes: None }
        }));
        let state = CharacterState { space, position, ..CharacterState::default() };
        self.store_character_with(name, state, goods).expect("the goods fit");
        self.enter(name)
    }

    pub fn send_bytes(&mut self, who: Who, bytes: &[u8]) {
        self.send(who.host(), Host::Gateway(self[who].gateway), Message::Bytes(bytes.to_vec()));
    }

    pub fn request(&mut self, who: Who, request: Request) {
        let mut bytes = Vec::new();
        frame::put(&ClientEnvelope { body: Some(request) }, &mut bytes);
        self.send_bytes(who, &bytes);
    }

    /// Returns the command's number, without waiting.
    pub fn command(&mut self, who: Who, action: Action) -> u64 {
        self.command_as(who, action, (who.0 as u64) << 32 | (self[who].last_command + 1))
    }

    /// With an operation of the test's choosing.
    pub fn command_as(&mut self, who: Who, action: Action, operation: u64) -> u64 {
        self[who].last_command += 1;
        let number = self[who].last_command;
        self.request(who, Request::Command(Command { number, action: Some(action), operation }));
        number
    }

    #[track_caller]
    pub fn result(&mut self, who: Who, number: u64) -> CommandResult {
        self.run_until("the command had a result", |cluster| {
            cluster[who].results.contains_key(&number)
        });
        self[who].results[&number]
    }

    #[track_caller]
    pub fn perform(&mut self, who: Who, action: Action) -> ResultCode {
        let number = self.command(who, action);
        self.result(who, number).code()
    }

    pub fn set_off(&mut self, who: Who, x: i32, y: i32) -> u64 {
        self.command(
            who,
            Action::MoveTo(MoveTo { destination: Some(Cell::new(x, y).centre().into()) }),
        )
    }

    /// Returns a few ticks after the player has got there.
    #[track_caller]
    pub fn walk(&mut self, who: Who, x: i32, y: i32) {
        self.set_off(who, x, y);
        self.run_until("the player arrived", |cluster| {
            cluster.position_of(who) == Cell::new(x, y).centre()
        });
        self.run_ms(4 * TICK_MS);
    }

    /// The socket closes, with no goodbye.
    pub fn close(&mut self, who: Who) {
        self[who].is_open = false;
        self.send(
            who.host(),
            Host::Gateway(self[who].gateway),
            Message::Gateway(Event::Disconnected(who.0 as u64)),
        );
    }

    pub fn entity_of(&self, who: Who) -> u64 {
        self[who].mirror.you().expect("the player has entered")
    }

    pub fn character_of(&self, who: Who) -> u64 {
        let entered = |(_, body): &(u64, Body)| {
            if let Body::Entered(entered) = body { entered.character.clone() } else { None }
        };
        self[who].messages.iter().find_map(entered).expect("the player has entered").id
    }

    /// By the player's own view.
    pub fn position_of(&self, who: Who) -> Point {
        self[who].mirror.player().expect("the player has entered").position_at(self.now_ms)
    }
}
