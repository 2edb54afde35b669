//! What actors do in the seeds with `creatures.luau`, and the checks of its transactions: a vein
//! gives ore once, and a lesson takes effect with its price.

use std::collections::{BTreeMap, BTreeSet};

use tessera_client::Entity;
use tessera_proto::client::{
    Chat, ChatChannel, Event, Interact, MoveTo, PropertyKey, ResultCode, UseSkill, command::Action,
    event, property::Value, server_message::Body, use_skill::Aim,
};

use super::{
    ACTORS, Simulation, Tally,
    books::Books,
    random_actions::{UNDECIDED_MAX, nearby, operation, request},
};

/// In a race, all who see a vein reach for it in the same tick.
const TICKS_PER_RACE: u32 = 20;
const TICKS_PER_ACTION: u32 = 12;
const AIMED_SKILLS: [&str; 4] = ["stun", "mend", "cleave", "pierce"];
const OWN_SKILLS: [&str; 3] = ["vanish", "peer", "call_imp"];
/// None of these may be spoken.
const LINES: [&str; 6] = ["/hide", "/hide", "/Hide now", "/reveal", "/dance", "curse"];

#[derive(Default)]
pub struct Creatures {
    /// The veins that clients were told they had mined.
    mined: BTreeSet<u64>,
    /// By vein, the node whose claim the database took.
    winners: BTreeMap<u64, u64>,
    /// By character.
    lessons: BTreeMap<u64, i64>,
}

impl Creatures {
    /// With the result of a valuable that a client was told had succeeded.
    pub fn acknowledge(&mut self, character: u64, action: &Action, books: &mut Books) {
        match action {
            Action::Interact(Interact { entity }) => {
                assert!(self.mined.insert(*entity), "vein {entity} gave ore twice");
                books.add("ore", 1);
            }
            Action::Custom(request) if request.name == "train" => {
                *self.lessons.entry(character).or_default() += 1;
                books.add("gold", -1);
            }
            _ => {}
        }
    }

    /// With what the database made of a node's claim.
    pub fn note_claim(&mut self, vein: u64, node: u64, code: ResultCode, tally: &mut Tally) {
        match code {
            ResultCode::Ok => _ = self.winners.entry(vein).or_insert(node),
            ResultCode::Claimed => {
                let winner = self.winners.get(&vein).expect("nobody has claimed the vein");
                tally.claims_lost_to_other_nodes += u64::from(*winner != node);
            }
            _ => {}
        }
    }
}

/// Counts the skills and commands that a client was shown.
pub fn count(body: &Body, tally: &mut Tally) {
    let count = match body {
        Body::Event(Event { kind: Some(kind), .. }) => match kind {
            event::Kind::Heal(heal) if heal.cause == "mend" => &mut tally.heals,
            event::Kind::Hit(hit) => match &hit.cause[..] {
                "stun" => &mut tally.stuns,
                "cleave" | "pierce" => &mut tally.sweeping_hits,
                "arrest" => &mut tally.hits_by_guards,
                _ => return,
            },
            _ => return,
        },
        Body::Result(result) if result.code() == ResultCode::UnknownCommand => {
            &mut tally.unknown_commands
        }
        _ => return,
    };
    *count += 1;
}

impl Simulation {
    pub(super) fn act_with_creatures(&mut self) {
        let is_playing = |&index: &usize| self.actors[index].is_playing(&self.cluster);
        let playing = Vec::from_iter((0..ACTORS).filter(is_playing));
        if self.rng.u32(..TICKS_PER_RACE) == 0 {
            self.race(&playing);
        }
        for index in playing {
            if self.rng.u32(..TICKS_PER_ACTION) != 0 {
                continue;
            }
            if self.rng.u32(..10) == 0 {
                self.send_if_unburdened(index, request("train"));
            } else if let Some(action) = self.creature_action(index) {
                let actor = &mut self.actors[index];
                let number = actor.command(&mut self.cluster, action.clone(), 0);
                self.spawns.note_command(actor.who, number, &action);
            }
        }
    }

    fn race(&mut self, playing: &[usize]) {
        let view = |index: usize| &self.cluster[self.actors[index].who].mirror;
        let seen = playing.iter().flat_map(|&index| view(index).entities());
        let veins = Vec::from_iter(seen.filter(|it| it.archetype == "vein").map(|it| it.id));
        let Some(entity) = self.rng.choice(veins) else { return };
        for &index in
            Vec::from_iter(playing.iter().filter(|&&it| view(it).entity(entity).is_some()))
        {
            self.send_if_unburdened(index, Action::Interact(Interact { entity }));
        }
    }

    fn send_if_unburdened(&mut self, index: usize, valuable: Action) {
        let actor = &mut self.actors[index];
        if actor.undecided.len() < UNDECIDED_MAX {
            actor.command(&mut self.cluster, valuable, operation(&mut self.rng));
        }
    }

    fn creature_action(&mut self, index: usize) -> Option<Action> {
        let (cluster, actor, rng) = (&self.cluster, &self.actors[index], &mut self.rng);
        let (mirror, world) = (&cluster[actor.who].mirror, &cluster.setup.world);
        let is_hound = |it: &Entity| it.archetype == "hound" && it.owner() == mirror.you();
        let skill = |key: &str, aim| Action::UseSkill(UseSkill { skill: key.into(), aim });
        Some(match rng.u32(..32) {
            0 => self.spawns.summons(),
            1..12 if !mirror.entities().any(is_hound) => self.spawns.summons(),
            1..12 => {
                let other = nearby(cluster, actor, rng, |it| !it.archetype.contains(':'));
                skill(rng.choice(AIMED_SKILLS)?, other.map(Aim::Entity))
            }
            12..16 => skill(rng.choice(OWN_SKILLS)?, None),
            16..21 => {
                let channel = rng.choice([ChatChannel::Near, ChatChannel::World])?.into();
                Action::Chat(Chat { channel, text: rng.choice(LINES)?.into(), to: String::new() })
            }
            21..24 => {
                let space = &world[world.space_id(rng.choice(["field", "field", "grove"])?)?];
                self.spawns.planting(&space.key, space.grid().area().random_cell(rng))?
            }
            24 => request("ambush"),
            25..27 => request("scatter"),
            27..29 => request("sweep"),
            _ => {
                let portal = world[world.space_id(mirror.space()?)?].portals.first()?;
                Action::MoveTo(MoveTo { destination: Some(portal.area.first().centre().into()) })
            }
        })
    }

    /// For a cluster at rest.
    pub(super) fn check_claims_and_lessons(&mut self) {
        let Creatures { mined, winners, lessons } = &self.creatures;
        assert!(mined.iter().eq(winners.keys()), "told of {mined:?}, but stored {winners:?}");
        self.tally.mined_veins = mined.len() as u64;
        for actor in &self.actors {
            let player = self.cluster[actor.who].mirror.player().expect("it plays");
            let skills = player.property(PropertyKey::Skills as u32);
            let knows =
                matches!(skills, Some(Value::Table(it)) if it.fields.contains_key("pierce"));
            let lessons = lessons.get(&actor.character).copied().unwrap_or(0);
            assert_eq!(
                (player.stat("strength").unwrap_or(0), knows),
                (lessons, lessons % 2 == 1),
                "the bonus and the skill of character {}, and its lessons",
                actor.character
            );
            self.tally.lessons += lessons as u64;
        }
    }
}
