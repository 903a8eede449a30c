//! Ctrl-C while the GIL is released.

use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// Each look has to wait for the GIL.
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Signals {
    looked: Instant,
}

impl Signals {
    pub fn new() -> Self {
        Self { looked: Instant::now() }
    }

    /// Runs Python's handlers, unless it has just done so.
    pub fn check(&mut self) -> PyResult<()> {
        if self.looked.elapsed() > INTERVAL {
            Python::attach(|py| py.check_signals())?;
            self.looked = Instant::now();
        }
        Ok(())
    }
}
