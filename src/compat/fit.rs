//! Kernels that load on a chip which they were not compiled for, and do not fit it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;

use super::collector::identity;
use super::{Code, Destination, Entry, Match};
use crate::code_object::Kernel;
use crate::isa::Processor;
use crate::occupancy::Launch;
use crate::scan::{KernelRecord, LaunchOptions, Object};

/// A kernel whose work-group fits the target that it was compiled for, but not the real chip.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Unfit {
    /// The mangled name.
    pub name: Arc<str>,
    /// Its required or stated size, or else its bound.
    pub workgroup_size: u32,
    /// The largest work-group that the real chip holds; null if it holds none.
    pub largest_workgroup_size: Option<u32>,
    /// What runs out.
    pub message: String,
}

/// How some kernels fit one chip.
#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    pub checked: u64,
    /// Whether some could not be read, or lack the figures.
    pub has_gaps: bool,
    pub unfit: Vec<Unfit>,
}

/// The fit of each code object on each chip that may run it in place of its own.
#[derive(Default)]
pub(super) struct Fits(HashMap<(String, &'static Processor), Fit>);

impl Fits {
    pub fn of(object: &Object, destinations: &[Destination], launch: LaunchOptions) -> Self {
        let Some(own) = object.code.target.map(|target| target.processor) else {
            return Self::default();
        };
        let chips: BTreeSet<_> = destinations.iter().filter_map(|d| d.stands_in_for(own)).collect();
        let on = |processor| {
            let launch = move |kernel: &Kernel| LaunchOptions {
                workgroup_size: (launch.workgroup_size)
                    .or(kernel.max_workgroup_size)
                    .or(Some(own.max_workgroup_size)),
                processor: Some(processor),
                ..launch
            };
            object.records_with(launch).map(|(_, record)| record)
        };
        let fit = |chip| {
            let mut fit = Fit::default();
            // Few kernels fail, so their own target is asked only if one does.
            let mut as_compiled: Option<Vec<_>> = None;
            for (index, record) in on(chip).enumerate() {
                fit.checked += u64::from(record.workgroups.is_some());
                fit.has_gaps |= record.workgroups.is_none();
                if record.launch_error.is_some()
                    && as_compiled.get_or_insert_with(|| on(own).map(|r| r.workgroups).collect())
                        [index]
                        > Some(0)
                {
                    fit.unfit.push(Unfit::of(record));
                }
            }
            ((identity(&object.location), chip), fit)
        };
        Self(chips.into_iter().map(fit).collect())
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The fit on `chip` of all that was picked, with each name once.
    pub fn on(&self, chip: &'static Processor, picked: &[(Match, &Entry)]) -> Fit {
        let (mut total, mut by_name) = (Fit::default(), BTreeMap::new());
        for entry in foreign(chip, picked) {
            let fit = self.0.get(&(identity(&entry.location), chip));
            total.has_gaps |= fit.is_none_or(|fit| fit.has_gaps);
            total.checked += fit.map_or(0, |fit| fit.checked);
            by_name.extend(fit.iter().flat_map(|fit| &fit.unfit).map(|unfit| (&unfit.name, unfit)));
        }
        Fit { unfit: by_name.into_values().cloned().collect(), ..total }
    }

    /// Of several ways to pose as another chip, the one with the fewest unfit kernels. One whose
    /// kernels were not all checked is never chosen.
    pub fn best<'a, 'e>(
        &self,
        chip: &'static Processor,
        disguises: &'a [Disguise<'e>],
    ) -> Option<(&'a Disguise<'e>, Fit)> {
        (disguises.iter())
            .map(|disguise| (disguise, self.on(chip, &disguise.picked)))
            .filter(|(_, fit)| !fit.has_gaps && fit.checked > 0)
            // Among equals, the same minor version has the nearest instruction set.
            .min_by_key(|(disguise, fit)| {
                (fit.unfit.len(), disguise.processor.version.minor != chip.version.minor)
            })
    }
}

/// What a chip would load under an override.
pub(super) struct Disguise<'a> {
    pub processor: &'static Processor,
    pub picked: Vec<(Match, &'a Entry)>,
}

/// The code objects among `picked` that were not compiled for `chip` itself.
pub(super) fn foreign<'a>(
    chip: &'static Processor,
    picked: &[(Match, &'a Entry)],
) -> impl Iterator<Item = &'a Entry> {
    picked.iter().map(|&(_, entry)| entry).filter(move |entry| {
        matches!(entry.code, Code::Machine { .. })
            && entry.target.is_some_and(|target| target.processor != chip)
    })
}

impl Unfit {
    fn of(record: KernelRecord) -> Self {
        // A launch without the kernel's bounds, since one that requires a size accepts no other.
        let largest = record.occupancy.and_then(|occupancy| {
            let launch = Launch::new()
                .allocated(record.allocated_vgprs?, record.allocated_sgprs)
                .lds_bytes(occupancy.lds_bytes())
                .wave_size(occupancy.wave_size())
                .cu_mode(!occupancy.wgp_mode());
            launch.on(occupancy.processor()).ok()?.largest_workgroup_size()
        });
        Self {
            name: record.name,
            workgroup_size: record.workgroup_size,
            largest_workgroup_size: largest,
            message: record.launch_error.unwrap_or_default(),
        }
    }
}
