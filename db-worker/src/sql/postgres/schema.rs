//! Which schema holds the world's tables, or is to hold them.

use std::fmt;

use tokio_postgres::{Client, types::Type};

use crate::error::{Error, Result};

const OWN: &str = "tessera";
pub const HOW_TO_CHOOSE: &str = "make an empty schema that this user owns, and add \
                                 options=-csearch_path%3DSCHEMA to the URL";

/// Whether the schema `space` has Tessera's tables, of any release.
const HOLDS_WORLD: &str = "(
    SELECT COUNT(*) = 2 FROM pg_class WHERE relnamespace = space.oid AND (relname = 'placement'
        OR relname = 'migrations' AND EXISTS (
            SELECT FROM pg_attribute WHERE attrelid = pg_class.oid AND attname = 'applied_ms')))";

/// Every transaction has it as its whole search path. It prints as SQL.
pub struct Schema(String);

/// What the server says of the database.
#[derive(Default)]
struct Survey {
    /// Those of the search path that exist, in order.
    path: Vec<Found>,
    /// Tessera's own, if it exists.
    own: Option<Found>,
    /// Who set the search path, in the words of `pg_settings`.
    path_source: String,
    may_create_schema: bool,
}

#[derive(Clone)]
struct Found {
    name: String,
    holds_world: bool,
    is_empty: bool,
    may_use: bool,
    may_create: bool,
}

impl Schema {
    pub async fn find(client: &Client, url_sets_path: bool) -> Result<Self> {
        Survey::take(client).await?.choose(url_sets_path).map(Self).map_err(Error::Refused)
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// It takes a schema's name, and gives whether that holds a world. With no such schema, no row.
    pub fn holds_world_query() -> String {
        format!("SELECT {HOLDS_WORLD} FROM pg_namespace AS space WHERE nspname = ?1")
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.replace('"', "\"\""))
    }
}

impl Survey {
    async fn take(client: &Client) -> Result<Self> {
        // One statement, so that a world which another db-worker makes meanwhile is whole or absent.
        let sql = format!(
            "SELECT source, has_database_privilege(current_database(), 'CREATE'), nspname::text,
                 nspname = ANY (current_schemas(FALSE)), {HOLDS_WORLD},
                 NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = space.oid),
                 has_schema_privilege(space.oid, 'USAGE'), has_schema_privilege(space.oid, 'CREATE')
             FROM pg_settings LEFT JOIN pg_namespace AS space
                 ON nspname = ANY (current_schemas(FALSE)) OR nspname = $1
             WHERE name = 'search_path' ORDER BY array_position(current_schemas(FALSE), nspname)"
        );
        let mut survey = Self::default();
        for row in client.query_typed(&sql, &[(&OWN, Type::TEXT)]).await? {
            (survey.path_source, survey.may_create_schema) = (row.try_get(0)?, row.try_get(1)?);
            let Some(name) = row.try_get(2)? else { continue };
            let found = Found {
                name,
                holds_world: row.try_get(4)?,
                is_empty: row.try_get(5)?,
                may_use: row.try_get(6)?,
                may_create: row.try_get(7)?,
            };
            if found.name == OWN {
                survey.own = Some(found.clone());
            }
            if row.try_get(3)? {
                survey.path.push(found);
            }
        }
        Ok(survey)
    }

    fn choose(self, url_sets_path: bool) -> std::result::Result<String, String> {
        let first = self.path.first();
        if url_sets_path {
            // Or two worlds would become one.
            if !["client", "session"].contains(&&*self.path_source) {
                return Err(
                    "the URL's search_path did not reach the server; behind a pooler, set \
                            it with ALTER ROLE USER SET search_path = SCHEMA instead"
                        .into(),
                );
            }
            let none = "the URL's search_path names no schema that this user may use; create it";
            return first.map(|it| it.name.clone()).ok_or(none.into());
        }
        // Release 0.1.0 made its tables wherever the path led.
        let stored = self.path.iter().find(|it| it.holds_world);
        // A pooler passes on no options, so there a second world has a user with a path of its own.
        let is_users_path = ["user", "database user"].contains(&&*self.path_source);
        let set_aside = first.filter(|it| is_users_path && it.is_empty && it.name != "public");
        if let Some(found) = stored.or(set_aside) {
            return Ok(found.name.clone());
        }
        match &self.own {
            // A new, empty world in its place would look like a lost one.
            Some(Found { holds_world: true, may_use: false, .. }) => Err(format!(
                "the schema {OWN} holds a world that this user may not use; grant it the rights \
                 of that schema's owner or, for a second world, {HOW_TO_CHOOSE}"
            )),
            Some(own) if own.holds_world || own.may_use && own.may_create => Ok(OWN.into()),
            None if self.may_create_schema => Ok(OWN.into()),
            // To make tables is all that a user must be allowed. One that may not gets the server's
            // own refusal, and can still see that there is no world.
            _ => Ok(first.filter(|it| it.may_create).map_or(OWN, |it| &it.name).into()),
        }
    }
}
