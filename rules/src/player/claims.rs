//! The variables and timers that waiting plans are to write. Of two writes to one, that which a
//! script made later wins, although a plan's takes effect only after its commit.

use std::collections::BTreeMap;

use crate::doer::Written;

#[derive(Clone, Default)]
pub struct Claims {
    /// The number of the newest plan.
    plans: u64,
    /// For each name, the newest plan that a plain write has overtaken, or 0.
    variables: BTreeMap<String, u64>,
    timers: BTreeMap<String, u64>,
}

impl Claims {
    /// Gives the new plan its number.
    pub fn add<'a>(&mut self, writes: impl Iterator<Item = Written<'a>>) -> u64 {
        for written in writes {
            let (names, name) = self.names_like(written);
            names.entry(name.into()).or_default();
        }
        self.plans += 1;
        self.plans
    }

    /// For a write that takes effect at once.
    pub fn overtake(&mut self, written: Written) {
        let (plans, (names, name)) = (self.plans, self.names_like(written));
        names.get_mut(name).into_iter().for_each(|overtaken| *overtaken = plans);
    }

    pub fn is_overtaken(&mut self, plan: u64, written: Written) -> bool {
        let (names, name) = self.names_like(written);
        names.get(name).is_some_and(|&overtaken| overtaken >= plan)
    }

    /// Plans end in order, so after the newest none is waiting.
    pub fn end(&mut self, plan: u64) {
        if plan == self.plans {
            self.variables.clear();
            self.timers.clear();
        }
    }

    fn names_like<'a>(&mut self, written: Written<'a>) -> (&mut BTreeMap<String, u64>, &'a str) {
        match written {
            Written::Variable(name) => (&mut self.variables, name),
            Written::Timer(name) => (&mut self.timers, name),
        }
    }
}
