//! How long a page takes: for a player, and for the db-worker alone.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures_util::future::try_join_all;
use tessera_client::{
    Client,
    proto::{Custom, command::Action},
};
use tessera_proto::game::PageQuery;
use tokio::time::sleep;

use crate::{
    lists::{self, List, Scale, WARES},
    panel::{self, Panel},
    rig::Rig,
};

pub const TICK: Duration = Duration::from_millis(50);
/// A script takes five requests of one name a second from each player.
const REQUEST_INTERVAL: Duration = Duration::from_millis(200);

/// Each has a reader of its own, who is the player of the same number. The guild's come first, since
/// the smallest guild has only the first few players.
pub const PAGES: [Page; 9] = [
    Page { list: List::Guild, kind: Kind::First },
    Page { list: List::Guild, kind: Kind::Deep },
    Page { list: List::Mailbox, kind: Kind::First },
    Page { list: List::Mailbox, kind: Kind::Deep },
    Page { list: List::Auction, kind: Kind::First },
    Page { list: List::Auction, kind: Kind::Deep },
    Page { list: List::Auction, kind: Kind::Search },
    Page { list: List::Leaderboard, kind: Kind::First },
    Page { list: List::Leaderboard, kind: Kind::Deep },
];

#[derive(Clone, Copy)]
pub struct Page {
    pub list: List,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    First,
    /// Another one each time, in the list's second half.
    Deep,
    Search,
}

pub struct Timing {
    /// From a client's request until it has the panel.
    pub panel: Percentiles,
    /// Of the job that reads the page's records.
    pub fetch: Percentiles,
}

#[derive(Clone, Copy)]
pub struct Percentiles {
    pub p50_ms: f64,
    pub p99_ms: f64,
}

impl Percentiles {
    fn of(mut times: Vec<Duration>) -> Self {
        times.sort();
        let at = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64();
        Self { p50_ms: 1000.0 * at(50), p99_ms: 1000.0 * at(99) }
    }
}

/// The readers all read at once. The jobs are then timed one at a time.
pub async fn time_all(
    rig: &Rig<'_>,
    scale: Scale,
    characters: &[u64],
    requests: u16,
) -> anyhow::Result<Vec<Timing>> {
    let readers = PAGES.iter().zip(rig.enter(PAGES.len() as u32).await?);
    let panels = try_join_all(readers.map(async |(page, reader)| {
        page.time_panel(reader, scale, requests).await.with_context(|| page.name())
    }));
    let mut timings = Vec::new();
    for ((page, &reader), panel) in PAGES.iter().zip(characters).zip(panels.await?) {
        timings.push(Timing { panel, fetch: page.time_fetch(rig, reader, scale, requests).await? });
    }
    Ok(timings)
}

impl Page {
    pub fn name(self) -> String {
        let kind = match self.kind {
            Kind::First => "first page",
            Kind::Deep => "deep page",
            Kind::Search => "search",
        };
        format!("`{}`, {kind}", self.list.key())
    }

    async fn time_panel(
        self,
        mut reader: Client,
        scale: Scale,
        requests: u16,
    ) -> anyhow::Result<Percentiles> {
        let mut shown = Panel::after(&mut reader, panel::open(self.list.key())).await?;
        let (mut times, mut sent) = (Vec::new(), Instant::now());
        for _ in 0..requests {
            let request = self.prepare(&mut reader, &shown, scale).await?;
            // Answers come as a tick ends. The random part puts the request at any phase of one.
            let pause = REQUEST_INTERVAL.saturating_sub(sent.elapsed());
            sleep(pause + TICK.mul_f64(fastrand::f64())).await;
            sent = Instant::now();
            shown = Panel::after(&mut reader, request).await?;
            times.push(sent.elapsed());
            ensure!(shown.row_count() > 0, "the page is empty");
        }
        reader.log_out().await?;
        Ok(Percentiles::of(times))
    }

    /// Gives the request that is to be timed.
    async fn prepare(
        self,
        reader: &mut Client,
        shown: &Panel,
        scale: Scale,
    ) -> anyhow::Result<Action> {
        let key = self.list.key();
        match self.kind {
            Kind::First if self.list == List::Guild => shown.tab("Members"),
            Kind::First => Ok(panel::open(key)),
            Kind::Search => shown.search(any_ware()),
            Kind::Deep => {
                let value = scale.deep_value(self.list).into();
                reader.request("seek", [("key", key.into()), ("value", value)]).await?;
                Ok(Action::Custom(Custom::new("open_deep", [("key", key.into())])))
            }
        }
    }

    async fn time_fetch(
        self,
        rig: &Rig<'_>,
        reader: u64,
        scale: Scale,
        requests: u16,
    ) -> anyhow::Result<Percentiles> {
        let mut times = Vec::new();
        for _ in 0..requests {
            let query = match self.kind {
                Kind::First => self.list.first_page(reader),
                Kind::Search => lists::search(any_ware()),
                Kind::Deep => {
                    let before = rig.fetch(self.list.seek(reader, scale.deep_value(self.list)));
                    PageQuery { after: before.await?.next, ..self.list.first_page(reader) }
                }
            };
            let sent = Instant::now();
            rig.fetch(query).await?;
            times.push(sent.elapsed());
        }
        Ok(Percentiles::of(times))
    }
}

fn any_ware() -> &'static str {
    WARES[fastrand::usize(..WARES.len())]
}
