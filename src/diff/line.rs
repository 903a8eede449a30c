//! One kernel as one line of a baseline: `TARGET KEY=VALUE... NAME CHECKSUM`.

use std::fmt::Write;

use super::Entry;
use crate::code_object::{CodeObject, Kernel};
use crate::isa::{self, TargetId, WaveSize};
use crate::scan::Sidecar;

/// Each key of format version 1, with the value that it has when left out. `None` is unknown.
const KEYS: [(&str, Option<u64>); FIELDS] = [
    ("vgprs", None),
    ("agprs", None),
    ("sgprs", None),
    ("spills", Some(0)),
    ("sgpr-spills", Some(0)),
    ("scratch", Some(0)),
    ("lds", Some(0)),
    ("code", None),
    ("bound", Some(1024)),
    ("required", None),
    ("hostcall", Some(0)),
    ("dynamic-stack", Some(0)),
    ("shared", None),
    ("warps", None),
    ("warp-size", None),
    ("valloc", None),
    ("salloc", None),
    ("lanes", Some(64)),
    ("wgp", None),
    ("cov", None),
    ("mach", None),
];
const FIELDS: usize = 21;

/// The values in the order of [`KEYS`].
fn values(entry: &Entry) -> [Option<u64>; FIELDS] {
    fn wide(value: Option<impl Into<u64>>) -> Option<u64> {
        value.map(Into::into)
    }
    let (kernel, code, sidecar) = (&entry.kernel, &entry.origin.code, entry.origin.sidecar);
    [
        wide(kernel.vgpr_count),
        wide(kernel.agpr_count),
        wide(kernel.sgpr_count),
        wide(kernel.vgpr_spills),
        wide(kernel.sgpr_spills),
        wide(kernel.scratch_bytes),
        wide(kernel.lds_bytes),
        kernel.code_bytes,
        wide(kernel.max_workgroup_size),
        wide(kernel.required_workgroup_size),
        Some(kernel.uses_hostcall.into()),
        wide(kernel.uses_dynamic_stack),
        wide(sidecar.map(|sidecar| sidecar.shared)),
        wide(sidecar.map(|sidecar| sidecar.num_warps)),
        wide(sidecar.and_then(|sidecar| sidecar.warp_size)),
        wide(kernel.allocated_vgprs),
        wide(kernel.allocated_sgprs),
        wide(kernel.wave_size.map(WaveSize::lanes)),
        wide(kernel.wgp_mode),
        Some(code.version.into()),
        Some(code.elf_machine.into()),
    ]
}

/// The low 16 bits of the CRC-32.
fn checksum(text: &str) -> u16 {
    let mut crc = flate2::Crc::new();
    crc.update(text.as_bytes());
    crc.sum() as u16
}

/// Replaces `line` with that of `entry`.
pub(super) fn format(entry: &Entry, line: &mut String) -> std::fmt::Result {
    line.clear();
    let record = entry.record();
    write!(line, "{} waves=", record.target_label())?;
    match record.waves_per_simd {
        Some(waves) => write!(line, "{waves}@{}", record.workgroup_size)?,
        None => line.push('?'),
    }
    for ((key, default), value) in KEYS.into_iter().zip(values(entry)) {
        match value {
            _ if value == default => {}
            Some(value) => write!(line, " {key}={value}")?,
            None => write!(line, " {key}=?")?,
        }
    }
    line.push_str(if record.name.is_empty() { " %" } else { " " });
    for byte in record.name.bytes() {
        match byte {
            b'!'..=b'~' if byte != b'%' => line.push(byte.into()),
            _ => write!(line, "%{byte:02X}")?,
        }
    }
    let checksum = checksum(line);
    write!(line, " {checksum:04x}")
}

