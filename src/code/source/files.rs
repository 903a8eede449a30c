//! The paths of a unit's source files.

use std::sync::Arc;

use gimli::{FileEntry, LineProgramHeader};

use super::{Allowance, Fault, Line, Reader, Unit};

/// Twice what Linux allows.
const MAX_PATH_BYTES: usize = 8192;

/// Where one unit's files are in the list of all.
pub(super) struct Files {
    /// DWARF 5 counts files from 0, and earlier versions from 1.
    first_number: u64,
    first_index: u32,
    count: u64,
}

impl Files {
    /// Adds the paths of the unit's files to `all`.
    pub fn of_unit<'a>(
        unit: Unit<'a>,
        table: &LineProgramHeader<Reader<'a>>,
        all: &mut Vec<Arc<str>>,
        allowance: &mut Allowance,
    ) -> Result<Self, Fault> {
        let first_index = all.len() as u32;
        for file in table.file_names() {
            let path = path_of(unit, table, file)?;
            if path.len() > MAX_PATH_BYTES {
                return Err(Fault::Limit("a path of more than 8 KiB"));
            }
            allowance.spend((path.len() + size_of::<FileEntry<Reader<'a>>>()) as u64)?;
            all.push(path.into());
        }
        let count = table.file_names().len() as u64;
        Ok(Self { first_number: u64::from(table.version() < 5), first_index, count })
    }

    /// A line of no known file is no line.
    #[inline]
    pub fn line(&self, file: u64, number: u64) -> Line {
        let index = file.wrapping_sub(self.first_number);
        match u32::try_from(number) {
            Ok(number @ 1..) if index < self.count => {
                Line { file: self.first_index + index as u32, number }
            }
            _ => Line::default(),
        }
    }
}

fn path_of<'a>(
    unit: Unit<'a>,
    table: &LineProgramHeader<Reader<'a>>,
    file: &FileEntry<Reader<'a>>,
) -> gimli::Result<String> {
    let mut path = String::new();
    // The first folder is the one that the compiler ran in.
    let own_folder = file.directory(table).filter(|_| file.directory_index() != 0);
    for part in [table.directory(0), own_folder, Some(file.path_name())].into_iter().flatten() {
        let part = unit.attr_string(part)?.to_string_lossy();
        if is_absolute(&part) {
            path.clear();
        } else if !path.is_empty() && !path.ends_with(['/', '\\']) {
            path.push('/');
        }
        path += &part;
    }
    Ok(path)
}

/// On the system that the code was built on, which need not be like this one.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}
