use tessera_proto::stored::{
    CharacterState, PendingMessage, ScriptMessage, VariableEdit, Vitals, pending_message,
};

use super::*;
use crate::jobs::{messages, valuables::code_of};

fn posts(to: u64, count: usize) -> Terms {
    let message = Some(ScriptMessage { name: "letter".into(), data: None });
    Terms { posts: vec![Post { character: to, message }; count], ..Terms::default() }
}

fn numbers(messages: &[PendingMessage]) -> Vec<u64> {
    messages.iter().map(|message| message.number).collect()
}

fn having_taken(last_message: u64) -> Option<CharacterState> {
    Some(CharacterState { last_message, vitals: Some(Vitals::default()), ..Default::default() })
}

impl Realm {
    /// Character 1 comes to the node.
    fn claim(&mut self, node: u64) -> Claimed {
        self.take(1, node);
        let claim = Claim { node, character: 1, take: None };
        let Outcome::Claimed(claimed) = self.apply(Kind::Claim(claim)) else { panic!() };
        claimed
    }

    fn save_having_taken(&mut self, last_message: u64) {
        self.serial += 1;
        let (lease, state) = (Some(self.leases[&1]), having_taken(last_message));
        self.apply(Kind::Checkpoint(Checkpoint { lease, sequence: self.serial, state }));
    }

    fn told(&mut self, node: u64) -> Vec<u64> {
        self.news(node).iter().flat_map(|changes| numbers(&changes.messages)).collect()
    }

    fn edit(&mut self, name: &str, value: f64) {
        let edit = VariableEdit { name: name.into(), value: Some(value.into()) };
        let code =
            self.database.exclusively(|rows| code_of(messages::edit_variable(rows, 1, &edit)));
        assert_eq!(code.unwrap(), Code::Ok);
    }
}

#[test]
fn each_owner_is_told_of_a_message_until_a_checkpoint_shows_it_taken() {
    let mut realm = Realm::new(2);
    let job = realm.job(2, Do::Terms(posts(1, 3)));
    assert_eq!(numbers(&realm.send(&job).2.messages), [1, 2, 3]);
    realm.send(&job);
    assert_eq!(realm.told(1), [1, 2, 3]);

    let (lease, transfer) = (Some(realm.leases[&1]), Some(Default::default()));
    realm.apply(Kind::HandOff(HandOff { lease, target: 2, state: having_taken(1), transfer }));
    let job = realm.world_job(posts(1, 1));
    assert_eq!(numbers(&realm.send_for_world(job).1.messages), [4]);
    assert_eq!((realm.told(1), realm.told(2)), (vec![], vec![4]));
    assert_eq!(numbers(&realm.claim(2).messages), [2, 3, 4]);

    realm.save_having_taken(3);
    realm.apply(Kind::Retire(Retire { node: 2 }));
    assert_eq!(numbers(&realm.claim(1).messages), [4]);
    realm.save_having_taken(4);
    assert_eq!(realm.claim(1).messages, []);
    assert_eq!(realm.number("SELECT COUNT(*) FROM messages"), 0);
    realm.transact(posts(1, 1));
    assert_eq!((realm.told(1), realm.totals()), (vec![5], (0, 0)));
}

#[test]
fn a_post_that_is_refused_uses_no_number() {
    let mut realm = Realm::new(2);
    realm.release(2);
    realm.delete(2);
    let mut long = posts(1, 1);
    long.posts[0].message.as_mut().unwrap().data = Some("x".repeat(1280).as_str().into());
    for (terms, code) in [
        (posts(2, 1), Code::NoTarget),
        (posts(3, 1), Code::NoTarget),
        (long, Code::TooLong),
        (posts(1, 32), Code::TooMany),
    ] {
        let posts = [posts(1, 1).posts, terms.posts].concat();
        assert_eq!(realm.transact(Terms { posts, ..Terms::default() }), code);
    }
    assert_eq!(realm.told(1), [0; 0]);
    (0..32).for_each(|_| assert_eq!(realm.transact(posts(1, 32)), Code::Ok));
    assert_eq!(realm.transact(posts(1, 1)), Code::TooMany);
    realm.save_having_taken(1);
    assert_eq!(realm.transact(posts(1, 1)), Code::Ok);
    assert_eq!(numbers(&realm.claim(1).messages), Vec::from_iter(2..=1025));

    realm.release(1);
    realm.delete(1);
    assert_eq!((realm.number("SELECT COUNT(*) FROM messages"), realm.totals()), (0, (0, 0)));
}

#[test]
fn an_edit_of_a_character_that_is_away_is_made_at_once_and_no_earlier_one_undoes_it() {
    let mut realm = Realm::new(1);
    realm.save_having_taken(0);
    realm.edit("fame", 1.0);
    realm.edit("debt", 2.0);
    assert_eq!(realm.told(1), [1, 2]);
    realm.apply(Kind::Retire(Retire { node: 1 }));
    realm.edit("fame", 3.0);

    let Claimed { state, messages, .. } = realm.claim(2);
    assert_eq!(state.unwrap().vitals.unwrap().variables, [("fame".into(), 3.0.into())].into());
    let edit = |(name, value): (&str, f64)| {
        let edit = VariableEdit { name: name.into(), value: Some(value.into()) };
        Some(pending_message::Kind::Edit(edit))
    };
    let waiting = Vec::from_iter(messages.into_iter().map(|message| message.kind));
    assert_eq!(waiting, [("fame", 3.0), ("debt", 2.0)].map(edit));
}
