//! A build merged into a baseline: it takes the place of what it covers, and the rest stays.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};

use super::baseline::Contents;
use super::binary::{Binary, Holder};
use super::index::Index;
use super::labels::shortest_labels;
use super::layout::{self, Row};
use super::lineage::{IsElsewhere, Lineage, Past};
use super::matching::{Link, links};
use super::{BaselineUpdate, CodeChange, Delta, Entry, Snapshot, Uncovered, UpdatedKernel};

pub(super) struct Merge<'a> {
    contents: &'a Contents,
    old: Index<'a>,
    new: Index<'a>,
    lineage: Lineage,
    links: Vec<Link>,
    uncovered: Uncovered,
    /// For each new binary, whether it is an object that other binaries stand for.
    is_redundant: Vec<bool>,
    /// For each selected line of the baseline, the holders that stay.
    staying: Vec<Vec<&'a Holder>>,
}

impl<'a> Merge<'a> {
    pub fn new(
        contents: &'a Contents,
        build: &'a Snapshot,
        uncovered: Uncovered,
        is_elsewhere: IsElsewhere<'_>,
    ) -> Self {
        let [old, new] = Index::of_both(&contents.snapshot, build);
        let mut lineage = Lineage::trace(&old, &new, is_elsewhere);
        if uncovered == Uncovered::Drop {
            lineage.cover_all();
        }
        let (links, is_redundant) = (links(&old, &new, &lineage), redundant_objects(&new));
        let mut merge = Self {
            contents,
            old,
            new,
            lineage,
            links,
            uncovered,
            is_redundant,
            staying: Vec::new(),
        };
        merge.staying = merge.staying_holders();
        merge
    }

