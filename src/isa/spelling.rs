//! One parser for every way to name a GPU.

use std::str::FromStr;

use super::name_key::name_key;
use super::{
    BY_ALIAS, BY_CODENAME, BY_NAME, BY_PRODUCT, IsaVersion, PROCESSORS, Processor, Product,
    ProductKind, ProductMatch, TARGET_GROUPS, TargetId, by_name, by_pci_id, by_version, pasted,
    target_group,
};

/// No name is longer; the bound lets lookups work on the stack.
const MAX_NAME_BYTES: usize = 128;
/// No line that a tool prints about a GPU is longer.
const MAX_LINE_BYTES: usize = 512;
/// What `--offload-arch` calls SPIR-V.
pub(crate) const SPIRV_TARGET: &str = "amdgcnspirv";
const MAX_SUGGESTIONS: usize = 6;

/// What a name stands for: a target, and the product if the name was one.
///
/// ```
/// let gpu: isa_info::isa::Gpu = "7900xtx".parse()?;
/// assert_eq!(gpu.target.processor.name, "gfx1100");
/// assert_eq!(gpu.product.unwrap().compute_units, Some(96));
/// # Ok::<(), isa_info::isa::NameError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gpu {
    /// The processor, with the settings that the name stated.
    pub target: TargetId,
    /// The product, if the name singles one out.
    pub product: Option<&'static Product>,
}

impl Gpu {
    /// Refuses a generic target, where a real GPU is needed.
    pub(crate) fn chip(self) -> Result<Self, NameError> {
        let processor = self.target.processor;
        if processor.is_generic { Err(NameError::Generic(processor)) } else { Ok(self) }
    }
}

/// Why a name was not understood.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// No processor or product goes by the name.
    #[error("unknown processor or product {name:?}{}", did_you_mean(suggestions))]
    Unknown {
        /// The text as given.
        name: String,
        /// Close names, best first.
        suggestions: Vec<&'static str>,
    },
    /// The name covers several processors.
    #[error("{name:?} could be {}; name one of them", candidates.join(", "))]
    Ambiguous {
        /// The text as given.
        name: String,
        /// Each processor, with a product where that helps.
        candidates: Vec<String>,
    },
    /// A target ID's feature is misspelt, repeated or not one of the processor's.
    #[error("bad target ID {name:?}: {reason}")]
    Feature {
        /// The text as given.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A GPU is needed, and the name is that of a generic target.
    #[error("{0} is a target and not a GPU; its chips are {chips}", chips = crate::text::join(.0.members(), ","))]
    Generic(&'static Processor),
    /// The name is that of SPIR-V.
    #[error("{SPIRV_TARGET} is SPIR-V, which has no processor until it is loaded")]
    Spirv,
    /// `native` was named and this machine's GPUs could not be identified.
    #[error("`native` names no GPU here: {reason}")]
    Native {
        /// What was found instead.
        reason: String,
    },
}

fn did_you_mean(suggestions: &[&str]) -> String {
    let names = crate::text::listed(suggestions, "or");
    if names.is_empty() { names } else { format!("; did you mean {names}?") }
}

impl<T: Into<TargetId>> From<T> for Gpu {
    fn from(target: T) -> Self {
        Self { target: target.into(), product: None }
    }
}

impl FromStr for Gpu {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let name = unquoted(text);
        let error = match from_plain_name(name) {
            Err(error @ NameError::Unknown { .. }) if name.len() <= MAX_LINE_BYTES => error,
            named => return named,
        };
        let line = name.to_ascii_lowercase();
        match pasted::gpu(&line) {
            Some(Err(NameError::Ambiguous { candidates, .. })) => {
                Err(NameError::Ambiguous { name: name.into(), candidates })
            }
            Some(named) => named,
            None if name.len() > MAX_NAME_BYTES => Err(error),
            None => {
                let key: String = name_key(pasted::subject(&line)).map(char::from).collect();
                Err(NameError::Unknown { name: name.into(), suggestions: suggestions(&key) })
            }
        }
    }
}

