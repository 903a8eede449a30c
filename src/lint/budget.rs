//! Limits on a kernel's figures.

use super::finding::Diagnostic;
use super::kernel_rules::{launch_text, more_waves_text};
use crate::kernels::{Effect, Figure, KernelRecord, SPILLS_ALREADY};
use crate::text::count;

/// The least waves, or the most of any other figure.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub figure: Figure,
    pub amount: u32,
    /// The line of the config that set it.
    pub line: Option<usize>,
}

impl Limit {
    pub fn missed_by(self, record: &KernelRecord) -> Option<Diagnostic> {
        // With a dynamic stack, the scratch is only a lower bound.
        let is_exact = self.figure != Figure::ScratchBytes || !record.has_dynamic_stack();
        let limit = u64::from(self.amount);
        match (self.figure.of(record).filter(|_| is_exact), self.figure.effect()) {
            (None, _) => Some(self.describe_unknown(record)),
            (Some(waves), Effect::Waves) => {
                (waves < limit).then(|| self.describe_too_few(record, waves))
            }
            (Some(amount), _) => (amount > limit).then(|| self.describe_too_many(record, amount)),
        }
    }

    fn text(self, record: &KernelRecord, amount: u64) -> String {
        // Without AGPRs the two are one figure, and this is its usual name.
        let is_vgprs = self.figure == Figure::VgprCount && !record.has_agprs();
        if is_vgprs { Figure::Vgprs } else { self.figure }.amount_text(amount)
    }

    fn how_to_change(self) -> String {
        match self.line {
            Some(line) => format!("change the budget on line {line} of the config"),
            None => "lower the budget".into(),
        }
    }

    fn describe_unknown(self, record: &KernelRecord) -> Diagnostic {
        Diagnostic::new(
            format!(
                "the figure for its budget of {} is unknown",
                self.text(record, self.amount.into())
            ),
            format!(
                "exempt it from regression with an [[allow]] entry, or {}",
                self.how_to_change()
            ),
        )
    }

    fn describe_too_many(self, record: &KernelRecord, amount: u64) -> Diagnostic {
        let excess = amount - u64::from(self.amount);
        let [mut used, limit, saving] =
            [amount, self.amount.into(), excess].map(|n| self.text(record, n));
        if self.figure == Figure::VgprCount && record.has_agprs() {
            used += " (VGPRs and AGPRs)";
        }
        let advice = match self.figure {
            _ if !record.spills_vgprs() => record.with_options(format!("save {saving}")),
            Figure::VgprCount => format!("{SPILLS_ALREADY}; {}", record.smaller_tiles_text()),
            Figure::VgprSpills | Figure::ScratchBytes => record.spill_advice(),
            _ => record.with_options(format!("save {saving}")),
        };
        let help = format!("{advice}, or {}", self.how_to_change());
        Diagnostic::new(format!("{used}, over the budget of {limit}"), help).weighing(excess)
    }

    fn describe_too_few(self, record: &KernelRecord, waves: u64) -> Diagnostic {
        let least = self.amount;
        let advice = record.occupancy.and_then(|occupancy| match occupancy.budget(least) {
            budget @ Some(_) if record.would_spill_more(budget) => {
                Some(format!("{SPILLS_ALREADY}; {}", record.smaller_tiles_text()))
            }
            // No kernel does without VGPRs, so the AGPRs have to give way.
            Some(budget) if budget.vgprs == 0 => {
                let registers = count(budget.agprs, "vector register");
                Some(
                    record
                        .with_options(format!("use at most {registers}, VGPRs and AGPRs together")),
                )
            }
            Some(budget) => Some(
                record.with_options(format!("use at most {}", occupancy.lowered_text(&budget)?)),
            ),
            None => occupancy.no_budget_text(least),
        });
        let advice = advice.unwrap_or_else(|| more_waves_text(record));
        let cause = match waves {
            0 => String::new(),
            _ => format!(", limited by {}", record.limited_by()),
        };
        let (resident, launch) = (self.text(record, waves), launch_text(record));
        Diagnostic::new(
            format!("{resident} {launch}{cause}, under the minimum of {}", count(least, "wave")),
            format!("{advice}; or {}", self.how_to_change()),
        )
        .weighing(u64::from(least) - waves)
    }
}
