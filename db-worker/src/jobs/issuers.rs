//! The log-in services whose tokens lead to accounts. One that is renamed keeps all its names, so
//! no identity is rewritten, and gateways can change over one by one.

use std::collections::BTreeSet;

use tessera_proto::cluster::{Issuers, PresentIssuer};

use super::Outcome;
use crate::{
    batch::{Attempt, Lock, Rows, Scope},
    tables::identities::Issuer,
};

/// The issuer of the identities that were stored without one, until it is given a name.
const UNNAMED: &str = "";

pub fn present(rows: &mut Rows, job: &PresentIssuer) -> Attempt<Outcome> {
    let PresentIssuer { name, former_name } = job;
    let known = all(rows)?;
    let is_former_unknown = !former_name.is_empty()
        && known.iter().all(|it| it.name != *former_name)
        && !others(rows, name)?.is_empty();
    let has_inherited = !is_former_unknown && known.iter().any(|it| it.current_name == UNNAMED);
    if !is_former_unknown {
        enrol(rows, name)?;
        if !former_name.is_empty() {
            rename(rows, former_name, name)?;
        }
    }
    Ok(Outcome::Issuers(Issuers { others: others(rows, name)?, is_former_unknown, has_inherited }))
}

/// Notes the issuer, if it is new. The first of all inherits the identities that have none.
pub fn enrol(rows: &mut Rows, name: &str) -> Attempt {
    let known = all(rows)?;
    if known.iter().any(|it| it.name == name) {
        Ok(())
    } else if known.iter().any(|it| it.current_name == UNNAMED) {
        rename(rows, UNNAMED, name)
    } else {
        rows.put(Issuer { name: name.into(), current_name: name.into() })
    }
}

pub fn current_name(rows: &mut Rows, name: &str) -> Attempt<String> {
    let known = all(rows)?.into_iter().find(|it| it.name == name);
    Ok(known.map_or_else(|| name.into(), |it| it.current_name))
}

/// All that the service has had, this one included.
pub fn names(rows: &mut Rows, name: &str) -> Attempt<BTreeSet<String>> {
    let current = current_name(rows, name)?;
    let same = all(rows)?.into_iter().filter(|it| it.current_name == current);
    Ok(same.map(|it| it.name).chain([name.into()]).collect())
}

/// Both may be known already, if a gateway has started with the new name alone.
fn rename(rows: &mut Rows, from: &str, to: &str) -> Attempt {
    let before = all(rows)?;
    let names = &names(rows, from)? | &names(rows, to)?;
    let renamed = names.into_iter().map(|name| Issuer { name, current_name: to.into() });
    // Only a change takes the lock alone, which makes log-ins wait.
    renamed.filter(|it| !before.contains(it)).try_for_each(|it| rows.put(it))
}

fn others(rows: &mut Rows, name: &str) -> Attempt<Vec<String>> {
    let own = current_name(rows, name)?;
    let current = all(rows)?.into_iter().filter(|it| it.name == it.current_name);
    Ok(current.map(|it| it.name).filter(|it| *it != own && it != UNNAMED).collect())
}

fn all(rows: &mut Rows) -> Attempt<Vec<Issuer>> {
    rows.all(Scope::all(Lock::Access), |_| true)
}
