//! What a file holds and where its bytes go: the tree of containers, and sizes by target and by
//! kernel template.

mod tree;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

pub use tree::Node;

use crate::code_object::demangle;
use crate::scan::{Location, Object, Summary};
use tree::Tree;

/// Where the bytes of one target's code objects go.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TemplateBytes {
    /// The name without template arguments.
    pub template: String,
    /// Its kernels.
    pub kernels: u64,
    /// Their machine code; null if the file does not give the size of each.
    pub code_bytes: Option<u64>,
}

/// The overview of a file.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Overview {
    /// The compilers and linkers that signed its code objects.
    pub producers: BTreeSet<String>,
    /// Each file, with what is inside it.
    pub containers: Vec<Node>,
    /// Sizes by target, largest first.
    pub bytes_by_target: Vec<TargetBytes>,
    /// Sizes by template, largest first.
    pub bytes_by_template: Vec<TemplateBytes>,
}

/// What one code object adds to an overview. Making it demangles names, so do that in parallel.
pub struct Share {
    location: Location,
    version: u8,
    producers: Vec<String>,
    target: TargetBytes,
    templates: HashMap<String, TemplateBytes>,
}

fn sum(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    Some(a?.saturating_add(b?))
}

fn add_template(
    templates: &mut HashMap<String, TemplateBytes>,
    template: String,
    kernels: u64,
    code_bytes: Option<u64>,
) {
    let total = templates
        .entry(template)
        .or_insert(TemplateBytes { code_bytes: Some(0), ..TemplateBytes::default() });
    total.kernels += kernels;
    total.code_bytes = sum(total.code_bytes, code_bytes);
}

impl Share {
    /// The share of an object that was read at [`crate::code_object::Depth::Details`].
    pub fn of(object: &Object) -> Self {
        let code = &object.code;
        let mut templates = HashMap::new();
        for kernel in &code.kernels {
            add_template(&mut templates, demangle(&kernel.name).template(), 1, kernel.code_bytes);
        }
        let sections = code.sections.as_ref();
        let target = TargetBytes {
            target: code.target_label(),
            code_objects: 1,
            kernels: code.kernels.len() as u64,
            bytes: code.size,
            code_bytes: sections.map(|sections| sections.code_bytes),
            debug_bytes: sections.map(|sections| sections.debug_bytes),
            metadata_bytes: sections.map(|sections| sections.metadata_bytes),
        };
        let producers = sections.map(|sections| sections.producers.clone()).unwrap_or_default();
        Self {
            location: object.location.clone(),
            version: code.version,
            producers,
            target,
            templates,
        }
    }
}

/// Adds shares up to an [`Overview`].
#[derive(Default)]
pub struct Inspector {
    tree: Tree,
    producers: BTreeSet<String>,
    targets: BTreeMap<String, TargetBytes>,
    templates: HashMap<String, TemplateBytes>,
}

impl Inspector {
    /// Takes one more code object.
    pub fn add(&mut self, share: Share) {
        let Share { location, version, producers, target, templates } = share;
        let node = self.tree.insert(&location);
        (node.target, node.code_object_version) = (Some(target.target.clone()), Some(version));
        (node.layer.size, node.kernels) =
            (node.layer.size.or(Some(target.bytes)), Some(target.kernels));
        self.producers.extend(producers);
        for (name, template) in templates {
            add_template(&mut self.templates, name, template.kernels, template.code_bytes);
        }
        let add = |total: &mut TargetBytes| {
            total.code_objects += 1;
            total.kernels += target.kernels;
            total.bytes += target.bytes;
            total.code_bytes = sum(total.code_bytes, target.code_bytes);
            total.debug_bytes = sum(total.debug_bytes, target.debug_bytes);
            total.metadata_bytes = sum(total.metadata_bytes, target.metadata_bytes);
        };
        self.targets.entry(target.target.clone()).and_modify(add).or_insert(target);
    }

    /// The overview, with the code that has no figures in its place in the tree.
    pub fn finish(mut self, summary: &Summary) -> Overview {
        for code in &summary.unexamined {
            self.tree.insert(&code.location).target = code.target.map(|target| target.to_string());
        }
        let mut bytes_by_target: Vec<_> = self.targets.into_values().collect();
        bytes_by_target.sort_by_key(|target| std::cmp::Reverse(target.bytes));
        let mut bytes_by_template: Vec<_> = self
            .templates
            .into_iter()
            .map(|(template, total)| TemplateBytes { template, ..total })
            .collect();
        bytes_by_template.sort_by(|a, b| {
            (b.code_bytes, b.kernels, &a.template).cmp(&(a.code_bytes, a.kernels, &b.template))
        });
        Overview {
            producers: self.producers,
            containers: self.tree.into_roots(),
            bytes_by_target,
            bytes_by_template,
        }
    }
}