fn unescape(name: &str) -> Option<String> {
    let mut parts = name.strip_suffix('%').unwrap_or(name).split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

/// The number finds a processor that the writer did not know, or knew by another name.
fn target(label: &str, machine: u8) -> Option<TargetId> {
    let (name, suffix) = label.split_once(':').unwrap_or((label, ""));
    let setting = |feature| {
        suffix.split(':').find_map(|part| part.strip_prefix(feature)).map(|sign| sign == "+")
    };
    let processor = isa::by_name(name).or_else(|| isa::by_elf_machine(machine))?;
    Some(TargetId::new(processor, setting("sramecc"), setting("xnack")))
}

/// What a line says. The code object holds no kernel.
pub(super) struct Line {
    pub kernel: Kernel,
    pub code: CodeObject,
    pub sidecar: Option<Sidecar>,
}

/// Reads a line, or says what is wrong with it.
pub(super) fn parse(line: &str) -> Result<Line, &'static str> {
    const NO_KERNEL: &str = "it is not a kernel's line";
    let (text, sum) = line.rsplit_once(' ').ok_or(NO_KERNEL)?;
    if u16::from_str_radix(sum, 16).map_err(|_| NO_KERNEL)? != checksum(text) {
        return Err("its checksum does not match");
    }
    let (label, rest) = text.split_once(' ').ok_or(NO_KERNEL)?;
    let space = memchr::memrchr(b' ', rest.as_bytes()).ok_or(NO_KERNEL)?;
    let (fields, name) = (&rest[..space], &rest[space + 1..]);

    let mut values = KEYS.map(|(_, default)| default);
    for field in fields.split_ascii_whitespace() {
        let equals = field.bytes().position(|byte| byte == b'=').ok_or("a figure has no value")?;
        let (key, value) = (&field[..equals], &field[equals + 1..]);
        // The waves are for people, and later releases may add keys.
        if let Some(index) = KEYS.iter().position(|(known, _)| *known == key) {
            let number = (value != "?").then(|| value.parse()).transpose();
            values[index] = number.map_err(|_| "a figure is not a number")?;
        }
    }
    let name = if name.contains('%') { unescape(name).map(Into::into) } else { Some(name.into()) };
    let name = name.ok_or("its name has a wrong escape")?;
    from_values(label, name, values).ok_or("a figure is missing or out of range")
}

/// The reverse of [`values`].
fn from_values(
    label: &str,
    name: std::sync::Arc<str>,
    values: [Option<u64>; FIELDS],
) -> Option<Line> {
    fn narrow<T: TryFrom<u64>>(value: Option<u64>) -> Option<Option<T>> {
        value.map(T::try_from).transpose().ok()
    }
    let flag = |value: Option<u64>| value.map(|value| value != 0);
    let mut values = values.into_iter();
    let mut next = || values.next().flatten();
    let mut kernel = Kernel {
        name,
        vgpr_count: narrow(next())?,
        agpr_count: narrow(next())?,
        sgpr_count: narrow(next())?,
        vgpr_spills: narrow(next())?,
        sgpr_spills: narrow(next())?,
        scratch_bytes: narrow(next())?,
        lds_bytes: narrow(next())?,
        code_bytes: next(),
        max_workgroup_size: narrow(next())?,
        required_workgroup_size: narrow(next())?,
        uses_hostcall: flag(next())?,
        uses_dynamic_stack: flag(next()),
        allocated_vgprs: None,
        allocated_sgprs: None,
        wave_size: None,
        wgp_mode: None,
        details: None,
    };
    let (shared, warps, warp_size) = (narrow(next())?, narrow(next())?, narrow(next())?);
    let sidecar =
        shared.zip(warps).map(|(shared, num_warps)| Sidecar { shared, num_warps, warp_size });
    kernel.allocated_vgprs = narrow(next())?;
    kernel.allocated_sgprs = narrow(next())?;
    kernel.wave_size = narrow::<u32>(next())?.map(WaveSize::try_from).transpose().ok()?;
    kernel.wgp_mode = flag(next());
    let (version, elf_machine) = (narrow(next())??, narrow(next())??);
    let code = CodeObject {
        target: target(label, elf_machine),
        elf_machine,
        version,
        generic_version: 0,
        relocatable: false,
        size: 0,
        sections: None,
        kernels: Vec::new(),
    };
    Some(Line { kernel, code, sidecar })
}
