//! One kernel as one line of a baseline: `TARGET KEY=VALUE... NAME`.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use super::Entry;
use crate::code_object::Kernel;
use crate::isa::{self, Target, TargetId};
use crate::kernels::{Figure, Origin, Stored};
use crate::rule::Rule;
use crate::scan::{Place, Sidecar};
use crate::symptoms::CodeSummary;

const NO_KERNEL: &str = "it is not a kernel's line";
const OUT_OF_RANGE: &str = "a figure is missing or out of range";
/// The position at which a line has the keys of a sidecar.
const SIDECAR_POSITION: u8 = 12;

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

/// The parts of a line that the kernel's figures do not give back.
#[derive(Clone, Debug, Default)]
pub(super) struct Verbatim {
    /// The target as it was spelt, and the waves for the launch of that time.
    pub start: String,
    /// Keys of a later release, each after a space.
    pub unknown_keys: String,
}

/// Adds the line of `entry` to `line`, with `start` in place of today's target and waves.
pub(super) fn format(
    entry: &Entry,
    start: Option<&str>,
    code: Option<&CodeSummary>,
    unknown_keys: &str,
    line: &mut String,
) -> std::fmt::Result {
    if let Some(start) = start {
        line.push_str(start);
    } else {
        let record = entry.record();
        write!(line, "{} waves=", entry.target())?;
        match record.waves_per_simd {
            Some(waves) => write!(line, "{waves}@{}", record.workgroup_size)?,
            None => line.push('?'),
        }
    }
    let (before, after) =
        KERNEL_KEYS.split_at(KERNEL_KEYS.partition_point(|key| key.position < SIDECAR_POSITION));
    write_keys(line, before, &entry.kernel)?;
    let Origin { sidecar, code_object_version, elf_machine, .. } = &*entry.origin;
    if let Some(Sidecar { shared, num_warps, warp_size }) = sidecar {
        write!(line, " shared={shared} warps={num_warps}")?;
        warp_size.iter().try_for_each(|size| write!(line, " warp-size={size}"))?;
    }
    write_keys(line, after, &entry.kernel)?;
    code.into_iter().try_for_each(|code| write_code(line, code))?;
    write!(line, "{unknown_keys} cov={code_object_version} mach={elf_machine} ")?;
    escape(entry.stable_name(), b"", line)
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

/// `matrix` is there even if it is 0, and so says that the code was read.
fn write_code(line: &mut String, code: &CodeSummary) -> std::fmt::Result {
    write!(line, " matrix={}", code.matrix)?;
    let own = [
        ("loads", code.load_bytes),
        ("loop-scratch", code.loop_spills),
        ("empty", code.is_empty.into()),
    ];
    let counts = code.counts.iter().map(|&(rule, count)| (rule.name(), count));
    let mut keys = own.into_iter().chain(counts).filter(|&(_, value)| value > 0);
    keys.try_for_each(|(key, value)| write!(line, " {key}={value}"))
}

/// Says whether `key` is one of those that [`write_code`] writes.
fn read_code(code: &mut Option<CodeSummary>, key: &str, value: &str) -> Result<bool, &'static str> {
    let number = || value.parse::<u32>().map_err(|_| OUT_OF_RANGE);
    match key {
        "matrix" => code.get_or_insert_default().matrix = number()?,
        "loads" => code.get_or_insert_default().load_bytes = number()?,
        "loop-scratch" => code.get_or_insert_default().loop_spills = number()?,
        "empty" => code.get_or_insert_default().is_empty = number()? > 0,
        _ => match Rule::ALL.iter().find(|rule| rule.reads_code() && rule.name() == key) {
            Some(&rule) => code.get_or_insert_default().set_count(rule, number()?),
            None => return Ok(false),
        },
    }
    Ok(true)
}

/// Adds `text` as one word that has none of the `reserved` bytes.
pub(super) fn escape(text: &str, reserved: &[u8], line: &mut String) -> std::fmt::Result {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'%' && !reserved.contains(&byte);
    if text.bytes().all(is_plain) {
        line.push_str(if text.is_empty() { "%" } else { text });
        return Ok(());
    }
    for byte in text.bytes() {
        match is_plain(byte) {
            true => line.push(byte.into()),
            false => write!(line, "%{byte:02X}")?,
        }
    }
    Ok(())
}

