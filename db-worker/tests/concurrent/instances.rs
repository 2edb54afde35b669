//! Db-workers race to admit characters whose parties keep changing.

use std::{collections::BTreeSet, thread};

use tessera_proto::{
    client::{AnswerInvitation, Invite, LeaveParty},
    cluster::{Admitted, Heartbeat, OpenInstance, job::Kind},
    game::transaction::Kind as Do,
    stored::NodeReport,
};
use tessera_test_postgres::Postgres;

use crate::{
    jobs::{self, PARTY_SIZE},
    worker::{Player, Worker, extract},
};

const PLAYERS: usize = 8;

fn admit(worker: &mut Worker, player: &Player) -> Admitted {
    let job = OpenInstance {
        node: player.lease.node,
        character: player.lease.character,
        space: "crypt".into(),
        copies: 1000,
        party_size: PARTY_SIZE,
        ..Default::default()
    };
    extract!(Admitted, worker.apply(Kind::OpenInstance(job)))
}

/// Gives each party that it was admitted with, and the instance.
fn play(worker: &mut Worker, players: &[Player], seed: u64) -> Vec<(u64, u64)> {
    let (mut rng, mut homes) = (fastrand::Rng::with_seed(seed), Vec::new());
    for _ in 0..60 {
        let [one, other] = [(); 2].map(|()| &players[rng.usize(..PLAYERS)]);
        if rng.u8(..3) == 0 {
            worker.apply(jobs::transact(one.lease, Do::Leave(LeaveParty::default())));
        } else {
            let answer = AnswerInvitation { host: other.lease.character, accept: true };
            worker
                .apply(jobs::transact(other.lease, Do::Invite(Invite { name: one.name.clone() })));
            worker.apply(jobs::transact(one.lease, Do::Answer(answer)));
        }
        let Admitted { instance, roster, party, .. } = admit(worker, one);
        let mut seen = BTreeSet::new();
        for open in roster.unwrap().instances {
            assert!(open.visitors.len() <= PARTY_SIZE as usize, "{open:?}");
            assert!(open.visitors.iter().all(|&it| seen.insert(it)), "in two copies: {open:?}");
            assert_eq!(open.visitors.contains(&one.lease.character), open.id == instance);
        }
        assert_ne!(instance, 0);
        homes.extend((party != 0).then_some((party, instance)));
    }
    homes
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_party_has_one_instance_and_no_instance_has_too_many_visitors() {
    let server = Postgres::start();
    let mut worker = Worker::open(&server.url());
    let node = worker.join();
    let report = Some(NodeReport { is_ready: true, ..Default::default() });
    worker.apply(Kind::Heartbeat(Heartbeat { node, sequence: 1, report, ..Default::default() }));
    let (players, url) = (&worker.enter(node, PLAYERS), &server.url());
    let homes = thread::scope(|scope| {
        let racers = [1, 2, 3, 4]
            .map(|seed| scope.spawn(move || play(&mut Worker::open(url), players, seed)));
        BTreeSet::from_iter(racers.into_iter().flat_map(|racer| racer.join().unwrap()))
    });
    let parties = BTreeSet::from_iter(homes.iter().map(|&(party, _)| party));
    assert!(parties.len() > 5, "only {} parties formed", parties.len());
    assert_eq!(parties.len(), homes.len(), "{homes:?}");
}
