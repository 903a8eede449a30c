//! Standard output, messages and the exit code.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use crate::cli::hints::Dialect;
use crate::cli::progress::{Progress, Yielding};
use crate::cli::render::{Look, Tone};
use crate::scan::{Gap, Nothing, Summary};
use crate::text::printable;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done,
    Finding,
    NothingToExamine,
    BadInput,
}

impl Status {
    /// Of several, the gravest is the one to report.
    fn gravity(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Finding => 1,
            Self::NothingToExamine => 2,
            Self::BadInput => 3,
        }
    }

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
        self.status = std::cmp::max_by_key(self.status, status, |it| it.gravity());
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

    pub fn nothing_to_examine(&mut self, reason: impl Display) {
        self.raise(Status::NothingToExamine);
        self.message(Tone::Warning, "nothing to examine", reason);
    }

    /// Says why there is nothing to examine, if so, unless an error already has.
    pub fn report_nothing(&mut self, nothing: impl IntoIterator<Item = Nothing>) {
        for reason in nothing {
            match reason {
                Nothing::Unreadable { .. } => {}
                Nothing::NotLoaded { .. } => {
                    self.nothing_to_examine(format!("{reason}; `isa-info compat` says why"))
                }
                _ => self.nothing_to_examine(reason),
            }
        }
    }

    /// Reports what could not be read, and which compiler made any figures.
    pub fn report_problems(&mut self, summary: &Summary) {
        for problem in &summary.problems {
            self.error(Dialect::Command.problem(problem));
        }
        if let Some(clang) = &summary.compiled_by {
            let (version, path) = (&clang.version, clang.path.display());
            self.note(format!("input that was not machine code was compiled with {version} ({path}) at -O3; your build may differ"));
        }
    }

    pub fn report_gap(&mut self, gap: &Gap) {
        match gap {
            Gap::Unexamined { .. } if !gap.is_unread() => self.note(Dialect::Command.gap(gap)),
            _ => self.warning(Dialect::Command.gap(gap)),
        }
    }

    /// Reports the problems and the gaps.
    pub fn report_scan(&mut self, summary: &Summary) {
        self.report_problems(summary);
        summary.gaps().iter().for_each(|gap| self.report_gap(gap));
    }

    /// One line on standard error, such as `label: message`.
    pub fn message(&mut self, tone: Tone, label: &str, message: impl Display) {
        self.progress.iter().for_each(Progress::clear);
        // Keeps the order on a terminal. A failure shows again at the next write of results.
        let _ = self.out.flush();
        let label = self.message_look.paint(tone, label);
        let line = format!("{label}: {}\n", printable(&message.to_string()));
        let _ = AutoStream::always(io::stderr()).write_all(line.as_bytes());
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.progress.iter().for_each(Progress::clear);
    }
}
