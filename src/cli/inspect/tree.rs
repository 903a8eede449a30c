//! The tree that the paths to all payloads form.

use std::collections::HashMap;

use serde::Serialize;

use crate::scan::{Layer, Location};

/// A container or a payload.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Node {
    /// Its name, format and place. A root has the file's name.
    #[serde(flatten)]
    pub layer: Layer,
    /// The target of a payload.
    pub target: Option<String>,
    /// The version of a code object.
    pub code_object_version: Option<u8>,
    /// The kernels of a code object.
    pub kernels: Option<u64>,
    /// What it contains, in order of offset.
    pub children: Vec<Node>,
}

#[derive(Default)]
pub(super) struct Tree {
    /// Each node with its parent's index, which is always lower than its own.
    nodes: Vec<(Option<usize>, Node)>,
    indexes: HashMap<(Option<usize>, Layer), usize>,
}

impl Tree {
    /// The node for `location`, with all above it.
    pub fn insert(&mut self, location: &Location) -> &mut Node {
        let mut index = None;
        for layer in location.layers() {
            let name = if index.is_none() { location.file() } else { &*layer.name };
            let (parent, layer) = (index, Layer { name: name.into(), ..layer.clone() });
            index = Some(*self.indexes.entry((parent, layer)).or_insert_with_key(|(_, layer)| {
                let node = Node {
                    layer: layer.clone(),
                    target: None,
                    code_object_version: None,
                    kernels: None,
                    children: Vec::new(),
                };
                self.nodes.push((parent, node));
                self.nodes.len() - 1
            }));
        }
        &mut self.nodes[index.expect("a payload has a layer")].1
    }

    pub fn into_roots(mut self) -> Vec<Node> {
        let mut roots = Vec::new();
        while let Some((parent, mut node)) = self.nodes.pop() {
            node.children.reverse();
            node.children.sort_by_key(|child| child.layer.offset);
            parent.map_or(&mut roots, |parent| &mut self.nodes[parent].1.children).push(node);
        }
        roots.reverse();
        roots
    }
}
