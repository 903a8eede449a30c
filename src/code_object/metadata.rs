//! The MessagePack note of code object v3 and later.

use super::kernel::workgroup_size;
use super::{Argument, Kernel, KernelDetails};
use crate::bytes::msgpack::Reader;
use crate::bytes::{Result, damaged, lossy};

const HOSTCALL: &str = "hidden_hostcall_buffer";

/// The kernels of one note.
pub(super) fn kernels(note: &[u8], with_details: bool) -> Result<Vec<Kernel>> {
    let mut reader = Reader::new(note);
    let mut parser = Parser { with_details, last_arguments: &[], last_uses_hostcall: false };
    let mut kernels = Vec::new();
    let parsed = reader.map(|reader, key| match key {
        b"amdhsa.kernels" => {
            reader.array(|reader| parser.kernel(reader)).map(|listed| kernels = listed)
        }
        _ => reader.skip(),
    });
    parsed.ok_or_else(|| {
        damaged(format!(
            "the metadata note is unreadable near its byte {}",
            note.len() - reader.rest.len()
        ))
    })?;
    Ok(kernels)
}

struct Parser<'a> {
    with_details: bool,
    last_arguments: &'a [u8],
    last_uses_hostcall: bool,
}

impl<'a> Parser<'a> {
    fn kernel(&mut self, reader: &mut Reader<'a>) -> Option<Kernel> {
        let (mut kernel, mut details) = (Kernel::default(), KernelDetails::default());
        let (mut name, mut symbol) = (None, None);
        reader.map(|reader, key| {
            match key {
                b".name" => name = Some(reader.string()?),
                b".symbol" => symbol = Some(reader.string()?),
                b".vgpr_count" => kernel.vgpr_count = Some(reader.number()?),
                b".agpr_count" => kernel.agpr_count = Some(reader.number()?),
                b".sgpr_count" => kernel.sgpr_count = Some(reader.number()?),
                b".vgpr_spill_count" => kernel.vgpr_spills = Some(reader.number()?),
                b".sgpr_spill_count" => kernel.sgpr_spills = Some(reader.number()?),
                b".group_segment_fixed_size" => kernel.lds_bytes = Some(reader.number()?),
                b".private_segment_fixed_size" => kernel.scratch_bytes = Some(reader.number()?),
                b".max_flat_workgroup_size" => {
                    kernel.max_workgroup_size = workgroup_size(&[reader.number()?])
                }
                b".reqd_workgroup_size" => {
                    kernel.required_workgroup_size = workgroup_size(&reader.array(Reader::number)?)
                }
                b".wavefront_size" => kernel.wave_size = reader.number::<u32>()?.try_into().ok(),
                b".uses_dynamic_stack" => {
                    kernel.uses_dynamic_stack = Some(reader.number::<u64>()? != 0)
                }
                b".kernarg_segment_size" => details.kernarg_bytes = Some(reader.number()?),
                b".args" if self.with_details => {
                    details.arguments = reader.array(argument)?;
                    kernel.uses_hostcall = has_hostcall(&details.arguments);
                }
                b".args" => kernel.uses_hostcall = self.skip_arguments(reader)?,
                _ => reader.skip()?,
            }
            Some(())
        })?;
        let name = name?;
        // `from_utf8` is much the faster check on the ASCII that names really are.
        kernel.name =
            str::from_utf8(name).map_or_else(|_| String::from_utf8_lossy(name).into(), Into::into);
        kernel.details = self.with_details.then(|| Box::new(details));
        kernel.symbol_lacks_suffix = symbol.is_some_and(|symbol| !symbol.ends_with(b".kd"));
        let symbol = symbol.map(|symbol| symbol.strip_suffix(b".kd").unwrap_or(symbol));
        kernel.other_symbol =
            symbol.filter(|&symbol| symbol != name).map(|text| lossy(text).into());
        Some(kernel)
    }

    /// Moves past an argument list and says whether a hostcall buffer is in it.
    fn skip_arguments(&mut self, reader: &mut Reader<'a>) -> Option<bool> {
        let start = reader.rest;
        // Instances of a template follow each other, mostly with the very same arguments.
        if let Some(rest) =
            start.strip_prefix(self.last_arguments).filter(|_| !self.last_arguments.is_empty())
        {
            reader.rest = rest;
            return Some(self.last_uses_hostcall);
        }
        reader.skip()?;
        self.last_arguments = &start[..start.len() - reader.rest.len()];
        static MENTION: std::sync::LazyLock<memchr::memmem::Finder> =
            std::sync::LazyLock::new(|| memchr::memmem::Finder::new(HOSTCALL));
        self.last_uses_hostcall = MENTION.find(self.last_arguments).is_some() && {
            let mut found = false;
            Reader::new(self.last_arguments).array(|reader| {
                reader.map(|reader, key| match key {
                    b".value_kind" => {
                        reader.string().map(|kind| found |= kind == HOSTCALL.as_bytes())
                    }
                    _ => reader.skip(),
                })
            })?;
            found
        };
        Some(self.last_uses_hostcall)
    }
}

fn has_hostcall(arguments: &[Argument]) -> bool {
    arguments.iter().any(|argument| argument.value_kind.as_deref() == Some(HOSTCALL))
}

fn argument(reader: &mut Reader<'_>) -> Option<Argument> {
    let mut argument = Argument::default();
    reader.map(|reader, key| {
        match key {
            b".name" => argument.name = Some(reader.text()?),
            b".type_name" => argument.type_name = Some(reader.text()?),
            b".offset" => argument.offset = Some(reader.number()?),
            b".size" => argument.size = Some(reader.number()?),
            b".value_kind" => argument.value_kind = Some(reader.text()?),
            b".address_space" => argument.address_space = Some(reader.text()?),
            _ => reader.skip()?,
        }
        Some(())
    })?;
    // Every real argument has a size, and insisting on it bounds the memory that a note can claim.
    argument.size.is_some().then_some(argument)
}
