//! Finds what was nil. Luau's error gives only the line, so this looks at what stands there.

use std::collections::{BTreeMap, BTreeSet};

use tessera_world::Script;

use super::{
    notes::{Hazard, Usage},
    outline::Outline,
    syntax, walk, wording,
};

/// A line with more is generated code, and a list of them would help nobody.
const HAZARDS_PER_LINE_MAX: usize = 64;

/// A script is parsed only once, and only if it fails in this way.
#[derive(Default)]
pub struct Nils {
    /// By path and line.
    candidates: BTreeMap<String, BTreeMap<usize, Vec<Candidate>>>,
}

struct Candidate {
    usage: Usage,
    shown: String,
    /// What to say, if it is known not to exist.
    absence: Option<String>,
}

/// As [`Nils::explain`], for a script that has failed in another machine, such as a world's test.
pub fn explain_nil(lua: &mlua::Lua, place: (&Script, usize), message: &str) -> Option<String> {
    Nils::default().explain(&Outline::of(lua, std::iter::empty()), place, message)
}

impl Nils {
    /// What to add to Luau's `message` about that line, if it is about a nil.
    pub fn explain(
        &mut self,
        outline: &Outline,
        (script, line): (&Script, usize),
        message: &str,
    ) -> Option<String> {
        let key = match message.strip_prefix("attempt to index nil with ") {
            None if message != "attempt to call a nil value" => return None,
            key => key.map(|key| key.trim_matches('\'')),
        };
        let lines = self.candidates.entry(script.path.clone());
        let lines = lines.or_insert_with(|| candidates(script, outline).unwrap_or_default());
        let fitting = lines.get(&line)?.iter().filter(|it| match (&it.usage, key) {
            (Usage::Index(literal), Some(key)) => literal.as_ref().is_none_or(|it| it == key),
            (usage, key) => *usage == Usage::Call && key.is_none(),
        });
        if let Some(absence) = fitting.clone().find_map(|it| it.absence.clone()) {
            return Some(absence);
        }
        let shown = BTreeSet::from_iter(fitting.map(|it| format!("`{}`", it.shown)));
        (!shown.is_empty()).then(|| format!("{} is nil", Vec::from_iter(shown).join(" or ")))
    }
}

fn candidates(script: &Script, outline: &Outline) -> Option<BTreeMap<usize, Vec<Candidate>>> {
    let notes = syntax::with_deep_stack(|| {
        // With `error`, a script can blame a file that Luau has refused as too deep.
        mlua::chunk::Compiler::new().compile(&script.text).ok()?;
        walk::walk(script, outline)
    })??;
    let (tested, mut searches) = (notes.excuses.tested, 0..super::FINDINGS_MAX);
    let mut candidate = |Hazard { usage, shown, missing }| {
        // One that the script tests for may never be reached.
        let missing =
            missing.filter(|(name, _)| !tested.contains(name) && searches.next().is_some());
        let absence = missing.map(|(name, among)| wording::missing(&name, among, outline));
        Candidate { usage, shown, absence }
    };
    let lines = notes.hazards.into_iter().filter(|(_, it)| it.len() <= HAZARDS_PER_LINE_MAX);
    Some(lines.map(|(line, it)| (line, it.into_iter().map(&mut candidate).collect())).collect())
}
