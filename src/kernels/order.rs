//! Orders in which to list kernels.

use std::cmp::Reverse;

use super::{Effect, Figure, KernelRecord};

/// What to sort kernels by. Figures put the worst first, and unknown ones last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// Those that cannot launch, then by VGPR spills, then by the share of wave slots filled.
    Attention,
    Figure(Figure),
    /// The demangled name.
    Name,
    Target,
}

impl Order {
    /// Each order under its name.
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let figures = Figure::ranked()
            .filter_map(|figure| Some((figure.row().sort_key?, Self::Figure(figure))));
        let others = [("name", Self::Name), ("target", Self::Target)];
        [("attention", Self::Attention)].into_iter().chain(figures).chain(others)
    }

    /// Sorts `records`; equal ones keep their order.
    pub fn sort(self, records: &mut [KernelRecord]) {
        match self {
            Self::Attention => records.sort_by_cached_key(KernelRecord::attention_rank),
            Self::Figure(figure) => records.sort_by_cached_key(|record| {
                let ties = (figure == Figure::VgprSpills).then(|| rank(Figure::SgprSpills, record));
                (rank(figure, record), ties)
            }),
            Self::Name => records.sort_by_cached_key(|record| record.demangled().name().to_owned()),
            Self::Target => records.sort_by_cached_key(KernelRecord::compiled_for),
        }
    }
}

/// The lower, the worse.
fn rank(figure: Figure, record: &KernelRecord) -> i128 {
    match figure.of(record) {
        None => i128::MAX,
        Some(waves) if figure.effect() == Effect::Waves => waves.into(),
        Some(amount) => -i128::from(amount),
    }
}

impl KernelRecord {
    /// The lower, the sooner it needs a look.
    pub(crate) fn attention_rank(&self) -> impl Ord + use<> {
        let filled = self.waves_and_slots().map_or(u32::MAX, |(waves, slots)| 1000 * waves / slots);
        (self.launch_error.is_none(), Reverse(self.vgpr_spills.unwrap_or(0)), filled)
    }
}
