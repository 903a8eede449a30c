//! From the peak of live registers to the next wave.
//!
//! Occupancy follows the count that the compiler allocated. That lies above the peak, since groups
//! of registers must be adjacent and aligned, and since a compiler stops once its own goal is met.

use serde::Serialize;

use crate::analysis::{KernelAnalysis, SpilledRegisters};
use crate::isa::Agprs;
use crate::occupancy::{Budget, Occupancy};
use crate::scan::KernelRecord;
use crate::text::{count, listed};
use crate::units::exact_bytes;

/// What a kernel's vector registers must come down to for more waves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NextWave {
    /// The waves per SIMD that it would then have.
    pub waves_per_simd: u32,
    /// The most vector registers that allow them.
    pub vector_registers: u32,
    /// How far the count is above that. The peak must fall as far if the gap between them stays.
    pub count_excess: u32,
    /// The least by which the peak must fall: 0 if it fits already, and null if it is unknown.
    pub peak_excess: Option<u32>,
    /// The same as a sentence, with what else is in the way.
    pub advice: String,
}

impl NextWave {
    pub(super) fn of(record: &KernelRecord, analysis: &KernelAnalysis) -> Option<Self> {
        let occupancy = record.occupancy.as_ref()?;
        let step = occupancy.advised_step()?;
        let room = occupancy.vector_registers_for(occupancy.waves_per_simd() + 1)?;
        let count_excess = record.vgpr_count?.checked_sub(room).filter(|&excess| excess > 0)?;
        let mut next = Self {
            waves_per_simd: step.waves_per_simd,
            vector_registers: room,
            count_excess,
            peak_excess: analysis.peak_vgprs.map(|peak| peak.saturating_sub(room)),
            advice: String::new(),
        };
        let way = next.way_there(record, occupancy, &step, analysis);
        next.advice = format!("{}: {way}", next.requirement(occupancy, &step));
        Some(next)
    }

    /// Whether its AGPRs, in a file of their own, are in the way too.
    fn has_too_many_agprs(&self, occupancy: &Occupancy) -> bool {
        occupancy.processor().agprs == Agprs::Separate && occupancy.agprs() > self.vector_registers
    }

    /// `5 waves need at most 96 vector registers and 12 KiB of LDS`.
    fn requirement(&self, occupancy: &Occupancy, step: &Budget) -> String {
        let is_unified = occupancy.processor().agprs == Agprs::Unified && occupancy.agprs() > 0;
        let has_own_agprs = self.has_too_many_agprs(occupancy);
        let noun = if is_unified { "vector register" } else { "VGPR" };
        let mut limits = vec![count(self.vector_registers, noun)];
        limits.extend(has_own_agprs.then(|| count(self.vector_registers, "AGPR")));
        let sgprs = step.sgprs.filter(|&most| occupancy.sgprs().is_some_and(|now| most < now));
        limits.extend(sgprs.map(|most| count(most, "SGPR")));
        if step.lds_bytes < occupancy.lds_bytes() {
            limits.push(format!("{} of LDS", exact_bytes(step.lds_bytes)));
        }
        let verb = if self.waves_per_simd == 1 { "needs" } else { "need" };
        format!("{} {verb} at most {}", count(self.waves_per_simd, "wave"), listed(limits, "and"))
    }

    fn way_there(
        &self,
        record: &KernelRecord,
        occupancy: &Occupancy,
        step: &Budget,
        analysis: &KernelAnalysis,
    ) -> String {
        let most = self.count_excess;
        let has_own_agprs = self.has_too_many_agprs(occupancy);
        let is_exact = analysis.pressure.as_ref().is_some_and(|pressure| !pressure.lower_bound);
        // The metadata leaves out what callees spill.
        let spills = record.spills_vgprs()
            || analysis
                .spills
                .iter()
                .any(|it| it.confirmed && it.registers == SpilledRegisters::Vgpr);
        match self.peak_excess {
            _ if spills => format!("{most} fewer than now, and it spills already"),
            Some(least @ 1..) if least >= most => format!("the peak must fall by {least}"),
            Some(least @ 1..) => {
                format!("the peak must fall by at least {least}, and the count by {most}")
            }
            Some(0) if is_exact && !has_own_agprs => {
                let request = match record.is_triton {
                    true => format!("waves_per_eu={}", step.waves_per_simd),
                    false => occupancy.launch_bounds_text(step),
                };
                format!("the peak fits already, so try asking for them with {request}")
            }
            Some(0) | None => format!("{most} fewer than now"),
        }
    }
}
