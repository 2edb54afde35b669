//! The registry in Redis: two hashes of members, which worlds share, and a channel for each world.

use std::{
    pin::pin,
    sync::{Arc, Mutex, MutexGuard, Once},
    time::{Duration, Instant},
};

use futures_util::StreamExt;
use prost::Message;
use redis::{Value, aio::PubSub};
use tessera_proto::cluster::{Broadcast, Member, PublishRequest};
use tokio::time::{sleep, timeout};

use super::{
    EXPIRY, MEMBERS_MAX, Registry, Subscription,
    fan_out::FanOut,
    redis_client::{RedisClient, TIMEOUT},
    signing::{Rejection, Signer},
};
use crate::{
    grpc::Trust,
    settings::{self, RedisUrl},
};

const EXCHANGE_SCRIPT: &str = include_str!("exchange.lua");
/// A subscriber only listens, so without pings it would never notice a silent loss.
const PING_INTERVAL: Duration = Duration::from_secs(2);
/// Enough that no two secrets give the same tag by accident.
const TAG_BYTES: usize = 8;

pub struct RedisRegistry(Arc<Shared>);

struct Shared {
    client: RedisClient,
    entries_key: String,
    expiries_key: String,
    /// The prefix of this world's fields, since ids repeat between worlds. It is derived from the
    /// secret.
    tag: String,
    channel: String,
    entry_signer: Signer,
    broadcast_signer: Signer,
    /// Redis's time in milliseconds, and when that was. Signatures go by it, so that the members'
    /// clocks need not agree.
    clock: Mutex<Option<(u64, Instant)>>,
    foreign_warning: Once,
}

impl RedisRegistry {
    pub fn new(url: &RedisUrl, settings: &settings::Redis, trust: &Trust) -> anyhow::Result<Self> {
        let prefix = &settings.prefix;
        // With the database's number, since all databases of a server share its channels.
        let place = format!("{prefix}:{}", url.connection_info().redis_settings().db());
        let tag = &trust.key_for(&format!("tag in {place}"))[..TAG_BYTES];
        let tag = String::from_iter(tag.iter().map(|byte| format!("{byte:02x}"))) + ":";
        Ok(Self(Arc::new(Shared {
            client: RedisClient::new(url, settings)?,
            // The braces keep both keys on one shard, where a proxy shards them.
            entries_key: format!("{{{prefix}}}:members"),
            expiries_key: format!("{{{prefix}}}:expiries"),
            channel: format!("{place}:{tag}broadcasts"),
            tag,
            entry_signer: Signer::new(trust, &format!("entries in {place}")),
            broadcast_signer: Signer::new(trust, &format!("broadcasts in {place}")),
            clock: Mutex::default(),
            foreign_warning: Once::new(),
        })))
    }
}

#[tonic::async_trait]
impl Registry for RedisRegistry {
    async fn exchange(&self, own: Option<Member>) -> anyhow::Result<Vec<Member>> {
        let (shared, mut call) = (&self.0, redis::pipe());
        call.cmd("EVAL").arg(EXCHANGE_SCRIPT);
        call.arg(2).arg(&shared.entries_key).arg(&shared.expiries_key);
        call.arg(EXPIRY.as_millis() as u64).arg(MEMBERS_MAX).arg(&shared.tag);
        if let Some(own) = own {
            let entry = shared.entry_signer.sign(&own.encode_to_vec(), shared.now_ms().await?);
            call.arg(shared.field(&own.id)).arg(entry);
        }
        let ((now_ms, entries, others),): ((u64, Vec<Vec<u8>>, u64),) =
            shared.client.query(&call).await?;
        shared.set_clock(now_ms);
        if others > 0 {
            shared.warn_of_foreign();
        }
        let open = |entry: &Vec<u8>| shared.open(&shared.entry_signer, entry, now_ms);
        let mut members: Vec<Member> = entries.iter().filter_map(open).collect();
        members.sort_by(|a, b| a.id.cmp(&b.id));
        // A signature does not keep an entry from being copied to another field.
        members.dedup_by(|a, b| a.id == b.id);
        Ok(members)
    }

