//! A hook's guard holds against commands that a real socket brings together.

use tessera_proto::client::{ResultCode, UseItem, command::Action};

use super::FAULTS;
use crate::{
    harness::{Cluster, Sandbox},
    player::Player,
};

#[test]
fn of_five_potions_that_are_sent_together_one_is_drunk() {
    let sandbox = Sandbox::new();
    let cluster = Cluster::start(&sandbox, &format!("dev --world {FAULTS}/potion-burst"));
    let mut ada = Player::enter(cluster.game(), "Ada");
    let stack = ada.until(|client, _| Some(client.inventory()?.stacks.first()?.id));
    let outcomes = ada.act(async |client| {
        let numbers = [(); 5].map(|()| client.send(Action::UseItem(UseItem { stack })).unwrap());
        let mut outcomes = Vec::new();
        for number in numbers {
            outcomes.push(match client.outcome(number).await {
                Err(tessera_client::Error::Rejected(code)) => code,
                other => other.map(|_| ResultCode::Ok)?,
            });
        }
        Ok((outcomes, client.inventory().unwrap().stacks[0].count))
    });
    let refused = ResultCode::Refused;
    assert_eq!(outcomes, (vec![ResultCode::Ok, refused, refused, refused, refused], 9));
}
