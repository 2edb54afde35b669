//! The part of a world that clients may fetch, each piece named by its hash.

use std::{collections::BTreeMap, sync::Arc};

use prost::Message;
use sha2::{Digest, Sha256};
use tessera_proto::client::{AssetChunk, Frame, Map, Vector};
use tessera_world::{ArtFile, Rate, Space, World};

use super::manifest::manifest;

const CHUNK_BYTES: usize = 256 * 1024;
/// Added to the burst, for a download that starts again and for the assets of the last edition.
const SPARE_CHUNKS: u64 = 16;

#[derive(Default)]
pub struct Assets {
    by_hash: BTreeMap<Vec<u8>, Asset>,
    /// By the file's path, so that a sheet is hashed once however many entries show it.
    file_hashes: BTreeMap<String, Vec<u8>>,
    chunk_count: u64,
    manifest_hash: Vec<u8>,
}

enum Asset {
    Encoded(Vec<u8>),
    /// The world holds it too.
    File(Arc<ArtFile>),
}

impl Asset {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Encoded(bytes) => bytes,
            Self::File(file) => &file.bytes,
        }
    }
}

impl Assets {
    pub fn new(world: &World) -> Self {
        let mut assets = Self::default();
        let manifest = manifest(world, &mut assets);
        assets.manifest_hash = assets.add(&manifest);
        assets
    }

    pub fn manifest_hash(&self) -> &[u8] {
        &self.manifest_hash
    }

    /// One connection may fetch all assets twice without waiting, and then 1 MiB a second.
    pub fn rate(&self) -> Rate {
        Rate { burst: 2 * self.chunk_count + SPARE_CHUNKS, interval_ms: 250 }
    }

    pub fn chunk(&self, hash: &[u8], offset: u64) -> Option<AssetChunk> {
        let asset = self.by_hash.get(hash)?.bytes();
        let rest = asset.get(usize::try_from(offset).ok()?..)?;
        let data = rest[..rest.len().min(CHUNK_BYTES)].to_vec();
        Some(AssetChunk { hash: hash.to_vec(), offset, total_bytes: asset.len() as u64, data })
    }

    /// Like the next two, it gives the asset's hash.
    pub fn add(&mut self, message: &impl Message) -> Vec<u8> {
        self.insert(Asset::Encoded(message.encode_to_vec()))
    }

    pub fn add_map(&mut self, space: &Space) -> Vec<u8> {
        self.add(&map(space))
    }

    pub fn add_file(&mut self, file: &Arc<ArtFile>) -> Vec<u8> {
        if !self.file_hashes.contains_key(&file.path) {
            let hash = self.insert(Asset::File(file.clone()));
            self.file_hashes.insert(file.path.clone(), hash);
        }
        self.file_hashes[&file.path].clone()
    }

    fn insert(&mut self, asset: Asset) -> Vec<u8> {
        let (hash, chunks) =
            (Sha256::digest(asset.bytes()).to_vec(), asset.bytes().len() / CHUNK_BYTES + 1);
        if self.by_hash.insert(hash.clone(), asset).is_none() {
            self.chunk_count += chunks as u64;
        }
        hash
    }
}

fn map(space: &Space) -> Map {
    let (grid, heights) = (space.grid(), &space.heights);
    let vector = |[x, y, z]: [f64; 3]| Some(Vector { x, y, z });
    let previous = [0].iter().chain(heights);
    Map {
        width: grid.width(),
        height: grid.height(),
        walkable: grid.to_bits(),
        height_steps: heights.iter().zip(previous).map(|(height, last)| height - last).collect(),
        frame: space.frame.map(|frame| Frame {
            origin: vector(frame.origin),
            column: vector(frame.column),
            row: vector(frame.row),
            up: vector(frame.up),
        }),
    }
}

#[test]
fn clients_get_a_mesh_with_its_heights_and_its_place_in_the_scene() {
    let files = [
        ("world.toml", "spaces.ramp = { cell_size = 2, agent_radius = 0 }"),
        ("classes.toml", "[hero]"),
        ("maps/ramp.obj", "v 10 5 0\nv 10 5 2\nv 16 8 2\nv 16 8 0\nf 1 2 3 4"),
    ];
    let files = files.map(|(name, text)| (name.into(), text.into()));
    let world = World::load(&tessera_world::content::Content::from_files(files.into())).unwrap();
    let Map { height_steps, frame, .. } = map(&world.spaces[0]);
    assert_eq!(height_steps, [64, 128, 128]);
    let Frame { origin, column, row, up } = frame.unwrap();
    assert_eq!(
        [origin, column, row, up].map(|it| it.map(|Vector { x, y, z }| [x, y, z]).unwrap()),
        [[-10.0, 5.0, 0.0], [-2.0, 0.0, 0.0], [0.0, 0.0, 2.0], [0.0, 2.0, 0.0]]
    );
}
