//! The db-workers of a bench, as child processes with a registry and a secret of their own.

use std::{net::Ipv4Addr, process::Stdio};

use anyhow::anyhow;
use futures_util::future::{join_all, select_all};
use tessera_proto::cluster::{Member, Role};
use tessera_runtime::{
    Settings,
    grpc::Trust,
    net,
    registry::{Discovery, EmbeddedRegistry},
    store::Store,
};

use crate::{
    child::{self, Child},
    secret_files,
};

pub struct Workers {
    children: Vec<Child>,
    discovery: Discovery,
}

impl Workers {
    pub fn start(mut settings: Settings, count: u32) -> anyhow::Result<Self> {
        let listener = net::listen((Ipv4Addr::LOCALHOST, 0).into())?;
        settings.cluster.registry = Some(listener.local_addr()?);
        settings.cluster.secret = Some(secret_files::random_secret()?.into());
        EmbeddedRegistry::default().serve(listener, &Trust::load(&settings.cluster)?);
        let discovery = Discovery::open(&settings, Role::Unspecified)?;
        let program = child::own_program()?;
        let spawn = |_| Child::spawn(&program, Role::DbWorker, &settings, Stdio::null());
        Ok(Self { children: (0..count).map(spawn).collect::<Result<_, _>>()?, discovery })
    }

    /// Waits until all serve.
    pub fn connect(&self) -> impl Future<Output = Store> + use<> {
        let (discovery, count) = (self.discovery.clone(), self.children.len());
        async move {
            let all_serve = |members: Vec<&Member>| (members.len() >= count).then_some(());
            discovery.wait_until(all_serve).await;
            // Until then it polls the registry quickly.
            discovery.set_ready(true);
            Store::connect(&discovery).await
        }
    }

    /// Waits until one ends unasked.
    pub async fn failure(&mut self) -> anyhow::Error {
        let endings = self.children.iter_mut().map(|child| Box::pin(child.wait()));
        match select_all(endings).await.0 {
            Ok(status) => anyhow!("a db-worker ended ({status})"),
            Err(error) => error.into(),
        }
    }

    pub async fn stop(self) -> anyhow::Result<()> {
        join_all(self.children.into_iter().map(Child::stop)).await.into_iter().collect()
    }
}
