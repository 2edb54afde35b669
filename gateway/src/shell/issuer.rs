//! Presents the studio's log-in service to the database, when a gateway starts.

use anyhow::{bail, ensure};
use tessera_proto::cluster::{Issuers, PresentIssuer, job, outcome};
use tessera_runtime::{Settings, store::Store};
use tracing::warn;

const UPGRADING: &str = "CHANGELOG.md, \"Upgrading from 0.1.0\", step";

pub async fn present(store: &Store, settings: &Settings) -> anyhow::Result<()> {
    let Some(name) = &settings.jwt.issuer else { return Ok(()) };
    let former_name = settings.jwt.former_issuer.clone().unwrap_or_default();
    let job = PresentIssuer { name: name.clone(), former_name: former_name.clone() };
    let outcome::Kind::Issuers(Issuers { others, is_former_unknown, has_inherited }) =
        store.decide(job::Kind::PresentIssuer(job)).await
    else {
        bail!("the database did not take jwt.issuer");
    };
    ensure!(
        !is_former_unknown,
        "jwt.former_issuer: expected an issuer that the database knows, one of {others:?}, and \
         found {former_name:?}: correct it, or leave it out"
    );
    if has_inherited {
        warn!(
            "the accounts that tokens made under release 0.1.0 now belong to the issuer {name:?} \
             ({UPGRADING} \"Issuer\")"
        );
    }
    if !others.is_empty() {
        warn!(
            "the players of {name:?} do not get the accounts of {others:?}: if that is the same \
             service under an earlier name, set jwt.former_issuer"
        );
    }
    warn_of_new_defaults(settings);
    Ok(())
}

/// Release 0.1.0 did otherwise with the same settings.
fn warn_of_new_defaults(Settings { accounts, jwt, .. }: &Settings) {
    if accounts.passwords && accounts.registration.is_none() {
        warn!(
            "with [jwt], nobody can register with a password: set accounts.registration to true to \
             allow it, or to false to end this warning ({UPGRADING} \"Registration\")"
        );
    }
    if jwt.name_claim.is_none() {
        warn!(
            "no claim of a token names a first character: set jwt.name_claim to one, or to \"\" to \
             end this warning ({UPGRADING} \"Character names\")"
        );
    }
}
