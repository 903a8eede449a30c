//! `isa-info list`.

use std::ffi::OsStr;
use std::io::{self, Write};

use clap::builder::{PossibleValue, TypedValueParser};

use crate::cli::console::{Console, Status};
use crate::cli::render::Look;
use crate::cli::render::processor::{self, CapabilityList, ProcessorList, ProductList};
use crate::isa::filter::{ProcessorFilter, Requirement};
use crate::isa::{Gpu, Processor};
use crate::render::write_json;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info list --family cdna
  isa-info list --feature matrix-fp8              which chips multiply FP8 matrices
  isa-info list --feature matrix-fp8 --products   and which cards
  isa-info list --capabilities                    the names that --feature takes
  isa-info list --format csv > processors.csv
  isa-info list --format def                      the HANDLE_ISA table")]
pub struct Args {
    /// Keep any of these families: CDNA3, all of RDNA, a generation (gfx9) or TheRock's (gfx110X-all)
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    family: Vec<String>,
    /// Keep the processors that have all of these features and capabilities
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = RequirementParser)]
    feature: Vec<Requirement>,
    /// List the products of those processors, with their clocks and peaks
    #[arg(long, conflicts_with = "capabilities")]
    products: bool,
    /// List every capability, what it means and which of those processors have it
    #[arg(long)]
    capabilities: bool,
    /// How to print the list
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

/// Parses as the library does, and gives the names to the help and to completions.
#[derive(Clone)]
struct RequirementParser;

impl TypedValueParser for RequirementParser {
    type Value = Requirement;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Requirement, clap::Error> {
        str::parse::<Requirement>.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Requirement::names().map(PossibleValue::new)))
    }
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "text", alias = "table")]
    Human,
    Json,
    Csv,
    Def,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    if args.format == Format::Def && (args.products || args.capabilities) {
        anyhow::bail!("--format def is for processors; use csv or json");
    }
    let filter = ProcessorFilter { families: args.family, requirements: args.feature };
    for message in filter.unknown_families() {
        console.warning(message);
    }
    let processors = filter.kept();
    let products = args.products.then(|| ProductList::new(&processors));
    let is_empty = products.as_ref().map_or(processors.is_empty(), ProductList::is_empty);
    if is_empty {
        console.raise(Status::NothingToExamine);
        let what = if args.products { "product" } else { "processor" };
        console.note(format!("no {what} matches the filters"));
    }

    let Console { out, look, .. } = console;
    match products {
        _ if is_empty && args.format == Format::Human => {}
        Some(products) => match args.format {
            Format::Human => products.write(out, *look)?,
            Format::Json => write_json(out, &products)?,
            Format::Csv | Format::Def => products.write_csv(out)?,
        },
        None if args.capabilities => {
            let capabilities = CapabilityList::new(&processors);
            match args.format {
                Format::Human => capabilities.write(out, *look)?,
                Format::Json => write_json(out, &capabilities)?,
                Format::Csv | Format::Def => capabilities.write_csv(out)?,
            }
        }
        None => write_processors(out, *look, args.format, &filter, &processors)?,
    }

    let mut undecided = filter.undecided();
    undecided.retain(|processor| !args.products || !processor.products.is_empty());
    if !undecided.is_empty() {
        let names = processor::name_ranges(&undecided);
        console.note(format!("unknown, and so left out: {names}"));
    }
    Ok(())
}

fn write_processors(
    out: &mut dyn Write,
    look: Look,
    format: Format,
    filter: &ProcessorFilter,
    processors: &[&'static Processor],
) -> io::Result<()> {
    let is_capability = |it: &Requirement| matches!(it, Requirement::Capability(_));
    match format {
        Format::Human if filter.requirements.iter().any(is_capability) => {
            processor::write_short_list(out, look, processors)
        }
        Format::Human => processor::write_list(out, look, processors),
        Format::Json => {
            write_json(out, &processors.iter().copied().map(Gpu::from).collect::<ProcessorList>())
        }
        Format::Csv => processor::write_csv(out, processors),
        Format::Def => processor::write_def(out, processors),
    }
}
