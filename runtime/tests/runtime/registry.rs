//! One suite for both registries, and then what only Redis has.

use std::{
    fs,
    path::Path,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream};
use tessera_proto::cluster::{Broadcast, Load, Member, Role, WorldLine, broadcast::Kind};
use tessera_runtime::{
    Secret, Settings,
    grpc::Trust,
    registry::{self, Bus, Discovery, Registry, Subscription},
};
use tokio::time::{sleep, timeout};

use crate::{Cluster, next, redis_server::RedisServer, trust};

macro_rules! on_both {
    ($($test:ident),*) => {
        mod embedded {
            $(#[tokio::test]
            async fn $test() {
                super::$test(super::Cluster::new().0).await;
            })*
        }

        mod redis {
            $(#[tokio::test]
            #[ignore = "needs redis-server"]
            async fn $test() {
                let server = super::RedisServer::start("");
                super::$test(super::open(&super::settings("redis://", &server))).await;
            })*
        }
    };
}

on_both!(
    members_are_listed_in_order_with_their_latest_load,
    a_silent_member_expires,
    a_subscriber_hears_what_is_published_from_then_on,
    a_member_advertises_another_host,
    a_subscriber_that_does_not_read_holds_up_no_call
);

fn settings(url_start: &str, server: &RedisServer) -> Settings {
    let mut settings = Settings::default();
    let url = Secret::from(format!("{url_start}127.0.0.1:{}", server.port));
    settings.redis.url = Some(url.try_into().unwrap());
    settings
}

fn open(settings: &Settings) -> Arc<dyn Registry> {
    registry::open(settings, &trust()).unwrap()
}

async fn failure(settings: &Settings) -> String {
    format!("{:#}", open(settings).exchange(None).await.unwrap_err())
}

fn member(id: &str, players: u64) -> Member {
    Member { id: id.into(), load: Some(Load { players, ..Load::default() }), ..Member::default() }
}

fn line(origin: u64) -> Broadcast {
    Broadcast { origin, kind: None }
}

async fn eventually(mut is_so: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !is_so().await {
            sleep(Duration::from_millis(50)).await;
        }
    };
    timeout(Duration::from_secs(60), wait).await.unwrap();
}

async fn members_are_listed_in_order_with_their_latest_load(registry: Arc<dyn Registry>) {
    assert_eq!(registry.exchange(None).await.unwrap(), []);
    registry.exchange(Some(member("b", 1))).await.unwrap();
    registry.exchange(Some(member("a", 2))).await.unwrap();
    let listed = registry.exchange(Some(member("b", 200))).await.unwrap();
    assert_eq!(listed, [member("a", 2), member("b", 200)]);
    registry.withdraw("a".into()).await.unwrap();
    registry.withdraw("nobody".into()).await.unwrap();
    assert_eq!(registry.exchange(None).await.unwrap(), [member("b", 200)]);
}

async fn a_silent_member_expires(registry: Arc<dyn Registry>) {
    registry.exchange(Some(member("silent", 0))).await.unwrap();
    let renew = async || registry.exchange(Some(member("alive", 0))).await.unwrap();
    assert_eq!(renew().await.len(), 2);
    eventually(async || renew().await == [member("alive", 0)]).await;
}

async fn a_subscriber_hears_what_is_published_from_then_on(registry: Arc<dyn Registry>) {
    registry.publish(vec![line(1)]).await.unwrap();
    let subscriptions = [registry.subscribe().await.unwrap(), registry.subscribe().await.unwrap()];
    registry.publish(vec![line(2), line(3)]).await.unwrap();
    registry.publish(vec![line(4)]).await.unwrap();
    for mut heard in subscriptions {
        assert_eq!(heard.next().await.unwrap().broadcasts, [line(2), line(3)]);
        assert_eq!(heard.next().await.unwrap().broadcasts, [line(4)]);
    }
}

async fn a_member_advertises_another_host(registry: Arc<dyn Registry>) {
    for (host, expected) in [("db-0.inner", "db-0.inner:9"), ("fd00::1", "[fd00::1]:9")] {
        let host = host.to_owned().try_into().unwrap();
        let discovery =
            Discovery::start(registry.clone(), trust(), Role::DbWorker).advertising(Some(host));
        discovery.announce(Member { address: "0.0.0.0:9".into(), ..Member::default() });
        assert!(discovery.refresh().await.unwrap().iter().any(|it| it.address == expected));
    }
}

