//! The progress bar of a long scan.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::scan::Location;
use crate::text::{count, printable};

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    kernels: Arc<AtomicU64>,
}

impl Progress {
    pub fn new() -> Self {
        Self { bar: ProgressBar::hidden(), kernels: Arc::default() }
    }

    pub fn advance(&self, at: &Location, kernels: usize) {
        let kernels = self.kernels.fetch_add(kernels as u64, Relaxed) + kernels as u64;
        if self.bar.elapsed() < PATIENCE || self.bar.is_finished() {
            return;
        }
        if self.bar.is_hidden() {
            let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}");
            self.bar.set_style(style.expect("a valid template"));
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        let (done, size) = at.progress();
        self.bar.set_length(size);
        self.bar.set_position(done);
        let (kernels, file) = (count(kernels, "kernel"), printable(at.file()));
        self.bar.set_message(format!("{kernels} so far, reading {file}"));
    }

    pub fn clear(&self) {
        if !self.bar.is_finished() {
            self.bar.finish_and_clear();
        }
    }
}

/// A terminal that the bar leaves before anything else is written to it.
pub struct Yielding<W>(pub Progress, pub W);

impl<W: Write> Write for Yielding<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.clear();
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}
