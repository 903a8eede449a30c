//! Which of all processors some inputs support.

use std::sync::Arc;

use serde::Serialize;

use super::assessment::{load, load_all, working_overrides};
use super::check::Survey;
use super::fit::Fit;
use super::overrides::{Evidence, Offer, OverrideChoice, Questions};
use super::{Check, Picked};
use crate::code_object::Depth;
use crate::isa::{self, Processor, Releases, RocmVersion, TargetId};
use crate::loader::{Binary, Cause, Destination, Load, Loader, Match, Reason, Requirements};
use crate::scan::{Input, Nothing, Summary};
use crate::text::{count, join};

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
    /// The releases that take all of the code, the GPUs aside; null if no one release does.
    pub releases: Option<Releases>,
    /// The ROCm libraries that any file links to, and that are not among the inputs.
    pub libraries: Vec<String>,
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
    /// By code for another chip of its family, through `HSA_OVERRIDE_GFX_VERSION`, with no
    /// instruction that it lacks or reads otherwise.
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
    /// Those among them whose size is only guessed, and which fit up to a limit.
    pub limited_kernels: Vec<Arc<str>>,
    /// The releases that know it and take the code that it loads; null if it is unsupported.
    pub releases: Option<Releases>,
    /// A setting that it needs, a doubt, or why it is unsupported although there is code for it.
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
        let Survey { binaries, mut summary, libraries, mut evidence } = survey;
        let binaries: Vec<_> = binaries.iter().filter(|binary| binary.has_code()).collect();
        let ways: Vec<_> =
            chips().map(|chip| (chip, Way::of(chip, &binaries, self.rocm))).collect();
        let mut questions = Questions::default();
        for (chip, way) in ways.iter().filter(|_| summary.problems.is_empty()) {
            if let Way::Overrides(overrides) = way {
                questions.choices.push((chip, overrides));
            }
        }
        self.check_instructions(&inputs, &destinations, &questions, &mut evidence, &mut summary);
        let judge = Judge {
            binaries: &binaries,
            evidence,
            rocm: self.rocm,
            is_complete: summary.problems.is_empty(),
        };
        let releases =
            |binary: &&Binary| Requirements::new(binary, binary.entries(), &[]).releases();
        let releases = binaries.iter().map(releases).reduce(Releases::and);
        SupportMatrix {
            releases: releases.filter(|releases| releases.possible.is_some()),
            libraries,
            files: binaries.iter().map(|binary| binary.place.to_string()).collect(),
            rocm: self.rocm,
            processors: (ways.iter().filter(|_| !binaries.is_empty()))
                .map(|(chip, way)| judge.row(chip, way))
                .collect(),
            lacks_archives: binaries.iter().any(|binary| binary.bundles.is_empty()),
            nothing,
            summary,
        }
    }
}

impl MatrixRow {
    fn new(chip: &'static Processor, support: Support, load: Option<&Load<'_>>, fit: Fit) -> Self {
        let picked = Picked::summarise(load.map_or(&[], |load| &load.picked));
        let limited = fit.unfit.iter().filter(|kernel| kernel.size_is_guessed);
        Self {
            processor: chip.name,
            family: chip.family,
            products: chip.products.iter().map(|product| product.name).collect(),
            support,
            targets: picked.into_iter().map(|picked| picked.target).collect(),
            gfx_override: None,
            limited_kernels: limited.map(|kernel| Arc::clone(&kernel.name)).collect(),
            unfit_kernels: fit.unfit.into_iter().map(|kernel| kernel.name).collect(),
            releases: load.map(|load| load.releases),
            note: None,
        }
    }
}

/// How a chip could load all the binaries.
enum Way<'a> {
    /// As itself, with the first settings under which it does.
    Direct(Loader, Load<'a>),
    /// Only under one of these, if there is any.
    Overrides(Vec<OverrideChoice<'a>>),
}

impl<'a> Way<'a> {
    fn of(chip: &'static Processor, binaries: &[&'a Binary], rocm: Option<RocmVersion>) -> Self {
        for (sramecc, xnack) in [(true, false), (true, true), (false, false), (false, true)] {
            let device = TargetId::new(chip, Some(sramecc), Some(xnack && !chip.xnack_stays_off));
            let loader = Loader::new(device, rocm);
            if let Some(load) = load_all(binaries, loader) {
                return Self::Direct(loader, load);
            }
        }
        Self::Overrides(working_overrides(binaries, Loader::new(chip.into(), rocm)))
    }
}

