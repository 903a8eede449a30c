//! The kernels of a snapshot by name and by binary.

use foldhash::{HashMap, HashMapExt};

use super::binary::{Binary, Holder};
use super::{Entry, Snapshot};
use crate::isa::Target;

/// One copy of a kernel, in one binary.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    /// Its place among the snapshot's entries.
    pub index: usize,
    pub entry: &'a Entry,
    pub target: Target,
    pub holder: &'a Holder,
}

/// Names are numbered, since mangled ones share long beginnings and so compare slowly.
pub(super) struct Index<'a> {
    pub snapshot: &'a Snapshot,
    /// For each entry, the first that is identical to it, which stands for the kernel.
    pub kernels: Vec<usize>,
    /// For each name, its entries by target and then by cost.
    by_name: Vec<Vec<usize>>,
    /// For each list of holders, the names of its entries, rising.
    names: Vec<Vec<usize>>,
    /// For each binary, the lists of holders that have it.
    lists: Vec<Vec<usize>>,
}

impl<'a> Index<'a> {
    /// Both with the same number for a name.
    pub fn of_both(old: &'a Snapshot, new: &'a Snapshot) -> [Self; 2] {
        let mut numbers = HashMap::<&str, usize>::with_capacity(old.entries.len() / 4);
        let by_name = [old, new].map(|snapshot| {
            let mut by_name = vec![Vec::new(); numbers.len()];
            let mut last = (std::ptr::null(), 0);
            for (index, entry) in snapshot.entries.iter().enumerate() {
                // The lines of a baseline share their names.
                if last.0 != entry.stable_name().as_ptr() {
                    let next = numbers.len();
                    let number = *numbers.entry(entry.stable_name()).or_insert(next);
                    last = (entry.stable_name().as_ptr(), number);
                    by_name.resize(numbers.len(), Vec::new());
                }
                by_name[last.1].push(index);
            }
            (snapshot, by_name)
        });
        by_name.map(|(snapshot, mut by_name)| {
            by_name.resize(numbers.len(), Vec::new());
            Self::new(snapshot, by_name)
        })
    }

    fn new(snapshot: &'a Snapshot, mut by_name: Vec<Vec<usize>>) -> Self {
        let entries = &snapshot.entries;
        let order = |&a: &usize, &b: &usize| {
            let (a, b) = (&entries[a], &entries[b]);
            a.target().cmp(&b.target()).then_with(|| a.cmp_facts(b))
        };
        let mut kernels = vec![0; entries.len()];
        let mut names = vec![Vec::new(); snapshot.holders.len()];
        for (name, all) in by_name.iter_mut().enumerate() {
            all.sort_by(order);
            for identical in all.chunk_by(|a, b| order(a, b).is_eq()) {
                identical.iter().for_each(|&index| kernels[index] = identical[0]);
            }
            for &index in all.iter() {
                let of_list = names.get_mut(entries[index].holders);
                of_list
                    .filter(|known| known.last() != Some(&name))
                    .into_iter()
                    .for_each(|known| known.push(name));
            }
        }
        let mut lists = vec![Vec::new(); snapshot.binaries.len()];
        for (list, holders) in snapshot.holders.iter().enumerate() {
            holders.iter().for_each(|holder| lists[holder.binary].push(list));
        }
        lists.iter_mut().for_each(Vec::dedup);
        Self { snapshot, kernels, by_name, names, lists }
    }

    pub fn binaries(&self) -> &'a [Binary] {
        &self.snapshot.binaries
    }

    /// The number of names in both snapshots together.
    pub fn name_count(&self) -> usize {
        self.by_name.len()
    }

    /// The entries of `name`, by target and then by cost.
    pub fn entries(&self, name: usize) -> &[usize] {
        &self.by_name[name]
    }

    /// The copies of `name`, in the same order.
    pub fn slots(&self, name: usize) -> impl Iterator<Item = Slot<'a>> {
        let snapshot = self.snapshot;
        self.by_name[name].iter().flat_map(move |&index| {
            let entry = &snapshot.entries[index];
            let slot = move |holder| Slot { index, entry, target: entry.target(), holder };
            snapshot.holders_of(entry).iter().map(slot)
        })
    }

    /// The names that any of `binaries` has, rising.
    pub fn names_in(&self, binaries: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let lists = binaries.into_iter().flat_map(|binary| &self.lists[binary]);
        let mut names: Vec<_> = lists.flat_map(|&list| &self.names[list]).copied().collect();
        names.sort();
        names.dedup();
        names
    }

    /// Whether the entry stands for its identical copies.
    pub fn is_first(&self, index: usize) -> bool {
        self.kernels[index] == index
    }
}
