//! Which of all processors some inputs support.

use std::sync::Arc;

use serde::Serialize;

use super::assessment::{load, load_all, working_overrides};
use super::check::Survey;
use super::fit::{Fit, Fits};
use super::{Check, Picked};
use crate::code_object::Depth;
use crate::isa::{self, Processor, RocmVersion, TargetId};
use crate::loader::{Binary, Cause, Destination, Match};
use crate::scan::{Input, Nothing, Summary};
use crate::text::count;

/// The support of every processor by all the binaries of some inputs together.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SupportMatrix {
    /// The binaries, each of which has to load.
    pub files: Vec<String>,
    /// The release that it is for; null for a current one.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub rocm: Option<RocmVersion>,
    /// Every chip, oldest first; none if the inputs hold nothing that could load.
    pub processors: Vec<MatrixRow>,
    /// Whether a library's kpack archives are all missing, so that it loads nowhere.
    #[serde(skip)]
    pub lacks_archives: bool,
    /// Why there was nothing to judge, if so.
    #[serde(skip)]
    pub nothing: Option<Nothing>,
    /// The scan. A missing kpack archive is not among its problems.
    #[serde(flatten)]
    pub summary: Summary,
}

/// How a processor is served. Where bundles differ, the least direct way is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Support {
    /// By code of its own.
    Native,
    /// By code for its generic target.
    Generic,
    /// By SPIR-V, which is compiled at load.
    #[strum(to_string = "SPIR-V")]
    Spirv,
    /// By code for another chip of its family, through `HSA_OVERRIDE_GFX_VERSION`.
    Override,
    /// Some bundle has nothing for it.
    Unsupported,
}

/// One processor's support.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MatrixRow {
    /// LLVM's name.
    pub processor: &'static str,
    /// The architecture, such as `CDNA3`.
    pub family: &'static str,
    /// The products built on it.
    pub products: Vec<&'static str>,
    /// How it is served.
    pub support: Support,
    /// The targets of the code that it loads.
    pub targets: Vec<String>,
    /// The value of `HSA_OVERRIDE_GFX_VERSION` that it needs.
    #[serde(rename = "override")]
    pub gfx_override: Option<String>,
    /// The mangled names of kernels that load and do not fit.
    pub unfit_kernels: Vec<Arc<str>>,
    /// A setting that it needs, or why it is unsupported although there is code for it.
    pub note: Option<String>,
}

impl Check {
    /// Says for every processor whether all the binaries in `inputs` load on it, and how.
    ///
    /// ```
    /// use isa_info::compat::{Check, Support};
    ///
    /// let matrix = Check::new().matrix(["tests/fixtures/generic.co"]);
    /// let row = matrix.processors.iter().find(|row| row.processor == "gfx1151").unwrap();
    /// assert_eq!(row.support, Support::Generic);
    /// ```
    pub fn matrix(&self, inputs: impl IntoIterator<Item = impl Into<Input>>) -> SupportMatrix {
        let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        let chips = || isa::processors().iter().filter(|processor| !processor.is_generic);
        let destinations: Vec<_> =
            chips().map(|chip| Destination::of_chip(chip.into(), None)).collect();
        let survey = self.survey(&inputs, &destinations, Depth::Kernels);
        let nothing = survey.nothing();
        let Survey { binaries, summary, fits } = survey;
        let binaries: Vec<_> = binaries.iter().filter(|binary| binary.has_code()).collect();
        let judge = Judge {
            binaries: &binaries,
            fits,
            rocm: self.rocm,
            is_complete: summary.problems.is_empty(),
        };
        SupportMatrix {
            files: binaries.iter().map(|binary| binary.place.to_string()).collect(),
            rocm: self.rocm,
            processors: chips()
                .filter(|_| !binaries.is_empty())
                .map(|chip| judge.row(chip))
                .collect(),
            lacks_archives: binaries.iter().any(|binary| binary.bundles.is_empty()),
            nothing,
            summary,
        }
    }
}

struct Judge<'a> {
    binaries: &'a [&'a Binary],
    fits: Fits,
    rocm: Option<RocmVersion>,
    is_complete: bool,
}

impl Judge<'_> {
    fn row(&self, chip: &'static Processor) -> MatrixRow {
        let row = |support, picked: &[_], fit: Fit| MatrixRow {
            processor: chip.name,
            family: chip.family,
            products: chip.products.iter().map(|product| product.name).collect(),
            support,
            targets: Picked::summarise(picked).into_iter().map(|picked| picked.target).collect(),
            gfx_override: None,
            unfit_kernels: fit.unfit.into_iter().map(|unfit| unfit.name).collect(),
            note: None,
        };
        let usual = TargetId::from(chip).as_device();
        for (sramecc, xnack) in [(true, false), (true, true), (false, false), (false, true)] {
            let device = TargetId::new(chip, Some(sramecc), Some(xnack));
            let Some(picked) = load_all(self.binaries, device, self.rocm) else { continue };
            let support =
                match picked.iter().map(|&(how, _)| how).max_by_key(|how| how.preference()) {
                    Some(Match::Spirv) => Support::Spirv,
                    Some(Match::Generic) => Support::Generic,
                    Some(Match::Exact) | None => Support::Native,
                };
            let note = (device != usual).then(|| format!("only as {device}"));
            return MatrixRow { note, ..row(support, &picked, self.fits.on(chip, &picked)) };
        }
        let overrides = working_overrides(self.binaries, usual, self.rocm);
        match self.fits.best(chip, &overrides).filter(|_| self.is_complete) {
            Some((choice, fit)) => MatrixRow {
                gfx_override: Some(choice.processor.version.to_string()),
                ..row(Support::Override, &choice.picked, fit)
            },
            None => MatrixRow {
                note: self.shortfall(usual),
                ..row(Support::Unsupported, &[], Fit::default())
            },
        }
    }

    /// What keeps `device` from being supported, unless there is plainly no code for it.
    fn shortfall(&self, device: TargetId) -> Option<String> {
        let loads: Vec<_> =
            self.binaries.iter().map(|binary| (binary, load(binary, device, self.rocm))).collect();
        let has_some = loads.iter().any(|(_, load)| {
            !load.picked.is_empty()
                || load
                    .reasons
                    .iter()
                    .any(|reason| !matches!(reason.cause, Cause::Processor | Cause::MissingArchive))
        });
        let mut failures =
            loads.iter().filter_map(|(binary, load)| Some((binary, load.reasons.first()?)));
        let (binary, reason) = failures.next().filter(|_| has_some)?;
        Some(match (loads.len(), 1 + failures.count()) {
            (1, _) => reason.message.clone(),
            (files, failing) => {
                format!("fails in {failing} of {} (first: {})", count(files, "file"), binary.place)
            }
        })
    }
}
