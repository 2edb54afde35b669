//! What a test puts straight into the database, so that it need not play to get it, and what it
//! reads from there.

use tessera_proto::{
    client::ResultCode,
    cluster::{
        Checkpoint, Claim, Fetch, FindAccount, Lease, Name, OpenSession, Release, Take, Transact,
        job, outcome, transact,
    },
    game::{
        Container, Goods, Page, PageQuery, Query, Record, RecordKey, Transaction, found, query,
        transaction,
    },
    stored::CharacterState,
};

use crate::Cluster;

/// As many as one call of a script can ask for.
const QUERIES_PER_FETCH: usize = 128;

impl Cluster {
    /// Saves a guest's character as a node would have. Returns its id.
    pub fn store_character(&mut self, name: &str, state: CharacterState) -> u64 {
        self.store_character_with(name, state, Vec::new()).expect("nothing can be refused")
    }

    /// With the goods before the first that is refused.
    pub fn store_character_with(
        &mut self,
        name: &str,
        state: CharacterState,
        goods: Vec<Goods>,
    ) -> Result<u64, ResultCode> {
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
        let granted = goods.into_iter().zip(1..).try_for_each(|(goods, sequence)| {
            let decision = Some(transact::Decision::Transaction(Transaction {
                slots: self.setup.world.tuning.inventory_slots,
                kind: Some(transaction::Kind::Grant(goods)),
                ..Transaction::default()
            }));
            let checkpoint = Some(Checkpoint { lease, sequence, state: Some(state.clone()) });
            let grant = Transact {
                checkpoint,
                operation: u64::MAX - sequence,
                time_ms: self.now_ms,
                decision,
            };
            match self.apply(job::Kind::Transact(grant)) {
                outcome::Kind::Transacted(done) if done.code() == ResultCode::Ok => Ok(()),
                outcome::Kind::Transacted(done) => Err(done.code()),
                other => panic!("{name} was granted nothing: {other:?}"),
            }
        });
        let released = self.apply(job::Kind::Release(Release { lease, state: Some(state) }));
        assert!(matches!(released, outcome::Kind::Done(_)), "{name} is in the world");
        granted.map(|()| character)
    }

    pub fn fetch_record(&mut self, key: RecordKey) -> Option<Record> {
        self.fetch([query::Kind::Record(key)]).next().map(|found| match found {
            found::Kind::Record(record) => record,
            other => panic!("{other:?} is no record"),
        })
    }

    pub fn fetch_page(&mut self, query: PageQuery) -> Page {
        match self.fetch([query::Kind::Page(query)]).next() {
            Some(found::Kind::Page(page)) => page,
            other => panic!("{other:?} is no page"),
        }
    }

    pub fn fetch_container(&mut self, name: &str) -> Option<Container> {
        self.fetch_containers([name.into()]).pop()
    }

    /// Those that exist.
    pub fn fetch_containers(&mut self, names: impl IntoIterator<Item = String>) -> Vec<Container> {
        let container = |found| match found {
            found::Kind::Container(container) => container,
            other => panic!("{other:?} is no container"),
        };
        self.fetch(names.into_iter().map(query::Kind::Container)).map(container).collect()
    }

    /// Leaves out what does not exist.
    fn fetch(
        &mut self,
        queries: impl IntoIterator<Item = query::Kind>,
    ) -> impl Iterator<Item = found::Kind> {
        let queries = Vec::from_iter(queries.into_iter().map(|it| Query { kind: Some(it) }));
        let mut found = Vec::new();
        for queries in queries.chunks(QUERIES_PER_FETCH) {
            match self.apply(job::Kind::Fetch(Fetch { queries: queries.into() })) {
                outcome::Kind::Fetched(fetched) => found.extend(fetched.found),
                other => panic!("a fetch gave {other:?}"),
            }
        }
        found.into_iter().filter_map(|it| it.kind)
    }
}
