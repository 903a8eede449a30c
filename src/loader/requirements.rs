//! What some code needs of a ROCm release, and why one refuses it, in words.

use super::{Binary, Cause, Reason};
use crate::container::{Code, Header};
use crate::grouping::{IndexMap, IndexSet, grouped};
use crate::isa::{self, Need, Processor, ReleaseRange, Releases, RocmVersion, SPIRV_TARGET};
use crate::text::{join, listed};

/// The format that serves every runtime which reads compressed bundles at all.
const OLDEST_USABLE_BUNDLE_FORMAT: u32 = 2;

/// What a runtime must know to pick `entry`, if that is for no one processor.
pub(super) fn portable_need(entry: &Header) -> Option<Need> {
    match entry.target {
        Some(target) => target.processor.is_generic.then(|| Need::processor(target.processor)),
        None => (entry.code == Code::Spirv).then_some(Need::Spirv),
    }
}

impl Binary {
    /// `rocm`, unless the inputs bring a HIP of another release, which is then the one that runs.
    pub(crate) fn release_in_use(&self, rocm: Option<RocmVersion>) -> Option<RocmVersion> {
        let shipped = self.linkage.hip.as_ref().filter(|link| link.is_shipped);
        rocm.filter(|&rocm| shipped.is_none_or(|link| !link.need().releases().rules_out(rocm)))
    }

    /// Whether its HIP library rules out every release later than those of `range`.
    pub(crate) fn is_tied_to(&self, range: Option<ReleaseRange>) -> bool {
        let own =
            self.linkage.hip.as_ref().and_then(|link| link.need().releases().possible?.before);
        own.zip(range.and_then(|range| range.before)).is_some_and(|(own, end)| own <= end)
    }
}

/// All that a release must have to load some entries of a binary.
pub(crate) struct Requirements<'a> {
    binary: &'a Binary,
    /// Each with the number of bundles that have it.
    needs: IndexMap<Need, usize>,
}

