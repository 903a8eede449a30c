//! Standard output, messages and the exit code.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use crate::render::{Look, Tone};
use crate::text::printable;
use anstream::{AutoStream, ColorChoice};

use crate::cli::progress::{Progress, Yielding};

/// How a command ended. Of several, the greatest is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    Finding,
    NothingToExamine,
    BadInput,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Finding => 1,
            Self::BadInput => 2,
            Self::NothingToExamine => 3,
        }
    }
}

/// Results go to `out`, messages to standard error.
pub struct Console {
    pub out: Box<dyn Write>,
    pub look: Look,
    message_look: Look,
    progress: Option<Progress>,
    status: Status,
}

impl Console {
    pub fn new(color: clap::ColorChoice) -> Self {
        let wants_color = |detected| match color {
            clap::ColorChoice::Auto => detected != ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        };
        let stdout = io::stdout();
        let columns = || terminal_size::terminal_size().map_or(100, |(width, _)| width.0.into());
        let look = Look {
            color: wants_color(AutoStream::choice(&stdout)),
            width: stdout.is_terminal().then(columns),
        };
        let message_look =
            Look { color: wants_color(AutoStream::choice(&io::stderr())), width: None };
        let progress = io::stderr().is_terminal().then(Progress::new);
        let stream = AutoStream::always(stdout.lock());
        let out: Box<dyn Write> = match progress.clone().filter(|_| look.width.is_some()) {
            Some(progress) => Box::new(BufWriter::new(Yielding(progress, stream))),
            None => Box::new(BufWriter::with_capacity(64 << 10, stream)),
        };
        Self { out, look, message_look, progress, status: Status::Done }
    }

    /// The progress bar, if standard error is a terminal.
    pub fn progress(&self) -> Option<Progress> {
        self.progress.clone()
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// Makes the exit code at least `status`. Call it before writing results, so that a closed
    /// pipe cannot turn a failure into a pass.
    pub fn raise(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    /// Reports bad input and lets the command go on with the rest.
    pub fn error(&mut self, message: impl Display) {
        self.raise(Status::BadInput);
        self.message(Tone::Bad, "error", message);
    }

    pub fn warning(&mut self, message: impl Display) {
        self.message(Tone::Warning, "warning", message);
    }

    pub fn note(&mut self, message: impl Display) {
        self.message(Tone::Accent, "note", message);
    }

    /// One line on standard error, such as `label: message`.
    pub fn message(&mut self, tone: Tone, label: &str, message: impl Display) {
        self.progress.iter().for_each(Progress::clear);
        // Keeps the order on a terminal. A failure shows again at the next write of results.
        let _ = self.out.flush();
        let line = format!(
            "{}: {}\n",
            self.message_look.paint(tone, label),
            printable(&message.to_string())
        );
        let _ = AutoStream::always(io::stderr()).write_all(line.as_bytes());
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.progress.iter().for_each(Progress::clear);
    }
}
