//! The world variables, as the database has them. Every node follows them all.

use std::collections::BTreeMap;

use tessera_proto::cluster::{Cursor, WorldVariable};

use crate::core::simulation::Simulation;

#[derive(Default)]
pub struct StoredVariables {
    /// By name. The simulation has the values.
    versions: BTreeMap<String, u64>,
    /// The commit that removed each. Until the change feed has passed it, older news may still come,
    /// so the variable keeps its version.
    removals: BTreeMap<String, u64>,
}

impl StoredVariables {
    pub fn apply(&mut self, simulation: &mut Simulation, variable: WorldVariable, commit: u64) {
        let WorldVariable { name, value, version } = variable;
        if self.versions.get(&name).is_none_or(|&known| known < version) {
            match value {
                Some(_) => self.removals.remove(&name),
                None => self.removals.insert(name.clone(), commit),
            };
            self.versions.insert(name.clone(), version);
            simulation.set_variable(name, value);
        }
    }

    pub fn forget_removals(&mut self, cursor: &Cursor) {
        for (name, _) in self.removals.extract_if(.., |_, commit| cursor.has_read(*commit)) {
            self.versions.remove(&name);
        }
    }
}
