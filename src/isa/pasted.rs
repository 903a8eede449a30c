//! GPUs as `lspci`, `rocminfo` and `/proc/cpuinfo` print them. Texts here are in lower case.

use super::spelling::{from_codename, from_pci_id, from_plain_name};
use super::{Gpu, NameError, PROCESSORS, Processor, RYZEN_SERIES};

/// What tools print before a name and a colon.
const LABELS: [&str; 9] = [
    "name",
    "marketing name",
    "market_name",
    "model name",
    "device name",
    "card series",
    "chip id",
    "gfx version",
    "target_graphics_version",
];
/// How `lspci` ends the vendor's name, with and without its short form.
const VENDORS: [&str; 2] = ["[amd/ati]", "advanced micro devices, inc."];
/// What Mesa adds to the name of a device.
const RENDERER: &str = ", llvm ";
const PCI_VENDOR: &str = "[1002:";

/// Whether `line` is a tool's, so that its commas separate no names.
pub(crate) fn is_tool_line(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let mut marks = VENDORS.iter().chain(&[PCI_VENDOR, RENDERER]);
    marks.any(|mark| line.contains(mark)) || after_label(&line).is_some()
}

/// The GPU that a line describes; `None` if it has no form that is known here.
pub(super) fn gpu(line: &str) -> Option<Result<Gpu, NameError>> {
    if let Some(gpu) = pci_id_in(line).and_then(from_pci_id) {
        return Some(Ok(gpu));
    }
    let text = subject(line);
    if let Some((chip, products)) = text.split_once('[') {
        return from_lspci_name(chip, products.split(']').next().unwrap_or(products));
    }
    if text.contains("ryzen") {
        return from_cpu_name(text);
    }
    if text.contains('/') {
        let named: Result<Vec<_>, _> = text.split('/').map(from_plain_name).collect();
        return common(text, &named.ok()?);
    }
    match from_plain_name(text) {
        Err(_) if after_vendor(line).is_some() => by_codename(text).map(Ok),
        Err(NameError::Unknown { .. }) => with_memory_size(text).map(Ok),
        named => Some(named),
    }
}

/// The part of a line that is the device's name.
pub(super) fn subject(line: &str) -> &str {
    let text = after_label(line).unwrap_or(line);
    without_remarks(after_vendor(text).unwrap_or(text))
}

fn after_vendor(text: &str) -> Option<&str> {
    VENDORS.iter().find_map(|vendor| Some(text.split_once(vendor)?.1))
}

/// `RX 7900 XTX 24GB`. Cards come with other sizes too, and are then another product.
fn with_memory_size(text: &str) -> Option<Gpu> {
    let (name, size) = text.strip_suffix("gb")?.trim_end().rsplit_once(' ')?;
    let (gpu, size) = (from_plain_name(name).ok()?, size.parse().ok()?);
    Some(Gpu { product: gpu.product.filter(|product| product.memory_gib == Some(size)), ..gpu })
}

/// The value of `Marketing Name: ...`, also after rocm-smi's `GPU[0] :`.
pub(super) fn after_label(line: &str) -> Option<&str> {
    let (label, value) = line.split_once(':')?;
    match label.trim() {
        label if LABELS.contains(&label) => Some(value.trim()),
        label if label.starts_with("gpu[") => {
            let (label, value) = value.split_once(':')?;
            LABELS.contains(&label.trim()).then(|| value.trim())
        }
        _ => None,
    }
}

/// In lspci's `[1002:744c]` or `[AMD/ATI] Device 744c`, and in rocminfo's `29772(0x744c)`.
fn pci_id_in(text: &str) -> Option<u16> {
    let (_, rest) =
        [PCI_VENDOR, "[amd/ati] device ", "(0x"].iter().find_map(|at| text.split_once(at))?;
    u16::from_str_radix(rest.split([']', ')', ' ']).next()?, 16).ok()
}

