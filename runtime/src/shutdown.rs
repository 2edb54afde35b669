//! The request to stop, from a signal or from the supervisor.

use std::{
    io::{self, Read},
    thread,
};

use tokio::sync::watch;

use crate::platform::{SIGNALS_ARE_SHARED, StopSignals};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopCause {
    /// SIGINT or SIGTERM.
    Signal,
    /// The supervisor wrote to standard input. All who need this process have already ended.
    Told,
    /// Standard input closed: the supervisor is gone, and all its children stop at once.
    Orphaned,
}

#[derive(Clone)]
pub struct Shutdown(watch::Sender<Option<StopCause>>);

impl Shutdown {
    /// Only a supervised process watches its standard input, which for others may be closed.
    pub fn listen(supervised: bool) -> io::Result<Self> {
        let shutdown = Self(watch::Sender::new(None));
        let (mut signals, on_signal) = (StopSignals::listen()?, shutdown.clone());
        // The supervisor has had the same signal, and stops its children in order.
        let awaits_supervisor = supervised && SIGNALS_ARE_SHARED;
        tokio::spawn(async move {
            // It listens on, since a signal that nobody hears may end the process at once.
            loop {
                signals.next().await;
                if !awaits_supervisor {
                    on_signal.request(StopCause::Signal);
                }
            }
        });
        if supervised {
            let on_input = shutdown.clone();
            thread::Builder::new().name("supervisor".into()).spawn(move || {
                let told = io::stdin().read_exact(&mut [0]).is_ok();
                on_input.request(if told { StopCause::Told } else { StopCause::Orphaned });
            })?;
        }
        Ok(shutdown)
    }

    fn request(&self, cause: StopCause) {
        self.0.send_modify(|first| *first = first.or(Some(cause)));
    }

    pub async fn requested(&self) -> StopCause {
        let mut causes = self.0.subscribe();
        let cause = causes.wait_for(Option::is_some).await.ok().and_then(|cause| *cause);
        cause.expect("this holds the sender, so the wait ends only with a cause")
    }

    /// The result of `work`, or `None` if the request comes first.
    pub async fn or_finish<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            result = work => Some(result),
            _ = self.requested() => None,
        }
    }
}