impl<'a> Requirements<'a> {
    /// For `entries` of `binary` on each of `gpus`.
    pub fn new<'e>(
        binary: &'a Binary,
        entries: impl IntoIterator<Item = &'e Header>,
        gpus: &[&Processor],
    ) -> Self {
        let mut needs: IndexMap<Need, usize> = IndexMap::default();
        let of_all = gpus.iter().map(|gpu| Need::processor(gpu));
        let of_all = of_all.chain(binary.linkage.hip.as_ref().map(|link| link.need()));
        needs.extend(of_all.map(|need| (need, binary.bundles.len())));
        for entry in entries {
            let version = match entry.code {
                Code::Machine { version, .. } => Some(Need::CodeObject(version.into())),
                Code::Spirv | Code::Uncompiled => None,
            };
            // A linker unpacks what is not linked yet, so no runtime sees that bundle.
            let format = entry.location.compressed_bundle_version().filter(|_| entry.is_linked());
            let states_xnack = entry.target.filter(|target| target.xnack.is_some());
            let is_on_apu = states_xnack.is_some_and(|target| {
                gpus.iter()
                    .any(|gpu| gpu.refuses_xnack_setting && gpu.runs_code_of(target.processor))
            });
            let own = [
                portable_need(entry),
                version,
                format.map(Need::CompressedBundle),
                is_on_apu.then_some(Need::XnackSettingOnApu),
            ];
            for need in own.into_iter().flatten() {
                *needs.entry(need).or_default() += 1;
            }
        }
        Self { binary, needs }
    }

    pub fn releases(&self) -> Releases {
        Releases::with_all(self.needs.keys().copied())
    }

    /// Why `rocm` refuses the code, or without one, why every release does.
    pub fn refusals(&self, rocm: Option<RocmVersion>) -> Vec<Reason> {
        let is_lacking = |need: &Need| match rocm {
            Some(rocm) => need.releases().rules_out(rocm),
            None => need.releases().possible.is_none(),
        };
        let lacking = self.needs.keys().copied().filter(is_lacking);
        let causes = grouped(lacking, |&need| cause_of(need));
        let mut reasons = Vec::new();
        for (index, needs) in causes.iter().enumerate() {
            reasons.push(self.reason(needs, rocm, index + 1 == causes.len()));
        }
        if reasons.is_empty() && self.releases().possible.is_none() {
            return Vec::from_iter(self.conflict());
        }
        reasons
    }

    /// What `rocm` may or may not have.
    pub fn unverified(&self, rocm: RocmVersion) -> Vec<String> {
        let mut doubts = Vec::new();
        for &need in self.needs.keys() {
            let releases = need.releases();
            if !releases.rules_out(rocm) && !releases.vouches_for(rocm) {
                let known = releases.verified.map(|range| format!("; ROCm {range} does"));
                let (what, known) = (self.name_of(need), known.unwrap_or_default());
                doubts.push(format!("whether ROCm {rocm} takes {what} is unverified{known}"));
            }
        }
        doubts
    }

    fn name_of(&self, need: Need) -> String {
        match need {
            Need::Processor(machine) => join(isa::by_elf_machine(machine), ""),
            Need::CodeObject(version) => format!("code object v{version}"),
            Need::CompressedBundle(format) => format!("compressed bundles of format {format}"),
            Need::HipLibrary(_) => join(self.binary.linkage.hip.iter().map(|link| &link.name), ""),
            Need::Spirv => SPIRV_TARGET.into(),
            Need::XnackSettingOnApu => "code with an xnack setting for this GPU".into(),
            Need::EmptyListHidesAll => "an empty list of devices".into(),
            Need::SkipsGpuWithoutCode => "a GPU without code".into(),
        }
    }

    /// The one reason for `needs`, which share a cause.
    fn reason(&self, needs: &[Need], rocm: Option<RocmVersion>, is_last: bool) -> Reason {
        let (mut faults, mut steps) = (Vec::new(), IndexSet::default());
        for &need in needs {
            faults.push(self.fault(need, rocm));
            steps.extend(rebuild_step(need, rocm));
        }
        let mut fixes = Vec::new();
        if !steps.is_empty() {
            fixes.push(format!("rebuild {}", listed(steps, "and")));
        }
        // The releases that mend every cause are named once, after the last.
        match self.releases() {
            _ if !is_last && !fixes.is_empty() => {}
            releases if releases.possible.is_some() => fixes.push(format!("use {releases}")),
            _ if fixes.is_empty() => fixes
                .push("rebuild it with a ROCm release that knows the GPU, if there is one".into()),
            _ => {}
        }
        let bundles = needs.iter().map(|need| self.needs[need]).max().unwrap_or(0);
        Reason {
            cause: cause_of(needs[0]),
            message: faults.join("; "),
            fix: fixes.join(", or "),
            bundles: bundles.min(self.binary.bundles.len()),
        }
    }

    fn fault(&self, need: Need, rocm: Option<RocmVersion>) -> String {
        let (what, releases) = (self.name_of(need), need.releases());
        let Some(rocm) = rocm.filter(|_| releases.possible.is_some()) else {
            return format!("no ROCm release takes {what}");
        };
        match need {
            Need::CodeObject(_) => {
                format!("this is {what}, and ROCm {rocm} stops at v{}", newest_code_object(rocm))
            }
            Need::HipLibrary(_) => format!("{}, which ROCm {rocm} does not have", self.link_text()),
            Need::CompressedBundle(_) => format!("ROCm {rocm} cannot expand {what}"),
            _ if cause_of(need) == Cause::UnsupportedGpu => {
                format!("ROCm {rocm} does not know {what}, and makes no device of it")
            }
            _ => format!("ROCm {rocm} does not know the target {what}"),
        }
    }

    fn link_text(&self) -> String {
        let Some(link) = &self.binary.linkage.hip else { return String::new() };
        let who = link.through.as_ref().map_or("it".into(), ToString::to_string);
        format!("{who} links to {}", link.name)
    }

    /// Two needs that no one release has both of.
    fn conflict(&self) -> Option<Reason> {
        let ranges =
            || self.needs.keys().filter_map(|&need| Some((need, need.releases().possible?)));
        let ends = ranges().filter_map(|(need, range)| Some((need, range.before?)));
        let starts = ranges().filter_map(|(need, range)| Some((need, range.first?)));
        let (old, _) = ends.min_by_key(|&(_, before)| before)?;
        let (new, _) = starts.max_by_key(|&(_, first)| first)?;
        let describe = |need: Need| match need {
            Need::HipLibrary(_) => format!("{}, of {}", self.link_text(), need.releases()),
            _ => format!("it takes {} for {}", need.releases(), self.name_of(need)),
        };
        Some(Reason {
            cause: Cause::NoRelease,
            message: format!("no one release loads it: {}, and {}", describe(old), describe(new)),
            fix: "rebuild it with the ROCm release that is to run it".into(),
            bundles: self.binary.bundles.len(),
        })
    }
}

fn cause_of(need: Need) -> Cause {
    match need {
        Need::Processor(machine) if isa::by_elf_machine(machine).is_some_and(|p| p.is_generic) => {
            Cause::CodeObjectVersion
        }
        Need::Processor(_) => Cause::UnsupportedGpu,
        Need::CodeObject(_) | Need::Spirv => Cause::CodeObjectVersion,
        Need::CompressedBundle(_) => Cause::BundleFormat,
        Need::HipLibrary(_) => Cause::HipLibrary,
        Need::XnackSettingOnApu => Cause::Xnack,
        Need::EmptyListHidesAll | Need::SkipsGpuWithoutCode => Cause::NoRelease,
    }
}

fn newest_code_object(rocm: RocmVersion) -> u32 {
    let loads = |&version: &u32| Need::CodeObject(version).releases().vouches_for(rocm);
    (2..).take_while(loads).last().unwrap_or(2)
}

/// What follows "rebuild" to do without `need`.
fn rebuild_step(need: Need, rocm: Option<RocmVersion>) -> Option<String> {
    let usable = Need::CompressedBundle(OLDEST_USABLE_BUNDLE_FORMAT).releases();
    Some(match need {
        Need::CodeObject(_) => format!("with -mcode-object-version={}", newest_code_object(rocm?)),
        Need::CompressedBundle(_) if rocm.is_some_and(|rocm| usable.rules_out(rocm)) => {
            "without --offload-compress".into()
        }
        Need::CompressedBundle(_) => {
            format!("with COMPRESSED_BUNDLE_FORMAT_VERSION={OLDEST_USABLE_BUNDLE_FORMAT} set")
        }
        Need::HipLibrary(_) => format!("against ROCm {}", rocm?),
        _ if cause_of(need) == Cause::CodeObjectVersion => {
            "with an --offload-arch for each processor".into()
        }
        _ => return None,
    })
}
