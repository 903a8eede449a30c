//! Each kernel followed through several builds.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::change::severity;
use super::{Comparison, Delta, Entry, Snapshot, compare};
use crate::isa::Target;

/// One kernel in each build, or `None` where a build lacks it.
pub(crate) struct Track(pub Vec<Option<Entry>>);

impl Track {
    /// The kernel in the first build that has it.
    pub fn first(&self) -> &Entry {
        self.0.iter().flatten().next().expect("a track starts with a kernel")
    }
}

/// Builds in a row, such as one for each tile size.
pub(crate) struct Sweep {
    /// Each build compared with the one before it.
    pub steps: Vec<Comparison>,
    /// The kernels that differ between builds: those that get worse first, the worst on top. A
    /// track follows likely renames, as a swept parameter is often a template argument.
    pub tracks: Vec<Track>,
    /// The number of kernels that are the same in every build.
    pub unchanged: usize,
}

pub(super) fn sweep(builds: &[Snapshot]) -> Sweep {
    let steps: Vec<_> = builds.windows(2).map(|pair| compare(&pair[0], &pair[1])).collect();
    let mut follower = Follower { builds, tracks: Vec::new(), paused: HashMap::default() };
    let mut open = Vec::new();
    for (column, build) in builds.iter().enumerate() {
        let (kernels, predecessors) = match column {
            0 => (&steps[0].kernels[0], vec![None; build.entries.len()]),
            _ => (&steps[column - 1].kernels[1], predecessors(&steps[column - 1])),
        };
        open = follower.extend(column, kernels, &predecessors, &open);
    }

    let all = follower.tracks.len();
    let is_same = |pair: &[Option<&Entry>]| match pair {
        [Some(a), Some(b)] => a.cmp_by_name(b).is_eq(),
        _ => false,
    };
    let differing = follower.tracks.into_iter().filter(|track| !track.windows(2).all(is_same));
    let mut tracks: Vec<_> = differing
        .map(|track| Track(track.into_iter().map(Option::<&_>::cloned).collect()))
        .collect();
    tracks.sort_by(|a, b| a.first().cmp_by_name(b.first()));
    tracks.sort_by_cached_key(|Track(entries)| {
        let pairs = entries.windows(2).filter_map(|pair| pair[0].as_ref().zip(pair[1].as_ref()));
        let worst = pairs.map(|(old, new)| severity(&Delta::between(old, new))).min();
        worst.unwrap_or((u8::MAX, 0, Default::default()))
    });
    Sweep { steps, unchanged: all - tracks.len(), tracks }
}

/// For each new kernel, the index of the old one that it is, under its name or another.
fn predecessors(step: &Comparison) -> Vec<Option<usize>> {
    let kernel = |index: usize| step.kernels[1][index];
    let mut predecessors = vec![None; step.kernels[1].len()];
    step.links.iter().for_each(|link| predecessors[kernel(link.new)] = link.old);
    for change in step.changes.iter().rev() {
        if let (Some(old), Some(new)) = (&change.old, &change.new) {
            predecessors[kernel(new.index)] = Some(old.index);
        }
    }
    predecessors
}

struct Follower<'a> {
    builds: &'a [Snapshot],
    tracks: Vec<Vec<Option<&'a Entry>>>,
    /// Tracks that a build interrupted, which a later one can take up again.
    paused: HashMap<(&'a str, Target), Vec<usize>>,
}

impl<'a> Follower<'a> {
    /// Adds one build. `open` has the track of each kernel of the last; the result, of this one.
    fn extend(
        &mut self,
        column: usize,
        kernels: &[usize],
        predecessors: &[Option<usize>],
        open: &[usize],
    ) -> Vec<usize> {
        let mut continued = Vec::new();
        for (index, entry) in self.builds[column].entries.iter().enumerate() {
            // An identical copy shares the track of the first.
            if let Some(&track) = continued.get(kernels[index]) {
                continued.push(track);
                continue;
            }
            let track = match predecessors[index].map(|old| open[old]) {
                Some(track) if self.tracks[track][column].is_none() => track,
                // One target was split in two, which share their past.
                Some(track) => self.start(self.tracks[track].clone()),
                None => {
                    let paused = self.paused.get_mut(&(entry.stable_name(), entry.target()));
                    paused
                        .and_then(Vec::pop)
                        .unwrap_or_else(|| self.start(vec![None; self.builds.len()]))
                }
            };
            self.tracks[track][column] = Some(entry);
            continued.push(track);
        }
        for track in BTreeSet::from_iter(open.iter().copied()) {
            if let [Some(gone), None] = self.tracks[track][column - 1..=column] {
                self.paused.entry((gone.stable_name(), gone.target())).or_default().push(track);
            }
        }
        continued
    }

    fn start(&mut self, track: Vec<Option<&'a Entry>>) -> usize {
        self.tracks.push(track);
        self.tracks.len() - 1
    }
}
