//! Flags that several commands share. Each names the setting that it overrides.

use std::path::PathBuf;

use tessera_runtime::settings::{DatabaseLocation, Layers};

use crate::map_flags::MapFlags;

#[derive(clap::Args)]
pub struct ConfigFlag {
    /// Settings, in TOML. TESSERA_SECTION__KEY overrides them, and a flag overrides both
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ConfigFlag {
    pub fn layers(self) -> Layers {
        Layers::new(self.config)
    }
}

/// For all that run as part of a cluster.
#[derive(clap::Args)]
pub struct ClusterFlags {
    #[command(flatten)]
    config: ConfigFlag,
    /// Send traces to this collector, as OTLP over gRPC
    #[arg(long, value_name = "URL")]
    otlp: Option<String>,
    /// Use this redis:// or rediss:// server as the registry. TESSERA_REDIS__PASSWORD keeps its
    /// password off the command line
    #[arg(long, value_name = "URL")]
    redis: Option<String>,
    /// A file with the secret that calls between services carry. `dev` and `serve` make one if
    /// none is given: cluster-secret, in the data folder
    #[arg(long, value_name = "FILE")]
    secret_file: Option<PathBuf>,
}

impl ClusterFlags {
    pub fn layers(self) -> Layers {
        self.config
            .layers()
            .flag("--otlp", "telemetry.otlp", self.otlp)
            .flag("--redis", "redis.url", self.redis)
            .flag("--secret-file", "cluster.secret_file", self.secret_file)
    }
}

#[derive(clap::Args)]
pub struct WorldFlags {
    /// The world to run [default: the stored one, or the demo if there is none]
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
    /// Run the demo's rules on this one map
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// With --map: how many monsters are spread over it [default: 500, or fewer on a small map]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    monsters: Option<String>,
    /// Whether creatures block each other [default: as the world says]
    #[arg(long, value_name = "solid|passable")]
    bodies: Option<String>,
    /// Publish --world or --map even if that undoes a reload or a later release of the world
    #[arg(long)]
    republish: bool,
    #[command(flatten)]
    reading: MapFlags,
}

impl WorldFlags {
    pub fn over(self, layers: Layers) -> Layers {
        self.reading
            .over(layers)
            .flag("--world", "world.dir", self.world)
            .flag("--map", "world.map", self.map)
            .flag("--monsters", "world.monsters", self.monsters)
            .flag("--bodies", "world.bodies", self.bodies)
            .flag("--republish", "world.republish", self.republish.then_some("true"))
    }
}

#[derive(clap::Args)]
pub struct DatabaseFlags {
    /// Where the SQLite database lives [default: tessera-data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Use this instead: postgres://USER:PASSWORD@HOST:PORT/NAME, or an SQLite file
    #[arg(long, value_name = "URL")]
    database: Option<String>,
}

impl DatabaseFlags {
    pub fn over(self, layers: Layers) -> Layers {
        layers.flag("--data", "database.data", self.data).flag(
            "--database",
            "database.url",
            self.database,
        )
    }
}

// For the tools that open the database themselves: `audit`, `backup` and `restore`.
#[derive(clap::Args)]
pub struct DatabaseToolFlags {
    #[command(flatten)]
    database: DatabaseFlags,
    #[command(flatten)]
    config: ConfigFlag,
    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl DatabaseToolFlags {
    pub fn location(self) -> anyhow::Result<DatabaseLocation> {
        Ok(self.database.over(self.config.layers()).load()?.database.location()?)
    }
}

#[derive(clap::Args)]
pub struct PortFlags {
    /// The address of the game and web ports, to play from another machine [default: 127.0.0.1; `serve` with TLS or gateway.allow_plaintext: 0.0.0.0]
    #[arg(long, value_name = "ADDRESS")]
    bind: Option<String>,
    /// Game TCP on P, the web on P+1, and the operator API on P+2. With 0 the OS picks them [default: 7777]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    port: Option<String>,
}

impl PortFlags {
    pub fn over(self, layers: Layers) -> Layers {
        layers.flag("--bind", "gateway.bind", self.bind).flag("--port", "gateway.port", self.port)
    }
}

pub fn host_and_port(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(text.into()),
        _ => Err("expected HOST:PORT"),
    }
}
