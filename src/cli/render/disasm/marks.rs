//! Loops, spills and live registers beside the code.

use foldhash::HashMap;

use super::Page;
use super::margin::Margin;
use crate::analysis::{Analyzer, Mark};
use crate::cli::render::{Look, Tone};
use crate::code::{Function, Program};
use crate::code_object::Kernel;
use crate::instruction::Instruction;
use crate::scan::ReadError;

/// Deeper loops get no bar of their own.
const MAX_BARS: u32 = 8;

/// What a listing can mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum MarkKind {
    /// A bar for each loop around an instruction.
    Loops,
    /// Whether it spills or reloads.
    Spills,
    /// The vector registers that are live before it.
    Live,
    /// All three.
    All,
}

/// What is to be marked in one code object.
pub struct Marking {
    kinds: Vec<MarkKind>,
    /// By their functions' indexes. Spills are checked against their metadata.
    kernels: HashMap<usize, Kernel>,
}

/// The marks of one function. A column that would be empty is left out.
pub struct Marks {
    marks: std::vec::IntoIter<Mark>,
    bars: u32,
    with_spills: bool,
    with_live: bool,
    peak: Option<u16>,
}

impl Marking {
    pub fn new(kinds: &[MarkKind], program: &Program, kernels: &[Kernel]) -> Self {
        let by_index =
            |kernel: &Kernel| Some((program.function_of(kernel).ok()?.index, kernel.clone()));
        Self { kinds: kinds.into(), kernels: kernels.iter().filter_map(by_index).collect() }
    }

    pub fn of(&self, function: &Function, analyzer: &mut Analyzer<'_>) -> Result<Marks, ReadError> {
        let wants = |kind| self.kinds.contains(&kind) || self.kinds.contains(&MarkKind::All);
        let marks = analyzer.marks(function, self.kernels.get(&function.index))?;
        let deepest = marks.iter().map(|mark| mark.loop_depth).max().unwrap_or(0);
        Ok(Marks {
            bars: if wants(MarkKind::Loops) { deepest.min(MAX_BARS) } else { 0 },
            with_spills: wants(MarkKind::Spills) && marks.iter().any(|mark| mark.spill.is_some()),
            with_live: wants(MarkKind::Live),
            peak: marks.iter().filter_map(|mark| mark.live_vgprs).max().filter(|&peak| peak > 0),
            marks: marks.into_iter(),
        })
    }
}

impl Margin for Marks {
    fn write(&mut self, page: &mut Page<'_>, look: Look, _: &Instruction) {
        let mark = self.marks.next().unwrap_or_default();
        if self.with_live {
            match mark.live_vgprs {
                None => page.fixed(b"  ? "),
                Some(live) if mark.live_vgprs == self.peak => {
                    page.painted(look, Tone::Warning, |page| write!(page, "{live:>3}*"))
                }
                Some(live) => write!(page, "{live:>3} "),
            }
            page.spaces(1);
        }
        if self.with_spills {
            let word = match mark.spill {
                None => "",
                Some((_, _, false)) => "scratch",
                Some((_, false, true)) => "spill",
                Some((_, true, true)) => "reload",
            };
            let tone = if mark.spill.is_some() && mark.loop_depth > 0 {
                Tone::Warning
            } else {
                Tone::Plain
            };
            page.painted(look, tone, |page| page.text(word));
            page.spaces("scratch ".len() - word.len());
        }
        if self.bars > 0 {
            let depth = mark.loop_depth.min(self.bars);
            page.painted(look, Tone::Accent, |page| {
                for bar in 1..=depth {
                    page.text(if bar == depth && mark.starts_loop { "►" } else { "│" });
                }
            });
            page.spaces((self.bars - depth) as usize + 1);
        }
    }
}
