//! Makes the copies of instanced spaces.

use super::spaces::SPACES_MAX;
use crate::{
    FileError, Portal, Sharing, Space, SpaceId, Spawner,
    content::table::{BRIEFEST, Table},
};

/// Copies share their terrain, but every zone node indexes the ground of each. This is a thousand
/// copies of 256 x 256 cells.
const COPIED_CELLS_MAX: u64 = 1 << 26;
/// As many as one data file has room for.
const COPIED_SPAWNERS_MAX: usize = 100_000;

/// A space's settings for its copies.
pub struct Instancing {
    copies: u32,
    closes_after_ms: u64,
    /// Where those settings are written.
    origin: FileError,
}

impl Instancing {
    pub fn read(space: &mut Table) -> Option<Self> {
        let copies = space.optional("instances", |it| it.whole(1..=SPACES_MAX as u32 - 1));
        let closes_after_ms = space.time("instance_empty_seconds", 60.0, BRIEFEST);
        if space.get("instances").is_none() && space.get("instance_empty_seconds").is_some() {
            let message = "`instance_empty_seconds` is only for a space with `instances`";
            space.refuse("instance_empty_seconds", message);
        }
        Some(Self { copies: copies?, closes_after_ms, origin: space.error("instances", "") })
    }

    pub fn error(&self, message: impl Into<String>) -> FileError {
        FileError { message: message.into(), ..self.origin.clone() }
    }
}

/// Appends the copies to `spaces`, and gives them their originals' spawners.
pub fn add_copies(
    instanced: &[(SpaceId, Instancing)],
    spaces: &mut Vec<Space>,
    spawners: &mut Vec<Spawner>,
) -> Result<(), FileError> {
    let (mut copied_cells, mut copied_spawners) = (0, 0);
    for (original, instancing) in instanced {
        let (original, Instancing { copies, closes_after_ms, .. }) = (*original, instancing);
        let own = Vec::from_iter(spawners.extract_if(.., |it| it.patch.space == original));
        let grid = spaces[original.index()].grid();
        copied_cells += u64::from(grid.width()) * u64::from(grid.height()) * u64::from(*copies);
        copied_spawners += own.len() * *copies as usize;
        if spaces.len() + *copies as usize > SPACES_MAX {
            let message = format!("a world has at most {SPACES_MAX} spaces, counting each copy");
            return Err(instancing.error(message));
        }
        if copied_cells > COPIED_CELLS_MAX || copied_spawners > COPIED_SPAWNERS_MAX {
            return Err(instancing.error(format!(
                "a world's copies together have at most {COPIED_CELLS_MAX} cells, \
                and {COPIED_SPAWNERS_MAX} spawners and NPCs"
            )));
        }
        spaces[original.index()].sharing = Sharing::Instanced {
            first_copy: SpaceId(spaces.len() as u32),
            copies: *copies,
            closes_after_ms: *closes_after_ms,
        };
        for number in 1..=*copies {
            let id = SpaceId(spaces.len() as u32);
            spaces.push(copy(&spaces[original.index()], original, id, number));
            for spawner in &own {
                spawners.push_mut(spawner.clone()).patch.space = id;
            }
        }
    }
    Ok(())
}

fn copy(space: &Space, original: SpaceId, id: SpaceId, number: u32) -> Space {
    let within = |portal: &Portal| match portal.to_space == original {
        true => Portal { to_space: id, ..portal.clone() },
        false => portal.clone(),
    };
    Space {
        key: format!("{}#{number}", space.key),
        sharing: Sharing::Copy { original },
        areas: space.areas.clone(),
        terrain: space.terrain.clone(),
        locked: space.locked.clone(),
        mainland: space.mainland.clone(),
        heights: Vec::new(),
        safe_areas: space.safe_areas.clone(),
        portals: space.portals.iter().map(within).collect(),
        doors: space.doors.clone(),
        entered_regions: space.entered_regions.clone(),
        ..*space
    }
}
