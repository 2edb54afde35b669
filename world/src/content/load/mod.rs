//! Checks a world's files and resolves what they say of one another.
//!
//! Each file refers only to those that are read before it. What is at fault is left out, and the
//! reading goes on.

mod creatures;
mod details;
mod doors;
mod factions;
mod instances;
mod items;
mod npcs;
mod pictures;
mod placed;
mod portals;
mod reach;
mod site;
mod skills;
mod spaces;
mod spawners;
mod start;
mod stats;

use self::{
    creatures::{Creatures, Known},
    placed::Places,
    reach::Goal,
};
pub(super) use self::{
    details::{Collector, description},
    spawners::MONSTERS_PER_SPAWNER_MAX,
};
use super::{
    BUFFS_FILE, CLASSES_FILE, Content, FACTIONS_FILE, ITEMS_FILE, LEVELS_FILE, LOOT_FILE,
    MONSTERS_FILE, PROPS_FILE, SKILLS_FILE, STATS_FILE, WORLD_FILE,
    faults::Faults,
    gallery::Gallery,
    source::Source,
    table::{BRIEFEST, SLOWEST, Table},
    texts,
    value::Value,
};
use crate::{
    Archetype, ArchetypeId, Art, BUILT_IN_FACTIONS, Bodies, Buff, Faction, FileError, GOLD, Item,
    Kind, Movement, Script, Skill, Space, Spawner, Stat, Tuning, World,
};

/// The longest view range, and so the limit of most distances.
const RANGE_CELLS_MAX: u16 = 256;

const BODIES: [(&str, Bodies); 2] = [("solid", Bodies::Solid), ("passable", Bodies::Passable)];
const MOVEMENTS: [(&str, Movement); 3] = [
    ("four-way", Movement::FourWay),
    ("eight-way", Movement::EightWay),
    ("any-angle", Movement::AnyAngle),
];

impl World {
    /// Gives the first error.
    pub fn load(content: &Content) -> Result<Self, FileError> {
        read(content).map(|(world, _)| world).map_err(|mut errors| errors.swap_remove(0))
    }

    /// Gives every error, by file and line. With none, it adds to the world's warnings what nobody
    /// can reach. Nothing here looks into the scripts.
    pub fn check(content: &Content) -> Result<Self, Vec<FileError>> {
        let (mut world, goals) = read(content).map_err(|mut errors| {
            errors.sort();
            errors
        })?;
        world.warnings.extend(reach::warnings(&world, goals));
        world.warnings.sort();
        world.warnings.dedup();
        Ok(world)
    }
}

fn read(content: &Content) -> Result<(World, Vec<Goal>), Vec<FileError>> {
    let mut faults = Faults::default();
    faults.details.gallery = (!content.skips_art).then(|| Gallery::new(content, &faults));
    let mut has_settings = false;
    let result = Source::required(content, WORLD_FILE).and_then(|source| {
        source.read(&faults, |file| {
            has_settings = true;
            file.table(|file| world(content, file))
        })
    });
    let result = faults.note(result);
    if let (false, Err(error)) = (has_settings, &result) {
        // No space could be read. The other files are still checked, to report more errors at once.
        faults.keep_all::<()>("space", Err(error.clone()));
        let places = Places { content, faults: &faults, sites: &[], start: Err(error.clone()) };
        doors::read(&places);
        populate(&places, &mut [], &mut Rules::read(content, &faults, &[]));
    }
    let result = result.map(|(world, goals)| (with_details(world, content, &mut faults), goals));
    let errors = faults.into_errors();
    result.ok().filter(|_| errors.is_empty()).ok_or(errors)
}

/// Adds what was collected while the tables were read, and the translations, which refer to it.
fn with_details(mut world: World, content: &Content, faults: &mut Faults) -> World {
    faults.details.built_in("item", GOLD);
    BUILT_IN_FACTIONS.iter().for_each(|key| faults.details.built_in("faction", key));
    let Collector { gallery, entries, warnings } = std::mem::take(&mut faults.details);
    world.entries = entries.into_inner();
    world.warnings.extend(warnings.into_inner());
    if let Some(gallery) = gallery {
        world.art.assets = gallery.into_assets();
        world.art.languages =
            texts::languages(content, faults, &world.entries, &mut world.warnings);
    }
    world
}

