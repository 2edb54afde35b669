//! Characters that are put straight into the database, so that a test need not play to get them.

use tessera_proto::{
    client::ResultCode,
    cluster::{
        Checkpoint, Claim, FindAccount, Lease, Name, OpenSession, Release, Take, Transact, job,
        outcome, transact,
    },
    game::{Goods, Transaction, transaction},
    stored::CharacterState,
};

use crate::Cluster;

impl Cluster {
    /// Saves a guest's character as a node would have. Returns its id.
    pub fn store_character(&mut self, name: &str, state: CharacterState) -> u64 {
        self.store_character_with(name, state, &[])
    }

    pub fn store_character_with(
        &mut self,
        name: &str,
        state: CharacterState,
        goods: &[(&str, i64)],
    ) -> u64 {
        let (node, folded) = (*self.zones.keys().next().expect("a node"), name.to_lowercase());
        let find =
            FindAccount { method: "guest".into(), subject: folded.clone(), ..Default::default() };
        let outcome::Kind::Account(account) = self.apply(job::Kind::FindAccount(find)) else {
            panic!("no account")
        };
        let default_name = Some(Name { shown: name.into(), folded });
        let open = OpenSession {
            account: account.account,
            default_name,
            nonce: self.now_ms,
            asked_ms: self.now_ms,
            ..OpenSession::default()
        };
        let outcome::Kind::Whereabouts(found) = self.apply(job::Kind::OpenSession(open)) else {
            panic!("no session")
        };
        let character = found.character.expect("a character").id;
        self.apply(job::Kind::Claim(Claim {
            node,
            character,
            take: Some(Take { epoch: found.epoch, session: found.session }),
        }));
        let lease = Some(Lease { node, character, epoch: found.epoch + 1 });
        for (&(item, count), sequence) in goods.iter().zip(1..) {
            let world = &self.setup.world;
            let stack_max = world[world.item_id(item).expect("an item of the world")].stack_max;
            let kind = Some(transaction::Kind::Grant(Goods {
                item: item.into(),
                count,
                stack_max,
                attributes: None,
            }));
            let decision = Some(transact::Decision::Transaction(Transaction {
                slots: world.tuning.inventory_slots,
                kind,
                ..Transaction::default()
            }));
            let checkpoint = Some(Checkpoint { lease, sequence, state: Some(state.clone()) });
            let grant = Transact {
                checkpoint,
                operation: u64::MAX - sequence,
                time_ms: self.now_ms,
                decision,
            };
            let granted = self.apply(job::Kind::Transact(grant));
            assert!(
                matches!(granted, outcome::Kind::Transacted(done) if done.code() == ResultCode::Ok)
            );
        }
        let released = self.apply(job::Kind::Release(Release { lease, state: Some(state) }));
        assert!(matches!(released, outcome::Kind::Done(_)), "{name} is in the world");
        character
    }
}
