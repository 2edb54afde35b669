//! The client of a supervisor's embedded registry.

use std::{net::SocketAddr, time::Duration};

use anyhow::anyhow;
use tessera_proto::cluster::{
    ExchangeRequest, Member, WithdrawRequest, registry_service_client::RegistryServiceClient,
};
use tonic::{Status, transport::Channel};

use super::Registry;
use crate::grpc;

const TIMEOUT: Duration = Duration::from_secs(2);

pub struct RemoteRegistry {
    address: SocketAddr,
    client: RegistryServiceClient<Channel>,
}

impl RemoteRegistry {
    pub fn new(address: SocketAddr) -> anyhow::Result<Self> {
        let client = RegistryServiceClient::new(grpc::channel(&address.to_string())?);
        Ok(Self { address, client })
    }

    fn failure(&self, status: &Status) -> anyhow::Error {
        anyhow!("cannot reach the registry at {}: {}", self.address, status.message())
    }
}

#[tonic::async_trait]
impl Registry for RemoteRegistry {
    async fn exchange(&self, member: Option<Member>) -> anyhow::Result<Vec<Member>> {
        let mut client = self.client.clone();
        let answer = grpc::within(TIMEOUT, client.exchange(ExchangeRequest { member })).await;
        Ok(answer.map_err(|status| self.failure(&status))?.members)
    }

    async fn withdraw(&self, id: String) -> anyhow::Result<()> {
        let mut client = self.client.clone();
        let answer = grpc::within(TIMEOUT, client.withdraw(WithdrawRequest { id })).await;
        answer.map(drop).map_err(|status| self.failure(&status))
    }
}