fn world(content: &Content, file: &mut Table) -> Result<(World, Vec<Goal>), FileError> {
    let faults = file.itself.faults;
    let name = file.optional("name", |name| name.name()).unwrap_or_else(|| "World".into());
    let bodies = file.optional("bodies", |word| word.choice(&BODIES)).unwrap_or_default();
    let movement = file.optional("movement", |word| word.choice(&MOVEMENTS)).unwrap_or_default();
    let tuning = file.table("tuning", tuning);
    let (sites, mut drafts) = faults.keep_all("space", spaces::read(content, file));
    faults.details.collect("world", "", file);
    let sceneries = sites.iter().zip(&mut drafts);
    let sceneries =
        sceneries.filter_map(|(site, it)| Some((site.key.clone(), it.map.scenery.take()?)));
    let art = Art { sceneries: sceneries.collect(), ..Art::default() };
    let mut warnings = content.strays.clone();
    warnings.extend(drafts.iter_mut().flat_map(|draft| draft.map.warnings.drain(..)));
    let instanced = sites.iter().zip(&mut drafts);
    let instanced = Vec::from_iter(
        instanced.filter_map(|(site, draft)| Some((site.id, draft.instancing.take()?))),
    );
    let start = faults.note(start::start_site(file, &sites));
    if let Some((_, it)) =
        instanced.iter().find(|(id, _)| start.as_ref().is_ok_and(|it| it.id == *id))
    {
        _ = file.note::<()>(Err(it.error("the space of the start cannot have `instances`")));
    }
    let places = Places { content, faults, sites: &sites, start };
    let drafts = drafts.into_iter().zip(&sites).zip(doors::read(&places));
    let mut spaces = Vec::from_iter(drafts.map(|((draft, site), doors)| draft.finish(site, doors)));

    let mut rules = Rules::read(content, faults, &spaces);
    let start = file.table("start", |it| start::start(it, &rules.classes, &places.start, &spaces));
    let (mut spawners, goals) = populate(&places, &mut spaces, &mut rules);
    if let Ok((_, start)) = &start {
        reach::mark_entrances(&mut spaces, start);
    }
    _ = file.note(instances::add_copies(&instanced, &mut spaces, &mut spawners));

    let (start_class, start) = start?;
    let Rules {
        archetypes, stats, factions, skills, buffs, items, level_experience, scripts, ..
    } = rules;
    let world = World {
        name,
        bodies,
        movement,
        spaces,
        archetypes_by_key: crate::model::by_key(&archetypes.0),
        archetypes: archetypes.0,
        spawners,
        stats,
        factions,
        skills,
        buffs,
        items,
        level_experience,
        start,
        start_class,
        tuning: tuning?,
        scripts,
        entries: Default::default(),
        art,
        warnings,
    };
    Ok((world, goals))
}

/// The definitions that belong to no space.
struct Rules {
    archetypes: Archetypes,
    stats: Vec<Stat>,
    factions: Vec<Faction>,
    buffs: Vec<Buff>,
    skills: Vec<Skill>,
    items: Vec<Item>,
    classes: Creatures,
    monsters: Creatures,
    props: Creatures,
    level_experience: Vec<u64>,
    scripts: Vec<Script>,
}

