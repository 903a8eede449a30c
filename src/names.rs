//! Names of GPUs as users type them, alone and in lists.

use crate::device::Machine;
use crate::isa::{self, Gpu, NameError, Processor, TargetId, unquoted};

/// The processor behind any spelling of its name or of one of its products.
///
/// `native` is this machine's GPU: the real chip, whatever an override says, of the devices that
/// are visible and identified (see [`Machine::from_process`]). No other name causes any I/O.
///
/// ```
/// for name in ["gfx90a", "GFX90A", "9.0.10", "90010", "gfx90a:xnack-", "MI210"] {
///     assert_eq!(isa_info::processor(name)?.name, "gfx90a");
/// }
/// # Ok::<(), isa_info::isa::NameError>(())
/// ```
pub fn processor(name: &str) -> Result<&'static Processor, NameError> {
    Ok(gpu(name)?.target.processor)
}

/// Like [`processor`], but keeps the xnack and sramecc settings and the product.
pub fn gpu(name: &str) -> Result<Gpu, NameError> {
    if !is_native(name) {
        return name.parse();
    }
    let gpus = native_gpus()?;
    let mut processors: Vec<_> = gpus.iter().map(|gpu| gpu.target.processor).collect();
    processors.sort();
    processors.dedup();
    if processors.len() > 1 {
        let candidates = processors.iter().map(|processor| processor.name.into()).collect();
        return Err(NameError::Ambiguous { name: name.into(), candidates });
    }
    let target = TargetId::new(
        processors[0],
        common(&gpus, |gpu| gpu.target.sramecc),
        common(&gpus, |gpu| gpu.target.xnack),
    );
    Ok(Gpu { target, product: common(&gpus, |gpu| gpu.product) })
}

/// The GPUs in a list as CMake, PyTorch, clang or TheRock spell it, without repeats.
/// `native` stands for every visible GPU of this machine, and `amdgcnspirv` for none.
///
/// ```
/// let gpus = isa_info::gpus("gfx90a;gfx120X-all, RX 6600")?;
/// let names: Vec<_> = gpus.iter().map(|gpu| gpu.target.processor.name).collect();
/// assert_eq!(names, ["gfx90a", "gfx1200", "gfx1201", "gfx1032"]);
/// # Ok::<(), isa_info::isa::NameError>(())
/// ```
pub fn gpus(list: &str) -> Result<Vec<Gpu>, NameError> {
    let mut found = Vec::new();
    for item in items(list) {
        // Spaces separate targets, and also the words of one product.
        let named = expand(item).or_else(|error| {
            let words: Result<Vec<_>, _> = item.split_whitespace().map(expand).collect();
            let has_target =
                item.split_whitespace().any(|word| word.to_ascii_lowercase().starts_with("gfx"));
            words
                .map(|words| words.concat())
                .map_err(|word_error| if has_target { word_error } else { error })
        })?;
        for gpu in named {
            if !found.contains(&gpu) {
                found.push(gpu);
            }
        }
    }
    if found.is_empty() && names_spirv(list) {
        return Err(NameError::Spirv);
    } else if found.is_empty() {
        return Err(NameError::Unknown { name: list.into(), suggestions: Vec::new() });
    }
    Ok(found)
}

/// The items of a list. Of a tool's whole output, they are the lines that name a GPU.
fn items(list: &str) -> Vec<&str> {
    let (mut items, mut tool_lines) = (Vec::new(), Vec::new());
    for line in list.split([';', '\n']) {
        if isa::is_tool_line(unquoted(line)) {
            tool_lines.push(line);
            items.push(line);
        } else {
            items.extend(line.split(','));
        }
    }
    let gpus = if list.trim().contains('\n') { gpu_lines(tool_lines) } else { Vec::new() };
    if gpus.is_empty() { items } else { gpus }
}

/// `rocminfo` also names the CPU, and each GPU's product and generic target. `lspci` also lists
/// bridges and sound. A line for a GPU that is unknown stays, so that it is reported.
fn gpu_lines(lines: Vec<&str>) -> Vec<&str> {
    let names_a_gpu = |line: &&str| {
        let line = line.to_ascii_lowercase();
        let is_device = ["vga", "display", "accelerator"].iter().any(|class| line.contains(class));
        let is_agent = line.split_whitespace().last().is_some_and(|name| name.starts_with("gfx"));
        is_agent || (is_device && !line.contains("name:"))
    };
    lines.into_iter().filter(names_a_gpu).collect()
}

pub(crate) fn names_spirv(list: &str) -> bool {
    list.to_ascii_lowercase().contains(isa::SPIRV_TARGET)
}

fn expand(item: &str) -> Result<Vec<Gpu>, NameError> {
    let item = unquoted(item);
    if is_native(item) {
        return native_gpus();
    }
    // Enumerators list the CPU as gfx000.
    if item.is_empty() || item.eq_ignore_ascii_case("gfx000") {
        return Ok(Vec::new());
    }
    match isa::target_group(item) {
        Some(members) => Ok(members.map(Gpu::from).collect()),
        None => gpu(item)
            .map(|gpu| vec![gpu])
            .or_else(|error| if error == NameError::Spirv { Ok(Vec::new()) } else { Err(error) }),
    }
}

fn is_native(name: &str) -> bool {
    unquoted(name).trim_start_matches("--offload-arch=").eq_ignore_ascii_case("native")
}

/// Never empty.
fn native_gpus() -> Result<Vec<Gpu>, NameError> {
    let machine =
        Machine::from_process().map_err(|error| NameError::Native { reason: error.to_string() })?;
    let gpus: Vec<_> = machine.visible().iter().filter_map(|device| device.gpu()).collect();
    if gpus.is_empty() {
        return Err(NameError::Native { reason: machine.why_no_gpu() });
    }
    Ok(gpus)
}

/// The value that all of `gpus` have.
fn common<T: PartialEq>(gpus: &[Gpu], field: impl Fn(&Gpu) -> Option<T>) -> Option<T> {
    let first = field(gpus.first()?);
    gpus.iter().all(|gpu| field(gpu) == first).then_some(first)?
}
