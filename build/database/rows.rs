//! Rows of the data files, which remember their line for error messages.

use std::ops::RangeInclusive;

pub type Result<T> = std::result::Result<T, String>;

const HANDLE_ISA_COLUMNS: [&str; 17] = [
    "TARGET_TRIPLE",
    "PROCESSOR",
    "SRAMECC_SUPPORTED",
    "XNACK_SUPPORTED",
    "ELF_MACHINE",
    "TRAP_HANDLER_ENABLED",
    "LDS_SIZE",
    "LDS_BANK_COUNT",
    "EUS_PER_CU",
    "MAX_WAVES_PER_CU",
    "MAX_FLAT_WORK_GROUP_SIZE",
    "SGPR_ALLOC_GRANULE",
    "TOTAL_NUM_SGPRS",
    "ADDRESSABLE_NUM_SGPRS",
    "VGPR_ALLOC_GRANULE",
    "TOTAL_NUM_VGPRS",
    "ADDRESSABLE_NUM_VGPRS",
];

pub struct Row {
    place: String,
    cells: Vec<(String, String)>,
}

fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim))
}

/// The rows of a CSV file with a header and `#` comments. Cells hold no commas.
pub fn csv(file: &str, text: &str) -> Result<Vec<Row>> {
    let mut lines =
        numbered_lines(text).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let (_, header) = lines.next().ok_or(format!("data/{file}: no header"))?;
    let columns: Vec<_> = header.split(',').collect();
    lines.map(|(number, line)| Row::new(file, number, &columns, line)).collect()
}

/// The rows of a HANDLE_ISA table: one call a line, and comments on lines of their own.
pub fn handle_isa(file: &str, text: &str) -> Result<Vec<Row>> {
    let is_comment = |line: &str| ["/*", "*", "//"].iter().any(|start| line.starts_with(start));
    numbered_lines(text)
        .filter(|(_, line)| !line.is_empty() && !is_comment(line))
        .map(|(number, line)| {
            let arguments =
                line.strip_prefix("HANDLE_ISA(").and_then(|rest| rest.strip_suffix(')'));
            let arguments =
                arguments.ok_or(format!("data/{file}:{number}: expected HANDLE_ISA(...)"))?;
            Row::new(file, number, &HANDLE_ISA_COLUMNS, arguments)
        })
        .collect()
}

impl Row {
    fn new(file: &str, number: usize, columns: &[&str], line: &str) -> Result<Self> {
        let place = format!("data/{file}:{number}");
        let values: Vec<_> = line.split(',').map(|cell| cell.trim().trim_matches('"')).collect();
        if values.len() != columns.len() {
            return Err(format!(
                "{place}: expected {} values, found {}",
                columns.len(),
                values.len()
            ));
        }
        let cells =
            columns.iter().zip(values).map(|(c, v)| (c.to_string(), v.to_string())).collect();
        Ok(Self { place, cells })
    }

    pub fn error(&self, message: impl std::fmt::Display) -> String {
        format!("{}: {message}", self.place)
    }

    pub fn require(&self, holds: bool, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(message)) }
    }

    pub fn optional_text(&self, column: &str) -> Result<Option<&str>> {
        let cell = self.cells.iter().find(|(name, _)| name == column);
        let (_, value) = cell.ok_or_else(|| self.error(format!("no column {column}")))?;
        Ok(Some(value.as_str()).filter(|value| !value.is_empty()))
    }

    pub fn text(&self, column: &str) -> Result<&str> {
        self.optional_text(column)?.ok_or_else(|| self.error(format!("{column} is empty")))
    }

    pub fn words(&self, column: &str) -> Result<Vec<&str>> {
        Ok(self.optional_text(column)?.unwrap_or_default().split_whitespace().collect())
    }

    pub fn parse(&self, column: &str, value: &str) -> Result<u32> {
        let number = match value.strip_prefix("0x") {
            Some(hex) => u32::from_str_radix(hex, 16),
            None => value.parse(),
        };
        number.map_err(|_| self.error(format!("{column}: `{value}` is not a number")))
    }

    /// The numbers in `value`, which `separator` divides into exactly `N`.
    pub fn split<const N: usize>(
        &self,
        column: &str,
        value: &str,
        separator: char,
    ) -> Result<[u32; N]> {
        let parts: Vec<_> =
            value.split(separator).map(|part| self.parse(column, part)).collect::<Result<_>>()?;
        parts.try_into().map_err(|_| self.error(format!("{column}: `{value}` needs {N} numbers")))
    }

    /// A number for which an empty cell or 0 means "does not apply".
    pub fn optional_number(&self, column: &str) -> Result<Option<u32>> {
        let number =
            self.optional_text(column)?.map(|value| self.parse(column, value)).transpose()?;
        Ok(number.filter(|&number| number > 0))
    }

    pub fn positive(&self, column: &str) -> Result<u32> {
        self.optional_number(column)?.ok_or_else(|| self.error(format!("{column} must be above 0")))
    }

    pub fn flag(&self, column: &str) -> Result<bool> {
        self.text(column)?
            .parse()
            .map_err(|_| self.error(format!("{column} must be true or false")))
    }

    /// The enum variant for the cell, which must be one of `choices`.
    pub fn variant(&self, column: &str, choices: &[&str]) -> Result<String> {
        self.variant_of(column, self.text(column)?, choices)
    }

    /// The same for one `value` of a cell, which messages call `what`.
    pub fn variant_of(&self, what: &str, value: &str, choices: &[&str]) -> Result<String> {
        self.require(choices.contains(&value), &format!("{what} must be one of {choices:?}"))?;
        Ok(value.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect())
    }

    /// Hexadecimal PCI device ids, each alone or as `first-last`.
    pub fn pci_ids(&self) -> Result<Vec<RangeInclusive<u16>>> {
        let id = |hex| {
            u16::from_str_radix(hex, 16).map_err(|_| self.error(format!("bad PCI id `{hex}`")))
        };
        let ranges = self.words("pci_ids")?.into_iter().map(|word| {
            let (first, last) = word.split_once('-').unwrap_or((word, word));
            Ok(id(first)?..=id(last)?)
        });
        ranges.collect()
    }
}
