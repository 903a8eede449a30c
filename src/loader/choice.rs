//! The runtime's choice of one entry out of each bundle.

use std::collections::HashSet;

use serde::Serialize;

use super::requirements::{Requirements, portable_need};
use super::{Binary, Bundle, Cause, Reason, pool, refusal, tensile};
use crate::container::{Code, Header, Location};
use crate::device::XnackBlocker;
use crate::grouping::IndexMap;
use crate::isa::{Need, Processor, Releases, RocmVersion, TargetId};

/// Generic targets came with this code object version.
const FIRST_GENERIC_CODE_OBJECT_VERSION: u8 = 6;

/// The runtime of one device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loader {
    pub(crate) device: TargetId,
    pub(crate) rocm: Option<RocmVersion>,
    /// What keeps the process from turning xnack on.
    pub(crate) xnack_blocker: Option<XnackBlocker>,
}

/// How an entry suits a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Match {
    /// It is for the device's own processor.
    Exact,
    /// It is for the processor's generic target.
    Generic,
    /// It is SPIR-V.
    Spirv,
}

impl Match {
    /// A loader takes the lowest that a bundle has.
    pub(crate) fn preference(self) -> u8 {
        match self {
            Self::Exact => 0,
            Self::Generic => 1,
            Self::Spirv => 2,
        }
    }
}

/// What a loader makes of a binary.
#[derive(Clone, Debug)]
pub(crate) struct Load<'a> {
    /// One entry of each bundle that has a match, and every match in a pool. The choice goes by
    /// target alone, so this has entries that are then refused, and those yet to be linked.
    pub picked: Vec<(Match, &'a Header)>,
    /// One reason for each cause, however many bundles share it; none if it loads once linked.
    pub reasons: Vec<Reason>,
    /// The releases that know the device and take what was picked.
    pub releases: Releases,
    /// What is not established about the release that was asked about.
    pub unverified: Vec<String>,
}

/// The code that any of `loaders` picks out of `binaries`. None of them would miss the rest.
pub(crate) fn picks<'a>(binaries: &'a [Binary], loaders: &[Loader]) -> HashSet<&'a Location> {
    let mut picks = HashSet::new();
    for loader in loaders {
        for binary in binaries {
            picks.extend(loader.load(binary).picked.into_iter().map(|(_, entry)| &entry.location));
        }
    }
    picks
}

impl Loader {
    /// The runtime of a release, or else a current one, on `device`, whose open settings are taken
    /// as `sramecc+` and `xnack-`.
    pub fn new(device: TargetId, rocm: Option<RocmVersion>) -> Self {
        let xnack_blocker = XnackBlocker::of(device.processor, None);
        Self { device: device.as_device(), rocm, xnack_blocker }
    }

    /// The same runtime under an override for `processor`.
    pub fn posing_as(self, processor: &'static Processor) -> Self {
        let device = TargetId::new(processor, self.device.sramecc, self.device.xnack);
        Self { device: device.as_device(), ..self }
    }

