//! Limits on a kernel's figures.

use strum::{EnumCount, VariantArray};

use super::finding::Objection;
use super::kernel_rules::{Subject, launch_text, more_waves_text};
use crate::text::count;
use crate::units::exact_bytes;

/// What a budget can limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, VariantArray)]
pub(super) enum Figure {
    Waves,
    Vgprs,
    Sgprs,
    Lds,
    Scratch,
    VgprSpills,
    SgprSpills,
}

impl Figure {
    fn of(self, kernel: Subject<'_>) -> Option<u32> {
        let record = kernel.record;
        match self {
            Self::Waves => record.waves_per_simd,
            Self::Vgprs => record.vgpr_count,
            Self::Sgprs => record.sgpr_count,
            Self::Lds => record.total_lds_bytes(),
            Self::Scratch => record.scratch_bytes.filter(|_| !kernel.has_dynamic_stack()),
            Self::VgprSpills => record.vgpr_spills,
            Self::SgprSpills => record.sgpr_spills,
        }
    }

    fn text(self, amount: u32) -> String {
        match self {
            Self::Waves => format!("{} per SIMD", count(amount, "wave")),
            Self::Vgprs => count(amount, "VGPR"),
            Self::Sgprs => count(amount, "SGPR"),
            Self::Lds => format!("{} of LDS", exact_bytes(amount)),
            Self::Scratch => format!("{} of scratch", exact_bytes(amount)),
            Self::VgprSpills => count(amount, "spilled VGPR"),
            Self::SgprSpills => count(amount, "spilled SGPR"),
        }
    }
}

/// The limit in force for each figure of one kernel, with the config's line that set it.
#[derive(Default)]
pub(super) struct Limits([Option<(u32, Option<usize>)>; Figure::COUNT]);

impl Limits {
    pub fn set(&mut self, figure: Figure, limit: u32, line: Option<usize>) {
        self.0[figure as usize] = Some((limit, line));
    }

    pub fn missed_by(&self, kernel: Subject<'_>) -> Option<Objection> {
        let limits = Figure::VARIANTS.iter().zip(self.0);
        Objection::joined(limits.filter_map(|(&figure, set)| miss(kernel, figure, set?)))
    }
}

fn miss(
    kernel: Subject<'_>,
    figure: Figure,
    (limit, line): (u32, Option<usize>),
) -> Option<Objection> {
    let record = kernel.record;
    let change = || match line {
        Some(line) => format!("change the budget on line {line} of the config"),
        None => "lower the minimum".into(),
    };
    let Some(amount) = figure.of(kernel) else {
        return Some(Objection::new(
            format!("the figure for its budget of {} is unknown", figure.text(limit)),
            format!("exempt it from regression with an [[allow]] entry, or {}", change()),
        ));
    };
    if figure != Figure::Waves {
        return (amount > limit).then(|| {
            let message =
                format!("{}, over the budget of {}", figure.text(amount), figure.text(limit));
            let help = format!("save {}, or {}", figure.text(amount - limit), change());
            Objection::new(message, help).weighing(amount - limit)
        });
    }
    (amount < limit).then(|| {
        let advice = record.occupancy.and_then(|occupancy| match occupancy.budget(limit) {
            Some(budget) => Some(format!("use at most {}", occupancy.lowered_text(&budget)?)),
            None => occupancy.no_budget_text(limit),
        });
        let cause = match amount {
            0 => String::new(),
            _ => format!(", limited by {}", record.limited_by()),
        };
        Objection::new(
            format!(
                "{} {}{cause}, under the minimum of {limit}",
                figure.text(amount),
                launch_text(record)
            ),
            format!("{}; or {}", advice.unwrap_or_else(|| more_waves_text(record)), change()),
        )
        .weighing(limit - amount)
    })
}