async fn a_subscriber_that_does_not_read_holds_up_no_call(registry: Arc<dyn Registry>) {
    let _unread = registry.subscribe().await.unwrap();
    let long = WorldLine { account: 1, envelope: vec![0; 1 << 19] };
    let long = Broadcast { origin: 1, kind: Some(Kind::WorldLine(long)) };
    // More than a stream's window.
    for _ in 0..40 {
        registry.publish(vec![long.clone()]).await.unwrap();
    }
    assert_eq!(registry.exchange(None).await.unwrap(), []);
}

/// Takes each subscription, and ends it at once.
#[derive(Default)]
struct FlakyRegistry(AtomicU32);

#[tonic::async_trait]
impl Registry for FlakyRegistry {
    async fn exchange(&self, _: Option<Member>) -> anyhow::Result<Vec<Member>> {
        Ok(Vec::new())
    }

    async fn withdraw(&self, _: String) -> anyhow::Result<()> {
        Ok(())
    }

    async fn publish(&self, _: Vec<Broadcast>) -> anyhow::Result<()> {
        Ok(())
    }

    async fn subscribe(&self) -> anyhow::Result<Subscription> {
        self.0.fetch_add(1, Ordering::Relaxed);
        tokio::task::yield_now().await;
        Ok(stream::empty().boxed())
    }
}

#[tokio::test]
async fn subscriptions_that_end_at_once_are_renewed_ever_less_often() {
    let (registry, start) = (Arc::new(FlakyRegistry::default()), Instant::now());
    let gateway = Discovery::start(registry.clone(), trust(), Role::Gateway);
    let _bus = Bus::join(&gateway, flume::unbounded().0, |lines| lines).await;
    eventually(async || registry.0.load(Ordering::Relaxed) > 5).await;
    assert!(start.elapsed() > Duration::from_millis(400));
}

