//! Where a supervisor's settings come from: its flags, and its command's own defaults.

use std::net::Ipv4Addr;

use tessera_runtime::{
    Settings,
    settings::{Gateway, HOW_TO_GO_PUBLIC, Layers},
};

use crate::flags::{ClusterFlags, DatabaseFlags, PortFlags, WorldFlags};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Mode {
    Dev,
    Serve,
}

impl Mode {
    /// Reads the settings, over this command's own defaults.
    pub fn load(self, layers: Layers) -> anyhow::Result<Settings> {
        let mut settings = self.defaults(layers).load()?;
        let gateway = &mut settings.gateway;
        match self {
            // A developer who gives an address means it, and is only warned.
            Self::Dev => gateway.allow_plaintext |= gateway.exposes_plaintext(),
            Self::Serve if gateway.may_be_public() => {
                gateway.bind.get_or_insert(Ipv4Addr::UNSPECIFIED.into());
            }
            Self::Serve => {}
        }
        Ok(settings)
    }

    fn defaults(self, layers: Layers) -> Layers {
        match self {
            Self::Dev => layers
                .default_to("gateway.guests", true)
                .default_to("gateway.exempt_loopback", true)
                .default_to("gateway.show_zones", true)
                .default_to("gateway.admin_open", true),
            Self::Serve => layers,
        }
    }

    /// Warns if the game is more exposed than is safe, or less reachable than the operator may
    /// expect.
    pub fn warn_of_reach(self, gateway: &Gateway) {
        match self {
            Self::Dev if gateway.exposes_plaintext() => tracing::warn!(
                "other machines can reach the game without TLS, so passwords cross the network in \
                 the clear. For real players use `tessera serve`, which needs TLS or \
                 gateway.allow_plaintext"
            ),
            Self::Serve if gateway.bind.is_none() => tracing::warn!(
                "only this machine can play, since there is no TLS. To listen on every address, \
                 {HOW_TO_GO_PUBLIC}"
            ),
            _ => {}
        }
    }
}

#[derive(clap::Args)]
pub struct SupervisorFlags {
    #[command(flatten)]
    world: WorldFlags,
    /// How many zone nodes share the world [default: 2]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    zone_nodes: Option<String>,
    /// How many gateways run. Each further one takes the next three ports [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    gateways: Option<String>,
    #[command(flatten)]
    ports: PortFlags,
    #[command(flatten)]
    database: DatabaseFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl SupervisorFlags {
    pub fn layers(self) -> Layers {
        let layers = self
            .cluster
            .layers()
            .flag("--zone-nodes", "supervisor.zone_nodes", self.zone_nodes)
            .flag("--gateways", "supervisor.gateways", self.gateways);
        self.world.over(self.ports.over(self.database.over(layers)))
    }
}
