//! Kernels that load and do not fit: on a chip that they were not compiled for, or at a stated launch.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;

use super::overrides::OverrideChoice;
use crate::Request;
use crate::container::{Code, Header};
use crate::isa::Processor;
use crate::kernels::Origin;
use crate::loader::{Destination, Match};
use crate::occupancy::Launch;
use crate::scan::{KernelRecord, LaunchOptions, Location, Object};

/// A kernel whose work-group does not fit the real chip.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Unfit"))]
#[non_exhaustive]
pub struct OversizedKernel {
    /// The mangled name.
    pub name: Arc<str>,
    /// Its required or stated size, or else its bound.
    pub workgroup_size: u32,
    /// The largest work-group that the real chip holds; null if it holds none, or if not the
    /// chip but the kernel's own bound refuses the size.
    pub largest_workgroup_size: Option<u32>,
    /// Whether that size is only the compiler's default bound. The real launch may well be smaller,
    /// so this is a limit and fails no check.
    pub size_is_guessed: bool,
    /// What runs out, or for a guessed size, the limit.
    pub message: String,
}

/// How some kernels fit one chip.
#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    pub checked: u64,
    /// Whether some could not be read, or lack the figures.
    pub has_gaps: bool,
    pub unfit: Vec<OversizedKernel>,
}

impl Fit {
    /// Of code for `own` on `chip`, at the stated size or else the largest that a kernel accepts.
    fn of(
        object: &Object,
        own: &'static Processor,
        chip: &'static Processor,
        request: &Request,
    ) -> Self {
        let (origin, mut fit) = (Origin::of(object), Self::default());
        // Whatever fits, a runtime would refuse it.
        fit.has_gaps = object.code.defect.is_some();
        for kernel in &object.code.kernels {
            let asked = request.launch_of(kernel, origin.target);
            let is_stated = object.sidecar.is_some() || asked.states_anything();
            if chip == own && !is_stated {
                continue;
            }
            let on = |chip, launch| {
                KernelRecord::new(kernel, &origin, LaunchOptions { chip: Some(chip), ..launch })
            };
            let largest = kernel.max_workgroup_size.unwrap_or(own.max_workgroup_size);
            let launch = asked.or(LaunchOptions::default().workgroup_size(largest));
            let record = on(chip, launch);
            fit.checked += u64::from(record.workgroups.is_some());
            fit.has_gaps |= record.workgroups.is_none();
            if record.launch_error.is_some()
                && (is_stated || matches!(on(own, launch).workgroups, Some(1..)))
            {
                fit.unfit.push(OversizedKernel::of(record, on(chip, asked).has_assumed_size()));
            }
        }
        fit
    }

    fn failures(&self) -> usize {
        self.unfit.iter().filter(|kernel| !kernel.size_is_guessed).count()
    }
}

/// The fit of each code object on each chip that may run it, where that is in question.
#[derive(Default)]
pub(super) struct Fits {
    by_object: HashMap<(Location, &'static Processor), Fit>,
    /// Whether the request states a launch, which puts all code in question.
    states_launch: bool,
}

impl Fits {
    pub fn for_request(request: &Request) -> Self {
        let states_launch = request.launch.states_anything() || !request.config.launches.is_empty();
        Self { by_object: HashMap::new(), states_launch }
    }

    pub fn of(object: &Object, destinations: &[Destination], request: &Request) -> Self {
        let mut fits = Self::for_request(request);
        let Some(own) = object.code.target.processor() else { return fits };
        let mut chips: BTreeSet<_> = destinations.iter().filter_map(|d| d.may_run(own)).collect();
        if !fits.states_launch && object.sidecar.is_none() {
            chips.remove(own);
        }
        let fit = |chip| ((object.location.clone(), chip), Fit::of(object, own, chip, request));
        fits.by_object.extend(chips.into_iter().map(fit));
        fits
    }

    pub fn merge(&mut self, other: Self) {
        self.by_object.extend(other.by_object);
    }

