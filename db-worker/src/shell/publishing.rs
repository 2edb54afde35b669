//! Takes in a world that a caller publishes, and checks it away from the lanes.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use prost::Message;
use tessera_proto::{cluster::PublishContentRequest, stored};
use tessera_runtime::store::CONTENT_BYTES_MAX;
use tessera_world::content::Content;
use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};
use tonic::Status;

use super::{lanes::Lanes, service::status};
use crate::content::Packed;

/// Each holds a world in memory. One more is refused, and its caller may try again.
const PUBLICATIONS_MAX: usize = 2;
/// So that a caller that has frozen gives up its place.
const PIECE_TIMEOUT: Duration = Duration::from_secs(30);
/// A status travels in a header, which holds 16 KiB and may take three bytes for one. The rest of
/// a check's errors are left off.
const ERRORS_BYTES_MAX: usize = 4096;

type Check = fn(&Content) -> Result<(), String>;

pub struct Publisher {
    check: Check,
    places: Arc<Semaphore>,
}

impl Publisher {
    pub fn new(check: Check) -> Self {
        Self { check, places: Arc::new(Semaphore::new(PUBLICATIONS_MAX)) }
    }

    /// Gives the edition.
    pub async fn publish(
        &self,
        pieces: impl Stream<Item = Result<PublishContentRequest, Status>> + Unpin,
        lanes: &Lanes,
    ) -> Result<u64, Status> {
        let busy = |_| Status::resource_exhausted("other worlds are being published just now");
        let place = self.places.clone().try_acquire_owned().map_err(busy)?;
        let (bytes, check) = (receive(pieces).await?, self.check);
        // The place goes along, since a check runs on when its caller has gone.
        let checked = spawn_blocking(move || (pack_if_sound(bytes, check), place)).await;
        let (packed, _place) = checked.map_err(|error| Status::internal(error.to_string()))?;
        let packed = packed?;
        lanes.run(move |database| database.publish_packed(&packed)).await.map_err(status)
    }
}

async fn receive(
    mut pieces: impl Stream<Item = Result<PublishContentRequest, Status>> + Unpin,
) -> Result<Vec<u8>, Status> {
    let (mut bytes, mut announced) = (Vec::new(), None);
    let stalled = |_| Status::deadline_exceeded("the rest of the world did not come");
    while let Some(piece) = timeout(PIECE_TIMEOUT, pieces.next()).await.map_err(stalled)? {
        let PublishContentRequest { data, total_bytes } = piece?;
        let total = *announced.get_or_insert(total_bytes);
        if total > CONTENT_BYTES_MAX as u64 {
            let why = format!("the world is {total} bytes, and may be {CONTENT_BYTES_MAX} at most");
            return Err(Status::out_of_range(why));
        }
        if (bytes.len() + data.len()) as u64 > total {
            return Err(Status::out_of_range(format!(
                "more came than the {total} bytes announced"
            )));
        }
        bytes.extend(data);
    }
    if announced != Some(bytes.len() as u64) {
        return Err(Status::data_loss(format!("the world broke off after {} bytes", bytes.len())));
    }
    Ok(bytes)
}

fn pack_if_sound(bytes: Vec<u8>, check: Check) -> Result<Packed, Status> {
    let content = stored::Content::decode(Bytes::from(bytes))
        .map_err(|error| Status::invalid_argument(format!("it is not a world's files: {error}")))?;
    let packed = Packed::new(&content);
    check(&Content::from_files(content.files)).map_err(|mut errors| {
        if errors.len() > ERRORS_BYTES_MAX {
            let end = (0..=ERRORS_BYTES_MAX).rfind(|&end| errors.is_char_boundary(end));
            errors.replace_range(end.unwrap_or(0).., "... (`tessera check` lists the rest)");
        }
        Status::invalid_argument(errors)
    })?;
    Ok(packed)
}

/// Takes an encoded `stored::Content`, and gives what a node that serves no client needs of it.
pub async fn without_art(content: Bytes) -> Result<Bytes, Status> {
    let strip = move || {
        let content = Content::from_files(stored::Content::decode(content)?.files).without_art();
        anyhow::Ok(stored::Content { files: content.into_files() }.encode_to_vec().into())
    };
    let stripped = spawn_blocking(strip).await.map_err(anyhow::Error::from).flatten();
    stripped.map_err(|error| Status::internal(error.to_string()))
}

#[cfg(test)]
mod tests {
    use futures_util::stream;
    use tessera_proto::cluster::{
        FetchContentRequest, store_service_client::StoreServiceClient,
        store_service_server::StoreServiceServer,
    };
    use tokio::net::TcpListener;
    use tonic::{
        Code,
        transport::{Channel, Server, server::TcpIncoming},
    };

    use super::*;
    use crate::{
        shell::{membership::Membership, service::Service},
        tests::Scratch,
    };
    use tessera_proto::cluster::Role;
    use tessera_runtime::{Settings, registry::Discovery};

    type Client = StoreServiceClient<Channel>;

