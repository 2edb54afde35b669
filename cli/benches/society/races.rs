//! Players on both nodes go for one item in the same tick: in the auction, and in the guild's vault.

use std::time::{Duration, Instant};

use anyhow::ensure;
use futures_util::future::try_join_all;
use tessera_client::{
    Client, Error,
    proto::{ResultCode, command::Action},
};

use crate::{
    lists::List,
    pages::TICK,
    panel::{self, Panel},
    report::Findings,
    yard,
};

/// The item of one lot, and of the vault's one stack.
pub const PRIZE: &str = "crown";
/// The lot's buy-out.
pub const PRIZE_GOLD: i64 = 1000;
const RACERS: usize = 50;
/// After its result, a racer waits this long for any change that should not come.
const AFTERMATH: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
struct Wealth {
    gold: i64,
    prizes: i64,
}

pub async fn measure(members: Vec<Client>, findings: &mut Findings) -> anyhow::Result<()> {
    let (mut racers, _onlookers) = from_both_nodes(members)?;
    let purchases = try_join_all(racers.iter_mut().map(async |racer| {
        racer.request("kit", [("gold", (PRIZE_GOLD as f64).into())]).await?;
        let search = Panel::after(racer, panel::open(List::Auction.key())).await?.search(PRIZE)?;
        Panel::after(racer, search).await?.row_button("Buy")
    }));
    let purchases = purchases.await?;
    race("One lot", &mut racers, purchases, PRIZE_GOLD, findings).await?;

    let withdrawals = try_join_all(racers.iter_mut().map(async |racer| {
        let vault = Panel::after(racer, panel::open(List::Guild.key())).await?.tab("Vault")?;
        Panel::after(racer, vault).await?.first_slot()
    }));
    let withdrawals = withdrawals.await?;
    race("One stack in the vault", &mut racers, withdrawals, 0, findings).await
}

/// The racers, as many from each node as can be, and the other members.
fn from_both_nodes(members: Vec<Client>) -> anyhow::Result<(Vec<Client>, Vec<Client>)> {
    let node = members[0].view().node();
    let (here, there): (Vec<_>, Vec<_>) =
        members.into_iter().partition(|it| it.view().node() == node);
    ensure!(!there.is_empty(), "all the members are on one zone node");
    let mut in_turn =
        Vec::from_iter([here, there].into_iter().flat_map(|it| it.into_iter().enumerate()));
    in_turn.sort_by_key(|(turn, _)| *turn);
    let mut members = in_turn.into_iter().map(|(_, member)| member);
    Ok((members.by_ref().take(RACERS).collect(), members.collect()))
}

async fn race(
    name: &str,
    racers: &mut [Client],
    presses: Vec<Action>,
    price: i64,
    findings: &mut Findings,
) -> anyhow::Result<()> {
    let (before, start) = (Vec::from_iter(racers.iter().map(wealth)), Instant::now());
    let commands = racers.iter_mut().zip(presses).map(|(racer, press)| racer.send(press));
    let (commands, sending) = (commands.collect::<Result<Vec<_>, _>>()?, start.elapsed());
    ensure!(sending < TICK, "the requests took {sending:?} to send, which is more than a tick");
    let results = racers.iter_mut().zip(commands).map(|(racer, command)| finish(racer, command));
    let codes = try_join_all(results).await?;

    let is_wrong = |((racer, before), code): ((&Client, &Wealth), &ResultCode)| {
        let as_winner = Wealth { gold: before.gold - price, prizes: before.prizes + 1 };
        wealth(racer) != if *code == ResultCode::Ok { as_winner } else { *before }
    };
    let wrong = racers.iter().zip(&before).zip(&codes).filter(|&it| is_wrong(it)).count();
    let count = |wanted| codes.iter().filter(|&&code| code == wanted).count();
    let (winners, late) = (count(ResultCode::Ok), count(ResultCode::Refused));
    findings.note(format!(
        "{name}: {} players on two nodes asked within {sending:.1?}, and {winners} got it. \
         The database refused {}, and the script told {late} that it was gone.",
        racers.len(),
        racers.len() - winners - late,
    ));
    findings.forbid(format!("{name}: winners more or fewer than one"), winners.abs_diff(1));
    findings.forbid(format!("{name}: players with the wrong gold or items"), wrong);
    Ok(())
}

async fn finish(racer: &mut Client, command: u64) -> Result<ResultCode, Error> {
    let code = match racer.outcome(command).await {
        Ok(outcome) => outcome.code,
        Err(Error::Rejected(code)) => code,
        Err(error) => return Err(error),
    };
    yard::idle(racer, AFTERMATH).await.map(|()| code)
}

fn wealth(racer: &Client) -> Wealth {
    let inventory = racer.view().inventory().expect("a player in the world has an inventory");
    let prizes = inventory.stacks.iter().filter(|stack| stack.item == PRIZE);
    Wealth { gold: inventory.gold, prizes: prizes.map(|stack| stack.count).sum() }
}