impl Rules {
    fn read(content: &Content, faults: &Faults, spaces: &[Space]) -> Self {
        let ranges = spaces.iter().map(|space| space.view_range_cells);
        let reach_cells = ranges.min().unwrap_or(RANGE_CELLS_MAX);
        let open = |path| Source::optional(content, path);
        let mut archetypes = Archetypes::default();
        let stats = all(faults, "stat", open(STATS_FILE), |file| stats::read(file).map(Some));
        let stats = stats.unwrap_or_else(stats::built_in);
        let factions =
            all(faults, "faction", open(FACTIONS_FILE), |it| factions::read(it).map(Some));
        let factions = factions.unwrap_or_else(factions::built_in);
        let buffs = all(faults, "buff", open(BUFFS_FILE), |file| {
            file.tables("buff", |table| skills::buff(table, &stats))
        });
        let skills = all(faults, "skill", open(SKILLS_FILE), |file| {
            skills::skills(file, &buffs, reach_cells, &mut archetypes)
        });
        let items = all(faults, "item", open(ITEMS_FILE), |file| items::read(file, &stats, &buffs));
        let items = items::complete(items, &mut archetypes);
        let loot = all(faults, "loot table", open(LOOT_FILE), |it| items::loot_tables(it, &items));
        let tags = &skills::all_tags(&buffs);
        let known = Known { stats: &stats, factions: &factions, tags, skills: &skills };
        let classes = all(faults, "class", Source::required(content, CLASSES_FILE), |file| {
            creatures::classes(file, known, &mut archetypes)
        });
        let monsters = all(faults, "monster", open(MONSTERS_FILE), |file| {
            creatures::monsters(file, &classes, known, &loot, &mut archetypes)
        });
        let props = all(faults, "prop", open(PROPS_FILE), |file| {
            creatures::props(file, [&classes, &monsters], &mut archetypes)
        });
        let level_experience =
            all(faults, "level", open(LEVELS_FILE), |file| file.table(creatures::levels));
        let scripts = content.scripts().into_iter().filter_map(|it| faults.note(it).ok()).collect();
        Self {
            archetypes,
            stats,
            factions,
            buffs,
            skills,
            items,
            classes,
            monsters,
            props,
            level_experience,
            scripts,
        }
    }
}

/// Reads the file that has everything of that `kind`.
fn all<T: Default>(
    faults: &Faults,
    kind: &str,
    source: Result<Source, FileError>,
    read: impl FnOnce(Value) -> Result<T, FileError>,
) -> T {
    faults.keep_all(kind, source.and_then(|source| source.read(faults, read)))
}

/// Reads the spawners, the NPCs and the portals.
fn populate(places: &Places, spaces: &mut [Space], rules: &mut Rules) -> (Vec<Spawner>, Vec<Goal>) {
    let (Rules { archetypes, monsters, props, .. }, mut goals) = (rules, Vec::new());
    let mut spawners =
        spawners::spawners(places, spaces, [monsters, props], archetypes, &mut goals);
    spawners.extend(npcs::read(places, spaces, archetypes, &mut goals));
    portals::add_portals(places, spaces, &mut goals);
    (spawners, goals)
}

fn tuning(table: &mut Table) -> Result<Tuning, FileError> {
    Ok(Tuning {
        inventory_slots: table.whole("inventory_slots", 24, 1..=256),
        pick_up_range_cells: table.whole("pick_up_range", 2, 0..=RANGE_CELLS_MAX),
        trade_range_cells: table.whole("trade_range", 5, 1..=RANGE_CELLS_MAX),
        interact_range_cells: table.whole("interact_range", 3, 1..=RANGE_CELLS_MAX),
        party_size: table.whole("party_size", 5, 2..=40),
        loot_reserved_ms: table.time("loot_reserved_seconds", 15.0, 0.0),
        ground_item_ms: table.time("ground_item_seconds", 60.0, BRIEFEST),
        corpse_ms: table.time("corpse_seconds", 2.0, 0.0),
        combat_ms: table.time("combat_seconds", 8.0, 0.0),
        regeneration_ms: table.time("regeneration_seconds", 2.0, BRIEFEST),
        think_ms: table.time("think_seconds", 0.2, BRIEFEST),
        give_up_ms: table.time("give_up_seconds", 3.0, 0.0),
        knock_back_speed: table.speed("knock_back_speed", 16.0, SLOWEST) as u32,
    })
}

/// The list of archetypes, which several data files add to.
#[derive(Default)]
struct Archetypes(Vec<Archetype>);

impl Archetypes {
    fn add(&mut self, key: String, name: String, kind: Kind) -> ArchetypeId {
        self.0.push(Archetype { key, name, kind });
        ArchetypeId(self.0.len() as u32 - 1)
    }
}
