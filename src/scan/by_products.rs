//! Code without figures that is a step on the way to machine code of the same scan: objects of
//! `-fgpu-rdc` and LTO, Triton's IR and assembly, and debug files. It is no gap in the results.

use std::fs::File;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use object::read::elf::ElfFile64;
use object::{Endianness, Object as _, ReadCache};

use super::{Format, Location, Summary, Unexamined};
use crate::code_object::stable_name;
use crate::container::{Code, Item};
use crate::isa::Target;

/// What is known of the machine code that was read, as hashes of [`Fact`]s.
#[derive(Default)]
pub(super) struct Evidence {
    facts: HashSet<u64>,
    /// Host files on disk.
    hosts: HashSet<Arc<str>>,
}

/// The processor is `None` for any.
#[derive(Hash)]
enum Fact<'a> {
    Processor(u8),
    /// A file's path without its extension.
    Stem(&'a str, Option<u8>),
    /// A host file's name up to its first dot.
    Host(&'a str),
    Kernel(&'a str, Option<u8>),
}

impl Fact<'_> {
    fn hashed(self) -> u64 {
        foldhash::quality::FixedState::default().hash_one(self)
    }
}

/// What one code object adds to the evidence.
#[derive(Default)]
pub(super) struct Trace {
    facts: Vec<u64>,
    host: Option<Arc<str>>,
}

impl Trace {
    /// It is `thorough` only on demand, as that takes memory for each kernel.
    pub fn of(item: &Item, is_thorough: bool) -> Self {
        let (location, target, kernels) = match item {
            Item::Object(object) => {
                (&object.location, object.code.target, &object.code.kernels[..])
            }
            Item::NotSelected(header) if matches!(header.code, Code::Machine { .. }) => {
                let Some(target) = header.target() else { return Self::default() };
                (&header.location, target, &[][..])
            }
            _ => return Self::default(),
        };
        let (path, machine) = (location.place().to_string(), target.elf_machine());
        let mut facts = vec![Fact::Processor(machine).hashed()];
        match location.host() {
            Some(_) => facts.push(Fact::Host(first_word(&path)).hashed()),
            None => {
                facts.extend([Some(machine), None].map(|it| Fact::Stem(stem(&path), it).hashed()))
            }
        }
        if !is_thorough {
            return Self { facts, host: None };
        }
        for kernel in kernels {
            let name = stable_name(&kernel.name);
            facts.extend([Some(machine), None].map(|it| Fact::Kernel(&name, it).hashed()));
        }
        Self { facts, host: location.host().and_then(|host| file_on_disk(&host)) }
    }
}

fn stem(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|(_, extension)| !extension.contains(['/', '\\']))
        .map_or(path, |(stem, _)| stem)
}

/// `libk` of `lib/libk.so.1.debug`.
fn first_word(path: &str) -> &str {
    let name = path.rsplit(['/', '\\', '>']).next().unwrap_or(path).trim_start();
    name.split('.').next().unwrap_or(name)
}

fn file_on_disk(location: &Location) -> Option<Arc<str>> {
    (location.layers().len() == 1 && Path::new(&**location.file()).is_file())
        .then(|| Arc::clone(location.file()))
}

fn build_id(path: &str) -> Option<Vec<u8>> {
    let cache = ReadCache::new(File::open(path).ok()?);
    Some(ElfFile64::<Endianness, _>::parse(&cache).ok()?.build_id().ok()??.into())
}

impl Evidence {
    pub fn add(&mut self, trace: Trace) {
        self.facts.extend(trace.facts);
        self.hosts.extend(trace.host);
    }

    fn has(&self, fact: Fact<'_>) -> bool {
        self.facts.contains(&fact.hashed())
    }

    /// Whether a thorough look could explain any more of the code without figures.
    pub fn wants_more(&self, summary: &Summary) -> bool {
        let may_be_explained = |code: &Unexamined| {
            let has_kernels = code.kernels.as_ref().is_some_and(|names| !names.is_empty());
            let is_read = machine_of(code).is_none_or(|machine| self.has(Fact::Processor(machine)));
            let is_debug_file = code.location.format() == Format::DebugFile;
            (has_kernels && is_read) || (is_debug_file && file_on_disk(&code.location).is_some())
        };
        !self.facts.is_empty() && summary.unexamined.iter().any(may_be_explained)
    }

    /// Moves what this explains from the summary's code without figures to its by-products.
    pub fn settle(&self, summary: &mut Summary) {
        if summary.unexamined.is_empty() || self.facts.is_empty() {
            return;
        }
        let has_debug_file =
            summary.unexamined.iter().any(|it| it.location.format() == Format::DebugFile);
        let build_ids =
            self.hosts.iter().filter(|_| has_debug_file).filter_map(|it| build_id(it)).collect();
        let all = std::mem::take(&mut summary.unexamined).into_iter();
        let (explained, rest): (Vec<_>, Vec<_>) =
            all.partition(|code| self.explains(code, &build_ids));

        // The headers of a file's other targets, which a filter left out, go with the last of it.
        let locations: HashSet<_> = explained.iter().map(|code| &code.location).collect();
        let mut places: HashSet<_> = explained.iter().map(|code| code.location.place()).collect();
        for code in &rest {
            places.remove(&code.location.place());
        }
        summary.headers.retain(|header| {
            header.code != Code::Uncompiled
                || !(locations.contains(&header.location)
                    || places.contains(&header.location.place()))
        });
        summary.unexamined = rest;
        summary.by_products.extend(explained);
    }

    fn explains(&self, code: &Unexamined, build_ids: &HashSet<Vec<u8>>) -> bool {
        let (location, machine) = (&code.location, machine_of(code));
        let path = location.place().to_string();
        if location.format() == Format::DebugFile {
            let id = || {
                file_on_disk(location)
                    .filter(|_| !build_ids.is_empty())
                    .and_then(|it| build_id(&it))
            };
            return self.has(Fact::Host(first_word(&path)))
                || id().is_some_and(|id| build_ids.contains(&id));
        }
        // Triton and `--save-temps` write each stage under one name.
        if location.format().is_compilable()
            && location.host().is_none()
            && self.has(Fact::Stem(stem(&path), machine))
        {
            return true;
        }
        match code.kernels.as_deref() {
            None => false,
            // Device functions alone have figures only as part of the kernels that call them.
            Some([]) => machine.map_or(location.format() == Format::HostBitcode, |it| {
                self.has(Fact::Processor(it))
            }),
            Some(names) => {
                names.iter().all(|name| self.has(Fact::Kernel(&stable_name(name), machine)))
            }
        }
    }
}

fn machine_of(code: &Unexamined) -> Option<u8> {
    code.target.map(|target| Target::Known(target).elf_machine())
}
