//! Which added kernels are likely removed ones under a new name.

use std::hash::Hash;

use foldhash::HashMap;

use super::Entry;
use crate::code_object::demangle;

/// A build's entries, and the indexes of those that have no counterpart.
type Unpaired<'a> = (&'a [Entry], &'a mut Vec<usize>);

/// Takes the likely renames out of the two lists, as pairs of the old index and the new.
pub(super) fn take_likely(
    (old, removed): Unpaired<'_>,
    (new, added): Unpaired<'_>,
) -> Vec<(usize, usize)> {
    if removed.is_empty() || added.is_empty() {
        return Vec::new();
    }
    // By name, so that the guesses do not depend on the order of the input.
    removed.sort_by(|&a, &b| old[a].cmp_by_name(&old[b]));
    added.sort_by(|&a, &b| new[a].cmp_by_name(&new[b]));
    let Search { is_taken, sources, .. } = search(
        removed.iter().map(|&index| &old[index]).collect(),
        added.iter().map(|&index| &new[index]).collect(),
    );
    let (mut renames, mut still_added) = (Vec::new(), Vec::new());
    for (&to, source) in added.iter().zip(sources) {
        match source {
            Some(source) => renames.push((removed[source], to)),
            None => still_added.push(to),
        }
    }
    *added = still_added;
    *removed = removed.iter().zip(is_taken).filter(|(_, is)| !is).map(|(&from, _)| from).collect();
    renames
}

fn search<'a>(removed: Vec<&'a Entry>, added: Vec<&'a Entry>) -> Search<'a> {
    let mut names = HashMap::default();
    for entry in removed.iter().chain(&added).copied() {
        names.entry(&*entry.kernel.name).or_insert_with(|| {
            let name = demangle(&entry.kernel.name);
            (name.name().to_owned(), name.template())
        });
    }
    let name = |entry: &Entry| &names[&*entry.kernel.name].0;
    let template = |entry: &Entry| &names[&*entry.kernel.name].1;
    let (is_taken, sources) = (vec![false; removed.len()], vec![None; added.len()]);
    let mut search = Search { removed, added, is_taken, sources };
    // From the strongest evidence to the weakest.
    search.by(|entry| (name(entry), entry.facts()), Counts::Any);
    search.by(name, Counts::Any);
    search.by(|entry| (template(entry), entry.facts()), Counts::Any);
    search.by(Entry::facts, Counts::Any);
    search.by(template, Counts::Equal);
    search
}

/// How many removed and added kernels may share a key for it to count as evidence.
#[derive(PartialEq)]
enum Counts {
    Any,
    Equal,
}

struct Search<'a> {
    removed: Vec<&'a Entry>,
    added: Vec<&'a Entry>,
    is_taken: Vec<bool>,
    /// For each of `added`, the index in `removed` of what it was likely called.
    sources: Vec<Option<usize>>,
}

impl Search<'_> {
    /// Pairs the remaining kernels of a target that share `key`, in the order of their names.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&Entry) -> K, counts: Counts) {
        let key = |entry: &Entry| (entry.target(), key(entry));
        let mut groups = HashMap::<_, (Vec<usize>, Vec<usize>)>::default();
        for old in (0..self.removed.len()).filter(|&old| !self.is_taken[old]) {
            groups.entry(key(self.removed[old])).or_default().0.push(old);
        }
        for new in (0..self.added.len()).filter(|&new| self.sources[new].is_none()) {
            if let Some((_, group)) = groups.get_mut(&key(self.added[new])) {
                group.push(new);
            }
        }
        for (mut old, mut new) in groups.into_values() {
            if counts == Counts::Any || old.len() == new.len() {
                // Shorter names first puts tile<8> before tile<16>.
                old.sort_by_key(|&old| self.removed[old].kernel.name.len());
                new.sort_by_key(|&new| self.added[new].kernel.name.len());
                for (old, new) in old.into_iter().zip(new) {
                    (self.is_taken[old], self.sources[new]) = (true, Some(old));
                }
            }
        }
    }
}
