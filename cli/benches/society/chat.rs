//! Many members speak at once in the guild's channel, and every member must get every line.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use futures_util::future::try_join_all;
use tessera_client::{
    Client, Error, Event,
    proto::{Chat, ChatChannel, command::Action},
};

use crate::{report::Findings, yard};

const SPEAKERS: usize = 50;
const LABEL: &str = "guild";
/// A line that has not come by then counts as lost. All listen this long, so a repeat shows too.
const LISTENING: Duration = Duration::from_secs(3);

pub async fn measure(members: &mut [Client], findings: &mut Findings) -> anyhow::Result<()> {
    let has_joined =
        |it: &Client| it.view().player().is_some_and(|me| me.channels().any(|it| it == LABEL));
    let joining = members.iter_mut().map(async |member| {
        yard::wait_until(member, "a member is in the guild's channel", has_joined).await?;
        // So that no earlier message waits in front of the lines.
        anyhow::Ok(yard::idle(member, Duration::from_secs(1)).await?)
    });
    try_join_all(joining).await?;

    let (speakers, start) = (SPEAKERS.min(members.len()), Instant::now());
    for (number, speaker) in members[..speakers].iter_mut().enumerate() {
        let (text, to) = (format!("This is line {number}."), LABEL.into());
        speaker.send(Action::Chat(Chat { channel: ChatChannel::Named.into(), text, to }))?;
    }
    let heard = try_join_all(members.iter_mut().map(|it| listen(it, start + LISTENING))).await?;

    let lines = || heard.iter().flatten();
    let texts = |lines: &Vec<(String, _)>| BTreeSet::from_iter(lines.iter().map(|it| &it.0)).len();
    let (delivered, due) = (heard.iter().map(texts).sum::<usize>(), speakers * members.len());
    let last = lines().map(|(_, at)| *at - start).max().unwrap_or_default();
    findings.note(format!(
        "{speakers} of a guild of {} spoke at once. Of {due} lines, {delivered} arrived, the last after {last:.0?}.",
        members.len()
    ));
    findings.forbid("Guild chat: lines lost", due - delivered);
    findings.forbid("Guild chat: lines repeated", lines().count() - delivered);
    Ok(())
}

/// Each line's text, and when it came.
async fn listen(member: &mut Client, until: Instant) -> Result<Vec<(String, Instant)>, Error> {
    let mut lines = Vec::new();
    while let Some(event) = member.next_event_before(until).await? {
        if let Event::Chat(line) = event
            && line.label == LABEL
        {
            lines.push((line.text, Instant::now()));
        }
    }
    Ok(lines)
}
