//! Reads `buffs.toml` and `skills.toml`.

use super::{Archetypes, RANGE_CELLS_MAX, stats};
use crate::{
    Buff, BuffId, FileError, Kind, Shape, Skill, SkillId,
    content::{
        table::{BRIEFEST, SLOWEST, Table},
        value::Value,
    },
    model::find,
};

/// A shape without its numbers.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Strike,
    Arrow,
    Area,
    Own,
    Dash,
}

const FORMS: [(&str, Form); 5] = [
    ("strike", Form::Strike),
    ("arrow", Form::Arrow),
    ("area", Form::Area),
    ("self", Form::Own),
    ("dash", Form::Dash),
];

/// The keys that mean something to some shapes only.
const KEYS_OF_FORMS: [(&str, &[Form]); 7] = [
    ("range", &[Form::Strike, Form::Arrow, Form::Area, Form::Dash]),
    ("radius", &[Form::Area]),
    ("speed", &[Form::Arrow, Form::Dash]),
    ("damage", &[Form::Strike, Form::Arrow, Form::Area]),
    ("knock_back", &[Form::Strike, Form::Arrow, Form::Area]),
    ("over_walls", &[Form::Strike, Form::Area]),
    ("heal", &[Form::Own]),
];

pub fn buff(table: &mut Table) -> Result<Buff, FileError> {
    let buff = Buff {
        key: table.key(),
        name: table.name(),
        duration_ms: table.time("seconds", 10.0, BRIEFEST),
        bonus: table.table("bonus", stats::bonus).unwrap_or_default(),
        speed_percent: table.whole("speed_percent", 100, 0..=1000),
        damage: stats::amount(table, "damage"),
        heal: stats::amount(table, "heal"),
        pulse_ms: table.time("pulse_seconds", 1.0, BRIEFEST),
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

pub fn skills(
    file: Value,
    buffs: &[Buff],
    reach_cells: u16,
    archetypes: &mut Archetypes,
) -> Result<Vec<Skill>, FileError> {
    let mut next = SkillId(0);
    file.tables("skill", |table| {
        let skill = skill(table, next, buffs, reach_cells, archetypes);
        next.0 += 1;
        skill
    })
}

fn skill(
    table: &mut Table,
    id: SkillId,
    buffs: &[Buff],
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
        Form::Own => Shape::Own,
        Form::Dash => Shape::Dash { speed },
    };
    let range_cells = range(table, shape, reach_cells);
    let skill = Skill {
        key,
        name,
        shape,
        range_cells: *range_cells.as_ref().unwrap_or(&0),
        cast_ms: table.time("cast_seconds", 0.0, 0.0),
        cooldown_ms: table.time("cooldown_seconds", 0.0, 0.0),
        mana: stats::amount(table, "mana"),
        damage: stats::amount(table, "damage"),
        heal: stats::amount(table, "heal"),
        buff: given_buff(table, buffs),
        over_walls: table.optional("over_walls", Value::flag).unwrap_or(false),
        knock_back_cells: table.whole("knock_back", 0, 0..=RANGE_CELLS_MAX),
    };
    range_cells.map(|_| skill)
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
