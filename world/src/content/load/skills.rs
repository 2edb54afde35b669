//! Reads `buffs.toml` and `skills.toml`.

use std::collections::BTreeSet;

use super::{Archetypes, RANGE_CELLS_MAX, stats};
use crate::{
    Ability, Buff, BuffId, FileError, Kind, Shape, Skill, SkillId, Stat,
    content::{
        table::{BRIEFEST, SLOWEST, Table},
        value::Value,
    },
    model::find,
};

const STACKS_MAX: u32 = 1000;
const TAGS_MAX: usize = 32;

/// A shape without its numbers.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Strike,
    Arrow,
    Area,
    Cone,
    Line,
    Own,
    Dash,
}

const FORMS: [(&str, Form); 7] = [
    ("strike", Form::Strike),
    ("arrow", Form::Arrow),
    ("area", Form::Area),
    ("cone", Form::Cone),
    ("line", Form::Line),
    ("self", Form::Own),
    ("dash", Form::Dash),
];

/// Whether it is for friends.
const TARGETS: [(&str, bool); 2] = [("foes", false), ("friends", true)];

const HITTING: &[Form] = &[Form::Strike, Form::Arrow, Form::Area, Form::Cone, Form::Line];
/// The keys that mean something to some shapes only.
const KEYS_OF_FORMS: [(&str, &[Form]); 9] = [
    ("range", &[Form::Strike, Form::Arrow, Form::Area, Form::Cone, Form::Line, Form::Dash]),
    ("radius", &[Form::Area]),
    ("degrees", &[Form::Cone]),
    ("width", &[Form::Line]),
    ("speed", &[Form::Arrow, Form::Dash]),
    ("damage", HITTING),
    ("knock_back", HITTING),
    ("targets", HITTING),
    ("over_walls", &[Form::Strike, Form::Area]),
];

pub fn buff(table: &mut Table, stats: &[Stat]) -> Result<Buff, FileError> {
    let buff = Buff {
        key: table.key(),
        name: table.name(),
        duration_ms: table.time("seconds", 10.0, BRIEFEST),
        bonus: stats::bonus(table, "bonus", stats),
        speed_percent: table.whole("speed_percent", 100, 0..=1000),
        damage: stats::amount(table, "damage"),
        heal: stats::amount(table, "heal"),
        pulse_ms: table.time("pulse_seconds", 1.0, BRIEFEST),
        stacks_max: table.whole("stacks", 1, 1..=STACKS_MAX),
        prevents: table.each("prevents", Ability::WORDS.len(), |it| it.choice(&Ability::WORDS)),
        tags: table.each("tags", TAGS_MAX, Value::identifier),
        immune: table.each("immune", TAGS_MAX, Value::identifier),
        outlasts_death: table.flag("outlasts_death"),
        breaks_on_damage: table.flag("breaks_on_damage"),
        hides: table.flag("hides"),
        sees_hidden: table.flag("sees_hidden"),
    };
    if buff.damage + buff.heal > 0 && buff.pulse_ms > buff.duration_ms {
        return Err(table.error("pulse_seconds", "the buff would end before its first pulse"));
    }
    Ok(buff)
}

/// The buff that a skill or an item gives.
pub fn given_buff(table: &mut Table, buffs: &[Buff]) -> Option<BuffId> {
    let find = |key: &str| find(buffs, key, |buff| &buff.key).map(BuffId);
    table.optional("buff", |key| key.reference("buff", find))
}

/// Every tag that some buff has.
pub fn all_tags(buffs: &[Buff]) -> BTreeSet<&str> {
    buffs
        .iter()
        .flat_map(|buff| &buff.tags)
        .map(|tag| &tag[..])
        .chain(Buff::BUILT_IN_TAGS)
        .collect()
}

/// A list of tags, each of which some buff must have.
pub fn tags(table: &mut Table, key: &str, known: &BTreeSet<&str>) -> Vec<String> {
    table.each(key, TAGS_MAX, |value| {
        let tag = value.identifier()?;
        if known.contains(&*tag) {
            return Ok(tag);
        }
        let unknown = || value.error(format!("no buff has the tag {tag:?}"));
        Err(value.faults.why_any_lost("buff").unwrap_or_else(unknown))
    })
}

pub fn skills(
    file: Value,
    buffs: &[Buff],
    reach_cells: u16,
    archetypes: &mut Archetypes,
) -> Result<Vec<Skill>, FileError> {
    let (mut next, tags) = (SkillId(0), all_tags(buffs));
    file.tables("skill", |table| {
        let skill = skill(table, next, buffs, &tags, reach_cells, archetypes);
        next.0 += 1;
        skill
    })
}

