//! The economy of `economy.luau`: no ring, refinement, lot or letter is lost or doubled. What must
//! exist follows from what the clients were told alone.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    client::{Attributes, Custom, ResultCode, ScriptValue, Stack, command::Action},
    game::{Container, PageQuery},
};

use super::{ACTORS, Simulation, Tally, books::Books};

const RING: &str = "ring";

#[derive(Default)]
pub struct Economy {
    /// Ids count up from 1.
    last_id: u64,
    /// These go by the ids of the requests that made them.
    rings: BTreeMap<u64, Ring>,
    lots: BTreeSet<u64>,
    letters: BTreeSet<u64>,
    sales: u64,
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Ring {
    plus: u64,
    /// A character.
    bound_to: Option<u64>,
}

impl Economy {
    pub fn request(&mut self, name: &str, mut fields: Vec<(&str, ScriptValue)>) -> Action {
        self.last_id += 1;
        fields.push(("id", (self.last_id as f64).into()));
        Action::Custom(Custom::new(name, fields))
    }

    /// With the result that a client was told.
    pub fn acknowledge(
        &mut self,
        character: u64,
        request: &Custom,
        code: ResultCode,
        (books, tally): (&mut Books, &mut Tally),
    ) {
        tally.lost_races += u64::from(code == ResultCode::Changed);
        if code != ResultCode::Ok {
            return;
        }
        let number = |name| whole(request.fields.get(name));
        match &request.name[..] {
            "forge" => {
                self.rings.entry(number("id")).or_default();
                books.add(RING, 1);
            }
            "refine" => {
                let ring = self.rings.entry(number("ring")).or_default();
                ring.plus += 1;
                if request.fields["binds"].as_flag() == Some(true) {
                    let first = *ring.bound_to.get_or_insert(character);
                    assert_eq!(first, character, "a bound ring changed hands: {request:?}");
                }
                books.add("gold", -1);
                tally.refinements += 1;
            }
            "withdraw" => tally.withdrawals += 1,
            "sell" => _ = self.lots.insert(number("id")),
            name @ ("mail" | "buy") => {
                self.letters.insert(number("id"));
                self.sales += u64::from(name == "buy");
                (tally.letters, tally.sales) = (self.letters.len() as u64, self.sales);
            }
            _ => {}
        }
    }
}

impl Simulation {
    pub(super) fn economic_request(&mut self, actor: usize) -> Option<Action> {
        let (rng, stacks) = (&mut self.rng, &self.actors[actor].inventory.stacks);
        let rings = Vec::from_iter(stacks.iter().filter(|it| it.item == RING));
        let ring = rng.choice(rings);
        let stack = ring.filter(|_| rng.bool()).or(rng.choice(stacks));
        let stack = stack.map(|it| ("stack", ScriptValue::entity(it.id)));
        let is_shared = ("is_shared", (rng.u32(..3) > 0).into());
        let (name, fields) = match (rng.u32(..16), ring) {
            (..5, None) => ("forge", vec![]),
            (..5, Some(ring)) => {
                let id = ring_of(ring.attributes.as_ref(), 0).0 as f64;
                ("refine", vec![("ring", id.into()), ("binds", rng.bool().into())])
            }
            (5..7, _) => ("deposit", vec![stack?, is_shared]),
            (7..10, _) => ("withdraw", vec![is_shared]),
            (10, _) => {
                ("mail", vec![("to", self.actors[rng.usize(..ACTORS)].name.as_str().into())])
            }
            (11..15, _) => ("sell", vec![stack?]),
            _ => ("buy", vec![]),
        };
        Some(self.economy.request(name, fields))
    }

