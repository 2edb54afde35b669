//! Runs the core's checks off its thread, a bounded number at a time.

use std::sync::Arc;

use tokio::{sync::Semaphore, task::spawn_blocking};

use crate::credentials::{Check, CheckResult, JwtVerifier};

/// Checks wait their turn in order. The core bounds how many there are.
#[derive(Clone)]
pub struct Checker {
    jwt: Option<Arc<JwtVerifier>>,
    threads: Arc<Semaphore>,
}

impl Checker {
    pub fn new(jwt: Option<JwtVerifier>, threads: usize) -> Self {
        Self { jwt: jwt.map(Arc::new), threads: Arc::new(Semaphore::new(threads)) }
    }

    /// `None` if the process is ending.
    pub async fn run(self, check: Check) -> Option<CheckResult> {
        let _thread = self.threads.acquire().await.ok()?;
        spawn_blocking(move || check.run(self.jwt.as_deref())).await.ok()
    }
}