    /// A world's errors are the text of its file of that name.
    fn check(content: &Content) -> Result<(), String> {
        content.files().get("errors").map_or(Ok(()), |it| Err(String::from_utf8_lossy(it).into()))
    }

    async fn lanes(scratch: &Scratch) -> Arc<Lanes> {
        Lanes::start(crate::shell::open(scratch.location.clone()).await.unwrap()).unwrap()
    }

    async fn serve(scratch: &Scratch) -> Client {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (publisher, called) = (Publisher::new(check), Default::default());
        let mut settings = Settings::default();
        settings.cluster.secret = Some("the-secret-of-these-tests".to_owned().into());
        settings.cluster.registry = Some(listener.local_addr().unwrap());
        let discovery = Discovery::open(&settings, Role::DbWorker).unwrap();
        let membership =
            Membership { database: 0, location: scratch.location.clone(), discovery }.into();
        let lanes = lanes(scratch).await;
        let service = StoreServiceServer::new(Service { lanes, membership, publisher, called });
        tokio::spawn(Server::builder().serve_with_incoming(service, TcpIncoming::from(listener)));
        Client::connect(url).await.unwrap()
    }

    fn world(file: &str, text: &str) -> Vec<u8> {
        stored::Content { files: [(file.into(), text.into())].into() }.encode_to_vec()
    }

    fn pieces(bytes: &[u8], total_bytes: usize) -> Vec<PublishContentRequest> {
        let total_bytes = total_bytes as u64;
        let piece = |data: &[u8]| PublishContentRequest { data: data.into(), total_bytes };
        bytes.chunks(1 << 20).map(piece).collect()
    }

    async fn publish(client: &mut Client, bytes: &[u8], total_bytes: usize) -> Result<u64, Status> {
        let response = client.publish_content(stream::iter(pieces(bytes, total_bytes))).await?;
        Ok(response.into_inner().edition)
    }

    async fn fetch(client: &mut Client) -> (u64, Vec<u8>) {
        let pieces =
            client.fetch_content(FetchContentRequest::default()).await.unwrap().into_inner();
        let pieces: Vec<_> = pieces.map(Result::unwrap).collect().await;
        assert!(pieces.iter().all(|piece| piece.edition == pieces[0].edition));
        (pieces[0].edition, pieces.into_iter().flat_map(|piece| piece.data).collect())
    }

    #[tokio::test]
    async fn a_world_goes_up_and_comes_down_in_pieces_with_its_edition() {
        let scratch = Scratch::new();
        let mut client = serve(&scratch).await;
        let (small, large) = (world("map", "."), world("map", &".".repeat(5 << 19)));
        for (bytes, edition) in [(&small, 1), (&small, 1), (&large, 2)] {
            assert_eq!(publish(&mut client, bytes, bytes.len()).await.unwrap(), edition);
            assert!(fetch(&mut client).await == (edition, bytes.clone()));
        }
    }

    #[tokio::test]
    async fn one_that_is_unsound_or_not_whole_is_refused_and_the_old_one_stays() {
        let scratch = Scratch::new();
        let mut client = serve(&scratch).await;
        let (old, new) = (world("map", "old"), world("map", "new"));
        let (faulty, hopeless) =
            (world("errors", "a.luau:3: no"), world("errors", &"€".repeat(99_999)));
        publish(&mut client, &old, old.len()).await.unwrap();
        for (bytes, total_bytes, code, message) in [
            (&faulty[..], faulty.len(), Code::InvalidArgument, "a.luau:3: no"),
            (&hopeless, hopeless.len(), Code::InvalidArgument, "€... (`tessera check` lists"),
            (&[0xff], 1, Code::InvalidArgument, "not a world's files"),
            (&new, new.len() + 1, Code::DataLoss, "broke off"),
            (&[], 0, Code::DataLoss, "broke off"),
            (&new, new.len() - 1, Code::OutOfRange, "announced"),
            (&new, CONTENT_BYTES_MAX + 1, Code::OutOfRange, "at most"),
        ] {
            let status = publish(&mut client, bytes, total_bytes).await.unwrap_err();
            assert!(status.code() == code && status.message().contains(message), "{status}");
            assert_eq!(fetch(&mut client).await, (1, old.clone()));
        }
    }

    #[tokio::test]
    async fn a_third_publication_at_once_is_refused() {
        let scratch = Scratch::new();
        let (publisher, lanes, bytes) =
            (Publisher::new(check), lanes(&scratch).await, world("map", "."));
        let whole = || stream::iter(pieces(&bytes, bytes.len())).map(Ok);
        let mut stalled = [0, 1].map(|_| Box::pin(publisher.publish(stream::pending(), &lanes)));
        for publication in &mut stalled {
            assert!(futures_util::FutureExt::now_or_never(publication).is_none());
        }
        let refusal = publisher.publish(whole(), &lanes).await.unwrap_err();
        assert_eq!(refusal.code(), Code::ResourceExhausted);
        drop(stalled);
        assert_eq!(publisher.publish(whole(), &lanes).await.unwrap(), 1);
    }
}