    /// Picks from each bundle, or says why it cannot.
    pub fn load<'a>(&self, binary: &'a Binary) -> Load<'a> {
        let loader = Self { rocm: binary.release_in_use(self.rocm), ..*self };
        let (mut picked, mut missing_indexes) = (Vec::new(), Vec::new());
        let mut unmatched: IndexMap<Cause, Vec<&Bundle>> = IndexMap::default();
        for bundle in &binary.bundles {
            match loader.pick(binary, bundle) {
                Ok(mut matches) if bundle.is_pool => {
                    let processor = self.device.processor;
                    missing_indexes.extend(tensile::missing_index(bundle, &matches, processor));
                    picked.append(&mut matches);
                }
                Ok(mut best) => picked.append(&mut best),
                Err(cause) => unmatched.entry(cause).or_default().push(bundle),
            }
        }
        if binary.bundles.is_empty() {
            unmatched.insert(Cause::Processor, Vec::new());
        }
        unmatched.sort_by_cached_key(|cause, _| cause.nearness());
        let mut reasons: Vec<_> = unmatched
            .iter()
            .map(|(&cause, bundles)| loader.reason(cause, binary, bundles))
            .collect();

        let entries = || picked.iter().map(|&(_, entry)| entry);
        let requirements = Requirements::new(binary, entries(), &[self.device.processor]);
        reasons.extend(requirements.refusals(loader.rocm));
        reasons.extend(refusal::of_defects(binary, entries()));
        reasons.extend(missing_indexes);
        let unverified = loader.rocm.map(|rocm| requirements.unverified(rocm)).unwrap_or_default();
        Load { releases: requirements.releases(), picked, reasons, unverified }
    }

    /// A warning for each pool of `binary`, which loads, in which `picked` are not all the objects.
    pub fn shortfalls(&self, binary: &Binary, picked: &[(Match, &Header)]) -> Vec<String> {
        let pools = binary.bundles.iter().filter(|bundle| bundle.is_pool);
        pools.filter_map(|pool| pool::shortfall(pool, picked, self.device.processor)).collect()
    }

    fn pick<'a>(
        &self,
        binary: &Binary,
        bundle: &'a Bundle,
    ) -> Result<Vec<(Match, &'a Header)>, Cause> {
        let mut nearest = Cause::Processor;
        let mut matches = Vec::new();
        for entry in &bundle.entries {
            match self.suits(binary, entry) {
                Ok(how) => matches.push((how, entry)),
                Err(cause) if cause.nearness() > nearest.nearness() => nearest = cause,
                Err(_) => {}
            }
        }
        if matches.is_empty() {
            let is_own =
                |target: &TargetId| bundle.entries.iter().any(|one| one.target == Some(*target));
            let serves = |target: &TargetId| target.runs_on(self.device) && !is_own(target);
            return if bundle.targets_nearby.iter().any(serves) {
                Ok(matches)
            } else {
                Err(nearest)
            };
        }
        // These stay only where there is nothing else, to say what is wrong with them.
        keep_if_any(&mut matches, |entry| entry.code != Code::Uncompiled);
        keep_if_any(&mut matches, Header::is_linked);
        keep_if_any(&mut matches, |entry| self.knows_target_of(entry));

        // A pool can hold bundles, and the runtime takes one entry of each of those too.
        let are_alternatives = |(_, a): &(Match, &Header), (_, b): &(Match, &Header)| {
            !bundle.is_pool
                || a.location.bundle().is_some_and(|own| Some(own) == b.location.bundle())
        };
        let best = |alternatives: &[(Match, &'a Header)]| {
            alternatives.iter().copied().min_by_key(|(how, _)| how.preference())
        };
        Ok(matches.chunk_by(are_alternatives).filter_map(best).collect())
    }

    fn knows_target_of(&self, entry: &Header) -> bool {
        let need = self.rocm.zip(portable_need(entry));
        need.is_none_or(|(rocm, need)| !need.releases().rules_out(rocm))
    }

    /// How `entry` is meant for this device's processor, whatever its settings.
    pub(crate) fn kinship(&self, entry: &Header) -> Option<Match> {
        let own = self.device.processor;
        match entry.target.map(|target| target.processor) {
            Some(processor) if processor == own => Some(Match::Exact),
            Some(processor) => own.runs_code_of(processor).then_some(Match::Generic),
            None => (!matches!(entry.code, Code::Machine { .. })).then_some(Match::Spirv),
        }
    }

    /// Whether `binary` meets a runtime that takes no xnack setting for this processor.
    pub(super) fn refuses_xnack_setting(&self, binary: &Binary) -> bool {
        self.device.processor.refuses_xnack_setting
            && self.rocm.is_none()
            && !binary.is_tied_to(Need::XnackSettingOnApu.releases().verified)
    }

    fn suits(&self, binary: &Binary, entry: &Header) -> Result<Match, Cause> {
        let how = self.kinship(entry).ok_or(Cause::Processor)?;
        let differ = |code: Option<bool>, device: Option<bool>| {
            code.zip(device).is_some_and(|(code, device)| code != device)
        };
        if let Some(target) = entry.target {
            if differ(target.sramecc, self.device.sramecc) {
                return Err(Cause::Sramecc);
            }
            if differ(target.xnack, self.device.xnack)
                || (target.xnack.is_some() && self.refuses_xnack_setting(binary))
            {
                return Err(Cause::Xnack);
            }
        }
        if entry.listed_target().is_some_and(|listed| !listed.runs_on(self.device)) {
            return Err(Cause::MisnamedEntry);
        }
        match (how, entry.code) {
            (Match::Generic, Code::Machine { version, generic_version, .. })
                if version < FIRST_GENERIC_CODE_OBJECT_VERSION || generic_version == 0 =>
            {
                Err(Cause::GenericVersion)
            }
            _ => Ok(how),
        }
    }
}

/// Keeps the matches that are `wanted`, unless none is.
fn keep_if_any(matches: &mut Vec<(Match, &Header)>, wanted: impl Fn(&Header) -> bool) {
    if matches.iter().any(|(_, entry)| wanted(entry)) {
        matches.retain(|(_, entry)| wanted(entry));
    }
}
