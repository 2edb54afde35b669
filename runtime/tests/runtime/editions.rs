use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::SeqCst},
};

use futures_util::stream::{self, BoxStream, StreamExt};
use prost::Message;
use tessera_proto::{
    cluster::{
        DecideRequest, DecideResponse, Decided, Done, FetchContentRequest, FetchContentResponse,
        Outcome, PublishContentRequest, PublishContentResponse, Role, Roster, outcome,
        store_service_server::{StoreService, StoreServiceServer},
    },
    stored,
};
use tessera_runtime::{
    grpc::Services,
    store::{Editions, Store},
};
use tessera_world::FileError;
use tokio::sync::watch;
use tonic::{Request, Response, Status, Streaming};

use crate::{Cluster, next};

const UNLOADABLE: u64 = 2;
const LOADS_AT_SECOND_ATTEMPT: u64 = 5;

/// Serves a world that is named after the edition, and tells of each fetch.
struct ContentStore {
    edition: Arc<AtomicU64>,
    fetched: flume::Sender<u64>,
}

#[tonic::async_trait]
impl StoreService for ContentStore {
    type DecideStream = BoxStream<'static, Result<DecideResponse, Status>>;
    type FetchContentStream = BoxStream<'static, Result<FetchContentResponse, Status>>;

    async fn decide(
        &self,
        _: Request<DecideRequest>,
    ) -> Result<Response<Self::DecideStream>, Status> {
        let outcome = Some(Outcome { kind: Some(outcome::Kind::Done(Done {})) });
        let answer =
            DecideResponse { decided: vec![Decided { index: 0, outcome }], ..Default::default() };
        Ok(Response::new(stream::iter([Ok(answer)]).boxed()))
    }

    async fn fetch_content(
        &self,
        _: Request<FetchContentRequest>,
    ) -> Result<Response<Self::FetchContentStream>, Status> {
        let edition = self.edition.load(SeqCst);
        let files = [
            ("world.toml", &*format!("name = '{edition}'\n[spaces.a]")),
            ("classes.toml", if edition == UNLOADABLE { "hero.wings = 2" } else { "[hero]" }),
            ("maps/a.map", "type octile\nheight 1\nwidth 1\nmap\n."),
        ]
        .map(|(path, text)| (path.into(), text.into()));
        let data = stored::Content { files: files.into() }.encode_to_vec();
        self.fetched.send(edition).unwrap();
        Ok(Response::new(stream::iter([Ok(FetchContentResponse { data, edition })]).boxed()))
    }

    async fn publish_content(
        &self,
        _: Request<Streaming<PublishContentRequest>>,
    ) -> Result<Response<PublishContentResponse>, Status> {
        Err(Status::unimplemented("it takes no world"))
    }
}

#[tokio::test]
async fn an_edition_that_does_not_load_is_tried_again_until_it_does_or_another_comes() {
    static ATTEMPTS: AtomicU64 = AtomicU64::new(0);
    let (cluster, current) = (Cluster::new(), Arc::new(AtomicU64::new(1)));
    let (fetched, fetches) = flume::unbounded();
    let service = StoreServiceServer::new(ContentStore { edition: current.clone(), fetched });
    cluster.add(Role::DbWorker, 0, Services::default().with(service)).await;
    let store = Store::connect(&cluster.join(Role::ZoneNode)).await;
    let start = Editions::start(&store, |number, world| {
        if number == LOADS_AT_SECOND_ATTEMPT && ATTEMPTS.fetch_add(1, SeqCst) == 0 {
            return Err(FileError::new("a.luau", "out of time"));
        }
        Ok((number, world.name.clone()))
    });
    let (first, mut editions) = start.await.unwrap();
    assert_eq!(first, (1, "1".into()));

    let ((roster, mut rosters), (sink, loaded)) =
        (watch::channel(Roster::default()), flume::unbounded());
    tokio::spawn(async move { while sink.send(editions.next(&mut rosters).await).is_ok() {} });
    let publish = |edition, named| {
        current.store(edition, SeqCst);
        roster.send_replace(Roster { edition: named, ..Roster::default() });
    };
    publish(UNLOADABLE, UNLOADABLE);
    while next(&fetches).await != UNLOADABLE {}
    // The roster may lag behind the content.
    publish(4, 3);
    assert_eq!(next(&loaded).await, (4, "4".into()));
    publish(LOADS_AT_SECOND_ATTEMPT, LOADS_AT_SECOND_ATTEMPT);
    assert_eq!((next(&loaded).await, ATTEMPTS.load(SeqCst)), ((5, "5".into()), 2));
}
