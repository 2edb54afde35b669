//! All that differs between Unix and other systems.

pub use self::system::{StopSignals, leave_process_group};

/// On Unix this lets a restarted server take its port at once. On Windows it would let any
/// process take a port that is in use.
pub const REUSE_ADDRESS: bool = cfg!(unix);

/// Whether a read that leaves room in the buffer is as good as `WouldBlock`, in that the next
/// bytes to arrive raise an event.
pub const SHORT_READ_REARMS: bool = cfg!(unix);

#[cfg(unix)]
mod system {
    use std::io;

    use tokio::{
        process::Command,
        signal::unix::{Signal, SignalKind, signal},
    };

    pub struct StopSignals {
        interrupt: Signal,
        terminate: Signal,
    }

    impl StopSignals {
        pub fn listen() -> io::Result<Self> {
            let interrupt = signal(SignalKind::interrupt())?;
            Ok(Self { interrupt, terminate: signal(SignalKind::terminate())? })
        }

        pub async fn next(&mut self) {
            tokio::select! {
                _ = self.interrupt.recv() => {}
                _ = self.terminate.recv() => {}
            }
        }
    }

    /// Keeps a terminal's Ctrl-C from the child, so that its parent chooses when it stops.
    pub fn leave_process_group(child: &mut Command) {
        child.process_group(0);
    }
}

#[cfg(windows)]
mod system {
    use std::io;

    use tokio::{
        process::Command,
        signal::windows::{CtrlC, ctrl_c},
    };

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    pub struct StopSignals(CtrlC);

    impl StopSignals {
        pub fn listen() -> io::Result<Self> {
            ctrl_c().map(Self)
        }

        pub async fn next(&mut self) {
            self.0.recv().await;
        }
    }

    pub fn leave_process_group(child: &mut Command) {
        child.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }
}
