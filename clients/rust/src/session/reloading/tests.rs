use prost::Message;
use sha2::{Digest, Sha256};
use tessera_proto::{
    PROTOCOL_VERSION,
    client::{
        Entered, FetchAsset, ListCharacters, Manifest, Map, Refused, ResumeToken, Space, ViewReset,
        Welcome, server_message::Body,
    },
};

use super::*;
use crate::{
    Cell, Grid, Motion,
    script::{Script, YOU, enter, snapshot},
};

const CHUNK_BYTES: usize = 4;
/// Each edition's maps: of the field, and of another space.
const FIRST: [&str; 2] = ["...#", "."];
const SECOND: [&str; 2] = ["..#.", "."];
const THIRD: [&str; 2] = ["..#.", ".."];

fn hash(asset: &[u8]) -> Vec<u8> {
    Sha256::digest(asset).to_vec()
}

/// Each with a name: the manifest, and then the maps.
fn assets(rows: [&'static str; 2]) -> Vec<(&'static str, Vec<u8>)> {
    let maps = rows.map(|row| {
        let (width, walkable) = (row.len() as u32, Grid::from_ascii(row).to_bits());
        (row, Map { width, height: 1, walkable, ..Map::default() }.encode_to_vec())
    });
    let spaces = ["field", "cave"].into_iter().zip(&maps).map(|(key, (_, map))| Space {
        key: key.into(),
        map_hash: hash(map),
        ..Space::default()
    });
    let manifest = Manifest { spaces: spaces.collect(), ..Manifest::default() }.encode_to_vec();
    [("manifest", manifest)].into_iter().chain(maps).collect()
}

fn resting_at(x: i32) -> Motion {
    Motion::resting(0, Cell::new(x, 0).centre(), 0)
}

/// A player in the field, and a gateway that has only its newest assets.
struct Play {
    script: Script,
    assets: Vec<(&'static str, Vec<u8>)>,
    /// Assets that were sent whole, refusals, and the session's events about content.
    story: Vec<&'static str>,
    last_entity: u64,
}

impl Play {
    fn new() -> Self {
        let mut play =
            Self { script: Script::new(), assets: Vec::new(), story: Vec::new(), last_entity: YOU };
        play.join(FIRST, 1);
        play.script.session.fetch_content().unwrap();
        assert_eq!(play.serve(), ["manifest", "...#", ".", "changed"]);
        play
    }

    fn join(&mut self, rows: [&'static str; 2], edition: u64) {
        self.assets = assets(rows);
        let (protocol_version, content_hash) = (PROTOCOL_VERSION, hash(&self.assets[0].1));
        let welcome = Welcome { protocol_version, content_hash, edition, ..Welcome::default() };
        let resume = Some(ResumeToken::default());
        self.hear([Body::Welcome(welcome), Body::Entered(Entered { character: None, resume })]);
        self.reset(edition);
    }

    fn reset(&mut self, edition: u64) {
        let mut bodies = snapshot(1, &resting_at(0), &[]);
        let space = "field".into();
        bodies[0] = Body::ViewReset(ViewReset { you: YOU, space, edition, ..ViewReset::default() });
        self.hear(bodies);
    }

    fn reload(&mut self, rows: [&'static str; 2], edition: u64) {
        self.assets = assets(rows);
        let content_hash = hash(&self.assets[0].1);
        self.hear([Body::ContentChanged(ContentChanged { content_hash, edition })]);
    }

    fn hear(&mut self, bodies: impl IntoIterator<Item = Body>) {
        let events = self.script.hear(0, bodies);
        self.story.extend(events.iter().filter_map(|event| match event {
            Event::ContentChanged => Some("changed"),
            Event::ContentFailed { .. } => Some("failed"),
            Event::Reply(Reply::AssetChunk(_) | Reply::Refused(_)) => Some("reply"),
            Event::Violation(violation) => panic!("{violation}"),
            _ => None,
        }));
    }

    /// Answers the fetches that have been sent, and gives whether there were any.
    fn answer(&mut self) -> bool {
        let mut has_answered = false;
        for request in self.script.sent() {
            if let Request::FetchAsset(fetch) = request {
                let answer = self.chunk(fetch);
                self.hear([answer]);
                has_answered = true;
            }
        }
        has_answered
    }

    fn chunk(&mut self, FetchAsset { hash: wanted, offset }: FetchAsset) -> Body {
        let Some((name, asset)) = self.assets.iter().find(|(_, it)| hash(it) == wanted) else {
            self.story.push("gone");
            return Body::Refused(Refused {
                reason: Refusal::NoSuchAsset.into(),
                detail: "".into(),
            });
        };
        let (rest, total_bytes) = (&asset[offset as usize..], asset.len() as u64);
        self.story.extend((rest.len() <= CHUNK_BYTES).then_some(name));
        let data = rest.iter().take(CHUNK_BYTES).copied().collect();
        Body::AssetChunk(AssetChunk { hash: wanted, offset, total_bytes, data })
    }

    fn serve_until(&mut self, asset: &str) {
        while self.story.last() != Some(&asset) {
            assert!(self.answer());
        }
    }

    fn serve(&mut self) -> Vec<&'static str> {
        while self.answer() {}
        std::mem::take(&mut self.story)
    }

    #[track_caller]
    fn check_holds(&self, rows: [&str; 2]) {
        let maps = self.script.session.content().unwrap().maps().map(|(_, it)| Grid::clone(it));
        assert_eq!(Vec::from_iter(maps), rows.map(Grid::from_ascii));
    }

    /// The cells of the field in which an entity would be a violation.
    fn checked_walls(&mut self) -> Vec<i32> {
        let is_violation = |&x: &i32| {
            self.last_entity += 1;
            let events = self.script.hear(0, [enter(self.last_entity, "dragon", &resting_at(x))]);
            matches!(events.last(), Some(Event::Violation(_)))
        };
        (0..4).filter(is_violation).collect()
    }
}

#[test]
fn only_what_changed_is_fetched_and_it_takes_effect_at_once() {
    let mut play = Play::new();
    play.reload(SECOND, 2);
    play.serve_until("manifest");
    play.check_holds(FIRST);
    assert_eq!(play.serve(), ["manifest", "..#.", "changed"]);
    play.check_holds(SECOND);
    assert!(play.script.session.view().is_passable(Cell::new(3, 0)));
}

#[test]
fn walls_are_checked_only_in_a_view_of_their_edition() {
    let mut play = Play::new();
    play.reload(SECOND, 2);
    assert_eq!(play.checked_walls(), [3]);
    play.serve();
    assert_eq!(play.checked_walls(), [0; 0], "the view is behind");
    play.reset(2);
    assert_eq!(play.checked_walls(), [2]);
    play.reset(3);
    assert_eq!(play.checked_walls(), [0; 0], "the view is ahead");
    play.reload(SECOND, 3);
    assert_eq!((play.serve(), play.checked_walls()), (vec![], vec![2]), "only scripts changed");
}

#[test]
fn a_second_reload_at_any_moment_of_the_first_ends_on_the_second() {
    for (last, chunks) in [FIRST, THIRD].into_iter().flat_map(|it| (0..30).map(move |n| (it, n))) {
        let mut play = Play::new();
        play.reload(SECOND, 2);
        (0..chunks).for_each(|_| _ = play.answer());
        play.reload(last, 3);
        let story = play.serve();
        play.check_holds(last);
        assert!(!story.contains(&"failed") && !story.contains(&"reply"), "{story:?}");
        play.reset(3);
        assert_eq!(play.checked_walls(), [last[0].find('#').unwrap() as i32]);
    }
}

#[test]
fn the_applications_own_fetches_get_their_own_answers() {
    let mut play = Play::new();
    let fetch = || Request::FetchAsset(FetchAsset::default());
    play.script.session.request(fetch()).unwrap();
    play.reload(SECOND, 2);
    play.script.session.request(fetch()).unwrap();
    assert_eq!(play.serve(), ["gone", "reply", "gone", "reply", "manifest", "..#.", "changed"]);
}

#[test]
fn a_rate_refusal_goes_to_the_applications_own_request() {
    let mut play = Play::new();
    play.script.session.request(Request::ListCharacters(ListCharacters {})).unwrap();
    play.reload(SECOND, 2);
    let reason = Refusal::TooManyAttempts.into();
    play.hear([Body::Refused(Refused { reason, detail: "".into() })]);
    assert_eq!(play.serve(), ["reply", "manifest", "..#.", "changed"]);
}

#[test]
fn content_from_an_earlier_visit_spares_the_maps_that_are_the_same() {
    let mut play = Play::new();
    let earlier = play.script.session.content().unwrap().clone();
    play.script = Script::new();
    play.script.session.use_content(&earlier);
    assert!(!play.answer(), "it is not yet logged in");
    play.join(SECOND, 2);
    assert_eq!(play.serve(), ["manifest", "..#.", "changed"]);
}
