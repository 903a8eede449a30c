//! Build trees made of patched fixtures, for the tests of gates.

use std::fs;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::build::{bundle, code_objects, host, replaced};
use crate::support::{Run, command};

pub const BOTH: &[&str] = &["gfx90a", "gfx1100"];

/// 84 VGPRs give 5 waves on gfx90a and 16 on gfx1100; 140 give 3 and 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Lean,
    Heavy,
}

/// A code object with one kernel whose mangled name has 19 bytes.
pub fn code_object_named(mangled: &str, target: &str, weight: Weight) -> Vec<u8> {
    static OBJECTS: LazyLock<[[Vec<u8>; 2]; 2]> = LazyLock::new(|| {
        ["stencil-before.hipfb", "stencil-after.hipfb"]
            .map(|name| [BOTH[0], BOTH[1]].map(|target| code_objects(name, target).remove(0)))
    });
    let object = &OBJECTS[usize::from(weight == Weight::Heavy)][usize::from(target == BOTH[1])];
    replaced(object.clone(), b"_ZN4heat7stencilEPf", mangled.as_bytes())
}

/// The same for the kernel `heat::NAME`, with `_` added up to seven letters.
pub fn code_object(name: &str, target: &str, weight: Weight) -> Vec<u8> {
    code_object_named(&format!("_ZN4heat7{name:_<7}EPf"), target, weight)
}

/// A host file with a bundle for each kernel.
pub fn library(kernels: &[(&str, Weight)], targets: &[&str]) -> Vec<u8> {
    let bundles = kernels.iter().flat_map(|&(name, weight)| {
        let objects: Vec<_> =
            targets.iter().map(|target| code_object(name, target, weight)).collect();
        bundle(&Vec::from_iter(targets.iter().copied().zip(objects.iter().map(Vec::as_slice))))
    });
    host(&[(".hip_fatbin", Some(&Vec::from_iter(bundles)))])
}

/// A folder whose config names the baseline `base`.
pub struct Tree(pub TempDir);

impl Tree {
    pub fn new() -> Self {
        let tree = Self(TempDir::new().unwrap());
        tree.put("isa-info.toml", "baseline = 'base'\n");
        tree
    }

    /// Writes the same to each of the space-separated `paths`.
    pub fn put(&self, paths: &str, content: impl AsRef<[u8]>) -> &Self {
        for path in paths.split(' ').map(|path| self.0.path().join(path)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, &content).unwrap();
        }
        self
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.0.path().join(path)).unwrap();
    }

    pub fn text(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    /// The baseline's lines for kernels.
    pub fn lines(&self) -> Vec<String> {
        self.text("base").lines().filter(|line| line.starts_with("gfx")).map(Into::into).collect()
    }

    /// The baseline's lines that name binaries.
    pub fn sections(&self) -> Vec<String> {
        self.text("base")
            .lines()
            .filter_map(|line| line.strip_prefix("in "))
            .map(Into::into)
            .collect()
    }

    /// `line` may start with `NAME=VALUE`, as in a shell.
    pub fn command(&self, line: &str) -> std::process::Command {
        let (mut command, mut words) = (command(), line.split(' ').peekable());
        command
            .envs(words.next_if(|word| word.contains('=')).and_then(|word| word.split_once('=')));
        command.current_dir(&self.0).args(words);
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }
}
