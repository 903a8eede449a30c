//! Figures that sum up many kernels.

use std::collections::BTreeMap;

use serde::Serialize;

use super::KernelRecord;
use crate::occupancy::Limiter;

/// What the kernels of one target add up to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// All kernels.
    pub kernels: u64,
    /// Kernels that spill VGPRs.
    pub spilling: u64,
    /// Kernels that use scratch memory.
    pub with_scratch: u64,
    /// The processor's wave slots.
    pub max_waves_per_simd: Option<u32>,
    /// Kernels by waves per SIMD; those with 0 cannot launch. Unknown ones are left out.
    pub by_waves: BTreeMap<u32, u64>,
    /// Kernels below full occupancy by real cause. One kernel can have several.
    pub by_cause: BTreeMap<Limiter, u64>,
}

impl Totals {
    /// Counts one more kernel.
    pub fn add(&mut self, record: &KernelRecord) {
        self.kernels += 1;
        self.spilling += u64::from(record.vgpr_spills > Some(0));
        self.with_scratch += u64::from(record.scratch_bytes > Some(0));
        self.max_waves_per_simd = record.max_waves_per_simd;
        if let Some(waves) = record.waves_per_simd {
            *self.by_waves.entry(waves).or_default() += 1;
        }
        if record.waves_per_simd < record.max_waves_per_simd {
            for cause in record.causes.unwrap_or_default().iter() {
                *self.by_cause.entry(cause).or_default() += 1;
            }
        }
    }

    /// The waves per SIMD that half of the kernels reach.
    pub fn median_waves(&self) -> Option<u32> {
        let mut before = self.by_waves.values().sum::<u64>().checked_sub(1)? / 2;
        let is_median = |count: u64| before.checked_sub(count).map(|left| before = left).is_none();
        self.by_waves
            .values()
            .copied()
            .position(is_median)
            .and_then(|index| self.by_waves.keys().nth(index).copied())
    }

    /// Kernels that fill every wave slot of a SIMD.
    pub fn at_full_occupancy(&self) -> u64 {
        self.max_waves_per_simd.and_then(|slots| self.by_waves.get(&slots)).copied().unwrap_or(0)
    }
}
