//! Which names look alike, by the skeletons of Unicode TS 39.

use std::collections::BTreeSet;

use tessera_runtime::text::fold;

/// Two names look alike if they share one of these.
///
/// One skeleton is not enough, since case does not matter in a name and does in a skeleton. The
/// Cyrillic "В" looks like "B", and their small letters differ. To join all such letters would go
/// too far: "i" is "I", which looks like "l", and so "Kai" would be "Kal".
///
/// They are stored. So a change here, or in Unicode's data, needs a migration that makes them anew.
pub fn skeletons(name: &str) -> BTreeSet<String> {
    let skeleton = |text: &str| String::from_iter(unicode_security::skeleton(text));
    let (as_written, folded) = (skeleton(name), fold(name));
    let others = [&folded.to_uppercase(), &fold(&as_written), &folded].map(|text| skeleton(text));
    others.into_iter().chain([as_written]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_skeletons_are_those_of_this_version_of_unicode() {
        assert_eq!(unicode_security::UNICODE_VERSION, (18, 0, 0), "see `skeletons`");
        assert_eq!(Vec::from_iter(skeletons("Im1")), ["irnl", "lMl", "lrnl"]);
    }

    #[test]
    fn the_names_of_bots_never_look_alike() {
        let mut seen = BTreeSet::new();
        for (seed, index) in (0..256).flat_map(|seed| (0..12).map(move |index| (seed, index))) {
            let name = format!("b{seed:x}-{index}");
            assert!(skeletons(&name).into_iter().all(|it| seen.insert(it)), "{name}");
        }
    }
}
