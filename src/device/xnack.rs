//! The xnack mode that the driver gives a process. It is one for all of the process's GPUs.

use super::identify::processor;
use super::topology::{GpuNode, Tree};
use crate::isa::{IsaVersion, Processor};

/// Older GPUs have no say in the mode.
const FIRST_GENERATION_WITH_A_SAY: u32 = 9;
/// From this generation on, a GPU keeps xnack off whatever is asked.
const FIRST_GENERATION_WITHOUT_XNACK: u32 = 10;

/// A GPU that keeps xnack off for every process that has it, visible or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum XnackBlocker {
    /// Its generation cannot run with xnack.
    Generation(IsaVersion),
    /// It follows the driver's parameter `noretry`, which is on.
    Noretry(IsaVersion),
}

impl XnackBlocker {
    /// `noretry` is the driver's parameter, if it was set.
    pub fn of(chip: &Processor, noretry: Option<bool>) -> Option<Self> {
        let version = chip.version;
        if version.major >= FIRST_GENERATION_WITHOUT_XNACK {
            Some(Self::Generation(version))
        } else if chip.chooses_xnack || retries(chip, noretry) {
            None
        } else {
            Some(Self::Noretry(version))
        }
    }

    fn of_node(node: &GpuNode, noretry: Option<bool>) -> Option<Self> {
        if let Some(chip) = processor(node) {
            return Self::of(chip, noretry);
        }
        let version = IsaVersion::from_target_version(node.figures.gfx_target_version?);
        (version.major >= FIRST_GENERATION_WITHOUT_XNACK).then_some(Self::Generation(version))
    }

    /// The processor's name.
    pub fn name(self) -> String {
        let (Self::Generation(version) | Self::Noretry(version)) = self;
        super::identify::spelt_name(version)
    }
}

fn retries(chip: &Processor, noretry: Option<bool>) -> bool {
    chip.version.major < FIRST_GENERATION_WITH_A_SAY
        || noretry.map_or(chip.retries_by_default, |noretry| !noretry)
}

/// The mode of a process on one machine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Xnack {
    pub is_on: bool,
    pub blocker: Option<XnackBlocker>,
}

impl Xnack {
    /// `asked` is what `HSA_XNACK` says.
    pub(super) fn of(tree: &Tree, asked: Option<bool>) -> Self {
        let blockers =
            tree.gpus.iter().filter_map(|node| XnackBlocker::of_node(node, tree.noretry));
        // No parameter of the driver helps against the first kind.
        let blocker = blockers.min_by_key(|blocker| matches!(blocker, XnackBlocker::Noretry(_)));
        let chips = tree.gpus.iter().filter_map(processor);
        let mut with_a_say =
            chips.filter(|chip| chip.version.major >= FIRST_GENERATION_WITH_A_SAY).peekable();
        let by_default =
            with_a_say.peek().is_some() && with_a_say.all(|chip| retries(chip, tree.noretry));
        Self { is_on: blocker.is_none() && asked.unwrap_or(by_default), blocker }
    }
}
