//! A build to compare, which is a baseline or binaries.

use super::{BaselineError, Snapshot, is_baseline};
use crate::scan::{Input, LaunchOptions, Scanner, Summary};

impl Snapshot {
    /// Reads `inputs` as a baseline if they are one, and otherwise scans them, which also gives a
    /// summary. The scanner's filters and the launch apply to both alike.
    pub fn of_build(
        scanner: &Scanner,
        inputs: &[Input],
        launch: LaunchOptions,
    ) -> Result<(Self, Option<Summary>), BaselineError> {
        let launch = |_: Option<_>, _: &_| launch;
        let baseline = match inputs {
            [input] => match (input.path(), input.in_memory()) {
                (Some(path), _) if is_baseline(path) => Some(Self::load(path, launch)),
                (_, bytes) => bytes.map(|bytes| Self::read(input.name(), bytes, launch)),
            },
            _ => None,
        };
        let selection = scanner.selection();
        if let Some(baseline) =
            baseline.filter(|read| !matches!(read, Err(BaselineError::NotABaseline { .. })))
        {
            let mut snapshot = baseline?;
            snapshot.keep(&selection.targets, &selection.patterns);
            return Ok((snapshot, None));
        }
        let (mut snapshot, summary) = Self::scan(scanner, inputs.iter().cloned(), launch);
        snapshot.keep(&selection.targets, &[]);
        Ok((snapshot, Some(summary)))
    }
}
