//! Each kernel's signature, arguments and descriptor.

use std::io::{self, Write};

use serde::Serialize;

use crate::cli::render::{Look, Tone};
use crate::code_object::{Argument, Descriptor, Kernel, demangle};
use crate::isa::TargetId;
use crate::scan::Object;
use crate::text::{count, printable};

/// One code object in the JSON of `inspect`.
#[derive(Serialize, schemars::JsonSchema)]
pub struct ObjectDetails<'a> {
    file: &'a str,
    /// The path through the containers.
    location: String,
    target: Option<TargetId>,
    elf_machine: u8,
    code_object_version: u8,
    relocatable: bool,
    size: u64,
    producers: &'a [String],
    kernels: Vec<KernelEntry<'a>>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct KernelEntry<'a> {
    /// The mangled name.
    name: &'a str,
    /// The demangled declaration.
    signature: String,
    code_bytes: Option<u64>,
    max_workgroup_size: Option<u32>,
    required_workgroup_size: Option<u32>,
    kernarg_bytes: Option<u32>,
    arguments: &'a [Argument],
    descriptor: Option<Descriptor>,
}

impl<'a> From<&'a Object> for ObjectDetails<'a> {
    fn from(Object { location, code, .. }: &'a Object) -> Self {
        let entry = |kernel: &'a Kernel| KernelEntry {
            name: &kernel.name,
            signature: signature(kernel),
            code_bytes: kernel.code_bytes,
            max_workgroup_size: kernel.max_workgroup_size,
            required_workgroup_size: kernel.required_workgroup_size,
            kernarg_bytes: kernel.details.as_ref().and_then(|details| details.kernarg_bytes),
            arguments: kernel.details.as_ref().map_or(&[], |details| &details.arguments),
            descriptor: kernel.details.as_ref().and_then(|details| details.descriptor),
        };
        Self {
            file: location.file(),
            location: location.to_string(),
            target: code.target.id(),
            elf_machine: code.elf_machine,
            code_object_version: code.version,
            relocatable: code.relocatable,
            size: code.size,
            producers: code.contents.as_ref().map_or(&[], |contents| &contents.producers),
            kernels: code.kernels.iter().map(entry).collect(),
        }
    }
}

/// A C++ name carries its parameters; an OpenCL kernel's are in the metadata.
fn signature(kernel: &Kernel) -> String {
    let name = demangle(&kernel.name);
    let arguments = kernel.details.iter().flat_map(|details| &details.arguments);
    let mut types = arguments.filter_map(|argument| argument.type_name.as_deref()).peekable();
    if name.signature() != name.name() || types.peek().is_none() {
        return name.signature().into();
    }
    format!("{}({})", name.name(), types.collect::<Vec<_>>().join(", "))
}

/// Writes the details of each kernel in `object`.
pub fn write_kernels(out: &mut dyn Write, look: Look, object: &Object) -> io::Result<()> {
    let label = |text| look.paint(Tone::Faint, text);
    let heading = format!("{} in {}", object.code.target, printable(&object.location.to_string()));
    for kernel in &object.code.kernels {
        writeln!(out, "\n{}", look.paint(Tone::Accent, printable(&signature(kernel))))?;
        writeln!(out, "  {:<12}{heading}", label("for"))?;
        writeln!(out, "  {:<12}{}", label("symbol"), printable(&kernel.name))?;
        if let Some(size) = kernel.code_bytes {
            writeln!(out, "  {:<12}{}", label("code"), count(size, "byte"))?;
        }
        let required = kernel.required_workgroup_size.map(|size| ("exactly", size));
        let bound = kernel.max_workgroup_size.map(|size| ("at most", size));
        if let Some((relation, size)) = required.or(bound) {
            writeln!(out, "  {:<12}{relation} {}", label("work-group"), count(size, "work-item"))?;
        }
        let Some(details) = &kernel.details else { continue };
        if let Some(descriptor) = &details.descriptor {
            let Descriptor { rsrc1, rsrc2, rsrc3, .. } = descriptor;
            let rsrc3 = rsrc3.map(|word| format!(", rsrc3 {word:#010x}")).unwrap_or_default();
            writeln!(out, "  {:<12}{}", label("descriptor"), decoded(descriptor))?;
            writeln!(out, "  {:<12}rsrc1 {rsrc1:#010x}, rsrc2 {rsrc2:#010x}{rsrc3}", "")?;
        }
        let size = details.kernarg_bytes.map(|size| format!(", in {}", count(size, "byte")));
        let size = size.unwrap_or_default();
        writeln!(out, "  {:<12}{}{size}", label("arguments"), details.arguments.len())?;
        write_arguments(out, look, &details.arguments)?;
    }
    Ok(())
}

fn decoded(descriptor: &Descriptor) -> String {
    let flag = |is_set: bool, text: &str| is_set.then(|| text.to_owned());
    let parts = [
        descriptor.wave_size.map(|size| size.to_string()),
        descriptor.wgp_mode.map(|is_wgp| if is_wgp { "WGP mode" } else { "CU mode" }.into()),
        descriptor.allocated_vgprs.map(|vgprs| format!("{vgprs} VGPRs")),
        descriptor.agpr_offset.map(|offset| format!("AGPRs from {offset}")),
        descriptor.allocated_sgprs.map(|sgprs| format!("{sgprs} SGPRs")),
        Some(count(descriptor.user_sgprs, "user SGPR")),
        Some(format!("LDS {} B, scratch {} B", descriptor.lds_bytes, descriptor.scratch_bytes)),
        flag(descriptor.dynamic_stack, "dynamic stack"),
        flag(descriptor.threadgroup_split == Some(true), "thread-group split"),
        (descriptor.kernarg_preload_words > 0)
            .then(|| count(descriptor.kernarg_preload_words, "preloaded word")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Fixed columns, since a large library has a million of these rows.
fn write_arguments(out: &mut dyn Write, look: Look, arguments: &[Argument]) -> io::Result<()> {
    if !arguments.is_empty() {
        let heading = "OFFSET  SIZE  KIND                       SPACE     DECLARED";
        writeln!(out, "    {}", look.paint(Tone::Faint, heading))?;
    }
    let mut line = String::new();
    for Argument { name, type_name, offset, size, value_kind, address_space } in arguments {
        use std::fmt::Write;
        let text = |text: &Option<String>| {
            text.as_deref().map(|text| printable(text).into_owned()).unwrap_or_default()
        };
        let [offset, size] =
            [offset, size].map(|number| number.map_or("-".into(), |number| number.to_string()));
        let [kind, space, type_name, name] = [value_kind, address_space, type_name, name].map(text);
        line.clear();
        write!(line, "    {offset:>6}  {size:>4}  {kind:<25}  {space:<8}  {type_name}")
            .map_err(io::Error::other)?;
        line.extend([if type_name.is_empty() { "" } else { " " }, &name]);
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
