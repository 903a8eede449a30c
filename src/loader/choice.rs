//! The runtime's choice of one entry out of each bundle.

use serde::Serialize;

use super::{Binary, Bundle, Cause, Reason};
use crate::container::{Code, Header};
use crate::grouping::IndexMap;
use crate::isa::{RocmVersion, TargetId};

/// Generic targets came with this code object version.
const FIRST_GENERIC_CODE_OBJECT_VERSION: u8 = 6;

/// The runtime of one device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loader {
    pub(crate) device: TargetId,
    pub(crate) rocm: Option<RocmVersion>,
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
#[derive(Clone, Debug, Default)]
pub(crate) struct Load<'a> {
    /// One entry of each bundle that has a match, and every match in a pool. An entry that is
    /// [`Code::Uncompiled`] counts, although it has yet to be linked.
    pub picked: Vec<(Match, &'a Header)>,
    /// One reason for each cause, however many bundles share it; none if every bundle has a match.
    pub reasons: Vec<Reason>,
}

impl Loader {
    /// The runtime of a release, or else a current one, on `device`, whose open settings are taken
    /// as `sramecc+` and `xnack-`.
    pub fn new(device: TargetId, rocm: Option<RocmVersion>) -> Self {
        Self { device: device.as_device(), rocm }
    }

    /// Picks from each bundle, or says why it cannot.
    pub fn load<'a>(&self, binary: &'a Binary) -> Load<'a> {
        let mut picked = Vec::new();
        let mut refused: IndexMap<Cause, Vec<&Bundle>> = IndexMap::default();
        for bundle in &binary.bundles {
            if let Err(cause) = self.pick(bundle, &mut picked) {
                refused.entry(cause).or_default().push(bundle);
            }
        }
        if binary.bundles.is_empty() {
            refused.insert(Cause::Processor, Vec::new());
        }
        refused.sort_by_cached_key(|cause, _| cause.nearness());
        let reasons = refused.iter().map(|(&cause, bundles)| self.reason(cause, binary, bundles));
        Load { picked, reasons: reasons.collect() }
    }

    fn pick<'a>(
        &self,
        bundle: &'a Bundle,
        picked: &mut Vec<(Match, &'a Header)>,
    ) -> Result<(), Cause> {
        let mut nearest = Cause::Processor;
        let mut matches = Vec::new();
        for entry in &bundle.entries {
            match self.suits(entry) {
                Ok(how) => matches.push((how, entry)),
                Err(cause) if cause.nearness() > nearest.nearness() => nearest = cause,
                Err(_) => {}
            }
        }
        if matches.iter().any(|(_, entry)| entry.code != Code::Uncompiled) {
            matches.retain(|(_, entry)| entry.code != Code::Uncompiled);
        }
        let best = *matches.iter().min_by_key(|(how, _)| how.preference()).ok_or(nearest)?;
        if !bundle.is_pool {
            matches = vec![best];
        }
        // The choice goes by target alone, so a version that is too new has no fallback.
        if matches.iter().any(|(_, entry)| self.rocm.is_some_and(|rocm| entry.is_too_new_for(rocm)))
        {
            return Err(Cause::CodeObjectVersion);
        }
        picked.append(&mut matches);
        Ok(())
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

    fn suits(&self, entry: &Header) -> Result<Match, Cause> {
        let how = self.kinship(entry).ok_or(Cause::Processor)?;
        let differ = |code: Option<bool>, device: Option<bool>| {
            code.zip(device).is_some_and(|(code, device)| code != device)
        };
        if let Some(target) = entry.target {
            if differ(target.sramecc, self.device.sramecc) {
                return Err(Cause::Sramecc);
            } else if differ(target.xnack, self.device.xnack) {
                return Err(Cause::Xnack);
            }
        }
        let least = self.rocm.unwrap_or_else(RocmVersion::newest).min_generic_version();
        match (how, entry.code, least) {
            (Match::Exact, ..) => Ok(how),
            (_, _, None) => Err(Cause::CodeObjectVersion),
            (_, Code::Machine { version, generic_version, .. }, Some(least))
                if version < FIRST_GENERIC_CODE_OBJECT_VERSION || generic_version < least =>
            {
                Err(Cause::GenericVersion)
            }
            _ => Ok(how),
        }
    }
}

impl Header {
    /// Whether it is for a generic target or SPIR-V, which are counted from the same release.
    pub(crate) fn is_portable(&self) -> bool {
        self.code == Code::Spirv || self.target.is_some_and(|target| target.processor.is_generic)
    }

    /// Whether that release knows neither its code object version nor its kind of target.
    pub fn is_too_new_for(&self, rocm: RocmVersion) -> bool {
        (self.is_portable() && rocm.min_generic_version().is_none())
            || matches!(self.code, Code::Machine { version, .. } if version > rocm.max_code_object_version())
    }
}
