//! Figures that sum up many kernels.

use std::collections::BTreeMap;

use super::KernelRecord;
use crate::occupancy::Limiter;

/// What the kernels of one target add up to.
#[derive(Default)]
pub(crate) struct Totals {
    pub kernels: u64,
    pub spilling: u64,
    /// Kernels that do not say whether they spill, as hand-written ones often do not.
    pub with_unknown_spills: u64,
    /// Kernels that use scratch memory, if any kernel says.
    pub with_scratch: Option<u64>,
    /// The processor's wave slots.
    pub max_waves_per_simd: Option<u32>,
    /// Kernels by waves per SIMD; those with 0 cannot launch. Unknown ones are left out.
    pub by_waves: BTreeMap<u32, u64>,
    /// Kernels below full occupancy by real cause. One kernel can have several.
    pub by_cause: BTreeMap<Limiter, u64>,
}

impl Totals {
    pub fn add(&mut self, record: &KernelRecord) {
        self.kernels += 1;
        self.spilling += u64::from(record.spills_vgprs());
        self.with_unknown_spills += u64::from(record.vgpr_spills.is_none());
        if record.scratch_bytes.is_some() {
            *self.with_scratch.get_or_insert(0) += u64::from(record.uses_scratch());
        }
        self.max_waves_per_simd = record.max_waves_per_simd;
        if let Some(waves) = record.waves_per_simd {
            *self.by_waves.entry(waves).or_default() += 1;
        }
        if record.leaves_slots_empty() {
            for cause in record.causes.unwrap_or_default().iter() {
                *self.by_cause.entry(cause).or_default() += 1;
            }
        }
    }

    /// The waves per SIMD that half of the kernels reach.
    pub fn median_waves(&self) -> Option<u32> {
        let (known, mut seen) = (self.by_waves.values().sum::<u64>(), 0);
        for (&waves, &kernels) in &self.by_waves {
            seen += kernels;
            if 2 * seen >= known {
                return Some(waves);
            }
        }
        None
    }

    /// Kernels that fill every wave slot of a SIMD.
    pub fn at_full_occupancy(&self) -> u64 {
        self.max_waves_per_simd.and_then(|slots| self.by_waves.get(&slots)).copied().unwrap_or(0)
    }
}
