//! The YAML note of code object v2.
//!
//! It follows the parser's events and builds no tree, so aliases cannot multiply the data.

use yaml_rust2::parser::{Event, Parser};

use super::kernel::workgroup_size;
use super::{Argument, Kernel, KernelDetails};
use crate::bytes::{Result, damaged};

/// The format itself needs five.
const MAX_NESTING: usize = 16;
/// Stands for a list's element in a path of keys.
const ITEM: &str = "-";

#[derive(Default)]
struct KernelMap {
    kernel: Kernel,
    details: KernelDetails,
    required: Vec<u32>,
    arguments_end: u32,
}

/// The kernels of one note.
pub(super) fn kernels(note: &[u8], with_details: bool) -> Result<Vec<Kernel>> {
    let text = String::from_utf8_lossy(note);
    let mut parser = Parser::new_from_str(text.trim_end_matches('\0'));
    let mut entries: Vec<KernelMap> = Vec::new();
    // For each open collection, the key whose value comes next; `None` if a key does.
    let mut open: Vec<Option<String>> = Vec::new();
    loop {
        let (event, _) =
            parser.next_token().map_err(|error| damaged(format!("the metadata note: {error}")))?;
        let path: Vec<&str> = open.iter().map(|key| key.as_deref().unwrap_or_default()).collect();
        match event {
            Event::StreamEnd => break,
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == MAX_NESTING => {
                return Err(damaged("the metadata note is nested too deeply"));
            }
            Event::MappingStart(..) => {
                match (&path[..], entries.last_mut()) {
                    (["Kernels", ITEM], _) => entries.push(KernelMap::new()),
                    (["Kernels", ITEM, "Args", ITEM], Some(entry)) => {
                        entry.details.arguments.push(Argument::default())
                    }
                    _ => {}
                }
                open.push(None);
                continue;
            }
            Event::SequenceStart(..) => {
                open.push(Some(ITEM.into()));
                continue;
            }
            Event::Scalar(key, ..) if open.last() == Some(&None) => {
                open.pop();
                open.push(Some(key));
                continue;
            }
            Event::Scalar(value, ..) => {
                if let (["Kernels", ITEM, field @ ..], Some(entry)) =
                    (&path[..], entries.last_mut())
                {
                    let bad_value =
                        || damaged(format!("the metadata note has a bad {}", field.join(".")));
                    entry.set(field, &value).ok_or_else(bad_value)?;
                }
            }
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            _ => {}
        }
        if let Some(key) = open.last_mut() {
            key.take_if(|key| key != ITEM);
        }
    }
    Ok(entries.into_iter().map(|entry| entry.finish(with_details)).collect())
}

impl KernelMap {
    /// This format leaves out counts of 0.
    fn new() -> Self {
        let zero = Some(0);
        let kernel = Kernel {
            vgpr_count: zero,
            sgpr_count: zero,
            vgpr_spills: zero,
            sgpr_spills: zero,
            ..Kernel::default()
        };
        Self { kernel, ..Self::default() }
    }

    fn set(&mut self, field: &[&str], value: &str) -> Option<()> {
        let number = || value.parse::<u32>().ok();
        let kernel = &mut self.kernel;
        match field {
            ["Name"] => kernel.name = value.into(),
            ["Attrs", "ReqdWorkGroupSize", ITEM] => self.required.push(number()?),
            ["CodeProps", "NumVGPRs"] => kernel.vgpr_count = Some(number()?),
            ["CodeProps", "NumSGPRs"] => kernel.sgpr_count = Some(number()?),
            ["CodeProps", "NumSpilledVGPRs"] => kernel.vgpr_spills = Some(number()?),
            ["CodeProps", "NumSpilledSGPRs"] => kernel.sgpr_spills = Some(number()?),
            ["CodeProps", "MaxFlatWorkGroupSize"] => {
                kernel.max_workgroup_size = workgroup_size(&[number()?])
            }
            ["CodeProps", "KernargSegmentSize"] => self.details.kernarg_bytes = Some(number()?),
            ["Args", ITEM, key] => {
                let argument = self.details.arguments.last_mut()?;
                match *key {
                    "Name" => argument.name = Some(value.into()),
                    "TypeName" => argument.type_name = Some(value.into()),
                    "Size" => argument.size = Some(number()?),
                    "ValueKind" => argument.value_kind = Some(value.into()),
                    "AddrSpaceQual" => argument.address_space = Some(value.into()),
                    // No offset is stored: each argument follows the last, at its alignment.
                    "Align" => {
                        let offset = self.arguments_end.checked_next_multiple_of(number()?)?;
                        argument.offset = Some(offset);
                        self.arguments_end = offset.checked_add(argument.size?)?;
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Some(())
    }

    fn finish(self, with_details: bool) -> Kernel {
        let is_hostcall =
            |argument: &Argument| argument.value_kind.as_deref() == Some("HiddenHostcallBuffer");
        Kernel {
            required_workgroup_size: workgroup_size(&self.required),
            uses_hostcall: self.details.arguments.iter().any(is_hostcall),
            details: with_details.then(|| Box::new(self.details)),
            ..self.kernel
        }
    }
}