/// A name with nothing around it. An unknown one gets no suggestions here.
pub(super) fn from_plain_name(name: &str) -> Result<Gpu, NameError> {
    let name = name.trim();
    if let Some(processor) = by_name(name) {
        return Ok(processor.into());
    }
    let unknown = || NameError::Unknown { name: name.into(), suggestions: Vec::new() };
    let mut buffer = [0; MAX_NAME_BYTES];
    let lower = name.bytes().map(|byte| byte.to_ascii_lowercase());
    let lower = collect_into(lower, &mut buffer).ok_or_else(unknown)?;
    if let Some(gpu) = from_number_with_colons(lower) {
        return Ok(gpu);
    }
    // Both are marks of a tool's line, whose other words must not be taken for a name.
    if lower.contains(['/', '[']) || pasted::after_label(lower).is_some() {
        return Err(unknown());
    }
    let bare = without_triple(lower);
    if bare == SPIRV_TARGET {
        return Err(NameError::Spirv);
    }
    if let Some(target) = from_old_feature_syntax(bare) {
        return Ok(target.into());
    }
    let (stem, features) =
        bare.split_once(':').map_or((bare, None), |(stem, rest)| (stem, Some(rest)));
    let mut gpu = match from_processor_name(stem.trim()) {
        Some(target) => target.into(),
        None => from_group_or_product(stem.trim(), name)?,
    };
    if let Some(features) = features {
        gpu.target = with_features(gpu.target.processor, features)
            .map_err(|reason| NameError::Feature { name: name.into(), reason })?;
    }
    Ok(gpu)
}

/// Whether one word of a path names a processor or a family: `gfx90a`, `gfx11xx`, `cdna3`, `MI300`.
pub(crate) fn is_gpu_word(word: &str) -> bool {
    if let Some((_, number)) =
        word.split_at_checked(3).filter(|(gfx, _)| gfx.eq_ignore_ascii_case("gfx"))
    {
        // Three digits name a chip, even one that is newer than the database.
        let digits = number.bytes().take_while(u8::is_ascii_digit).count();
        let is_generation =
            |processor: &Processor| number.starts_with(&processor.version.major.to_string());
        return digits >= 3 || (digits > 0 && PROCESSORS.iter().any(is_generation));
    }
    let looks_like_one = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.contains(|c: char| c.is_ascii_digit());
    let mut buffer = [0; MAX_NAME_BYTES];
    looks_like_one
        && collect_into(name_key(word), &mut buffer).is_some_and(|key| {
            BY_PRODUCT.contains_key(key)
                || BY_CODENAME.contains_key(key)
                || target_group(key).is_some()
        })
}

/// `name` without the spaces, quotes or BOM that pasting brings along.
pub(crate) fn unquoted(name: &str) -> &str {
    name.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '"' | '\''))
}

fn collect_into(bytes: impl Iterator<Item = u8>, buffer: &mut [u8]) -> Option<&str> {
    let mut length = 0;
    for byte in bytes {
        *buffer.get_mut(length)? = byte;
        length += 1;
    }
    str::from_utf8(&buffer[..length]).ok()
}

/// Drops what precedes the target in an ISA name, a bundle entry, a compiler flag or a pip extra.
fn without_triple(name: &str) -> &str {
    let name =
        name.strip_prefix("--offload-arch=").or(name.strip_prefix("device-")).unwrap_or(name);
    match name.split_once("-amd-amdhsa") {
        // Triples of 2026 carry the version themselves: amdgpu9.0a-amd-amdhsa.
        Some((architecture, "" | "-" | "--" | "-unknown" | "-unknown-")) => {
            architecture.rsplit('-').next().unwrap_or(architecture)
        }
        Some((_, rest)) => rest.trim_start_matches("-unknown").trim_start_matches('-'),
        None => name,
    }
}

/// `AMD:AMDGPU:9:0:0` and lspci's `1002:740f`.
fn from_number_with_colons(name: &str) -> Option<Gpu> {
    if let Some(version) = name.strip_prefix("amd:amdgpu:") {
        let IsaVersion { major, minor, stepping } =
            IsaVersion::from_dotted(&version.replace(':', "."))?;
        return from_processor_name(&format!("gfx{major}{minor:x}{stepping:x}")).map(Gpu::from);
    }
    let hex = name.trim_matches(['[', ']']).strip_prefix("1002:").or(name.strip_prefix("0x"))?;
    from_pci_id(u16::from_str_radix(hex, 16).ok()?)
}

