//! The connections to Redis. Each new one logs in with the password that its file holds by then.

use std::{
    sync::{Mutex, MutexGuard},
    time::{Duration, Instant},
};

use anyhow::{Context, anyhow};
use redis::{
    AsyncConnectionConfig, Client, ConnectionInfo, ErrorKind, FromRedisValue, Pipeline, RedisError,
    RedisResult, TlsCertificates,
    aio::{MultiplexedConnection, PubSub},
    io::tcp::TcpSettings,
};
use tokio::time::timeout;

use crate::{
    RotatingSecret,
    health::Need,
    pem,
    settings::{self, RedisUrl},
};

pub const TIMEOUT: Duration = Duration::from_secs(2);

pub struct RedisClient {
    url: RedisUrl,
    info: ConnectionInfo,
    password: Option<RotatingSecret>,
    /// Made at first use, and again after any failure.
    connection: Mutex<Option<MultiplexedConnection>>,
    /// The two connections' log-ins are tracked separately. One may have logged in before the
    /// password changed.
    command_log_ins: Need,
    subscriber_log_ins: Need,
}

impl RedisClient {
    pub fn new(url: &RedisUrl, settings: &settings::Redis) -> anyhow::Result<Self> {
        // It fails only if a provider has been chosen already.
        #[expect(
            deprecated,
            reason = "ring has no post-quantum key exchange, but is simple to build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let info = url.connection_info().set_tcp_settings(TcpSettings::default().set_nodelay(true));
        let file = &settings.password_file;
        let password = settings::secret_from("redis.password", &settings.password, file)?;
        let client = match &settings.ca_file {
            None => Client::open(info)?,
            Some(file) => pem::read_certificates(file)
                .map(|pem| TlsCertificates { client_tls: None, root_cert: Some(pem) })
                .and_then(|trusted| Ok(Client::build_with_tls(info, trusted)?))
                .with_context(|| format!("{} (redis.ca_file)", file.display()))?,
        };
        Ok(Self {
            url: url.clone(),
            info: client.get_connection_info().clone(),
            password: password.map(|it| RotatingSecret::from(it).following(file.clone())),
            connection: Mutex::default(),
            command_log_ins: Need::new("Redis refuses the credentials"),
            subscriber_log_ins: Need::new("Redis refuses the subscriber's credentials"),
        })
    }

    pub async fn query<T: FromRedisValue>(&self, commands: &Pipeline) -> anyhow::Result<T> {
        let attempt = async {
            let held = self.connection().clone();
            let mut connection = match held {
                Some(connection) => connection,
                None => self.connect().await?,
            };
            commands.query_async(&mut connection).await
        };
        self.in_time(&self.command_log_ins, attempt)
            .await
            .inspect_err(|_| *self.connection() = None)
    }

    pub async fn subscribe(&self, channel: &str) -> anyhow::Result<PubSub> {
        let open = async {
            let mut subscriber = self.client()?.get_async_pubsub().await?;
            subscriber.subscribe(channel).await.map(|()| subscriber)
        };
        self.in_time(&self.subscriber_log_ins, open).await
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let untimed =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        let connection =
            self.client()?.get_multiplexed_async_connection_with_config(&untimed).await?;
        Ok(self.connection().insert(connection).clone())
    }

    fn client(&self) -> RedisResult<Client> {
        let mut log_in = self.info.redis_settings().clone();
        if let Some(password) = &self.password {
            log_in = log_in.set_password(password.renew(|_| Ok(())).reveal());
        }
        Client::open(self.info.clone().set_redis_settings(log_in))
    }

    async fn in_time<T>(
        &self,
        log_ins: &Need,
        call: impl Future<Output = RedisResult<T>>,
    ) -> anyhow::Result<T> {
        let answer = timeout(TIMEOUT, call).await;
        let describe = |error: &RedisError| error.to_string().replace(char::is_control, " ");
        match &answer {
            Ok(Err(error)) if refuses_credentials(error) => {
                log_ins.handle_failure(describe(error), Instant::now());
            }
            // An outage is not a refused log-in. It ends by itself and play goes on, so the process
            // stays ready.
            _ => log_ins.handle_success(),
        }
        let cause = match answer {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) => describe(&error),
            Err(_) => format!("no answer in {TIMEOUT:?}"),
        };
        Err(anyhow!("cannot use Redis at {}: {cause}", self.url))
    }

    fn connection(&self) -> MutexGuard<'_, Option<MultiplexedConnection>> {
        self.connection.lock().expect("a panic ends the process")
    }
}

/// It goes by the text, since the library has wrapped the error if that came of a pipeline.
fn refuses_credentials(error: &RedisError) -> bool {
    let text = error.to_string();
    // The library takes any error in answer to a log-in for its refusal.
    let is_crowded = text.contains("max number of clients");
    error.kind() == ErrorKind::AuthenticationFailed && !is_crowded || text.contains("NOAUTH")
}