/// Without an end such as `(rev c8)` or `(RADV NAVI31)`.
fn without_remarks(mut text: &str) -> &str {
    text = text.trim();
    while let Some((front, _)) = text.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        text = front.trim_end();
    }
    text
}

/// `Navi 21 GL-XL` and `Radeon RX 6800/6800 XT / 6900 XT`, of which some may be unknown.
fn from_lspci_name(chip: &str, products: &str) -> Option<Result<Gpu, NameError>> {
    let mut named: Vec<_> =
        products.split('/').filter_map(|one| from_plain_name(one).ok()).collect();
    let Some(by_chip) = by_codename(chip) else { return common(products, &named) };
    named.retain(|gpu| gpu.target == by_chip.target);
    let is_one_product = !products.contains('/');
    Some(Ok(named.pop().filter(|_| is_one_product).unwrap_or(by_chip)))
}

/// `Aldebaran/MI200`, or `Navi 21 GL-XL` with a word for the variant.
fn by_codename(chip: &str) -> Option<Gpu> {
    let first = chip.split('/').next()?.trim();
    let without_variant = first.rsplit_once(' ').map(|(front, _)| front);
    [Some(first), without_variant].into_iter().flatten().find_map(from_codename).map(Gpu::from)
}

/// The processor that all of `named` have, and their product if they have only one.
fn common(text: &str, named: &[Gpu]) -> Option<Result<Gpu, NameError>> {
    let first = *named.first()?;
    let mut processors: Vec<_> = named.iter().map(|gpu| gpu.target.processor).collect();
    processors.sort();
    processors.dedup();
    Some(match processors[..] {
        [_] if !text.contains('/') => Ok(first),
        [only] => Ok(only.into()),
        _ => Err(NameError::Ambiguous {
            name: text.into(),
            candidates: processors.iter().map(ToString::to_string).collect(),
        }),
    })
}

/// `AMD Ryzen 7 7840HS w/ Radeon 780M Graphics`, or `AMD Ryzen 9 7950X 16-Core Processor`.
fn from_cpu_name(text: &str) -> Option<Result<Gpu, NameError>> {
    let halves = [" w/", " with "].iter().find_map(|link| text.split_once(link));
    let (cpu, graphics) = halves.map_or((text, None), |(cpu, graphics)| (cpu, Some(graphics)));
    let is_count = |word: &&str| word.ends_with("-core") || *word == "processor";
    let words: Vec<_> = cpu.split_whitespace().filter(|word| !is_count(word)).collect();
    if let Ok(listed) = from_plain_name(&words.join(" ")) {
        return Some(Ok(listed));
    }
    let graphics = graphics.map(from_plain_name);
    // The series comes first: graphics such as the Vega 8 were built on several processors.
    match (by_series(&words), graphics) {
        (Some(processor), Some(Ok(gpu))) if gpu.target.processor == processor => Some(Ok(gpu)),
        (Some(processor), _) => Some(Ok(processor.into())),
        (None, Some(Err(NameError::Unknown { .. })) | None) => None,
        (None, Some(named)) => Some(named),
    }
}

/// The graphics of a Ryzen that has no row of its own, by its model number.
fn by_series(words: &[&str]) -> Option<&'static Processor> {
    let (model, before) = words.split_last()?;
    let is_line = |word: &&str| {
        ["amd", "ryzen", "ryzen(tm)", "ryzen™", "3", "5", "7", "9", "pro"].contains(word)
    };
    let matches = |pattern: &str| {
        let agree =
            |(own, given): (u8, u8)| own == given || (own == b'?' && given.is_ascii_digit());
        pattern.len() == model.len() && pattern.bytes().zip(model.bytes()).all(agree)
    };
    let &(_, index) = RYZEN_SERIES.iter().find(|(pattern, _)| matches(pattern))?;
    before.iter().all(is_line).then(|| &PROCESSORS[index])
}
