//! Says that a name is missing, and which was probably meant.

use super::{api::API, notes::Among, outline::Outline};

/// Of a function or a field.
pub fn missing(name: &str, among: Among, outline: &Outline) -> String {
    match among {
        Among::Globals => absence("there is no variable or function", name, outline.globals.keys()),
        Among::Game => absence("`game` has no", name, API.game.keys()),
        Among::Entity => absence("an entity has no", name, API.entity.keys()),
        Among::Members(owner, members) => {
            absence(&format!("`{owner}` has no"), name, members.iter())
        }
        Among::Fields(fields) => absence("this table takes no field", name, fields.keys()),
        Among::Keys(key) => absence(key.complaint(), name, [].iter()),
    }
}

pub fn absence<'a>(complaint: &str, name: &str, known: impl Iterator<Item = &'a String>) -> String {
    let (small, typos_max) = (name.to_lowercase(), (name.len() / 3).clamp(1, 3));
    let typos = |it: &'a String| (strsim::osa_distance(&it.to_lowercase(), &small), it);
    let nearest = known.filter(|it| it.len().abs_diff(name.len()) <= typos_max).map(typos).min();
    match nearest.filter(|&(typos, _)| typos <= typos_max) {
        Some((_, meant)) => format!("{complaint} `{name}`; did you mean `{meant}`?"),
        None => format!("{complaint} `{name}`"),
    }
}