    /// For a cluster whose clients have all been answered.
    pub(super) fn await_letters(&mut self) {
        let letters = self.records("letters");
        let ids = letters.keys().map(|id| id.parse().expect("a letter's key is its id"));
        assert_eq!(BTreeSet::from_iter(ids), self.economy.letters, "letters stored, and sent");

        let mut unopened = self.economy.letters.clone();
        self.wait_until("every letter's hook has emptied it", |it| {
            unopened.retain(|id| it.cluster.fetch_container(&format!("letter/{id}")).is_some());
            unopened.is_empty()
        });
        self.wait_until("each actor has had each of its letters once", |it| {
            it.actors.iter().all(|actor| {
                let to = ScriptValue::entity(actor.character);
                let own = it.economy.letters.iter().filter(|id| letters[&id.to_string()] == to);
                let player = it.cluster[actor.who].mirror.player();
                whole(player.and_then(|it| it.scripted("letter_ids"))) == own.sum::<u64>()
            })
        });
    }

    /// All that any request could have made, even one that was said to be refused.
    pub(super) fn containers(&mut self) -> Vec<Container> {
        let banks = self.actors.iter().map(|actor| format!("bank/{}", actor.character));
        let numbered = |id| ["lot", "letter"].map(|kind| format!("{kind}/{id}"));
        let names =
            banks.chain(["vault".into()]).chain((1..=self.economy.last_id).flat_map(numbered));
        self.cluster.fetch_containers(names)
    }

    /// For a cluster at rest.
    pub(super) fn check_economy(&mut self) {
        let containers = self.containers();
        self.check_rings(&containers);

        let is_lot = |it: &&Container| it.name.starts_with("lot/");
        let lots = BTreeSet::from_iter(containers.iter().filter(is_lot).map(|it| &it.name));
        assert_eq!(
            lots,
            BTreeSet::from_iter(self.records("lots").keys()),
            "lots, and their records"
        );
        let counts = self.counts();
        let [sold, expired] = ["sold", "expired"].map(|key| counts.get(key).copied().unwrap_or(0));
        assert_eq!(sold, self.economy.sales, "sales counted, and told");
        let listed = self.economy.lots.len() as u64;
        assert_eq!(lots.len() as u64 + sold + expired, listed, "lots that are or were, and listed");
    }

    fn check_rings(&mut self, containers: &[Container]) {
        let mut found = Vec::new();
        let mut note = |stacks: &[Stack], holder: u64| {
            let rings = stacks.iter().filter(|it| it.item == RING);
            found.extend(rings.map(|it| ring_of(it.attributes.as_ref(), holder)));
        };
        self.actors.iter().for_each(|actor| note(&actor.inventory.stacks, actor.character));
        containers.iter().for_each(|container| note(&container.stacks, container.owner));
        let dropped = self.heaps.lying_or_expired().filter(|it| it.item == RING);
        found.extend(dropped.map(|it| ring_of(it.attributes.as_ref(), 0)));
        found.sort_by_key(|(id, _)| *id);
        let found = Vec::from_iter(found.iter().map(|(id, ring)| (id, ring)));
        assert_eq!(found, Vec::from_iter(&self.economy.rings), "rings found, and told");
    }

    /// The table `counts`.
    pub(super) fn counts(&mut self) -> BTreeMap<String, u64> {
        let counts = self.records("counts").into_iter();
        counts.map(|(key, value)| (key, whole(value.get("count")))).collect()
    }

    fn records(&mut self, table: &str) -> BTreeMap<String, ScriptValue> {
        let mut query = PageQuery { table: table.into(), limit: 100, ..PageQuery::default() };
        let mut all = BTreeMap::new();
        loop {
            let page = self.cluster.fetch_page(query.clone());
            all.extend(page.records.into_iter().map(|it| (it.key, it.value.unwrap_or_default())));
            if page.next.is_empty() {
                return all;
            }
            query.after = page.next;
        }
    }
}

/// With its id. `holder` is a character, or 0 for the world.
fn ring_of(attributes: Option<&Attributes>, holder: u64) -> (u64, Ring) {
    let Attributes { data, bound, .. } = attributes.expect("every ring has attributes");
    let field = |name| whole(data.as_ref().and_then(|it| it.get(name)));
    (field("id"), Ring { plus: field("plus"), bound_to: bound.then_some(holder) })
}

/// 0 if it is absent.
fn whole(value: Option<&ScriptValue>) -> u64 {
    value.and_then(ScriptValue::as_number).unwrap_or(0.0) as u64
}
