//! The loaded editions. Zone nodes reload one by one, so for a while queries name two editions.

use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{sync::watch, time::timeout};
use tonic::Status;

use crate::spaces::Spaces;

/// How long a query waits for a newer edition to load. A zone node waits longer for its answer.
const NEWER_TIMEOUT: Duration = Duration::from_secs(1);
/// The former edition is dropped when no query has named it for this long.
const FORMER_IDLE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct EditionCache(watch::Sender<Held>);

struct Held {
    current: (u64, Arc<Spaces>),
    former: Option<(u64, Arc<Spaces>)>,
    former_asked: Instant,
}

impl EditionCache {
    pub fn new(edition: u64, spaces: Arc<Spaces>) -> Self {
        let held = Held { current: (edition, spaces), former: None, former_asked: Instant::now() };
        Self(watch::Sender::new(held))
    }

    pub fn current(&self) -> (u64, Arc<Spaces>) {
        self.0.borrow().current.clone()
    }

    pub fn add(&self, edition: u64, spaces: Arc<Spaces>) {
        self.0.send_modify(|held| {
            held.former = Some(mem::replace(&mut held.current, (edition, spaces)));
            held.former_asked = Instant::now();
        });
    }

    pub fn drop_idle(&self, now: Instant) {
        self.0.send_modify(|held| {
            held.former.take_if(|_| held.former_asked + FORMER_IDLE <= now);
        });
    }

    /// The spaces of exactly that edition. Another edition's map would give wrong routes.
    pub async fn get(&self, edition: u64) -> Result<Arc<Spaces>, Status> {
        let mut changes = self.0.subscribe();
        let _ = timeout(NEWER_TIMEOUT, changes.wait_for(|held| held.current.0 >= edition)).await;
        let mut found = None;
        self.0.send_if_modified(|held| {
            if held.current.0 == edition {
                found = Some(held.current.1.clone());
            } else if let Some((_, spaces)) = held.former.as_ref().filter(|it| it.0 == edition) {
                (found, held.former_asked) = (Some(spaces.clone()), Instant::now());
            }
            false
        });
        found.ok_or_else(|| Status::unavailable(format!("this node lacks edition {edition}")))
    }
}

#[cfg(test)]
mod tests {
    use tessera_world::Movement;

    use super::*;

    #[tokio::test]
    async fn it_gives_the_edition_that_is_named_or_none() {
        let spaces = [(); 3].map(|()| Arc::new(Spaces::new(Movement::EightWay, [], None)));
        let cache = EditionCache::new(1, spaces[0].clone());
        let get = async |edition| {
            let found = cache.get(edition).await.ok()?;
            (1..).zip(&spaces).find_map(|(number, it)| Arc::ptr_eq(it, &found).then_some(number))
        };
        assert_eq!([get(1).await, get(2).await], [Some(1), None]);

        let (awaited, ()) = tokio::join!(biased; get(2), async { cache.add(2, spaces[1].clone()) });
        assert_eq!([awaited, get(1).await], [Some(2), Some(1)]);

        cache.add(3, spaces[2].clone());
        cache.drop_idle(Instant::now());
        assert_eq!([get(1).await, get(2).await, get(3).await], [None, Some(2), Some(3)]);
        cache.drop_idle(Instant::now() + FORMER_IDLE);
        assert_eq!([get(2).await, get(3).await], [None, Some(3)]);
    }
}
