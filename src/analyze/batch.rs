//! The work on one code object.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::kernel::Identity;
use super::{AnalyzedKernel, NextWave};
use crate::analysis::Analyzer;
use crate::code::{CodeError, Program};
use crate::code_object::Kernel;
use crate::grouping::IndexMap;
use crate::lint::{Finding, Sighting};
use crate::scan::{KernelRecord, Location, Object, Problem, ReadError};
use crate::{Request, parallel};

/// Less code than this is not worth another thread.
const BYTES_PER_THREAD: u64 = 128 << 10;

/// The findings that compare targets, by the kernel that each is about.
pub(super) type FindingsAcrossTargets = IndexMap<Identity, Vec<Finding>>;

/// Some kernels of one code object, which it keeps open.
pub(super) struct Batch {
    location: Location,
    program: Option<Program>,
    pub kernels: Vec<AnalyzedKernel>,
    /// For the rules that compare targets.
    pub sightings: Vec<Sighting>,
    faults: Vec<ReadError>,
}

/// Shares the threads among the code objects under way, so that a single large one gets them all.
pub(super) struct Threads {
    total: usize,
    objects: AtomicUsize,
}

impl Threads {
    pub fn of(request: &Request) -> Self {
        Self { total: request.reading.threads(), objects: AtomicUsize::new(0) }
    }

    pub fn total(&self) -> usize {
        self.total
    }

    /// `work` on runs of `items`, which have this much code, with its results in their order.
    fn share<T: Send, R: Send>(
        &self,
        items: &mut [T],
        code_bytes: u64,
        work: impl Fn(&mut [T]) -> Vec<R> + Sync,
    ) -> Vec<R> {
        let objects = self.objects.fetch_add(1, Relaxed) + 1;
        let threads = (self.total / objects).min((code_bytes / BYTES_PER_THREAD) as usize).max(1);
        let run_length = items.len().div_ceil(threads).max(1);
        let results = parallel::map_owned(items.chunks_mut(run_length), threads, work);
        self.objects.fetch_sub(1, Relaxed);
        results.into_iter().flatten().collect()
    }
}

impl Batch {
    /// Analyses and judges the selected kernels, without pressure and source lines.
    pub fn survey(object: &Object, request: &Request, threads: &Threads) -> Self {
        let location = object.location.clone();
        let (kernels, sightings, faults) = Default::default();
        let mut batch = Self { location, program: None, kernels, sightings, faults };
        if object.code.kernels.is_empty() {
            return batch;
        }
        let program = match Program::of(object) {
            Ok(program) => program,
            Err(CodeError::Read(cause)) => return Self { faults: vec![cause], ..batch },
            // The scan reports these.
            Err(CodeError::UnknownInstructions(_)) => return batch,
        };

        let mut kernels = Vec::from_iter(object.code.kernels.iter().zip(request.records(object)));
        let survey = |run: &mut [(&Kernel, KernelRecord)]| {
            let mut analyzer = Analyzer::new(&program);
            let survey = |(kernel, record): &(&Kernel, KernelRecord)| {
                let analysis = analyzer.survey(kernel)?;
                let sighting = Sighting::of(object, kernel, &analysis);
                Ok((AnalyzedKernel::new(record.clone(), analysis), sighting))
            };
            run.iter().map(survey).collect()
        };
        let code_bytes = code_bytes(kernels.iter().map(|(_, record)| record));
        for result in threads.share(&mut kernels, code_bytes, survey) {
            match result {
                Ok((kernel, sighting)) => {
                    batch.kernels.push(kernel);
                    batch.sightings.push(sighting);
                }
                Err(cause) => batch.faults.push(cause),
            }
        }
        Self { program: Some(program), ..batch }
    }

    /// Adds pressure and source lines to the kernels, and judges them again with those.
    pub fn complete(mut self, across_targets: &FindingsAcrossTargets, threads: &Threads) -> Self {
        let Some(program) = self.program.take().filter(|_| !self.kernels.is_empty()) else {
            return self;
        };
        let code_bytes = code_bytes(self.kernels.iter().map(|kernel| &kernel.record));
        let add_pressure = |run: &mut [AnalyzedKernel]| {
            let mut analyzer = Analyzer::new(&program);
            run.iter_mut().filter_map(|it| analyzer.add_pressure(&mut it.analysis).err()).collect()
        };
        self.faults.extend(threads.share(&mut self.kernels, code_bytes, add_pressure));

        let analyses = self.kernels.iter_mut().map(|kernel| &mut kernel.analysis);
        self.faults.extend(Analyzer::new(&program).add_sources(analyses).err());
        for kernel in &mut self.kernels {
            kernel.judge(across_targets.get(&kernel.identity()).map_or(&[], Vec::as_slice));
            kernel.next_wave = NextWave::of(&kernel.record, &kernel.analysis);
        }
        self
    }

    /// What could not be read since this was last asked.
    pub fn take_problems(&mut self) -> impl Iterator<Item = Problem> {
        self.faults.drain(..).map(|cause| Problem { location: self.location.clone(), cause })
    }
}

fn code_bytes<'a>(records: impl Iterator<Item = &'a KernelRecord>) -> u64 {
    records.filter_map(|record| record.code_bytes).fold(0, u64::saturating_add)
}
