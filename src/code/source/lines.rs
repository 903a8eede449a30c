//! The distinct lines of a unit, and the paths of their files.

use std::sync::Arc;

use foldhash::HashMap;
use gimli::{FileEntry, LineProgramHeader};

use super::{Allowance, Fault, NONE, Reader, SourceLine, Unit};

/// Twice what Linux allows.
const MAX_PATH_BYTES: usize = 8192;

/// Adds one unit's lines to the list of all, each once.
pub(super) struct UnitLines<'a, 'map> {
    unit: Unit<'a>,
    table: &'a LineProgramHeader<Reader<'a>>,
    all: &'map mut Vec<SourceLine>,
    /// By the numbers of the file and the line.
    indexes: HashMap<u64, u32>,
    paths: HashMap<u32, Arc<str>>,
}

impl<'a, 'map> UnitLines<'a, 'map> {
    pub fn new(
        unit: Unit<'a>,
        table: &'a LineProgramHeader<Reader<'a>>,
        all: &'map mut Vec<SourceLine>,
    ) -> Self {
        Self { unit, table, all, indexes: HashMap::default(), paths: HashMap::default() }
    }

    /// Line 0, and a line of no known file, are no line.
    #[inline]
    pub fn index_of(
        &mut self,
        file: u64,
        line: u64,
        allowance: &mut Allowance,
    ) -> Result<u32, Fault> {
        let (Ok(file), Ok(line)) = (u32::try_from(file), u32::try_from(line)) else {
            return Ok(NONE);
        };
        match self.indexes.get(&key(file, line)) {
            Some(&index) => Ok(index),
            None => self.add(file, line, allowance),
        }
    }

    #[cold]
    fn add(&mut self, file: u32, line: u32, allowance: &mut Allowance) -> Result<u32, Fault> {
        let mut index = NONE;
        if let (Some(entry), 1..) = (self.table.file(file.into()), line) {
            if !self.paths.contains_key(&file) {
                self.paths.insert(file, self.path_of(entry)?.into());
            }
            let file = Arc::clone(&self.paths[&file]);
            allowance.spend(file.len())?;
            index = self.all.len() as u32;
            self.all.push(SourceLine { file, line });
        }
        self.indexes.insert(key(file, line), index);
        Ok(index)
    }

    fn path_of(&self, file: &FileEntry<Reader<'a>>) -> Result<String, Fault> {
        // The first folder is the one that the compiler ran in.
        let own_folder = file.directory(self.table).filter(|_| file.directory_index() != 0);
        let mut path = String::new();
        for part in
            [self.table.directory(0), own_folder, Some(file.path_name())].into_iter().flatten()
        {
            let part = self.unit.attr_string(part)?.to_string_lossy();
            if is_absolute(&part) {
                path.clear();
            } else if !path.is_empty() && !path.ends_with(['/', '\\']) {
                path.push('/');
            }
            path += &part;
            if path.len() > MAX_PATH_BYTES {
                return Err(Fault::Limit("a path of more than 8 KiB"));
            }
        }
        Ok(path)
    }
}

/// One number is hashed faster than two.
#[inline]
pub(super) fn key(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

/// On the system that the code was built on, which need not be like this one.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}
