//! What a row of the table says about a figure.

use strum::VariantArray;

use super::Figure;
use crate::code_object::Kernel;
use crate::text::{count, thousands};
use crate::units::exact_bytes;

/// How a figure's values read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    /// With the noun for one of them.
    Count(&'static str),
    /// Work-items, where `None` is "none" and not "unknown".
    OptionalSize,
    Bytes,
    Flag,
    /// The names for 0 and 1.
    Mode([&'static str; 2]),
}

/// What it means when a figure changes between builds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Less is a regression.
    Waves,
    /// More is a regression.
    Cost,
    /// How the kernel is launched, which can explain lost waves.
    Setting,
    /// What the kernel uses, which can explain lost waves.
    Resource,
    /// Only shown.
    Detail,
    /// Not shown, as its parts are.
    Sum,
}

/// How a baseline keeps a figure that the code object states.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    /// Its place in a line.
    pub position: u8,
    pub key: &'static str,
    /// Its value when the key is left out; `None` is unknown.
    pub default: Option<u64>,
    pub get: fn(&Kernel) -> Option<u64>,
    /// `None` for a value that is out of range.
    pub set: fn(&mut Kernel, Option<u64>) -> Option<()>,
}

#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// Among figures, the lower is the more telling and comes first.
    pub rank: u8,
    pub label: &'static str,
    pub unit: Unit,
    pub effect: Effect,
    /// Figures whose change says all that a change in this one would.
    pub implied_by: &'static [Figure],
    /// Its key in a `[[budget]]`: a minimum for waves, and otherwise a maximum.
    pub budget_key: Option<&'static str>,
    /// Its name as an order of kernels.
    pub sort_key: Option<&'static str>,
    pub stored: Option<Stored>,
}

impl Row {
    pub(super) const fn new(rank: u8, label: &'static str, unit: Unit, effect: Effect) -> Self {
        let (budget_key, sort_key, stored) = (None, None, None);
        Self { rank, label, unit, effect, implied_by: &[], budget_key, sort_key, stored }
    }

    pub(super) const fn implied_by(self, implied_by: &'static [Figure]) -> Self {
        Self { implied_by, ..self }
    }

    pub(super) const fn budget(self, key: &'static str) -> Self {
        Self { budget_key: Some(key), ..self }
    }

    pub(super) const fn sort(self, key: &'static str) -> Self {
        Self { sort_key: Some(key), ..self }
    }

    pub(super) const fn stored(self, stored: Stored) -> Self {
        Self { stored: Some(stored), ..self }
    }
}

impl Figure {
    /// Every figure, the most telling first.
    pub(crate) fn ranked() -> impl Iterator<Item = Self> + Clone {
        static RANKED: std::sync::LazyLock<Vec<Figure>> = std::sync::LazyLock::new(|| {
            let mut figures = Figure::VARIANTS.to_vec();
            figures.sort_by_key(|figure| figure.row().rank);
            figures
        });
        RANKED.iter().copied()
    }

    /// Its name for people, such as `VGPR spills`.
    pub fn label(self) -> &'static str {
        self.row().label
    }

    pub(crate) fn effect(self) -> Effect {
        self.row().effect
    }

    /// Whether a change in it says more than those in the figures that `also_changed`.
    pub(crate) fn is_news(self, also_changed: impl Fn(Self) -> bool) -> bool {
        !self.row().implied_by.iter().any(|&other| also_changed(other))
    }

    /// `value` as it stands after the label, never rounded: `5`, `16 KiB`, `yes`.
    pub(crate) fn value_text(self, value: Option<u64>) -> String {
        match (self.row().unit, value) {
            (Unit::OptionalSize, None) => "none".into(),
            (_, None) => "unknown".into(),
            (Unit::Count(_) | Unit::OptionalSize, Some(number)) => number.to_string(),
            (Unit::Bytes, Some(bytes)) => {
                bytes.try_into().map_or_else(|_| format!("{} B", thousands(bytes)), exact_bytes)
            }
            (Unit::Flag, Some(flag)) => ["no", "yes"][usize::from(flag != 0)].into(),
            (Unit::Mode(names), Some(mode)) => names[usize::from(mode != 0)].into(),
        }
    }

    /// `amount` as it stands alone: `5 waves per SIMD`, `16 KiB of LDS`.
    pub(crate) fn amount_text(self, amount: u64) -> String {
        let (label, value) = (self.label(), self.value_text(Some(amount)));
        match self.row().unit {
            Unit::Count(noun) if self.effect() == Effect::Waves => {
                format!("{} per SIMD", count(amount, noun))
            }
            Unit::Count(noun) => count(amount, noun),
            Unit::Bytes => format!("{value} of {label}"),
            Unit::OptionalSize | Unit::Flag | Unit::Mode(_) => format!("{label} {value}"),
        }
    }
}
