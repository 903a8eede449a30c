//! Names of GPUs as users type them, alone and in lists.

use crate::isa::{self, Gpu, NameError, Processor};

/// The processor behind any spelling of its name or of one of its products.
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
    name.parse()
}

/// The GPUs in a list as CMake, PyTorch, clang or TheRock spell it, without repeats.
///
/// ```
/// let gpus = isa_info::gpus("gfx90a;gfx120X-all, RX 6600")?;
/// let names: Vec<_> = gpus.iter().map(|gpu| gpu.target.processor.name).collect();
/// assert_eq!(names, ["gfx90a", "gfx1200", "gfx1201", "gfx1032"]);
/// # Ok::<(), isa_info::isa::NameError>(())
/// ```
pub fn gpus(list: &str) -> Result<Vec<Gpu>, NameError> {
    let mut found = Vec::new();
    for item in list.split([';', ',', '\n']) {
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
    if found.is_empty() {
        return Err(NameError::Unknown { name: list.into(), suggestions: Vec::new() });
    }
    Ok(found)
}

fn expand(item: &str) -> Result<Vec<Gpu>, NameError> {
    let item =
        item.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '"' | '\''));
    // Enumerators list the CPU as gfx000.
    if item.is_empty() || item.eq_ignore_ascii_case("gfx000") {
        return Ok(Vec::new());
    }
    match isa::target_group(item) {
        Some(members) => Ok(members.map(Gpu::from).collect()),
        None => Ok(vec![gpu(item)?]),
    }
}
