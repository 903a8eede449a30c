//! Reading builds, each a baseline or binaries, and comparing several.

use super::baseline::is_baseline;
use super::sweep::{Sweep, sweep};
use super::{BaselineError, Comparison, Snapshot, compare};
use crate::scan::{Input, Nothing};
use crate::{Request, parallel};

impl Snapshot {
    /// Reads one build: a baseline, or else binaries, told apart by content. The request applies
    /// to both alike, since a baseline keeps what the binaries say and no launch. A build that is
    /// not whole, or has no kernel, is an error: no comparison with it would be sound.
    pub fn read(
        request: &Request,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
    ) -> Result<Self, BaselineError> {
        let build =
            Self::read_what_is_there(request, inputs.into_iter().map(Into::into).collect())?;
        if let Some(problem) = build.summary.problems.first() {
            return Err(BaselineError::Incomplete(problem.clone()));
        }
        match build.summary.nothing() {
            Some(nothing) if !nothing.is_due_to_the_request() => Err(BaselineError::Empty(nothing)),
            _ => Ok(build),
        }
    }

    fn read_what_is_there(request: &Request, inputs: Vec<Input>) -> Result<Self, BaselineError> {
        let [input] = &inputs[..] else { return Ok(Self::scan(request, inputs)) };
        let unreadable =
            |cause| BaselineError::Unreadable { file: input.name().to_string(), cause };
        let input = input.clone().into_repeatable().map_err(unreadable)?;
        if is_baseline(&input) {
            Self::load(request, &input)
        } else {
            Ok(Self::scan(request, vec![input]))
        }
    }
}

/// Two or more builds, compared.
pub struct Diff {
    /// Oldest first.
    pub builds: Vec<Snapshot>,
    /// Of the first and the last.
    pub(crate) comparison: Comparison,
    /// For more than two builds.
    pub(crate) sweep: Option<Sweep>,
}

impl Diff {
    /// Reads and compares `builds`, oldest first.
    pub fn read(request: &Request, builds: &[Vec<Input>]) -> Result<Self, BaselineError> {
        // Side by side, since a baseline takes only one thread.
        let read = |inputs: &Vec<Input>| Snapshot::read_what_is_there(request, inputs.clone());
        let builds = parallel::map(builds, request.reading.threads().min(2), 1, read);
        let builds = builds.into_iter().collect::<Result<Vec<_>, _>>()?;
        let none = Snapshot::default();
        let (old, new) = (builds.first().unwrap_or(&none), builds.last().unwrap_or(&none));
        let mut comparison = compare(old, new);
        if builds.len() == 2 && !request.reads_code() {
            super::code::explain(&mut comparison.changes, [old, new], request);
        }
        Ok(Self { sweep: (builds.len() > 2).then(|| sweep(&builds)), comparison, builds })
    }

    /// Why the builds cannot be compared, for each one that is the cause.
    pub fn nothing(&self) -> Vec<Nothing> {
        let mut reasons: Vec<_> = self.builds.iter().filter_map(|b| b.summary.nothing()).collect();
        // Where a filter empties only some builds, its kernels were added or removed.
        if reasons.len() < self.builds.len() {
            reasons.retain(|reason| !reason.is_due_to_the_request());
        }
        reasons
    }

    /// Why a comparison that has no regression shows nothing: the baseline has none of the kernels.
    pub(crate) fn unrelated_baseline(&self) -> Option<Nothing> {
        let (old, new) = self.builds.first().zip(self.builds.last())?;
        (old.is_baseline
            && self.comparison.knows_none()
            && !new.is_baseline
            && !self.has_regression())
        .then(|| Nothing::NotInBaseline { baseline: old.name(), kernels: self.comparison.total })
    }

    /// Whether any build is a regression from the one before it, or the last from the first.
    pub(crate) fn has_regression(&self) -> bool {
        let steps = self.sweep.iter().flat_map(|sweep| &sweep.steps);
        steps.chain([&self.comparison]).any(Comparison::has_regression)
    }
}
