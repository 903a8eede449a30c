//! All that headers alone say about one binary on one device.

use super::overrides::OverrideChoice;
use crate::container::Header;
use crate::device::Override;
use crate::isa::{Processor, Releases, RocmVersion};
use crate::loader::{Binary, Cause, Destination, Load, Loader, Match, Reason, not_linked};

pub(super) struct Assessment<'a> {
    pub binary: &'a Binary,
    pub destination: &'a Destination,
    pub loads: bool,
    pub picked: Vec<(Match, &'a Header)>,
    pub reasons: Vec<Reason>,
    pub releases: Releases,
    pub unverified: Vec<String>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// The overrides under which it would load, if it does not.
    pub overrides: Vec<OverrideChoice<'a>>,
    /// How to do without the override, if it loads through one.
    pub way_out: Option<String>,
}

/// What loads as the binary is, where code that has yet to be linked does not.
pub(super) fn load(binary: &Binary, loader: Loader) -> Load<'_> {
    let mut load = loader.load(binary);
    load.reasons.extend(not_linked(binary, load.picked.iter().map(|&(_, entry)| entry)));
    load.picked.retain(|(_, entry)| entry.is_linked());
    load
}

/// The overrides within its family under which `loader`'s device would load all of `binaries`.
pub(super) fn working_overrides<'a>(
    binaries: &[&'a Binary],
    loader: Loader,
) -> Vec<OverrideChoice<'a>> {
    let choice = |processor| {
        Some(OverrideChoice { processor, load: load_all(binaries, loader.posing_as(processor))? })
    };
    loader.device.processor.siblings().filter_map(choice).collect()
}

/// What is picked out of all of `binaries`, if every one loads.
pub(super) fn load_all<'a>(binaries: &[&'a Binary], loader: Loader) -> Option<Load<'a>> {
    let mut all = Load {
        picked: Vec::new(),
        reasons: Vec::new(),
        releases: Releases::ALL,
        unverified: Vec::new(),
    };
    for binary in binaries {
        let mut load = load(binary, loader);
        if !load.reasons.is_empty() {
            return None;
        }
        all.picked.append(&mut load.picked);
        all.unverified.append(&mut load.unverified);
        all.releases = all.releases.and(load.releases);
    }
    Some(all)
}

/// What the verdict rests on, where a binary's own libraries leave room for doubt.
fn linkage_notes(binary: &Binary, rocm: Option<RocmVersion>) -> Vec<String> {
    let mut notes = Vec::new();
    if let (Some(rocm), None, Some(link)) = (rocm, binary.release_in_use(rocm), &binary.linkage.hip)
    {
        notes.push(format!("it brings its own {}, which runs in place of ROCm {rocm}", link.name));
    }
    if binary.linkage.is_unread {
        notes.push(format!("the libraries that {} links to could not be read", binary.place));
    }
    notes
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
            releases: Releases { possible: None, verified: None },
            unverified: Vec::new(),
            warnings: Vec::new(),
            notes: linkage_notes(binary, rocm),
            overrides: Vec::new(),
            way_out: None,
        };
        let Some(claimed) = destination.claimed else {
            assessment.refuse_unknown();
            return assessment;
        };
        let loader = destination.loader(claimed, rocm);
        let Load { picked, reasons, releases, unverified } = load(binary, loader);
        assessment.loads = reasons.is_empty();
        if assessment.loads {
            (assessment.warnings, assessment.unverified) =
                (loader.shortfalls(binary, &picked), unverified);
        }
        (assessment.picked, assessment.reasons, assessment.releases) = (picked, reasons, releases);
        match (destination.target, &destination.gfx_override) {
            (Some(real), Some(set)) if real.processor != claimed.processor => {
                assessment.weigh_override(set, real.processor, claimed.processor, load(binary, destination.loader(real, rocm)))
            }
            (None, Some(set)) => assessment.notes.push(format!(
                "it claims to be {} through {set}; the real chip is unknown, so no kernel was checked",
                claimed.processor
            )),
            _ => {}
        }
        let lacks_code = |reason: &Reason| {
            matches!(
                reason.cause,
                Cause::Processor
                    | Cause::MissingArchive
                    | Cause::MissingIndex
                    | Cause::UnsupportedGpu
            )
        };
        if let Some(real) = destination.target.filter(|_| assessment.reasons.iter().any(lacks_code))
        {
            assessment.overrides = working_overrides(&[binary], destination.loader(real, rocm));
        }
        assessment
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
        let fix = match without.reasons.first() {
            Some(reason) => format!("{unset}, and {}", reason.fix),
            None => format!("{unset}; it loads without"),
        };
        self.way_out = self.loads.then(|| fix.clone());
        if self.loads && !real.siblings().any(|sibling| sibling == claimed) {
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
            self.refuse(Cause::Override, message, fix);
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