/// The rules that the manual gives.
fn documented_acl() -> &'static str {
    let mut lines = include_str!("../../../docs/stores.md").lines();
    lines.find(|line| line.starts_with("user tessera on >PASSWORD ")).unwrap()
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn the_documented_acl_is_enough() {
    let server = RedisServer::start(&format!("user default off\n{}", documented_acl()));
    let mut settings = Settings::default();
    let url = Secret::from(format!("redis://tessera:PASSWORD@127.0.0.1:{}/3", server.port));
    settings.redis.url = Some(url.try_into().unwrap());
    members_are_listed_in_order_with_their_latest_load(open(&settings)).await;
    a_subscriber_hears_what_is_published_from_then_on(open(&settings)).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_refused_ping_does_not_end_a_subscription() {
    let server = RedisServer::start("user default on nopass ~* &* +@all -ping");
    let registry = open(&settings("redis://", &server));
    let mut heard = registry.subscribe().await.unwrap();
    eventually(async || server.run("info errorstats").contains("NOPERM")).await;
    for origin in [1, 2] {
        registry.publish(vec![line(origin)]).await.unwrap();
        assert_eq!(heard.next().await.unwrap().broadcasts, [line(origin)]);
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_redis_that_takes_no_writes_is_an_outage_that_names_its_cause_and_passes() {
    let (server, primary) = (RedisServer::start(""), RedisServer::start("requirepass closed"));
    let registry = open(&settings("redis://", &server));
    let renew = async || registry.exchange(Some(member("a", 0))).await;
    for (fault, cause, cure) in [
        ("config set maxmemory 1", "OOM", "config set maxmemory 0"),
        (&format!("replicaof 127.0.0.1 {}", primary.port), "read only", "replicaof no one"),
    ] {
        renew().await.unwrap();
        assert_eq!(server.run(fault), "OK");
        let error = renew().await.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!([server.run(cure), server.run("script flush")], ["OK"; 2]);
        assert_eq!(renew().await.unwrap(), [member("a", 0)]);
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_subscriber_that_redis_drops_for_its_backlog_comes_back() {
    let server = RedisServer::start("client-output-buffer-limit pubsub 64kb 0 0");
    let gateway = Discovery::start(open(&settings("redis://", &server)), trust(), Role::Gateway);
    let (sink, heard) = flume::unbounded();
    let bus = Bus::join(&gateway, sink, |lines| lines).await;
    let long = WorldLine { account: 1, envelope: vec![0; 1 << 19] };
    let long = Broadcast { origin: 1, kind: Some(Kind::WorldLine(long)) };
    gateway.publish(long).await.unwrap();
    eventually(async || {
        bus.publish(line(7));
        !heard.is_empty()
    })
    .await;
    assert_eq!(next(&heard).await[0].origin, 7);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn members_are_remembered_and_the_channel_reopens_when_redis_restarts() {
    let mut server = RedisServer::start("");
    let registry = open(&settings("redis://", &server));
    let gateway = Discovery::start(registry.clone(), trust(), Role::Gateway);
    let (sink, heard) = flume::unbounded();
    let bus = Bus::join(&gateway, sink, |lines| lines).await;
    let worker = Member { role: Role::DbWorker.into(), ..member("slow to renew", 0) };
    registry.exchange(Some(worker.clone())).await.unwrap();
    gateway.refresh().await.unwrap();

    server.stop();
    assert!(gateway.refresh().await.is_err());
    server.restart();
    eventually(async || gateway.refresh().await.is_ok_and(|listed| listed.is_empty())).await;
    assert_eq!(gateway.members_in(Role::DbWorker), [worker]);
    eventually(async || {
        bus.publish(line(7));
        !heard.is_empty()
    })
    .await;
    assert_eq!(next(&heard).await[0], line(7));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_password_is_needed_and_never_shown() {
    let server = RedisServer::start("requirepass open/sesame");
    for (url_start, cause) in [("redis://", "NOAUTH"), ("redis://:wrong-sesame@", "WRONGPASS")] {
        let error = failure(&settings(url_start, &server)).await;
        assert!(error.starts_with(&format!("cannot use Redis at 127.0.0.1:{}: ", server.port)));
        assert!(error.contains(cause) && !error.contains("sesame"), "{error}");
    }
    let mut apart = settings("redis://", &server);
    apart.redis.password = Some("open/sesame".to_owned().into());
    for settings in [settings("redis://:open%2Fsesame@", &server), apart] {
        a_subscriber_hears_what_is_published_from_then_on(open(&settings)).await;
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn worlds_that_differ_in_secret_or_prefix_share_one_database_and_never_meet() {
    let server = RedisServer::start("databases 1");
    let plain = settings("redis://", &server);
    let mut other = plain.clone();
    other.cluster.secret = Some("the-secret-of-another-world".to_owned().into());
    let other = registry::open(&other, &Trust::load(&other.cluster).unwrap()).unwrap();
    let mut prefixed = plain.clone();
    prefixed.redis.prefix = "second".to_owned().try_into().unwrap();
    let worlds = [open(&plain), other, open(&prefixed)];

    let mut subscriptions = Vec::new();
    for (number, world) in (0..).zip(&worlds) {
        world.exchange(Some(member("zone-node-1", number))).await.unwrap();
        subscriptions.push(world.subscribe().await.unwrap());
    }
    for ((number, world), mut heard) in (0..).zip(&worlds).zip(subscriptions) {
        assert_eq!(world.exchange(None).await.unwrap(), [member("zone-node-1", number)]);
        world.withdraw("zone-node-1".into()).await.unwrap();
        world.publish(vec![line(number)]).await.unwrap();
        assert_eq!(heard.next().await.unwrap().broadcasts, [line(number)]);
    }
}

/// Runs Lua, which must have no spaces, as whoever else can write to Redis might.
fn write_beside(server: &RedisServer, lua: &str) {
    assert_eq!(server.run(&format!("eval {lua};return'done' 0")), "done");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn only_its_own_members_count_toward_a_worlds_limit() {
    let server = RedisServer::start("");
    let registry = open(&settings("redis://", &server));
    registry.exchange(Some(member("a", 0))).await.unwrap();
    let own = server.run("hkeys {tessera}:members");
    let crowd = |start: &str| {
        for (key, value) in [("members", "entry"), ("expiries", "9000000000000")] {
            let fields = String::from_iter((0..1024).map(|it| format!(" {start}{it} {value}")));
            assert_eq!(server.run(&format!("hset {{tessera}}:{key}{fields}")), "1024");
        }
    };
    crowd("another-world:");
    assert!(registry.exchange(Some(member("b", 0))).await.unwrap().contains(&member("b", 0)));
    crowd(&own);
    let error = registry.exchange(Some(member("c", 0))).await.unwrap_err().to_string();
    assert!(error.contains("1024 members are the limit"), "{error}");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn an_entry_that_is_changed_or_kept_past_its_time_is_ignored() {
    let server = RedisServer::start("");
    let registry = open(&settings("redis://", &server));
    let node = Member { address: "127.0.0.1:1".into(), ..member("zone-node-1", 0) };
    let renew = async || assert_eq!(registry.exchange(Some(node.clone())).await.unwrap().len(), 1);
    renew().await;
    let field = server.run("hkeys {tessera}:members");
    let entry = format!("redis.call('hget','{{tessera}}:members','{field}')");
    let changed = format!("({entry}:gsub('127.0.0.1:1','127.0.0.1:2'))");
    write_beside(&server, &format!("redis.call('hset','{{tessera}}:members','{field}',{changed})"));
    assert_eq!(registry.exchange(None).await.unwrap(), []);

    renew().await;
    server.run(&format!("hset {{tessera}}:expiries {field} 9000000000000"));
    assert_eq!(
        ["members", "expiries"].map(|it| server.run(&format!("persist {{tessera}}:{it}"))),
        ["1"; 2]
    );
    eventually(async || registry.exchange(None).await.unwrap().is_empty()).await;
    assert_eq!(server.run("hkeys {tessera}:members"), field);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_broadcast_that_is_not_signed_is_ignored() {
    let server = RedisServer::start("");
    let registry = open(&settings("redis://", &server));
    let mut heard = registry.subscribe().await.unwrap();
    // A `PublishRequest` with one empty broadcast.
    let channel = server.run("pubsub channels");
    write_beside(&server, &format!("assert(redis.call('publish','{channel}','\\10\\0')==1)"));
    registry.publish(vec![line(7)]).await.unwrap();
    assert_eq!(heard.next().await.unwrap().broadcasts, [line(7)]);
}

/// Writes `NAME.crt` and `NAME.key`, for 127.0.0.1 and signed by itself.
fn make_certificate(folder: &Path, name: &str) {
    let words = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
         -keyout {name}.key -out {name}.crt"
    );
    let made = Command::new("openssl").args(words.split(' ')).current_dir(folder).output().unwrap();
    assert!(made.status.success(), "{made:?}");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn tls_trusts_only_the_given_certificates() {
    let folder = tempfile::tempdir().unwrap();
    make_certificate(folder.path(), "own");
    make_certificate(folder.path(), "other");
    let file = |name| folder.path().join(name);
    let server = RedisServer::start(&format!(
        "port 0\ntls-port PORT\ntls-auth-clients no\ntls-cert-file {:?}\ntls-key-file {:?}",
        file("own.crt"),
        file("own.key"),
    ));
    let trusting = |name: Option<&'static str>| {
        let mut settings = settings("rediss://", &server);
        settings.redis.ca_file = name.map(file);
        settings
    };
    let pem = fs::read_to_string(file("own.crt")).unwrap().replace('\n', "\r\n");
    fs::write(file("windows.crt"), format!("\u{feff}{pem}\r\n")).unwrap();
    for name in ["own.crt", "windows.crt"] {
        a_subscriber_hears_what_is_published_from_then_on(open(&trusting(Some(name)))).await;
    }
    for name in [None, Some("other.crt")] {
        let error = failure(&trusting(name)).await;
        assert!(error.contains("certificate"), "{error}");
    }
    let error =
        format!("{:#}", registry::open(&trusting(Some("own.key")), &trust()).err().unwrap());
    assert!(error.ends_with("own.key (redis.ca_file): it holds no certificate in PEM"), "{error}");
}