pub(super) fn unescape(word: &str) -> Result<Cow<'_, str>, &'static str> {
    let decode = || {
        let mut parts = word.strip_suffix('%').unwrap_or(word).split('%');
        let mut bytes = Vec::from(parts.next()?);
        for part in parts {
            let (digits, rest) = part.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(digits, 16).ok()?);
            bytes.extend(rest.bytes());
        }
        String::from_utf8(bytes).ok()
    };
    match word.contains('%') {
        true => decode().map(Cow::Owned).ok_or("a name has a wrong escape"),
        false => Ok(word.into()),
    }
}

/// A line of format 1 without its last word, the low 16 bits of the CRC-32 of the rest.
pub(super) fn without_checksum(line: &str) -> Result<&str, &'static str> {
    let (text, sum) = line.rsplit_once(' ').ok_or(NO_KERNEL)?;
    let mut crc = flate2::Crc::new();
    crc.update(text.as_bytes());
    match u16::from_str_radix(sum, 16).map_err(|_| NO_KERNEL)? == crc.sum() as u16 {
        true => Ok(text),
        false => Err("its checksum does not match"),
    }
}

/// A line, read.
pub(super) struct Line<'a> {
    pub target: &'a str,
    pub object: ObjectKeys,
    /// With no name yet, since most lines share theirs with the one before.
    pub kernel: Kernel,
    /// Still escaped.
    pub name: &'a str,
    waves: Option<&'a str>,
    pub code: Option<CodeSummary>,
    pub unknown_keys: String,
}

/// What a line says of the kernel's code object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ObjectKeys {
    elf_machine: u8,
    code_object_version: u8,
    sidecar: Option<Sidecar>,
}

impl<'a> Line<'a> {
    /// Or says what is wrong with it.
    pub fn parse(line: &'a str) -> Result<Self, &'static str> {
        let space = memchr::memrchr2(b' ', b'\t', line.as_bytes()).ok_or(NO_KERNEL)?;
        let (mut words, name) = (line[..space].split_ascii_whitespace(), &line[space + 1..]);
        let target = words.next().ok_or(NO_KERNEL)?;
        let (mut kernel, mut waves, mut unknown_keys) = (BLANK_KERNEL.clone(), None, String::new());
        let [mut shared, mut warps, mut warp_size, mut version, mut machine] = [None::<u32>; 5];
        let (mut next_key, mut code) = (0, None);
        for field in words {
            let equals =
                field.bytes().position(|byte| byte == b'=').ok_or("a figure has no value")?;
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
                "waves" => {
                    waves = Some(value);
                    continue;
                }
                _ => {
                    // They mostly come in order.
                    let mut places = (next_key..KERNEL_KEYS.len()).chain(0..next_key);
                    match places.find(|&place| KERNEL_KEYS[place].key == key) {
                        Some(place) => {
                            (KERNEL_KEYS[place].set)(&mut kernel, number()?).ok_or(OUT_OF_RANGE)?;
                            next_key = place + 1;
                        }
                        None if read_code(&mut code, key, value)? => {}
                        None => unknown_keys.extend([" ", field]),
                    }
                    continue;
                }
            };
            *own = number()?.map(u32::try_from).transpose().map_err(|_| OUT_OF_RANGE)?;
        }
        let byte =
            |value: Option<u32>| value.and_then(|n| u8::try_from(n).ok()).ok_or(OUT_OF_RANGE);
        let object = ObjectKeys {
            elf_machine: byte(machine)?,
            code_object_version: byte(version)?,
            sidecar: shared.zip(warps).map(|(shared, num_warps)| Sidecar {
                shared,
                num_warps,
                warp_size,
            }),
        };
        Ok(Self { target, object, kernel, name, waves, code, unknown_keys })
    }

    /// For a line of the baseline at `place`.
    pub fn origin(&self, place: &Place) -> Origin {
        let ObjectKeys { elf_machine, code_object_version, sidecar } = self.object;
        let target = Target::new(target(self.target, elf_machine), elf_machine);
        Origin { place: place.clone(), target, elf_machine, code_object_version, sidecar }
    }

    pub fn verbatim(&self) -> Verbatim {
        let mut start = String::from(self.target);
        start.extend(self.waves.into_iter().flat_map(|waves| [" waves=", waves]));
        Verbatim { start, unknown_keys: self.unknown_keys.clone() }
    }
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
