//! `--watch`: reloads the world when its files are saved.

use std::{
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use hyper::body::Bytes;
use tessera_proto::cluster::{Member, Role};
use tessera_runtime::{
    Settings,
    registry::Discovery,
    store::{PublishError, Store},
};
use tessera_world::{FileError, content::Content};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::stamps::Stamps;
use crate::{
    reload::{Report, TIMEOUT_SECONDS},
    world_source::{self, WorldErrors},
};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// A save may take several writes, and an editor may save several files. So the world's files
/// must be left alone for this long.
const SETTLE: Duration = Duration::from_millis(200);
const RETRY_DELAY: Duration = Duration::from_secs(2);

/// A world that has passed its check, encoded, or else its errors.
type Save = Result<Bytes, WorldErrors>;
type Reading = Result<Content, FileError>;

/// `running` is what the cluster started with. Of saves made during a reload, the last follows it.
pub async fn reload_on_save(settings: Settings, running: Content, discovery: &Discovery) -> ! {
    let (sender, mut saves) = watch::channel(Ok(Bytes::new()));
    // The thread ends when this does.
    let (_leash, leash) = mpsc::channel::<()>();
    let waited = move |pause| leash.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
    thread::spawn(move || find_saves(&settings, running, waited, |it| drop(sender.send(it))));
    let store = Store::connect(discovery).await;
    loop {
        saves.changed().await.expect("the thread outlives this");
        let save: Save = saves.borrow_and_update().clone();
        let report = match save {
            Err(faulty) => Report::refused(faulty),
            Ok(content) => match store.publish(content).await {
                Ok(edition) => Report::published(edition, await_edition(discovery, edition).await),
                Err(PublishError::Refused(errors)) => Report::refused(WorldErrors::parse(&errors)),
                Err(error) => {
                    tracing::warn!("{error}; trying again");
                    sleep(RETRY_DELAY).await;
                    saves.mark_changed();
                    continue;
                }
            },
        };
        // A closed standard output must not stop the cluster.
        let _ = report.print();
    }
}

/// Returns the services that do not run the edition in time.
async fn await_edition(discovery: &Discovery, edition: u64) -> Vec<String> {
    let is_behind = |member: &Member| {
        member.role() != Role::DbWorker
            && member.load.as_ref().is_none_or(|it| it.edition < edition)
    };
    let mut behind = vec!["perhaps all, as the registry does not answer".into()];
    let poll = async {
        loop {
            if let Ok(members) = discovery.refresh().await {
                behind = Vec::from_iter(members.into_iter().filter(is_behind).map(|it| it.id));
                if behind.is_empty() {
                    return;
                }
            }
            sleep(POLL_INTERVAL).await;
        }
    };
    let _ = timeout(Duration::from_secs(TIMEOUT_SECONDS.into()), poll).await;
    behind
}

/// Compares the files' contents, so an editor's own files and a save that changes nothing cause no
/// reload.
fn find_saves(
    settings: &Settings,
    running: Content,
    mut waited: impl FnMut(Duration) -> bool,
    mut found: impl FnMut(Save),
) {
    let mut known = Vec::from_iter(running.files().keys().cloned());
    let (mut last, mut seen): (Reading, _) = (Ok(running), None);
    while waited(POLL_INTERVAL) {
        let mut stamps = stamp_known(settings, &known);
        if let Some(folder) = &settings.world.dir {
            stamps.add_folder(folder, &settings.database.data);
        }
        if seen.as_ref() == Some(&stamps) {
            continue;
        }
        let reading = world_source::read(settings);
        if !is_same(&reading, &last) {
            if let Ok(content) = &reading {
                known = Vec::from_iter(content.files().keys().cloned());
            }
            // A file that is written again and again reads as empty much of the time.
            let own = stamp_known(settings, &known);
            if !waited(SETTLE)
                || !is_same(&reading, &world_source::read(settings))
                || own != stamp_known(settings, &known)
            {
                continue;
            }
            found(judge(reading.clone()));
            last = reading;
        } else if let (Ok(now), Ok(before)) = (&reading, &last)
            && now.strays() != before.strays()
        {
            // Warn of a misnamed file, or its author would wait for a reload that never comes.
            crate::tool::warn(now.strays());
            last = reading;
        }
        seen = Some(stamps);
    }
}

fn judge(reading: Reading) -> Save {
    let content = reading?;
    world_source::load(&content)?;
    Ok(world_source::encode(content))
}

fn is_same(one: &Reading, other: &Reading) -> bool {
    one.as_ref().map(Content::files) == other.as_ref().map(Content::files)
}

/// They may lie outside the folder, as a shared tileset does.
fn stamp_known(Settings { world, .. }: &Settings, known: &[String]) -> Stamps {
    let folder = world.dir.as_deref().or_else(|| world.map.as_deref()?.parent());
    let mut stamps = Stamps::default();
    known.iter().for_each(|path| stamps.add_file(folder.unwrap_or(Path::new("")).join(path)));
    stamps
}

#[cfg(test)]
mod tests {
    use std::{fs, time::UNIX_EPOCH};

    use prost::Message;
    use tessera_proto::stored;

    use super::*;

    /// Each pause has the next write, until they run out. Gives `items.toml` of each save found.
    fn saves(writes: &[(&str, &str)]) -> Vec<String> {
        let (folder, mut seconds) = (tempfile::tempdir().unwrap(), 0);
        let mut write = |(path, text): (&str, &str)| {
            let path = folder.path().join(path);
            fs::write(&path, text).unwrap();
            seconds += 1;
            let file = fs::File::options().write(true).open(path).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        };
        write(("world.toml", "spaces.a.map = 'a.map'"));
        write(("a.map", "type octile\nheight 1\nwidth 1\nmap\n."));
        write(("classes.toml", "[hero]"));
        write(("items.toml", "[old]"));
        let mut settings = Settings::default();
        settings.world.dir = Some(folder.path().into());
        let mut pauses = writes.iter().copied().map(Some).chain([None; 6]);
        let waited = |_| pauses.next().map(|it| it.map(&mut write)).is_some();
        let mut found = Vec::new();
        find_saves(&settings, world_source::read(&settings).unwrap(), waited, |save| {
            let files = stored::Content::decode(save.unwrap()).unwrap().files;
            found.push(String::from_utf8_lossy(&files["items.toml"]).into_owned());
        });
        found
    }

    #[test]
    fn a_burst_of_writes_is_one_save() {
        let writes = ["", "", "[ne", "[ne", "", "[new]"].map(|text| ("items.toml", text));
        assert_eq!(saves(&writes), ["[new]"]);
    }

    #[test]
    fn other_files_neither_make_a_save_nor_hold_one_up() {
        assert_eq!(saves(&[("items.toml~", "[new]"), ("items.toml", "[old]")]), [""; 0]);
        let (log, items) = (("dev.log", "a line"), |text| ("items.toml", text));
        assert_eq!(saves(&[items("[one]"), log, log, items("[two]")]), ["[one]", "[two]"]);
    }
}
