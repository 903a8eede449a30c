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

/// What most steps need of an entry, which is large and lies far from its namesakes.
#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub index: usize,
    pub target: Target,
    holders: usize,
}

/// Names are numbered, since mangled ones share long beginnings and so compare slowly.
pub(super) struct Index<'a> {
    pub snapshot: &'a Snapshot,
    /// For each entry, the first that is identical to it, which stands for the kernel.
    pub kernels: Vec<usize>,
    /// For each name, its entries by target and then by cost.
    by_name: Vec<Vec<Handle>>,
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
                by_name[last.1].push(Handle {
                    index,
                    target: entry.target(),
                    holders: entry.holders,
                });
            }
            (snapshot, by_name)
        });
        by_name.map(|(snapshot, mut by_name)| {
            by_name.resize(numbers.len(), Vec::new());
            Self::new(snapshot, by_name)
        })
    }

    fn new(snapshot: &'a Snapshot, mut by_name: Vec<Vec<Handle>>) -> Self {
        let entries = &snapshot.entries;
        let order = |a: &Handle, b: &Handle| match a.target == b.target {
            true => entries[a.index].cmp_facts(&entries[b.index]),
            false => a.target.cmp(&b.target),
        };
        let mut kernels = vec![0; entries.len()];
        let mut names = vec![Vec::new(); snapshot.holders.len()];
        for (name, all) in by_name.iter_mut().enumerate() {
            all.sort_by(order);
            for identical in all.chunk_by(|a, b| order(a, b).is_eq()) {
                identical.iter().for_each(|copy| kernels[copy.index] = identical[0].index);
            }
            for handle in all.iter() {
                if let Some(known) = names.get_mut(handle.holders)
                    && known.last() != Some(&name)
                {
                    known.push(name);
                }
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
    pub fn entries(&self, name: usize) -> &[Handle] {
        &self.by_name[name]
    }

    /// The copies of `name`, in the same order.
    pub fn slots(&self, name: usize) -> impl Iterator<Item = Slot<'a>> {
        let snapshot = self.snapshot;
        self.by_name[name].iter().flat_map(move |&Handle { index, target, holders }| {
            let slot =
                move |holder| Slot { index, entry: &snapshot.entries[index], target, holder };
            snapshot.holders.get(holders).map_or(&[][..], Vec::as_slice).iter().map(slot)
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

    /// The same for one binary, as the names themselves.
    pub fn texts_of_names_in(&self, binary: usize) -> Vec<&'a str> {
        let text = |name: usize| self.snapshot.entries[self.by_name[name][0].index].stable_name();
        self.names_in([binary]).into_iter().map(text).collect()
    }

    /// Whether the entry stands for its identical copies.
    pub fn is_first(&self, index: usize) -> bool {
        self.kernels[index] == index
    }
}
