//! The kernels of loose code objects, in a few bytes each until all targets have been seen.

use std::hash::BuildHasher;

use foldhash::HashMap;

use super::Sighting;
use crate::code_object::{self, Depth, Kernel, Selection, stable_name};
use crate::scan::{Object, Problem, ReadError};
use crate::symptoms::{Spot, Work};

#[derive(Default)]
pub(super) struct Loose {
    /// Without their kernels, unless those would be hard to read again.
    objects: Vec<Object>,
    traces: Vec<Trace>,
}

struct Trace {
    name: u64,
    address: u64,
    number: usize,
    object: u32,
    work: Work,
}

fn hash_of(kernel: &Kernel) -> u64 {
    foldhash::quality::FixedState::default().hash_one(stable_name(&kernel.name))
}

impl Loose {
    pub fn add(&mut self, Sighting { mut object, number, work, entry }: Sighting) {
        let name = hash_of(&object.code.kernels[0]);
        if object.location.is_direct() {
            object.code.kernels = Vec::new();
        }
        match self.objects.last_mut() {
            Some(last)
                if last.location == object.location && last.code.target == object.code.target =>
            {
                last.code.kernels.append(&mut object.code.kernels)
            }
            _ => self.objects.push(object),
        }
        let object = self.objects.len() as u32 - 1;
        self.traces.push(Trace { name, address: entry.address, number, object, work });
    }

    /// The kernels whose work differs between targets, in the order in which they came.
    pub fn differing(mut self, problems: &mut Vec<Problem>) -> Vec<Sighting> {
        let target = |trace: &Trace| self.objects[trace.object as usize].code.target;
        let kind = |trace: &Trace| (trace.work.is_empty, trace.work.multiplies_matrices);
        self.traces.sort_unstable_by_key(|trace| trace.name);
        let differs = |builds: &&[Trace]| {
            builds.iter().any(|it| target(it) != target(&builds[0]))
                && builds.iter().any(|it| kind(it) != kind(&builds[0]))
        };
        let builds = self.traces.chunk_by(|a, b| a.name == b.name);
        let mut wanted = Vec::from_iter(builds.filter(differs).flatten());
        wanted.sort_by_key(|trace| (trace.object, trace.address));

        let mut sightings = Vec::new();
        for traces in wanted.chunk_by(|a, b| a.object == b.object) {
            let object = &self.objects[traces[0].object as usize];
            let kernels = kernels_of(object).unwrap_or_else(|cause| {
                problems.push(Problem { location: object.location.clone(), cause });
                Vec::new()
            });
            let by_name: HashMap<_, _> = kernels.iter().map(|it| (hash_of(it), it)).collect();
            for trace in traces {
                let Some(kernel) = by_name.get(&trace.name) else { continue };
                let entry = Spot::at_address(trace.address);
                sightings
                    .push(Sighting::new(object, kernel, trace.work, entry).numbered(trace.number));
            }
        }
        sightings
    }
}

fn kernels_of(object: &Object) -> Result<Vec<Kernel>, ReadError> {
    if !object.code.kernels.is_empty() {
        return Ok(object.code.kernels.clone());
    }
    let image = object.image()?;
    Ok(code_object::read(image.region(), &Selection::default(), Depth::Kernels)?.0.kernels)
}
