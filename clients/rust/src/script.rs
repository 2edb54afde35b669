//! For tests: a session that is told scripted messages, on a clock that the test moves.

use std::time::{Duration, Instant};

use prost::Message;
use sha2::{Digest, Sha256};
use tessera_proto::{
    PROTOCOL_VERSION,
    client::{
        Archetype, ArchetypeKind, Area, ClientEnvelope, Enter, Faction, Item, Manifest, Map,
        ServerEnvelope, ServerMessage, Skill, SkillShape, Space, Stats, Update, ViewComplete,
        ViewReset, Welcome, client_envelope::Body as Request, server_message::Body,
    },
    frame,
};

use crate::{Content, Event, Grid, Motion, Session};

pub const YOU: u64 = 1;
/// The side of the safe area in the top left corner.
pub const SAFE_CELLS: u32 = 10;

pub struct Script {
    pub session: Session,
    origin: Instant,
}

impl Script {
    /// Welcomed, so that cluster time is the script's time.
    pub fn new() -> Self {
        let origin = Instant::now();
        let mut script = Self { session: Session::new(origin), origin };
        let welcome = Welcome { protocol_version: PROTOCOL_VERSION, ..Welcome::default() };
        script.hear(0, [Body::Welcome(welcome)]);
        script
    }

    pub fn at(&self, time_ms: u64) -> Instant {
        self.origin + Duration::from_millis(time_ms)
    }

    /// Delivers one envelope, and leaves its events to be polled.
    pub fn deliver(&mut self, time_ms: u64, bodies: impl IntoIterator<Item = Body>) {
        self.session.handle_bytes(self.at(time_ms), &framed(bodies));
    }

    pub fn hear(&mut self, time_ms: u64, bodies: impl IntoIterator<Item = Body>) -> Vec<Event> {
        self.deliver(time_ms, bodies);
        self.events()
    }

    pub fn events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.session.poll_event().unwrap()).collect()
    }

    /// Takes all that waits to be written.
    pub fn sent(&mut self) -> Vec<Request> {
        let mut bytes = self.session.outgoing();
        let envelopes = std::iter::from_fn(|| frame::take(&mut bytes, usize::MAX).unwrap());
        let sent = envelopes.map(|it| ClientEnvelope::decode(it).unwrap().body.unwrap()).collect();
        self.session.handle_written(self.session.outgoing().len());
        sent
    }
}

pub fn framed(bodies: impl IntoIterator<Item = Body>) -> Vec<u8> {
    let messages = bodies.into_iter().map(|body| ServerMessage { body: Some(body) }).collect();
    let mut bytes = Vec::new();
    frame::put(&ServerEnvelope { messages }, &mut bytes);
    bytes
}

/// One space, "field", in which a "hero" with two skills and three slots hunts a "wolf" and not a "smith".
pub fn content(grid: &Grid) -> Content {
    let map = Map {
        width: grid.width(),
        height: grid.height(),
        walkable: grid.to_bits(),
        ..Map::default()
    };
    let field = Space {
        key: "field".into(),
        map_hash: Sha256::digest(map.encode_to_vec()).to_vec(),
        safe_areas: vec![Area { x: 0, y: 0, width: SAFE_CELLS, height: SAFE_CELLS }],
        ..Space::default()
    };
    let manifest = Manifest { spaces: vec![field], ..game_data() };
    let mut content = Content::from_manifest(&manifest.encode_to_vec()).unwrap();
    content.add_map(&map.encode_to_vec()).unwrap();
    content
}

fn game_data() -> Manifest {
    let skill = |key: &str, shape: SkillShape, range_cells, cooldown_ms, mana| {
        let (key, shape) = (key.into(), shape.into());
        Skill { key, shape, range_cells, cooldown_ms, mana, ..Skill::default() }
    };
    let skills = vec![
        skill("slash", SkillShape::Strike, 1, 800, 0),
        skill("bolt", SkillShape::Arrow, 6, 2000, 5),
        Skill { for_friends: true, ..skill("mend", SkillShape::Strike, 6, 9000, 0) },
    ];
    let item = |key: &str| Item { key: key.into(), stack_max: 5, ..Item::default() };
    let bonus = Some(Stats { attack: 2, ..Stats::default() });
    let items = vec![
        item("gold"),
        item("pelt"),
        Item { health: 5, ..item("potion") },
        Item { slot: "hand".into(), bonus, stack_max: 1, ..item("sword") },
    ];
    let archetype = |key: &str, kind: ArchetypeKind| Archetype {
        key: key.into(),
        kind: kind.into(),
        ..Archetype::default()
    };
    let hero = Archetype {
        skills: vec!["slash".into(), "bolt".into()],
        faction: "players".into(),
        ..archetype("hero", ArchetypeKind::Player)
    };
    let on_ground = items.iter().map(|Item { key, .. }| Archetype {
        item: key.clone(),
        ..archetype(&format!("item:{key}"), ArchetypeKind::GroundItem)
    });
    let others = [
        archetype("wolf", ArchetypeKind::Monster),
        Archetype { faction: "players".into(), ..archetype("guard", ArchetypeKind::Monster) },
        archetype("smith", ArchetypeKind::Npc),
        archetype("vein", ArchetypeKind::Prop),
    ];
    let players =
        Faction { key: "players".into(), friendly: vec!["players".into()], ..Faction::default() };
    Manifest {
        archetypes: on_ground.chain([hero]).chain(others).collect(),
        skills,
        items,
        factions: vec![players],
        inventory_slots: 3,
        pick_up_range_cells: 2,
        trade_range_cells: 5,
        ..Manifest::default()
    }
}

pub fn snapshot(node: u64, yours: &Motion, others: &[Body]) -> Vec<Body> {
    let reset = Body::ViewReset(ViewReset {
        you: YOU,
        space: "field".into(),
        node,
        ..ViewReset::default()
    });
    [&[reset, enter(YOU, "hero", yours)], others, &[Body::ViewComplete(ViewComplete {})]].concat()
}

pub fn enter(entity: u64, archetype: &str, motion: &Motion) -> Body {
    let (archetype, motion) = (archetype.into(), Some(motion.into()));
    Body::Enter(Enter { entity, archetype, motion, properties: Vec::new() })
}

pub fn update(entity: u64, motion: &Motion) -> Body {
    Body::Update(Update { entity, motion: Some(motion.into()), properties: Vec::new() })
}
