//! `isa-info show`, and the reading of GPU names from several arguments.

use crate::cli::args::Format;
use crate::cli::console::Console;
use crate::cli::render::processor::{self, ProcessorList};
use crate::isa::{self, Gpu, NameError};
use crate::render::write_json;
use crate::text::join;

/// No product's name has more words, even with "AMD" and "Graphics" around it.
const MAX_WORDS: usize = 12;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info gfx908                       `show` can be left out
  isa-info show RX 7900 XTX             a product, with its own figures
  isa-info show gfx90a MI300X gfx950    side by side, differences marked
  isa-info show gfx110X-all             a family of TheRock, or one such as CDNA3
  isa-info show 90010 --format json")]
pub struct Args {
    /// Processors, target IDs, ISA versions, products or target families
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// How to print the result
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let gpus = named_gpus(&args.names, console);
    let Console { out, look, .. } = console;
    match (args.format, &gpus[..]) {
        (_, []) => {}
        (Format::Json, _) => write_json(out, &ProcessorList::from_iter(gpus))?,
        (Format::Human, &[gpu]) => processor::write(out, *look, gpu)?,
        (Format::Human, _) => processor::write_comparison(out, *look, &gpus)?,
    }
    Ok(())
}

/// The GPUs that `words` name, without repeats. A name that is not understood is reported.
pub(super) fn named_gpus(mut words: &[String], console: &mut Console) -> Vec<Gpu> {
    for word in words.iter().flat_map(|word| word.split([' ', ',', ';', '\n'])) {
        // Membership changes between TheRock's releases.
        if let Some(members) = isa::target_group(word) {
            console.note(format!("{word} stands for {}", join(members, " ")));
        }
    }
    let mut found = Vec::new();
    while !words.is_empty() {
        let (length, named) = leading_name(words).unwrap_or_else(|| {
            // Words that mean nothing are one misspelt product, which gets one suggestion.
            let starts_name = |at: usize| {
                words[at].to_ascii_lowercase().starts_with("gfx")
                    || leading_name(&words[at..]).is_some()
            };
            let length = (1..words.len()).find(|&at| starts_name(at)).unwrap_or(words.len());
            (length, crate::gpus(&words[..length].join(" ")))
        });
        words = &words[length..];
        match named {
            Ok(gpus) => {
                for gpu in gpus {
                    if !found.contains(&gpu) {
                        found.push(gpu);
                    }
                }
            }
            Err(error) => console.error(error),
        }
    }
    found
}

/// The longest name that `words` begin with, since a shell splits `RX 7900 XTX`, and its length.
fn leading_name(words: &[String]) -> Option<(usize, Result<Vec<Gpu>, NameError>)> {
    let product = (2..=words.len().min(MAX_WORDS)).rev().find_map(|length| {
        let name = words[..length].join(" ");
        if isa::target_group(&name).is_some() {
            return Some((length, crate::gpus(&name)));
        }
        let named = crate::gpu(&name);
        matches!(named, Ok(_) | Err(NameError::Ambiguous { .. }))
            .then(|| (length, named.map(|gpu| vec![gpu])))
    });
    product.or_else(|| match crate::gpus(&words[0]) {
        Err(NameError::Unknown { .. }) => None,
        named => Some((1, named)),
    })
}