    fn staying_holders(&self) -> Vec<Vec<&'a Holder>> {
        let before = &self.contents.snapshot;
        let staying = |(entry, mut claims): (&'a Entry, usize)| {
            let mut holders = Vec::new();
            for holder in before.holders_of(entry) {
                if before.binaries[holder.binary].is_anonymous() && claims > 0 {
                    claims -= 1;
                } else if !self.lineage.is_replaced(holder.binary, entry.target()) {
                    holders.push(holder);
                }
            }
            holders
        };
        before.entries.iter().zip(self.claims()).map(staying).collect()
    }

    /// For each line, how many of its copies that name no binary are sure to be the new build's.
    fn claims(&self) -> Vec<usize> {
        let (before, after) = (self.old.snapshot, self.new.snapshot);
        let mut claims = vec![0; before.entries.len()];
        let Some(anonymous) = before.binaries.iter().position(Binary::is_anonymous) else {
            return claims;
        };
        let mut is_exact = vec![false; before.entries.len()];
        let mut changed = Vec::new();
        for link in self.links.iter().filter(|link| link.is_in_line) {
            let entry = &after.entries[link.new];
            // An object that is not recorded would claim another line at each update.
            let may_claim = |holder: &Holder| {
                self.lineage.pasts[holder.binary] == Past::Among(anonymous)
                    && (before.binaries.len() == 1 || !self.is_redundant[holder.binary])
            };
            let Some(old) = link.old.filter(|_| after.holders_of(entry).iter().any(may_claim))
            else {
                continue;
            };
            if before.entries[old].is_identical(entry) {
                claims[old] += 1;
                is_exact[old] = true;
            } else {
                changed.push(old);
            }
        }
        // Of several different lines that are left, a changed kernel could have been any.
        let is_changed: HashSet<_> = changed.iter().map(|&old| self.old.kernels[old]).collect();
        let mut is_in_doubt = HashSet::default();
        for (index, entry) in before.entries.iter().enumerate() {
            let is_anonymous = before.holders_of(entry).iter().any(|it| it.binary == anonymous);
            if is_anonymous && !is_exact[index] && !is_changed.contains(&self.old.kernels[index]) {
                is_in_doubt.insert((entry.stable_name(), entry.target()));
            }
        }
        for old in changed {
            let entry = &before.entries[old];
            claims[old] +=
                usize::from(!is_in_doubt.contains(&(entry.stable_name(), entry.target())));
        }
        claims
    }

    /// The lines that the request leaves out, unless they are to go.
    fn passed_over(&self) -> &'a [Entry] {
        match self.uncovered {
            Uncovered::Keep => &self.contents.passed_over,
            Uncovered::Drop => &[],
        }
    }

    /// For each new binary its label; `None` if it is not recorded, or an identical one is.
    fn labels(&self, old_labels: &[String]) -> Vec<Option<String>> {
        let (before, after) = (self.old.snapshot, self.new.snapshot);
        let contents = content_hashes(after);
        // A binary keeps its label, unless copies of it now differ.
        let mut heirs = HashMap::default();
        let past_of = |binary: usize| match self.lineage.pasts[binary] {
            Past::Same(old) if self.uncovered == Uncovered::Keep && !self.is_redundant[binary] => {
                Some(old)
            }
            Past::Same(_) | Past::Renamed(_) | Past::Among(_) | Past::Unknown => None,
        };
        for (binary, &content) in contents.iter().enumerate() {
            let Some(old) = past_of(binary) else { continue };
            let known = heirs.entry(old).or_insert(Some(content));
            *known = known.filter(|&other| other == content);
        }
        heirs.retain(|_, content| content.is_some());

        let passed_over = self.passed_over().iter().flat_map(|entry| before.holders_of(entry));
        let staying = self.staying.iter().flatten().copied().chain(passed_over).map(|it| it.binary);
        let in_use: HashSet<_> = staying.chain(heirs.keys().copied()).collect();
        let taken: HashSet<_> = in_use.into_iter().map(|old| old_labels[old].as_str()).collect();
        let fresh = shortest_labels(
            &after.binaries,
            |it| contents[it],
            |it| !it.is_empty() && taken.contains(it),
        );

        let (mut labels, mut written) = (Vec::new(), HashSet::default());
        for (binary, fresh) in fresh.into_iter().enumerate() {
            let label = match past_of(binary).filter(|old| heirs.contains_key(old)) {
                Some(old) => old_labels[old].clone(),
                None if after.is_baseline => after.binaries[binary].whole_label(),
                None => fresh,
            };
            let is_written =
                !self.is_redundant[binary] && written.insert((label.clone(), contents[binary]));
            labels.push(is_written.then_some(label));
        }
        labels
    }

    /// The new baseline.
    pub fn text(&self) -> String {
        let (before, after) = (self.old.snapshot, self.new.snapshot);
        let old_labels: Vec<_> = before.binaries.iter().map(Binary::whole_label).collect();
        let new_labels = self.labels(&old_labels);
        let unknown_keys =
            |entry: &'a Entry| entry.verbatim.as_ref().map_or("", |it| &it.unknown_keys);
        let start = |entry: &'a Entry| entry.verbatim.as_ref().map(|it| it.start.as_str());

        let mut rows = Vec::with_capacity(after.entries.len());
        for links in self.links.chunk_by(|a, b| a.new == b.new) {
            let entry = &after.entries[links[0].new];
            // What its code showed, or a later release knows, holds while a kernel does not change.
            let same =
                links[0].old.map(|old| &before.entries[old]).filter(|it| it.is_identical(entry));
            let address =
                |it: &'a Holder| Some((new_labels[it.binary].as_deref()?, it.member.as_ref()));
            rows.push(Row {
                entry,
                start: start(entry),
                code: entry.code.as_deref().or_else(|| same?.code.as_deref()),
                unknown_keys: unknown_keys(
                    same.filter(|_| entry.verbatim.is_none()).unwrap_or(entry),
                ),
                addresses: after.holders_of(entry).iter().filter_map(address).collect(),
            });
        }
        let address = |it: &'a Holder| (old_labels[it.binary].as_str(), it.member.as_ref());
        let kept = |entry: &'a Entry, addresses| Row {
            entry,
            start: start(entry),
            code: entry.code.as_deref(),
            unknown_keys: unknown_keys(entry),
            addresses,
        };
        for (entry, holders) in
            before.entries.iter().zip(&self.staying).filter(|it| !it.1.is_empty())
        {
            rows.push(kept(entry, holders.iter().copied().map(address).collect()));
        }
        for entry in self.passed_over() {
            rows.push(kept(entry, before.holders_of(entry).iter().map(address).collect()));
        }
        rows.retain(|row| !row.addresses.is_empty());
        layout::text(rows, &self.contents.comments).expect("writing to a string does not fail")
    }

    /// What the merge does to the baseline `path`.
    pub fn account(&self, path: String) -> BaselineUpdate {
        let (before, after) = (self.old.snapshot, self.new.snapshot);
        let mut stays = vec![false; before.entries.len()];
        let mut is_touched = stays.clone();
        for (index, holders) in self.staying.iter().enumerate() {
            stays[self.old.kernels[index]] |= !holders.is_empty();
            is_touched[self.old.kernels[index]] |=
                holders.len() < before.holders_of(&before.entries[index]).len();
        }
        // For each new kernel, the old one that it is or replaces. One that it replaces comes first.
        let mut pasts = vec![None; after.entries.len()];
        let mut is_continued = vec![false; before.entries.len()];
        for link in &self.links {
            let Some(old) = link.old.map(|old| self.old.kernels[old]) else { continue };
            let past = &mut pasts[self.new.kernels[link.new]];
            if before.entries[old].is_identical(&after.entries[link.new]) {
                is_continued[old] = true;
                past.get_or_insert(old);
            } else if is_touched[old] {
                is_continued[old] |= !stays[old];
                *past = Some(old);
            }
        }

        let mut update = BaselineUpdate::of_nothing(path);
        for (index, entry) in
            after.entries.iter().enumerate().filter(|(it, _)| self.new.is_first(*it))
        {
            let old = pasts[index].map(|old| &before.entries[old]);
            let code = old.and_then(|old| CodeChange::between(old, entry)).unwrap_or_default();
            match old {
                None => update.added.push(UpdatedKernel::of(entry, &[])),
                Some(old) if old.is_identical(entry) && code.is_empty() => update.unchanged += 1,
                Some(old) => {
                    update.lost_code += usize::from(old.code.is_some() && entry.code.is_none());
                    update
                        .changed
                        .push(UpdatedKernel::of(entry, &Delta::between(old, entry)).with_code(code))
                }
            }
        }
        for (index, entry) in before.entries.iter().enumerate() {
            if !self.old.is_first(index) || is_continued[index] {
                continue;
            } else if stays[index] {
                update.kept += 1;
            } else {
                update.dropped.push(UpdatedKernel::of(entry, &[]));
            }
        }
        match self.uncovered {
            Uncovered::Keep => update.kept += self.contents.passed_over.len(),
            Uncovered::Drop => update
                .dropped
                .extend(self.contents.passed_over.iter().map(|it| UpdatedKernel::of(it, &[]))),
        }
        let is_anonymous = |holder: &&Holder| before.binaries[holder.binary].is_anonymous();
        let unclaimed =
            (0..before.entries.len()).filter(|&it| self.staying[it].iter().any(is_anonymous));
        let unclaimed = unclaimed.map(|it| self.old.kernels[it]).filter(|&it| !is_continued[it]);
        update.kept_from_format_1 = BTreeSet::from_iter(unclaimed).len();
        update
    }
}

