//! Each kernel followed through several builds.

use std::collections::BTreeMap;
use std::ptr;

use foldhash::HashMap;

use super::comparison::by_name;
use super::{Change, Comparison, Entry, Snapshot, compare};

/// One kernel through the builds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Track<'a> {
    /// The kernel in the first build that has it.
    pub first: &'a Entry,
    /// The kernel in each build, or `None` where a build lacks it.
    pub entries: Vec<Option<&'a Entry>>,
}

/// Builds in a row, such as one for each tile size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep<'a> {
    /// Each build compared with the one before it.
    pub steps: Vec<Comparison<'a>>,
    /// The kernels that differ between builds: those that get worse first, the worst on top. A
    /// track follows likely renames, as a swept parameter is often a template argument.
    pub tracks: Vec<Track<'a>>,
    /// The number of kernels that are the same in every build.
    pub unchanged: usize,
}

impl Sweep<'_> {
    /// Whether any build is a regression from the one before it.
    pub fn has_regression(&self) -> bool {
        self.steps.iter().any(Comparison::has_regression)
    }
}

/// Follows each kernel through `builds`.
pub fn sweep(builds: &[Snapshot]) -> Sweep<'_> {
    let steps: Vec<_> = builds.windows(2).map(|pair| compare(&pair[0], &pair[1])).collect();
    let mut tracks = Vec::<Track>::new();
    let mut open = HashMap::<*const Entry, usize>::default();
    // Tracks that a build interrupted, which a later one can take up again.
    let mut paused = BTreeMap::<_, Vec<usize>>::new();
    for (column, build) in builds.iter().enumerate() {
        let step = column.checked_sub(1).map(|step| &steps[step]);
        let added = step.iter().flat_map(|step| &step.added);
        let renames: HashMap<_, _> =
            added.filter_map(|new| Some((ptr::from_ref(new.entry), new.renamed_from?))).collect();
        let mut continued = HashMap::default();
        for (index, entry) in build.entries().iter().enumerate() {
            let before = step.and_then(|step| step.counterpart(index));
            let before = before.or_else(|| renames.get(&ptr::from_ref(entry)).copied());
            let track = match before.map(|before| open[&ptr::from_ref(before)]) {
                Some(track) if tracks[track].entries[column].is_none() => Some(track),
                // One target was split in two, which share their past.
                Some(track) => {
                    tracks.push(tracks[track].clone());
                    Some(tracks.len() - 1)
                }
                None => {
                    paused.get_mut(&(&entry.kernel.name, entry.target_key())).and_then(Vec::pop)
                }
            };
            let track = track.unwrap_or_else(|| {
                tracks.push(Track { first: entry, entries: vec![None; builds.len()] });
                tracks.len() - 1
            });
            tracks[track].entries[column] = Some(entry);
            continued.insert(ptr::from_ref(entry), track);
        }
        for &gone in step.iter().flat_map(|step| &step.removed) {
            let track = open[&ptr::from_ref(gone)];
            if tracks[track].entries[column].is_none() {
                paused.entry((&gone.kernel.name, gone.target_key())).or_default().push(track);
            }
        }
        open = continued;
    }

    let all = tracks.len();
    tracks.retain(|track| track.entries.windows(2).any(|pair| !is_same(pair[0], pair[1])));
    tracks.sort_by(|a, b| by_name(a.first, b.first));
    tracks.sort_by_cached_key(|track| {
        let changes =
            track.entries.windows(2).filter_map(|pair| Some(Change::new(pair[0]?, pair[1]?)));
        let worst = changes.map(|change| change.rank()).min();
        (worst.is_none(), worst)
    });
    Sweep { steps, unchanged: all - tracks.len(), tracks }
}

fn is_same(a: Option<&Entry>, b: Option<&Entry>) -> bool {
    a.zip(b).is_some_and(|(a, b)| by_name(a, b).is_eq())
}
