//! The rules on code as findings. What each looks for in one kernel is in `crate::symptoms`.

mod across;
#[cfg(feature = "code")]
mod explanation;
mod loose;
mod reading;
mod revisit;

pub(crate) use across::{AcrossTargets, Sighting};
#[cfg(feature = "code")]
pub(crate) use explanation::findings_to_explain;
pub(super) use reading::Reading;
pub(super) use revisit::Revisits;

use super::finding::{Diagnostic, Wording};
use super::{Finding, Level};
use crate::scan::KernelRecord;
use crate::symptoms::Symptom;

impl Diagnostic {
    pub(super) fn of(symptom: &Symptom) -> Self {
        let own = Wording::of(symptom.rule);
        Self {
            wording: symptom.predicate.map(|predicate| Wording { predicate, ..own }),
            spot: Some(symptom.spot.clone()),
            shown_by: Some(symptom.rule),
            cost: symptom.cost,
            ..Self::new(&symptom.message, &symptom.help).weighing(symptom.cost)
        }
    }
}

fn warning(symptom: &Symptom, record: &KernelRecord) -> Finding {
    Diagnostic::of(symptom).about_kernel((symptom.rule, Level::Warning), record).in_its_place()
}

/// What the rules on code find in one kernel, the likely costliest first, each as a warning.
#[cfg(feature = "code")]
fn code_findings(
    record: &KernelRecord,
    analysis: &crate::analysis::KernelAnalysis,
) -> Vec<Finding> {
    let mut symptoms = crate::symptoms::symptoms(record, analysis);
    // All else follows from that.
    if analysis.unoptimized {
        symptoms.retain(|symptom| symptom.rule == super::Rule::Unoptimized);
    }
    symptoms.iter().map(|symptom| warning(symptom, record)).collect()
}
