//! This process's copy of the member list, which survives a wipe of the registry.

use std::collections::BTreeMap;

use tessera_proto::cluster::Member;
use tokio::time::Instant;

use super::EXPIRY;

/// A wiped registry lists only the members that have renewed since. So a member is forgotten only
/// after the registry has answered without it for a whole [`EXPIRY`].
#[derive(Default)]
pub struct Known(BTreeMap<String, Entry>);

struct Entry {
    member: Member,
    unlisted_since: Option<Instant>,
}

impl Known {
    pub fn handle_listing(&mut self, listed: &[Member], now: Instant) {
        for entry in self.0.values_mut() {
            entry.unlisted_since.get_or_insert(now);
        }
        for member in listed {
            let entry = Entry { member: member.clone(), unlisted_since: None };
            self.0.insert(member.id.clone(), entry);
        }
        self.0.retain(|_, entry| entry.unlisted_since.is_none_or(|since| now < since + EXPIRY));
    }

    /// Nobody can renew while the registry is away.
    pub fn handle_outage(&mut self) {
        self.0.values_mut().for_each(|entry| entry.unlisted_since = None);
    }

    /// In order of id.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.0.values().map(|entry| &entry.member)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Each step is a second, the members listed then (`None` in an outage), and those known after.
    #[track_caller]
    fn check(steps: &[(u64, Option<&str>, &str)]) {
        let (mut known, start) = (Known::default(), Instant::now());
        let member = |id: char| Member { id: id.into(), ..Member::default() };
        for &(second, listed, expected) in steps {
            match listed.map(|ids| Vec::from_iter(ids.chars().map(member))) {
                Some(listed) => known.handle_listing(&listed, start + Duration::from_secs(second)),
                None => known.handle_outage(),
            }
            let ids: String = known.members().map(|member| member.id.as_str()).collect();
            assert_eq!(ids, expected, "at {second} s");
        }
    }

    #[test]
    fn after_a_wipe_only_those_who_never_renew_are_forgotten() {
        check(&[
            (0, Some("abc"), "abc"),
            (1, Some("a"), "abc"),
            (5, Some("ab"), "abc"),
            (6, Some("ab"), "ab"),
        ]);
    }

    #[test]
    fn an_outage_does_not_count_against_anyone() {
        check(&[
            (0, Some("ab"), "ab"),
            (1, Some("a"), "ab"),
            (2, None, "ab"),
            (60, Some("a"), "ab"),
            (65, Some("a"), "a"),
        ]);
    }
}