pub(super) fn from_pci_id(id: u16) -> Option<Gpu> {
    let processor = by_pci_id(id)?;
    let product = only(processor.products.iter().filter(|product| product.pci_ids.contains(&id)));
    Some(Gpu { target: processor.into(), product })
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// `gfx906+xnack+sram-ecc`, in which an absent feature is off.
fn from_old_feature_syntax(name: &str) -> Option<TargetId> {
    let (stem, features) = name.split_once('+')?;
    let has = |feature| Some(features.split('+').any(|named| named == feature));
    let target = TargetId::new(by_name(stem)?, has("sram-ecc"), has("xnack"));
    let stated =
        [target.sramecc, target.xnack].iter().filter(|&&setting| setting == Some(true)).count();
    (stated == features.split('+').count()).then_some(target)
}

fn from_processor_name(name: &str) -> Option<TargetId> {
    if let Some(&index) = BY_NAME.get(name).or(BY_ALIAS.get(name)) {
        return Some((&PROCESSORS[index]).into());
    }
    if let Some(processor) = PROCESSORS.iter().find(|p| p.v2_xnack_name == Some(name)) {
        return Some(TargetId::new(processor, None, Some(true)));
    }
    let target_version = || name.parse().ok().map(IsaVersion::from_target_version);
    let version = IsaVersion::from_dotted(name).or_else(target_version);
    if let Some(processor) = version.and_then(by_version) {
        return Some(processor.into());
    }
    if let Some(version) = name.strip_prefix("amdgpu") {
        return from_triple_version(version).map(TargetId::from);
    }
    // `90a`, `gfx 90a` and `gfx11_generic`.
    let tail = name.trim_start_matches("gfx").trim_start_matches([' ', '-', '_']);
    let tail = tail.bytes().map(|byte| if byte == b'_' { b'-' } else { byte });
    by_name(collect_into("gfx".bytes().chain(tail), &mut [0; MAX_NAME_BYTES])?).map(TargetId::from)
}

/// What follows `amdgpu` in LLVM's triples: `9.0a` is a chip, `9.4` and `11` are generic targets,
/// and `12.50s` is a chip's strict variant.
fn from_triple_version(version: &str) -> Option<&'static Processor> {
    let (major, rest) = version.split_once('.').unwrap_or((version, ""));
    let generic = match rest.len() {
        0 => by_name(&format!("gfx{major}-generic")),
        1 => by_name(&format!("gfx{major}-{rest}-generic")),
        _ => None,
    };
    generic.or_else(|| match rest.strip_suffix('s') {
        Some(rest) => by_name(&format!("gfx{major}{rest}-strict")),
        None => by_name(&format!("gfx{major}{rest}")),
    })
}

fn from_group_or_product(stem: &str, name: &str) -> Result<Gpu, NameError> {
    let ambiguous = |candidates| NameError::Ambiguous { name: name.into(), candidates };
    if let Some(members) = target_group(stem) {
        return match &members.collect::<Vec<_>>()[..] {
            &[member] => Ok(member.into()),
            several => Err(ambiguous(several.iter().map(ToString::to_string).collect())),
        };
    }
    let mut buffer = [0; MAX_NAME_BYTES];
    let key = collect_into(name_key(stem), &mut buffer).unwrap_or_default();
    if key.is_empty() && stem.contains("graphics") {
        // What the driver calls most integrated GPUs.
        let is_integrated = |product: &Product| product.kind != ProductKind::Discrete;
        let integrated = PROCESSORS.iter().filter(|p| p.products.iter().any(is_integrated));
        return Err(ambiguous(integrated.map(ToString::to_string).collect()));
    }
    let Some(&matches) = BY_PRODUCT.get(key) else {
        let unknown = || NameError::Unknown { name: name.into(), suggestions: Vec::new() };
        return BY_CODENAME.get(key).map(|&index| (&PROCESSORS[index]).into()).ok_or_else(unknown);
    };
    let processor = matches[0].0;
    if matches.iter().any(|found| found.0 != processor) {
        let mut distinct = matches.to_vec();
        distinct.dedup_by_key(|found| found.0);
        let describe =
            |found: &ProductMatch| format!("{} ({})", PROCESSORS[found.0], product_of(found).name);
        return Err(ambiguous(distinct.iter().map(describe).collect()));
    }
    let products = matches.iter().filter(|(_, _, is_codename)| !is_codename).map(product_of);
    // `Vega 11` is a product of its own, and also short for `RX Vega 11`.
    let in_full = products.clone().find(|product| name_key(product.name).eq(key.bytes()));
    let product = in_full.or_else(|| only(products));
    Ok(Gpu { target: (&PROCESSORS[processor]).into(), product })
}