    /// The code objects among `picked` whose kernels may not fit `chip`.
    pub fn in_question<'a>(
        &self,
        chip: &'static Processor,
        picked: &[(Match, &'a Header)],
    ) -> impl Iterator<Item = &'a Header> {
        picked.iter().map(|&(_, entry)| entry).filter(move |entry| {
            let is_foreign = entry.target.is_some_and(|target| target.processor != chip);
            matches!(entry.code, Code::Machine { .. })
                && (is_foreign || entry.states_launch || self.states_launch)
        })
    }

    /// Those of them that have not been read yet.
    pub fn unread<'a>(
        &self,
        chip: &'static Processor,
        picked: &[(Match, &'a Header)],
    ) -> impl Iterator<Item = &'a Header> {
        let is_read =
            move |entry: &Header| self.by_object.contains_key(&(entry.location.clone(), chip));
        self.in_question(chip, picked).filter(move |entry| !is_read(entry))
    }

    /// The fit on `chip` of all that was picked, with each name once.
    pub fn on(&self, chip: &'static Processor, picked: &[(Match, &Header)]) -> Fit {
        let (mut total, mut by_name) = (Fit::default(), BTreeMap::new());
        for entry in self.in_question(chip, picked) {
            let fit = self.by_object.get(&(entry.location.clone(), chip));
            total.has_gaps |= fit.is_none_or(|fit| fit.has_gaps);
            total.checked += fit.map_or(0, |fit| fit.checked);
            for kernel in fit.iter().flat_map(|fit| &fit.unfit) {
                let kept = by_name.entry(&kernel.name).or_insert(kernel);
                // A copy with a mere limit must not hide one that fails.
                if kept.size_is_guessed && !kernel.size_is_guessed {
                    *kept = kernel;
                }
            }
        }
        Fit { unfit: by_name.into_values().cloned().collect(), ..total }
    }

    /// The ways to pose as another chip, those with the fewest unfit kernels first. One whose
    /// kernels were not all checked is left out.
    pub fn ranked<'a, 'e>(
        &self,
        chip: &'static Processor,
        overrides: &'a [OverrideChoice<'e>],
    ) -> Vec<(&'a OverrideChoice<'e>, Fit)> {
        let mut ranked: Vec<_> = (overrides.iter())
            .map(|choice| (choice, self.on(chip, &choice.load.picked)))
            .filter(|(_, fit)| !fit.has_gaps && fit.checked > 0)
            .collect();
        ranked.sort_by_key(|(choice, fit)| {
            let may_differ = !chip.has_instructions_of(choice.processor);
            let is_far = choice.processor.version.minor != chip.version.minor;
            (fit.failures(), fit.unfit.len(), may_differ, is_far)
        });
        ranked
    }
}

impl OversizedKernel {
    fn of(record: KernelRecord, has_default_bound: bool) -> Self {
        // A launch without the kernel's bounds, since one that requires a size accepts no other.
        let largest = record.occupancy.and_then(|occupancy| {
            let launch = Launch::new()
                .allocated(record.allocated_vgprs?, record.allocated_sgprs)
                .lds_bytes(occupancy.lds_bytes())
                .wave_size(occupancy.wave_size())
                .cu_mode(!occupancy.wgp_mode());
            launch.on(occupancy.processor()).ok()?.largest_workgroup_size()
        });
        // Where the kernel's own bound refuses the size, what the chip holds is beside the point.
        let is_in_bound =
            record.max_workgroup_size.is_none_or(|bound| record.workgroup_size <= bound);
        let largest = largest.filter(|&size| is_in_bound && size < record.workgroup_size);
        let limit = largest.filter(|_| has_default_bound);
        Self {
            name: record.name,
            workgroup_size: record.workgroup_size,
            largest_workgroup_size: largest,
            size_is_guessed: limit.is_some(),
            message: match limit {
                Some(size) => format!("fits up to {size} work-items"),
                None => record.launch_error.unwrap_or_default(),
            },
        }
    }
}
