//! Which children run, and with what settings.

use std::net::SocketAddr;

use tessera_proto::cluster::{Member, Role};
use tessera_runtime::{
    Settings,
    settings::{PORTS_PER_GATEWAY, SettingError, Within},
};

pub struct Plan {
    pub children: Vec<ChildPlan>,
}

pub struct ChildPlan {
    pub role: Role,
    pub settings: Settings,
}

impl Plan {
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let child = |role| {
            let mut settings = settings.clone();
            settings.cluster.listen.set_port(0);
            // The supervisor has already published the world.
            (settings.world, settings.map) = Default::default();
            ChildPlan { role, settings }
        };
        let mut children = vec![child(Role::DbWorker), child(Role::PathfindNode)];
        children.extend((0..settings.supervisor.zone_nodes.0).map(|_| child(Role::ZoneNode)));
        for index in 0..settings.supervisor.gateways.0 {
            let mut gateway = child(Role::Gateway);
            let ports = &mut gateway.settings.gateway;
            ports.port = shift(ports.port, index)?;
            ports.web_port = ports.web_port.map(|port| shift(port, index)).transpose()?;
            ports.admin_port = ports.admin_port.map(|port| shift(port, index)).transpose()?;
            children.push(gateway);
        }
        for (offset, child) in (1..).zip(&mut children) {
            child.move_probes(offset)?;
        }
        Ok(Self { children })
    }

    pub fn public_addresses(&self) -> impl Iterator<Item = SocketAddr> {
        let gateways = self.children.iter().filter(|child| child.role == Role::Gateway);
        gateways
            .map(|child| &child.settings.gateway)
            .flat_map(|it| [it.game_address(), it.web_address(), it.admin_address()])
    }
}

/// The port of the gateway with this index, from the first one's.
fn shift<const MAX: u32>(port: Within<0, MAX>, index: u32) -> Result<Within<0, MAX>, SettingError> {
    match port.0 + index * u32::from(PORTS_PER_GATEWAY) {
        _ if port.0 == 0 => Ok(port),
        shifted if shifted <= MAX => Ok(Within(shifted)),
        _ => Err(SettingError(format!(
            "gateway.port (--port) leaves no room for gateway {} of --gateways",
            index + 1
        ))),
    }
}

impl ChildPlan {
    /// The supervisor has the port of `telemetry.listen`, and its children the next ones.
    fn move_probes(&mut self, offset: u16) -> Result<(), SettingError> {
        if let Some(probes) = self.settings.telemetry.listen.as_mut().filter(|it| it.port() != 0) {
            let no_room = || SettingError("telemetry.listen leaves no port for each child".into());
            probes.set_port(probes.port().checked_add(offset).ok_or_else(no_room)?);
        }
        Ok(())
    }

    /// Records what the first run chose, so that a restart uses the same.
    pub fn settle(&mut self, member: &Member) {
        // Clients know the ports, even if the OS picked them.
        let addresses = [&member.address, &member.web_address, &member.admin_address];
        if let [Ok(game), Ok(web), Ok(admin)] = addresses.map(|it| it.parse::<SocketAddr>()) {
            self.settings.gateway.port = Within(game.port().into());
            self.settings.gateway.web_port = Some(Within(web.port().into()));
            self.settings.gateway.admin_port = Some(Within(admin.port().into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ports(first: u32, gateways: u32) -> Result<Vec<u16>, SettingError> {
        let mut settings = Settings::default();
        (settings.gateway.port, settings.supervisor.gateways) = (Within(first), Within(gateways));
        let plan = Plan::new(&settings)?;
        Ok(plan.public_addresses().map(|address| address.port()).collect())
    }

    #[test]
    fn the_children_serve_probes_on_the_ports_after_the_supervisor() {
        let probes = |first| {
            let mut settings = Settings::default();
            settings.telemetry.listen = Some(([127, 0, 0, 1], first).into());
            let children = Plan::new(&settings).ok()?.children.into_iter();
            children
                .map(|child| Some(child.settings.telemetry.listen?.port()))
                .collect::<Option<Vec<_>>>()
        };
        assert_eq!(probes(9100), Some(vec![9101, 9102, 9103, 9104, 9105]));
        assert_eq!(probes(0), Some(vec![0; 5]));
        assert_eq!(probes(65531), None);
    }

    #[test]
    fn each_further_gateway_takes_the_next_three_ports() {
        assert_eq!(ports(7777, 2), Ok(Vec::from_iter(7777..=7782)));
        assert_eq!(ports(0, 2), Ok(vec![0; 6]));
        assert_eq!(ports(65530, 2), Ok(Vec::from_iter(65530..=65535)));
        assert!(ports(65531, 2).unwrap_err().0.contains("no room for gateway 2"));
    }
}