/// For each binary, a hash of its kernels. It is 0 unless another binary has its stem.
fn content_hashes(snapshot: &Snapshot) -> Vec<u64> {
    let mut namesakes = HashMap::<&str, usize>::default();
    snapshot.binaries.iter().for_each(|binary| *namesakes.entry(&binary.stem).or_default() += 1);
    let has_namesake = Vec::from_iter(snapshot.binaries.iter().map(|it| namesakes[&*it.stem] > 1));
    let mut hashes = vec![0u64; snapshot.binaries.len()];
    for entry in &snapshot.entries {
        for holder in snapshot.holders_of(entry).iter().filter(|it| has_namesake[it.binary]) {
            let kernel = (entry.stable_name(), entry.target(), entry.facts(), &holder.member);
            let hash = foldhash::quality::FixedState::default().hash_one(kernel);
            hashes[holder.binary] = hashes[holder.binary].wrapping_add(hash);
        }
    }
    hashes
}

/// For each binary, whether it is an object of which linked binaries say all that there is to
/// say. A build folder and its libraries then give the same baseline.
fn redundant_objects(index: &Index<'_>) -> Vec<bool> {
    let is_object: Vec<_> = index.binaries().iter().map(Binary::is_object).collect();
    if !is_object.contains(&true) {
        return is_object;
    }
    // Where kernels share a name, only a name of its own tells which library an object belongs to.
    let (mut is_linked, mut has_own_name) = (is_object.clone(), vec![false; is_object.len()]);
    let target = |&kernel: &usize| index.snapshot.entries[kernel].target();
    let is_one_each = |kernels: &BTreeSet<usize>| {
        BTreeSet::from_iter(kernels.iter().map(target)).len() == kernels.len()
    };
    for name in 0..index.name_count() {
        let mut by_binary = HashMap::<usize, BTreeSet<usize>>::default();
        for slot in index.slots(name) {
            by_binary.entry(slot.holder.binary).or_default().insert(index.kernels[slot.index]);
        }
        let linked = by_binary
            .iter()
            .filter(|&(&binary, kernels)| !is_object[binary] && is_one_each(kernels));
        let linked: HashSet<_> = linked.map(|(_, kernels)| kernels).collect();
        let is_unique = is_one_each(&by_binary.values().flatten().copied().collect());
        for (&binary, kernels) in &by_binary {
            is_linked[binary] &= linked.contains(kernels);
            has_own_name[binary] |= is_unique;
        }
    }
    is_linked
        .into_iter()
        .zip(has_own_name)
        .map(|(is_linked, has_own)| is_linked && has_own)
        .collect()
}