struct Judge<'a> {
    binaries: &'a [&'a Binary],
    evidence: Evidence,
    rocm: Option<RocmVersion>,
    is_complete: bool,
}

impl Judge<'_> {
    fn row(&self, chip: &'static Processor, way: &Way<'_>) -> MatrixRow {
        let usual = Loader::new(chip.into(), self.rocm);
        let offer = match way {
            Way::Direct(loader, load) => return self.direct_row(chip, *loader, load),
            Way::Overrides(overrides) if self.is_complete => self.evidence.offer(chip, overrides),
            Way::Overrides(_) => Offer::Nothing,
        };
        let unsupported = |note| MatrixRow {
            note,
            ..MatrixRow::new(chip, Support::Unsupported, None, Fit::default())
        };
        match offer {
            Offer::Safe(choice, fit) => MatrixRow {
                gfx_override: Some(choice.processor.version.to_string()),
                note: self.note(None, usual.posing_as(choice.processor), &choice.load),
                ..MatrixRow::new(chip, Support::Override, Some(&choice.load), fit)
            },
            Offer::Withheld(why) => {
                unsupported(Some(join(self.shortfall(usual).into_iter().chain([why]), "; ")))
            }
            Offer::Nothing => unsupported(self.shortfall(usual)),
        }
    }

    fn direct_row(&self, chip: &'static Processor, loader: Loader, load: &Load<'_>) -> MatrixRow {
        let least_direct =
            load.picked.iter().map(|&(how, _)| how).max_by_key(|how| how.preference());
        let support = match least_direct {
            Some(Match::Spirv) => Support::Spirv,
            Some(Match::Generic) => Support::Generic,
            Some(Match::Exact) | None => Support::Native,
        };
        let is_usual = loader.device == Loader::new(chip.into(), self.rocm).device;
        let setting = (!is_usual).then(|| format!("only as {}", loader.device));
        let row =
            MatrixRow::new(chip, support, Some(load), self.evidence.fits.on(chip, &load.picked));
        MatrixRow { note: self.note(setting, loader, load), ..row }
    }

    /// What qualifies the support of a processor that loads `load`.
    fn note(&self, setting: Option<String>, loader: Loader, load: &Load<'_>) -> Option<String> {
        let is_partial =
            |binary: &&Binary| !loader.shortfalls(binary, &loader.load(binary).picked).is_empty();
        let is_unverified = match self.rocm {
            Some(_) => !load.unverified.is_empty(),
            None => load.releases.verified.is_none(),
        };
        let notes = [
            setting,
            self.binaries
                .iter()
                .any(is_partial)
                .then(|| "has only some of the code objects".into()),
            is_unverified.then(|| match self.rocm {
                Some(rocm) => format!("unverified on ROCm {rocm}"),
                None => "no release is verified to load it".into(),
            }),
        ];
        Some(join(notes.into_iter().flatten(), "; ")).filter(|note| !note.is_empty())
    }

    /// What keeps `loader`'s device from being supported, unless there is plainly no code for it.
    fn shortfall(&self, loader: Loader) -> Option<String> {
        let loads: Vec<_> =
            self.binaries.iter().map(|binary| (binary, load(binary, loader))).collect();
        let is_near = |reason: &Reason| {
            matches!(
                reason.cause,
                Cause::Sramecc
                    | Cause::Xnack
                    | Cause::GenericVersion
                    | Cause::MisnamedEntry
                    | Cause::NotLinked
            )
        };
        let has_some = loads
            .iter()
            .any(|(_, load)| !load.picked.is_empty() || load.reasons.iter().any(is_near));
        let mut failures =
            loads.iter().filter_map(|(binary, load)| Some((binary, load.reasons.first()?)));
        let (binary, reason) = failures.next().filter(|_| has_some)?;
        Some(match (loads.len(), 1 + failures.count()) {
            (1, _) => reason.message.clone(),
            (files, failing) => {
                format!("fails in {failing} of {} (first: {})", count(files, "part"), binary.place)
            }
        })
    }
}
