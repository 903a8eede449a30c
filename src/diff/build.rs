//! A build to compare, which is a baseline or binaries.

use super::{BaselineError, Snapshot, is_baseline};
use crate::code_object::Kernel;
use crate::isa::{self, TargetId};
use crate::scan::{Input, LaunchOptions, Scanner, Summary};

impl Snapshot {
    /// Reads `inputs` as a baseline if they are one, and otherwise scans them, which also gives a
    /// summary. The scanner's filters and the launch apply to both alike, and a target
    /// brings its generic target along, as the code may have moved there.
    pub fn of_build(
        scanner: &Scanner,
        inputs: &[Input],
        launch: impl Fn(Option<TargetId>, &Kernel) -> LaunchOptions + Sync + Copy,
    ) -> Result<(Self, Option<Summary>), BaselineError> {
        let baseline = match inputs {
            [input] => match (input.path(), input.in_memory()) {
                (Some(path), _) if is_baseline(path) => Some(Self::load(path, launch)),
                (_, bytes) => bytes.map(|bytes| Self::read(input.name(), bytes, launch)),
            },
            _ => None,
        };
        let selection = scanner.selection();
        let generic = selection
            .targets
            .iter()
            .filter_map(|target| isa::by_name(target.processor.generic_target?));
        let scanner = generic.map(TargetId::from).fold(scanner.clone(), Scanner::target);
        let (mut snapshot, summary) = match baseline {
            None | Some(Err(BaselineError::NotABaseline { .. })) => {
                let (snapshot, summary) = Self::scan(&scanner, inputs.iter().cloned(), launch);
                (snapshot, Some(summary))
            }
            Some(baseline) => {
                let mut snapshot = baseline?;
                snapshot.keep(&scanner.selection().targets, &selection.patterns);
                (snapshot, None)
            }
        };
        snapshot.scope.clone_from(&selection.targets);
        Ok((snapshot, summary))
    }
}
