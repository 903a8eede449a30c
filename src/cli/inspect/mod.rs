//! What a file holds and where its bytes go: the tree of containers, and sizes by target and by
//! kernel template.

mod tree;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
pub use tree::Node;
use tree::Tree;

use crate::code_object::CodeObject;
use crate::code_object::demangle;
use crate::scan::{Location, Object, Summary};

/// Where the bytes of one target's code objects go.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct TargetBytes {
    /// The target ID.
    pub target: String,
    /// Its code objects.
    pub code_objects: u64,
    /// Their kernels.
    pub kernels: u64,
    /// Their size, uncompressed.
    pub bytes: u64,
    /// The part that is machine code; null if an object has no section headers to say.
    pub code_bytes: Option<u64>,
    /// The part that is debug information.
    pub debug_bytes: Option<u64>,
    /// The part that is metadata.
    pub metadata_bytes: Option<u64>,
}

/// The machine code of all instances of one template, or of one plain kernel, on all targets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct TemplateBytes {
    /// The name without template arguments.
    pub template: String,
    /// Its kernels.
    pub kernels: u64,
    /// Their machine code; null if the file does not give the size of each.
    pub code_bytes: Option<u64>,
}

/// The overview of a file.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Overview {
    /// The compilers and linkers that signed its code objects.
    pub producers: BTreeSet<String>,
    /// Each file, with what is inside it.
    pub containers: Vec<Node>,
    /// Sizes by target, largest first.
    pub bytes_by_target: Vec<TargetBytes>,
    /// Sizes by template, largest first.
    pub bytes_by_template: Vec<TemplateBytes>,
    #[serde(flatten)]
    summary: Summary,
}

/// What one code object adds to an overview. Making it demangles names, so do that in parallel.
pub struct Share {
    object: Object,
    kernels: u64,
    templates: Templates,
}

/// The kernels and the bytes of code of each template.
#[derive(Default)]
struct Templates(HashMap<String, (u64, Option<u64>)>);

fn sum(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    Some(a?.saturating_add(b?))
}

impl Templates {
    fn add(&mut self, template: String, kernels: u64, code_bytes: Option<u64>) {
        let total = self.0.entry(template).or_insert((0, Some(0)));
        *total = (total.0 + kernels, sum(total.1, code_bytes));
    }
}

impl Share {
    pub fn of(mut object: Object) -> Self {
        let (kernels, mut templates) = (object.code.kernels.len() as u64, Templates::default());
        for kernel in std::mem::take(&mut object.code.kernels) {
            templates.add(demangle(&kernel.name).template(), 1, kernel.code_bytes);
        }
        Self { object, kernels, templates }
    }
}

/// Adds shares up to an [`Overview`].
#[derive(Default)]
pub struct Inspector {
    /// Their places in the tree are sure only once the scan has ended.
    objects: Vec<(Location, CodeObject, u64)>,
    producers: BTreeSet<String>,
    targets: BTreeMap<String, TargetBytes>,
    templates: Templates,
}

impl Inspector {
    pub fn add(&mut self, share: Share) {
        let Share { object: Object { location, mut code, .. }, kernels, templates } = share;
        let target = code.target.to_string();
        for (template, (kernels, code_bytes)) in templates.0 {
            self.templates.add(template, kernels, code_bytes);
        }
        let [code_bytes, debug_bytes, metadata_bytes] = [Some(0); 3];
        let empty = TargetBytes {
            target: target.clone(),
            code_bytes,
            debug_bytes,
            metadata_bytes,
            ..Default::default()
        };
        let (total, contents) =
            (self.targets.entry(target).or_insert(empty), code.contents.as_ref());
        total.code_objects += 1;
        total.kernels += kernels;
        total.bytes += code.size;
        total.code_bytes = sum(total.code_bytes, contents.map(|it| it.code_bytes));
        total.debug_bytes = sum(total.debug_bytes, contents.map(|it| it.debug_bytes));
        total.metadata_bytes = sum(total.metadata_bytes, contents.map(|it| it.metadata_bytes));
        self.producers.extend(code.contents.take().unwrap_or_default().producers);
        code.kernels = Vec::new();
        self.objects.push((location, code, kernels));
    }

    /// The overview, with the code that has no figures in its place in the tree.
    pub fn finish(self, summary: &Summary) -> Overview {
        let mut tree = Tree::default();
        for (location, code, kernels) in self.objects {
            let node = tree.insert(&location);
            node.target = Some(code.target.to_string());
            node.code_object_version = Some(code.version);
            (node.layer.size, node.kernels) = (node.layer.size.or(Some(code.size)), Some(kernels));
        }
        for code in summary.unexamined.iter().chain(&summary.by_products) {
            tree.insert(&code.location).target = code.target.map(|target| target.to_string());
        }
        let mut bytes_by_target: Vec<_> = self.targets.into_values().collect();
        bytes_by_target.sort_by_key(|target| std::cmp::Reverse(target.bytes));
        let row =
            |(template, (kernels, code_bytes))| TemplateBytes { template, kernels, code_bytes };
        let mut bytes_by_template: Vec<_> = self.templates.0.into_iter().map(row).collect();
        bytes_by_template.sort_by(|a, b| {
            (b.code_bytes, b.kernels, &a.template).cmp(&(a.code_bytes, a.kernels, &b.template))
        });
        let (producers, containers) = (self.producers, tree.into_roots());
        let summary = summary.clone();
        Overview { producers, containers, bytes_by_target, bytes_by_template, summary }
    }
}