fn skill(
    table: &mut Table,
    id: SkillId,
    buffs: &[Buff],
    known_tags: &BTreeSet<&str>,
    reach_cells: u16,
    archetypes: &mut Archetypes,
) -> Result<Skill, FileError> {
    let (key, name) = (table.key(), table.name());
    let form = form(table);
    let radius_cells = table.whole("radius", 1, 0..=RANGE_CELLS_MAX);
    let speed = table.speed("speed", 16.0, SLOWEST) as u32;
    let shape = match form {
        Form::Strike => Shape::Strike,
        Form::Arrow => {
            let archetype =
                archetypes.add(format!("skill:{key}"), name.clone(), Kind::Projectile(id));
            Shape::Arrow { speed, archetype }
        }
        Form::Area => Shape::Area { radius_cells },
        Form::Cone => Shape::Cone { degrees: table.whole("degrees", 90, 1..=360) },
        Form::Line => Shape::Line { width_cells: table.whole("width", 1, 1..=RANGE_CELLS_MAX) },
        Form::Own => Shape::Own,
        Form::Dash => Shape::Dash { speed },
    };
    let range_cells = range(table, shape, reach_cells);
    let skill = Skill {
        key,
        name,
        shape,
        is_for_friends: table.optional("targets", |it| it.choice(&TARGETS)).unwrap_or(false),
        range_cells: *range_cells.as_ref().unwrap_or(&0),
        cast_ms: table.time("cast_seconds", 0.0, 0.0),
        cooldown_ms: table.time("cooldown_seconds", 0.0, 0.0),
        mana: stats::amount(table, "mana"),
        damage: stats::amount(table, "damage"),
        heal: stats::amount(table, "heal"),
        buff: given_buff(table, buffs),
        dispels: tags(table, "dispels", known_tags),
        over_walls: table.flag("over_walls"),
        knock_back_cells: table.whole("knock_back", 0, 0..=RANGE_CELLS_MAX),
    };
    range_cells?;
    check_targets(table, &skill, form).map(|()| skill)
}

fn check_targets(table: &mut Table, skill: &Skill, form: Form) -> Result<(), FileError> {
    let harm = [("damage", skill.damage > 0), ("knock_back", skill.knock_back_cells > 0)];
    if skill.heal > 0 && !skill.is_for_friends && form != Form::Own {
        Err(table.error(
            "heal",
            "`heal` is only for a `shape` of \"self\", or with `targets = \"friends\"`",
        ))
    } else if skill.is_for_friends && form == Form::Arrow {
        Err(table
            .error("targets", "an arrow hits whoever is in its way, so it cannot be for friends"))
    } else if let Some((key, _)) = harm.iter().find(|(_, is_set)| *is_set && skill.is_for_friends) {
        Err(table.error(key, format!("a skill for friends cannot have `{key}`")))
    } else {
        Ok(())
    }
}

fn form(table: &mut Table) -> Form {
    let form = table.get("shape").map_or(Ok(Form::Strike), |word| word.choice(&FORMS));
    // The shape is invalid. Accept the keys of every shape, so that one mistake gives one error.
    let Ok(form) = table.note(form) else {
        KEYS_OF_FORMS.iter().for_each(|(key, _)| _ = table.get(key));
        return Form::Own;
    };
    for (key, forms) in KEYS_OF_FORMS {
        if table.get(key).is_some() && !forms.contains(&form) {
            let fitting = FORMS.iter().filter(|(_, form)| forms.contains(form));
            let words = Vec::from_iter(fitting.map(|(word, _)| format!("{word:?}"))).join(" or ");
            table.refuse(key, format!("`{key}` is only for a `shape` of {words}"));
        }
    }
    form
}

fn range(table: &mut Table, shape: Shape, reach_cells: u16) -> Result<u16, FileError> {
    let (least, radius) = match shape {
        Shape::Own => return Ok(0),
        Shape::Area { radius_cells } => (0, radius_cells),
        _ => (1, 0),
    };
    let range = table.whole("range", 1, least..=RANGE_CELLS_MAX);
    if range + radius > reach_cells {
        let message = format!(
            "the skill reaches {} cells, past the world's smallest `view_range` of {reach_cells}",
            range + radius
        );
        return Err(table.error("range", message));
    }
    Ok(range)
}