/// A chip's own name, even where a product has it too, as with `Vega 10`.
pub(super) fn from_codename(name: &str) -> Option<&'static Processor> {
    let key: String = name_key(name).map(char::from).collect();
    let of_product = BY_PRODUCT.get(&key).and_then(|matches| matches.iter().find(|found| found.2));
    let others = || BY_CODENAME.get(&key).or(BY_ALIAS.get(&key)).copied();
    Some(&PROCESSORS[of_product.map(|found| found.0).or_else(others)?])
}

fn product_of(&(processor, product, _): &ProductMatch) -> &'static Product {
    &PROCESSORS[processor].products[product]
}

fn with_features(processor: &'static Processor, features: &str) -> Result<TargetId, String> {
    let mut target = TargetId::from(processor);
    for feature in features.split(':').map(str::trim) {
        let name = feature.strip_suffix(['+', '-']).unwrap_or(feature);
        let (setting, is_offered) = match name {
            "xnack" => (&mut target.xnack, processor.xnack_is_selectable()),
            "sramecc" => (&mut target.sramecc, processor.sramecc),
            _ => return Err(format!("unknown feature {feature:?}; there are sramecc and xnack")),
        };
        if !is_offered {
            return Err(format!("{processor} has no {name} setting"));
        }
        if name == feature {
            return Err(format!("{name} needs a sign: {name}+ or {name}-"));
        }
        if setting.replace(feature.ends_with('+')).is_some() {
            return Err(format!("{name} is given twice"));
        }
    }
    Ok(target)
}

/// The closest names: those that the key begins, or else within two edits.
fn suggestions(key: &str) -> Vec<&'static str> {
    // Decoders that print the stepping in decimal turn gfx90a into gfx9010.
    let in_decimal = |p: &&Processor| {
        key == format!("gfx{}{}{}", p.version.major, p.version.minor, p.version.stepping)
    };
    if let Some(processor) = PROCESSORS.iter().find(in_decimal) {
        return vec![processor.name];
    }
    let names = BY_NAME.keys().chain(BY_ALIAS.keys());
    let processors = names.map(|known| (known.replace('-', ""), *known));
    let products = BY_PRODUCT.entries().map(|(known, matches)| {
        let product = product_of(&matches[0]);
        (known.to_string(), product.codename.filter(|_| matches[0].2).unwrap_or(product.name))
    });
    let families =
        PROCESSORS.iter().map(|p| (name_key(p.family).map(char::from).collect(), p.family));
    let groups =
        TARGET_GROUPS.iter().map(|&(name, _)| (name_key(name).map(char::from).collect(), name));
    let mut ranked: Vec<_> = processors
        .chain(products)
        .chain(families.filter(|(_, family)| !family.starts_with("GFX")))
        .chain(groups.filter(|_| {
            key.ends_with(|c: char| !c.is_ascii_digit()) && key.len() > "gfx1100x".len()
        }))
        .map(|(known, shown)| {
            let is_begun = key.len() >= 4 && known.starts_with(key);
            (if is_begun { 0 } else { strsim::osa_distance(key, &known) }, shown)
        })
        .filter(|&(distance, _)| distance <= 2 && distance * 3 <= key.len())
        .collect();
    ranked.sort_unstable();
    ranked.dedup();
    let best = ranked.first().map(|&(distance, _)| distance);
    ranked.retain(|&(distance, _)| Some(distance) == best);
    ranked.iter().take(MAX_SUGGESTIONS).map(|&(_, shown)| shown).collect()
}