    async fn withdraw(&self, id: String) -> anyhow::Result<()> {
        let (Shared { client, entries_key, expiries_key, .. }, field) =
            (&*self.0, self.0.field(&id));
        client.query(redis::pipe().hdel(entries_key, &field).hdel(expiries_key, &field)).await
    }

    async fn publish(&self, broadcasts: Vec<Broadcast>) -> anyhow::Result<()> {
        let (shared, message) = (&self.0, PublishRequest { broadcasts }.encode_to_vec());
        let payload = shared.broadcast_signer.sign(&message, shared.now_ms().await?);
        shared.client.query(redis::pipe().publish(&shared.channel, payload)).await
    }

    async fn subscribe(&self) -> anyhow::Result<Subscription> {
        let subscriber = self.0.client.subscribe(&self.0.channel).await?;
        let fan_out = FanOut::default();
        let subscription = fan_out.subscribe();
        tokio::spawn(self.0.clone().relay(subscriber, fan_out));
        Ok(subscription)
    }
}

impl Shared {
    fn field(&self, id: &str) -> String {
        format!("{}{id}", self.tag)
    }

    /// It asks only before the first exchange, since each exchange sets the clock.
    async fn now_ms(&self) -> anyhow::Result<u64> {
        if let Some((then_ms, then)) = *self.clock() {
            return Ok(then_ms + then.elapsed().as_millis() as u64);
        }
        let ((seconds, microseconds),): ((u64, u64),) =
            self.client.query(redis::pipe().cmd("TIME")).await?;
        let now_ms = seconds * 1000 + microseconds / 1000;
        self.set_clock(now_ms);
        Ok(now_ms)
    }

    fn set_clock(&self, now_ms: u64) {
        *self.clock() = Some((now_ms, Instant::now()));
    }

    fn clock(&self) -> MutexGuard<'_, Option<(u64, Instant)>> {
        self.clock.lock().expect("a panic ends the process")
    }

    fn open<M: Message + Default>(&self, signer: &Signer, signed: &[u8], now_ms: u64) -> Option<M> {
        let message = signer.verify(signed, now_ms);
        if message == Err(Rejection::Foreign) {
            self.warn_of_foreign();
        }
        M::decode(message.ok()?).ok()
    }

    fn warn_of_foreign(&self) {
        self.foreign_warning.call_once(|| {
            tracing::warn!(
                "ignoring what is in Redis but not signed with this cluster.secret: it is another \
                 world's (give each its own redis.prefix), or this service or another has the \
                 wrong secret, or release 0.1.0 still runs (stop it: see CHANGELOG.md)"
            );
        });
    }

    /// Empties the client library's queue, which has no bound, into one that has. It ends when
    /// Redis is lost or nobody listens.
    async fn relay(self: Arc<Self>, subscriber: PubSub, fan_out: FanOut) {
        let (mut requests, mut messages) = subscriber.split();
        let mut lost = pin!(async {
            // A refusal, as while Redis loads its data, shows as well as a pong that it is there.
            while fan_out.is_heard()
                && matches!(timeout(TIMEOUT, requests.ping::<Value>()).await, Ok(Ok(_)))
            {
                sleep(PING_INTERVAL).await;
            }
        });
        loop {
            let message = tokio::select! {
                message = messages.next() => message,
                () = &mut lost => None,
            };
            let Some(message) = message else { return };
            let Ok(now_ms) = self.now_ms().await else { return };
            if let Some(PublishRequest { broadcasts }) =
                self.open(&self.broadcast_signer, message.get_payload_bytes(), now_ms)
            {
                fan_out.publish(broadcasts);
            }
        }
    }
}
