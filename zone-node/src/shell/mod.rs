//! Drives the zone core: one thread plays the game, and the calling thread does all the waiting.

mod game;
mod links;
mod paths;
mod report;

use std::{pin::pin, time::Duration};

use anyhow::{Context, bail};
use tessera_proto::cluster::{Join, Member, Retire, Roster, job, outcome};
use tessera_runtime::{
    Node, Settings, metrics, net,
    store::{Editions, Store},
};
use tokio::{sync::watch, time::timeout};

use self::game::{Ending, Game, Input};
use crate::core::{Config, Edition, Event, NodeId, ZoneCore};

/// The game thread's queue. When it is full, links stop reading and so hold up their senders.
const INPUTS_MAX: usize = 1024;
/// How long a node that is told to stop waits for the database.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(25);
const RETIRE_TIMEOUT: Duration = Duration::from_secs(2);

pub async fn serve(node: Node) -> anyhow::Result<()> {
    let Node { settings, discovery, shutdown } = &node;
    let listener = net::listen(settings.cluster.listen)?;
    let start = async {
        let store = Store::connect(discovery).await;
        let editions = Editions::start(&store, Edition::new).await?;
        let id = join(&store).await?;
        anyhow::Ok((id, editions, store.watch_roster().await, store))
    };
    let Some(started) = shutdown.or_finish(start).await else { return Ok(()) };
    let (id, (edition, editions), roster, store) = started?;

    let (sink, inputs) = flume::bounded(INPUTS_MAX);
    metrics::watch_channel("inputs", &sink);
    let core = build_core(settings, edition, id, &roster.borrow(), store.clock().now_ms());
    let mut ending = pin!(Game::new(core, &node, &store, &sink).spawn(inputs)?);
    let address = listener.local_addr()?.to_string();
    links::serve(listener, id, discovery, &sink);
    discovery.announce(Member { address, incarnation: id, ..Member::default() });
    tokio::spawn(follow_editions(editions, roster.clone(), sink.clone()));
    tokio::spawn(follow_roster(
        roster,
        id,
        links::peer_dialler(id, discovery, &sink),
        sink.clone(),
    ));

    let ending = match shutdown.or_finish(&mut ending).await {
        Some(ending) => ending?,
        None => {
            // If the game thread has ended already, `ending` says why.
            let _ = sink.send_async(Input::Event(Event::Stop)).await;
            let late = || {
                let mut players = 0;
                discovery.update_load(|load| players = load.players);
                format!(
                    "zone node {id} could not drain in {DRAIN_TIMEOUT:?}; characters not saved: {players}"
                )
            };
            timeout(DRAIN_TIMEOUT, ending).await.ok().with_context(late)??
        }
    };
    // If the database has just gone, the others will declare it dead instead.
    let _ = timeout(RETIRE_TIMEOUT, store.decide(job::Kind::Retire(Retire { node: id }))).await;
    match ending {
        Ending::Drained => Ok(()),
        Ending::Unreachable => bail!("zone node {id} has retired, since no gateway can reach it"),
        Ending::Dead => bail!("zone node {id} has been declared dead"),
    }
}

async fn join(store: &Store) -> anyhow::Result<NodeId> {
    match store.decide(job::Kind::Join(Join { nonce: fastrand::u64(1..) })).await {
        outcome::Kind::Joined(joined) => Ok(joined.node),
        other => bail!("the database did not let this zone node join: {other:?}"),
    }
}

fn build_core(
    settings: &Settings,
    edition: Edition,
    id: NodeId,
    roster: &Roster,
    now_ms: u64,
) -> ZoneCore {
    let config = Config {
        tick_ms: settings.cluster.tick_ms.0.into(),
        linger_ms: settings.zone_node.linger_ms.0.into(),
        claim_tolerance_cells: settings.zone_node.claim_tolerance_cells.0,
        claim_strikes: settings.zone_node.claim_strikes.0,
        client_bytes_per_s: settings.zone_node.client_bytes_per_s.0.into(),
        plans_placement: true,
    };
    ZoneCore::new(config, edition, id, roster, fastrand::u64(..), now_ms)
}

async fn follow_editions(
    mut editions: Editions<Edition>,
    mut roster: watch::Receiver<Roster>,
    sink: flume::Sender<Input>,
) {
    loop {
        let edition = editions.next(&mut roster).await;
        if sink.send_async(Input::Event(Event::Content(edition))).await.is_err() {
            return;
        }
    }
}

/// The core hears of a peer before any link to it is dialled.
async fn follow_roster(
    mut changes: watch::Receiver<Roster>,
    id: NodeId,
    mut dialler: links::PeerDialler,
    sink: flume::Sender<Input>,
) {
    while changes.changed().await.is_ok() {
        let roster = changes.borrow_and_update().clone();
        let elders: Vec<NodeId> = roster.living.iter().copied().filter(|&peer| peer < id).collect();
        if sink.send_async(Input::Event(Event::Roster(roster))).await.is_err() {
            return;
        }
        dialler.keep_linked(&elders);
    }
}
