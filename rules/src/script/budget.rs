//! Stops a script that runs too long. A step is a call or a turn of a loop.

use std::{
    cell::RefCell,
    time::{Duration, Instant},
};

use cpu_time::ThreadTime;
use mlua::{Lua, VmState};

use super::fail;

/// Reading the CPU time costs a system call, so it is read only this often, by the wall clock.
const LOOK_INTERVAL: Duration = Duration::from_millis(1);

/// The limit on steps usually ends a call, and does so alike on every machine. The limit on time
/// catches slow steps, such as sorting a long list. It counts the thread's own CPU time, so a busy
/// machine cuts no call short.
#[derive(Clone, Copy)]
pub struct Budget {
    steps: u32,
    time: Duration,
}

struct Meter {
    budget: Budget,
    steps: u32,
    next_look: Instant,
    first_look: Option<(ThreadTime, Instant)>,
    is_spent: bool,
}

thread_local! {
    static METER: RefCell<Option<Meter>> = const { RefCell::new(None) };
}

impl Budget {
    pub const CALL: Self = Self { steps: 50_000, time: Duration::from_millis(15) };
    /// For one file, with those that it is the first to require.
    pub const LOAD: Self = Self { steps: 5_000_000, time: Duration::from_secs(2) };

    /// Also gives whether it was overrun. That is an error even if the script has caught it.
    pub fn spend<T>(self, run: impl FnOnce() -> mlua::Result<T>) -> (mlua::Result<T>, bool) {
        let next_look = Instant::now() + LOOK_INTERVAL;
        METER.set(Some(Meter {
            budget: self,
            steps: 0,
            next_look,
            first_look: None,
            is_spent: false,
        }));
        let result = run();
        let is_spent = METER.take().is_some_and(|meter| meter.is_spent);
        (
            result.and_then(|value| if is_spent { fail(self.reproach()) } else { Ok(value) }),
            is_spent,
        )
    }

    fn reproach(self) -> String {
        let Self { steps, time } = self;
        format!("it was stopped for running too long: the limit is {steps} steps or {time:?}")
    }
}

pub fn watch(lua: &Lua) {
    lua.set_interrupt(|lua| {
        let spent = METER.with_borrow_mut(|meter| {
            meter.as_mut().and_then(|meter| meter.step().then_some(meter.budget))
        });
        let Some(budget) = spent else { return Ok(VmState::Continue) };
        // mlua gives an interrupt's error no stack of its own.
        fail(lua.traceback(Some(&budget.reproach()), 0)?.to_string_lossy())
    });
}

impl Meter {
    /// Returns whether the budget is spent.
    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_add(1);
        self.is_spent |= self.steps > self.budget.steps;
        let now = Instant::now();
        if self.next_look <= now {
            self.next_look = now + LOOK_INTERVAL;
            let (thread, wall) = *self.first_look.get_or_insert_with(|| (ThreadTime::now(), now));
            // On Windows the thread's clock moves in steps of 15.6 ms, so one step proves nothing.
            self.is_spent |= thread.elapsed().min(now - wall) > self.budget.time;
        }
        self.is_spent
    }
}
