//! The kernels as the page's script reads them. Whatever kernels share is held once.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::advice::{self, Allowance, Curve, Marker, Sentence};
use super::cells::{COLUMNS, Marked, cells};
use super::pool::Pool;
use crate::code_object::demangle;
use crate::parallel;
use crate::scan::{KernelRecord, Place};
use crate::text::printable;

/// A row has room for about this much of a name.
const SHORT_NAME_BYTES: usize = 90;
/// Profiles are explained this many at a time, so that few repeated sentences are held at once.
const BATCH: usize = 4096;
const LEAST_FOR_A_THREAD: usize = 512;

/// A record without what tells one kernel from another that has the same figures.
#[derive(PartialEq)]
struct Profile(Box<KernelRecord>);

impl Eq for Profile {}

impl Hash for Profile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let r = &self.0;
        (r.target, r.vgpr_count, r.agpr_count, r.sgpr_count, r.lds_bytes).hash(state);
        (r.vgpr_spills, r.sgpr_spills, r.scratch_bytes, r.dynamic_lds_bytes).hash(state);
        (r.workgroup_size, r.max_workgroup_size, r.allocated_vgprs, r.elf_machine).hash(state);
    }
}

/// The numbers of a kernel's name, place and profile, and its bytes of code.
#[derive(Serialize)]
struct Row(usize, usize, usize, Option<u64>);

/// Kernels as they are gathered.
#[derive(Default)]
pub(super) struct Kernels {
    pub names: Pool<Arc<str>>,
    places: Pool<Place>,
    profiles: Pool<Profile>,
    rows: Vec<Row>,
    blank: Place,
}

impl Kernels {
    pub fn add(&mut self, mut record: KernelRecord) {
        let name =
            self.names.add(std::mem::replace(&mut record.name, Arc::clone(&self.blank.file)));
        let place = self.places.add(std::mem::replace(&mut record.place, self.blank.clone()));
        let code_bytes = record.code_bytes.take();
        self.rows.push(Row(name, place, self.profiles.add(Profile(record.into())), code_bytes));
    }

    pub fn into_table(self, jobs: usize) -> Table {
        let names =
            parallel::map(&self.names.values(), jobs, LEAST_FOR_A_THREAD, |name| Name::of(name));
        let place = |place: &Place| printable(&place.to_string()).into();
        let records: Vec<_> = self.profiles.values().into_iter().map(|p| &*p.0).collect();
        let mut by_attention: Vec<_> = (0..records.len()).collect();
        by_attention.sort_by_cached_key(|&index| records[index].attention_rank());
        let mut table = Table {
            columns: COLUMNS,
            rows: self.rows,
            names,
            places: self.places.values().into_iter().map(place).collect(),
            by_attention,
            ..Table::default()
        };
        for batch in records.chunks(BATCH) {
            let parts = parallel::map(batch, jobs, LEAST_FOR_A_THREAD, |it| Explanation::of(it));
            for (record, explanation) in batch.iter().zip(parts) {
                table.add_profile(record, explanation);
            }
        }
        table
    }
}

/// The short name, the signature and the mangled name.
#[derive(Serialize)]
struct Name(String, String, String);

impl Name {
    fn of(mangled: &str) -> Self {
        let (name, text) = (demangle(mangled), |text: &str| printable(text).into());
        Self(text(&name.shortened(SHORT_NAME_BYTES)), text(name.signature()), text(mangled))
    }
}

/// The costly part of a profile.
struct Explanation {
    sentences: Vec<Sentence>,
    plots: Vec<(Curve, Marker)>,
}

impl Explanation {
    fn of(record: &KernelRecord) -> Self {
        Self {
            sentences: advice::sentences(record).collect(),
            plots: record.occupancy.iter().flat_map(advice::plots).collect(),
        }
    }
}

/// A profile as numbers in the table's pools.
struct Numbered {
    target: usize,
    limit: usize,
    cells: Vec<usize>,
    sentences: Vec<usize>,
    allowances: Vec<usize>,
    plots: Vec<(usize, usize)>,
}

/// As a list, since the fields' names would take more room than their values.
impl Serialize for Numbered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { target, limit, cells, sentences, allowances, plots } = self;
        (target, limit, cells, sentences, allowances, plots).serialize(serializer)
    }
}

/// What `templates/report/data.js` unpacks.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Table {
    columns: [&'static str; COLUMNS.len()],
    rows: Vec<Row>,
    names: Vec<Name>,
    places: Vec<String>,
    profiles: Vec<Numbered>,
    /// The profiles' numbers, with those that most need a look first.
    by_attention: Vec<usize>,
    targets: Pool<String>,
    limits: Pool<String>,
    cells: Pool<Marked>,
    sentences: Pool<Sentence>,
    allowances: Pool<Allowance>,
    curves: Pool<Curve>,
    markers: Pool<Marker>,
}

impl Table {
    fn add_profile(&mut self, record: &KernelRecord, explanation: Explanation) {
        let plot = |(curve, marker)| (self.curves.add(curve), self.markers.add(marker));
        self.profiles.push(Numbered {
            target: self.targets.add(record.target_label()),
            limit: self.limits.add(record.limited_by()),
            cells: self.cells.add_all(cells(record)),
            sentences: self.sentences.add_all(explanation.sentences),
            allowances: self
                .allowances
                .add_all(record.occupancy.iter().flat_map(advice::allowances)),
            plots: explanation.plots.into_iter().map(plot).collect(),
        });
    }
}
