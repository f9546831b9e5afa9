//! Turns every way of going wrong into a message and exit status 1, because runs are unattended.

use std::fmt::Display;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{panic, process, thread};

pub fn fail(reason: impl Display) -> ! {
    eprintln!("error: {reason}");
    process::exit(1)
}

/// Bevy reports a missing GPU by panicking, and a panic on one of its workers can leave the others waiting for ever.
pub fn exit_on_panic() {
    panic::set_hook(Box::new(|panic| fail(panic)));
}

/// Ends the process unless it is fed in time: nothing else can interrupt a call that is stuck in the driver.
pub struct Watchdog(Sender<()>);

impl Watchdog {
    pub fn start(patience: Duration) -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            loop {
                match receiver.recv_timeout(patience) {
                    Ok(()) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => fail(format!("no frame for {patience:?}; see --timeout")),
                }
            }
        });
        Self(sender)
    }

    pub fn feed(&self) {
        // The receiver outlives the sender unless the process is already ending.
        let _ = self.0.send(());
    }
}
