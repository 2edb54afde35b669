//! Serves batches of path queries. It knows terrain, and nothing of entities.

mod edition_cache;
mod spaces;
mod workers;

use std::{
    io,
    num::NonZero,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use futures_util::stream::{self, BoxStream, StreamExt};
use tessera_proto::cluster::{
    FindPathsRequest, FindPathsResponse, Member, Roster,
    path_service_server::{PathService, PathServiceServer},
};
use tessera_runtime::{
    Node,
    grpc::Services,
    metrics::{self, Counter},
    net,
    registry::Discovery,
    store::{Editions, Store},
};
use tessera_world::World;
use tokio::{sync::watch, task::spawn_blocking, time::sleep};
use tonic::{Request, Response, Status};

use self::{
    edition_cache::EditionCache,
    spaces::Spaces,
    workers::{Answers, Workers},
};

const TIDY_INTERVAL: Duration = Duration::from_secs(10);

pub async fn serve(node: Node) -> anyhow::Result<()> {
    let Node { settings, discovery, shutdown } = node;
    let listener = net::listen(settings.cluster.listen)?;
    let start = async {
        let store = Store::connect(&discovery).await;
        let started = Editions::start(&store, |number, world| Ok((number, world))).await?;
        anyhow::Ok((started, store.watch_roster().await))
    };
    let Some(started) = shutdown.or_finish(start).await else { return Ok(()) };
    let (((number, world), editions), roster) = started?;
    let threads = match settings.pathfind_node.threads {
        Some(threads) => threads.0 as usize,
        None => thread::available_parallelism().map_or(1, NonZero::get),
    };
    let cache = EditionCache::new(number, spaces_of(world, None));
    let paths = Paths {
        cache: cache.clone(),
        workers: Workers::start(threads)?,
        discovery: discovery.clone(),
        answered: metrics::counter("path_queries", "Path queries answered"),
    };
    let tables = start_tables(cache.clone(), settings.pathfind_node.table_bytes_max())?;
    discovery.announce(Member { address: listener.local_addr()?.to_string(), ..Member::default() });
    discovery.set_ready(true);
    discovery.serve(listener, Services::default().with(PathServiceServer::new(paths)));
    tokio::spawn(tidy(cache.clone()));
    shutdown
        .or_finish(follow(editions, roster, &cache, &tables, &discovery))
        .await
        .unwrap_or(Ok(()))
}

fn spaces_of(world: Arc<World>, former: Option<&Spaces>) -> Arc<Spaces> {
    let terrains = world.declared_spaces().iter().map(|space| (&*space.key, &space.terrain));
    Arc::new(Spaces::new(world.movement, terrains, former))
}

/// Each message has it build the tables of the edition that is current by then.
fn start_tables(cache: EditionCache, bytes_max: usize) -> io::Result<flume::Sender<()>> {
    let (sender, requests) = flume::bounded(1);
    let taken = metrics::gauge("path_table_bytes", "Memory that the search's tables take");
    workers::spawn("tables", move || {
        for () in requests {
            taken.set(cache.current().1.build_tables(bytes_max) as i64);
        }
    })?;
    Ok(sender)
}

async fn follow(
    mut editions: Editions<(u64, Arc<World>)>,
    mut roster: watch::Receiver<Roster>,
    cache: &EditionCache,
    tables: &flume::Sender<()>,
    discovery: &Discovery,
) -> anyhow::Result<()> {
    let shown = metrics::gauge("edition", "The edition of the world that it runs");
    loop {
        let (current, spaces) = cache.current();
        shown.set(current as i64);
        discovery.update_load(|load| load.edition = current);
        // If the channel is full, a request is already waiting, and that is enough.
        let _ = tables.try_send(());
        let (number, world) = editions.next(&mut roster).await;
        cache.add(number, spawn_blocking(move || spaces_of(world, Some(&spaces))).await?);
    }
}

async fn tidy(cache: EditionCache) {
    loop {
        sleep(TIDY_INTERVAL).await;
        cache.drop_idle(Instant::now());
    }
}

struct Paths {
    cache: EditionCache,
    workers: Workers,
    discovery: Discovery,
    answered: Counter,
}

#[tonic::async_trait]
impl PathService for Paths {
    type FindPathsStream = BoxStream<'static, Result<FindPathsResponse, Status>>;

    async fn find_paths(
        &self,
        request: Request<FindPathsRequest>,
    ) -> Result<Response<Self::FindPathsStream>, Status> {
        let request = request.into_inner();
        if request.edition > self.cache.current().0 {
            self.discovery.hurry();
        }
        let spaces = self.cache.get(request.edition).await?;
        let Some(Answers { quick, mut late }) = self.workers.answer(spaces, request).await else {
            return Err(Status::resource_exhausted("the queue of path queries is full"));
        };
        let late = stream::poll_fn(move |context| late.poll_recv(context)).map(|it| vec![it]);
        let (discovery, answered) = (self.discovery.clone(), self.answered.clone());
        let responses = stream::iter([quick]).chain(late).map(move |answers| {
            answered.inc_by(answers.len() as u64);
            discovery.update_load(|load| load.path_queries += answers.len() as u64);
            Ok(FindPathsResponse { answers })
        });
        Ok(Response::new(responses.boxed()))
    }
}
