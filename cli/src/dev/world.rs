//! The world that a supervisor runs: the one that it was given, or the one that is stored.

use anyhow::{Context, ensure};
use prost::Message;
use tessera_db_worker::{Database, Publishing};
use tessera_proto::stored;
use tessera_runtime::{Settings, settings::SettingError};
use tessera_world::{World, content::Content};

use super::Mode;
use crate::world_source;

/// The files that the settings name, or else the demo. They have passed their check.
pub struct Given {
    pub content: Content,
    zone_count: u64,
    publishing: Publishing,
}

impl Given {
    pub fn read(settings: &Settings, mode: Mode, watches: bool) -> anyhow::Result<Self> {
        let content = world_source::read(settings)?;
        let zone_count = count_zones(&world_source::load(&content)?);
        let publishing = match mode {
            _ if !settings.world.is_named() => Publishing::OverDemo,
            _ if settings.world.republish || watches => Publishing::Always,
            // A developer goes back and forth between versions of a world.
            Mode::Dev => Publishing::IfChanged,
            Mode::Serve => Publishing::IfNew,
        };
        Ok(Self { content, zone_count, publishing })
    }

    /// Publishes it if that is due. Gives the number of zones in the world that will run.
    pub fn start(&self, settings: &Settings) -> anyhow::Result<u64> {
        let mut database = Database::open(&settings.database.location()?)?;
        let (files, is_demo) = (self.content.files().clone(), !settings.world.is_named());
        if database.start_with(&stored::Content { files }, self.publishing, is_demo)? {
            return Ok(self.zone_count);
        }
        let alters_stored = "world.bodies (--bodies) cannot change the world that the database \
            holds: name its files with --world, or use another --data";
        ensure!(!is_demo || settings.world.bodies.is_none(), SettingError(alters_stored.into()));
        let (_, bytes) = database.content()?.context("the database holds no world")?;
        let content = Content::from_files(stored::Content::decode(bytes)?.files);
        let world = World::load(&content)
            .context("the world in the database cannot be loaded; name another with --world")?;
        Ok(count_zones(&world))
    }
}

fn count_zones(world: &World) -> u64 {
    world.spaces.iter().map(|space| u64::from(space.placed_zones())).sum()
}
