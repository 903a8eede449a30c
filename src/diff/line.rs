//! One kernel as one line of a baseline: `TARGET KEY=VALUE... NAME CHECKSUM`.

use std::fmt::Write;
use std::sync::LazyLock;

use super::Entry;
use crate::code_object::Kernel;
use crate::isa::{self, Target, TargetId};
use crate::kernels::{Figure, Origin, Stored};
use crate::scan::{Place, Sidecar};

/// The kernel's keys, in the order of a line.
static KERNEL_KEYS: LazyLock<Vec<Stored>> = LazyLock::new(|| {
    let mut keys: Vec<_> = Figure::ranked().filter_map(|figure| figure.row().stored).collect();
    keys.sort_by_key(|stored| stored.position);
    keys
});

/// What a line with none of those keys says.
static BLANK_KERNEL: LazyLock<Kernel> = LazyLock::new(|| {
    let mut kernel = Kernel::default();
    for stored in KERNEL_KEYS.iter() {
        (stored.set)(&mut kernel, stored.default);
    }
    kernel
});

/// The position at which a line has the keys of a sidecar.
const SIDECAR_POSITION: u8 = 12;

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
    write!(line, "{} waves=", entry.target())?;
    match record.waves_per_simd {
        Some(waves) => write!(line, "{waves}@{}", record.workgroup_size)?,
        None => line.push('?'),
    }
    let (before, after) =
        KERNEL_KEYS.split_at(KERNEL_KEYS.partition_point(|key| key.position < SIDECAR_POSITION));
    write_keys(line, before, &entry.kernel)?;
    if let Some(Sidecar { shared, num_warps, warp_size }) = entry.origin.sidecar {
        write!(line, " shared={shared} warps={num_warps}")?;
        warp_size.iter().try_for_each(|size| write!(line, " warp-size={size}"))?;
    }
    write_keys(line, after, &entry.kernel)?;
    write!(line, " cov={} mach={}", record.code_object_version, record.elf_machine)?;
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

fn write_keys(line: &mut String, keys: &[Stored], kernel: &Kernel) -> std::fmt::Result {
    for &Stored { key, default, get, .. } in keys {
        match get(kernel) {
            value if value == default => {}
            Some(value) => write!(line, " {key}={value}")?,
            None => write!(line, " {key}=?")?,
        }
    }
    Ok(())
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

/// Reads a line of the baseline at `place`, or says what is wrong with it.
pub(super) fn parse(line: &str, place: &Place) -> Result<(Kernel, Origin), &'static str> {
    const OUT_OF_RANGE: &str = "a figure is missing or out of range";
    const NO_KERNEL: &str = "it is not a kernel's line";
    let (text, sum) = line.rsplit_once(' ').ok_or(NO_KERNEL)?;
    if u16::from_str_radix(sum, 16).map_err(|_| NO_KERNEL)? != checksum(text) {
        return Err("its checksum does not match");
    }
    let (label, rest) = text.split_once(' ').ok_or(NO_KERNEL)?;
    let space = memchr::memrchr(b' ', rest.as_bytes()).ok_or(NO_KERNEL)?;
    let (fields, name) = (&rest[..space], &rest[space + 1..]);

    let name = if name.contains('%') { unescape(name).map(Into::into) } else { Some(name.into()) };
    let mut kernel =
        Kernel { name: name.ok_or("its name has a wrong escape")?, ..BLANK_KERNEL.clone() };
    let [mut shared, mut warps, mut warp_size, mut version, mut machine] = [None::<u32>; 5];
    for field in fields.split_ascii_whitespace() {
        let equals = field.bytes().position(|byte| byte == b'=').ok_or("a figure has no value")?;
        let (key, value) = (&field[..equals], &field[equals + 1..]);
        let number = || {
            let number = (value != "?").then(|| value.parse::<u64>()).transpose();
            number.map_err(|_| "a figure is not a number")
        };
        let own = match key {
            "shared" => &mut shared,
            "warps" => &mut warps,
            "warp-size" => &mut warp_size,
            "cov" => &mut version,
            "mach" => &mut machine,
            _ => {
                // Others are passed over: the waves are for people, and later releases may add keys.
                if let Some(stored) = KERNEL_KEYS.iter().find(|stored| stored.key == key) {
                    (stored.set)(&mut kernel, number()?).ok_or(OUT_OF_RANGE)?;
                }
                continue;
            }
        };
        *own = number()?.map(u32::try_from).transpose().map_err(|_| OUT_OF_RANGE)?;
    }
    let byte = |value: Option<u32>| value.and_then(|n| u8::try_from(n).ok()).ok_or(OUT_OF_RANGE);
    let elf_machine = byte(machine)?;
    let origin = Origin {
        place: place.clone(),
        target: Target::new(target(label, elf_machine), elf_machine),
        elf_machine,
        code_object_version: byte(version)?,
        sidecar: shared.zip(warps).map(|(shared, num_warps)| Sidecar {
            shared,
            num_warps,
            warp_size,
        }),
    };
    Ok((kernel, origin))
}
