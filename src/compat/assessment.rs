//! All that headers alone say about one binary on one device.

use super::fit::{OverrideChoice, foreign};
use crate::container::{Code, Header};
use crate::device::Override;
use crate::isa::{Processor, RocmVersion, TargetId};
use crate::loader::{Binary, Cause, Destination, Load, Loader, Match, Reason, posing_as};

pub(super) struct Assessment<'a> {
    pub binary: &'a Binary,
    pub destination: &'a Destination,
    pub loads: bool,
    pub picked: Vec<(Match, &'a Header)>,
    pub reasons: Vec<Reason>,
    pub notes: Vec<String>,
    /// The overrides under which it would load, if it does not.
    pub overrides: Vec<OverrideChoice<'a>>,
}

/// What loads as the binary is, where code that has yet to be linked does not.
pub(super) fn load(binary: &Binary, device: TargetId, rocm: Option<RocmVersion>) -> Load<'_> {
    let mut load = Loader::new(device, rocm).load(binary);
    let unlinked: Vec<_> =
        load.picked.extract_if(.., |(_, entry)| entry.code == Code::Uncompiled).collect();
    if let Some((_, first)) = unlinked.first() {
        load.reasons.push(Reason {
            cause: Cause::NotLinked,
            message: format!(
                "the code for {} is {}, which does not load as it is",
                first.label(),
                first.location.format()
            ),
            fix: "link it, and check the linked file".into(),
            bundles: unlinked.len(),
        });
    }
    load
}

/// The overrides within its family under which `device` would load all of `binaries`.
pub(super) fn working_overrides<'a>(
    binaries: &[&'a Binary],
    device: TargetId,
    rocm: Option<RocmVersion>,
) -> Vec<OverrideChoice<'a>> {
    let choice = |processor| {
        Some(OverrideChoice {
            processor,
            picked: load_all(binaries, posing_as(device, processor), rocm)?,
        })
    };
    device.processor.siblings().filter_map(choice).collect()
}

/// What is picked, if every one of `binaries` loads.
pub(super) fn load_all<'a>(
    binaries: &[&'a Binary],
    device: TargetId,
    rocm: Option<RocmVersion>,
) -> Option<Vec<(Match, &'a Header)>> {
    binaries.iter().try_fold(Vec::new(), |mut picked, binary| {
        let mut load = load(binary, device, rocm);
        picked.append(&mut load.picked);
        load.reasons.is_empty().then_some(picked)
    })
}

impl<'a> Assessment<'a> {
    pub fn new(
        binary: &'a Binary,
        destination: &'a Destination,
        rocm: Option<RocmVersion>,
    ) -> Self {
        let mut assessment = Self {
            binary,
            destination,
            loads: false,
            picked: Vec::new(),
            reasons: Vec::new(),
            notes: Vec::new(),
            overrides: Vec::new(),
        };
        let Some(claimed) = destination.claimed else {
            assessment.refuse_unknown();
            return assessment;
        };
        let Load { picked, reasons } = load(binary, claimed, rocm);
        (assessment.loads, assessment.picked, assessment.reasons) =
            (reasons.is_empty(), picked, reasons);
        match (destination.target, &destination.gfx_override) {
            (Some(real), Some(set)) if real.processor != claimed.processor => {
                assessment.weigh_override(set, real.processor, claimed.processor, load(binary, real, rocm))
            }
            (None, Some(set)) => assessment.notes.push(format!(
                "it claims to be {} through {set}; the real chip is unknown, so no kernel was checked",
                claimed.processor
            )),
            _ => {}
        }
        let lacks_code =
            |reason: &Reason| matches!(reason.cause, Cause::Processor | Cause::MissingArchive);
        if let Some(real) = destination.target.filter(|_| assessment.reasons.iter().any(lacks_code))
        {
            assessment.overrides = working_overrides(&[binary], real, rocm);
        }
        let is_relocatable =
            |entry: &Header| matches!(entry.code, Code::Machine { relocatable: true, .. });
        if assessment.picked.iter().any(|(_, entry)| is_relocatable(entry)) {
            assessment
                .notes
                .push("a code object is relocatable, and has to be linked first".into());
        }
        assessment
    }

    /// The code objects whose kernels have to be checked against the real chip.
    pub fn to_check(&self) -> impl Iterator<Item = &'a Header> {
        let all = self.overrides.iter().map(|choice| &choice.picked).chain([&self.picked]);
        let chip = self.destination.target.map(|target| target.processor);
        all.filter_map(move |picked| Some(foreign(chip?, picked))).flatten()
    }

    fn refuse(&mut self, cause: Cause, message: String, fix: String) {
        self.reasons.push(Reason { cause, message, fix, bundles: self.binary.bundles.len() });
    }

    fn refuse_unknown(&mut self) {
        match self.destination.gfx_override.as_ref().map(|set| (&set.variable, set.processor())) {
            Some((variable, Err(error))) => self.refuse(
                Cause::Override,
                format!("{variable}: {error}"),
                format!("correct or unset {variable}"),
            ),
            _ => self.refuse(
                Cause::UnknownDevice,
                "the device's processor is unknown, so nothing can be matched to it".into(),
                "name the GPU, or update isa-info".into(),
            ),
        }
    }

    fn weigh_override(
        &mut self,
        set: &Override,
        real: &'static Processor,
        claimed: &Processor,
        without: Load<'a>,
    ) {
        let unset = format!("unset {}", set.variable);
        let is_needless = without.reasons.is_empty();
        if self.loads && !real.siblings().any(|sibling| sibling == claimed) {
            let fix = match without.reasons.first() {
                Some(reason) => format!("{unset}, and {}", reason.fix),
                None => format!("{unset}; it loads without"),
            };
            let message = format!(
                "{set} loads {claimed} code on {real}, which is of another family and cannot be relied on to run it"
            );
            self.refuse(Cause::Override, message, fix);
        } else if self.loads {
            let aside =
                if is_needless { "it also loads without" } else { "AMD does not support this" };
            self.notes.push(format!("{real} claims to be {claimed} through {set}; {aside}"));
        } else if is_needless {
            let inner = std::mem::take(&mut self.reasons).remove(0).message;
            let message = format!("{set} makes {real} claim to be {claimed}: {inner}");
            self.refuse(Cause::Override, message, format!("{unset}; it loads without"));
        } else if self.reasons.iter().all(|reason| reason.cause == Cause::Processor) {
            // The fix is for the real chip, and not for the one that it poses as.
            (self.picked, self.reasons) = (without.picked, without.reasons);
            self.reasons
                .iter_mut()
                .for_each(|reason| reason.fix = format!("{unset}, and {}", reason.fix));
            self.notes.push(format!("{set} does not help, as code for {claimed} is missing too"));
        } else {
            self.notes.push(format!("{real} claims to be {claimed} through {set}"));
        }
    }
}
