//! `isa-info list`.

use std::collections::BTreeSet;

use crate::cli::args::one_of;
use crate::cli::console::{Console, Status};
use crate::cli::render::processor::{self, ProcessorList};
use crate::isa::{self, Feature, Gpu, Processor};
use crate::render::write_json;
use crate::text::join;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info list --family cdna
  isa-info list --family rdna3,rdna4 --feature wmma
  isa-info list --format csv > processors.csv
  isa-info list --format def            the HANDLE_ISA table")]
pub struct Args {
    /// Keep any of these families: CDNA3, all of RDNA, a generation (gfx9) or TheRock's (gfx110X-all)
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    family: Vec<String>,
    /// Keep the processors that have all of these features
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = one_of::<Feature>())]
    feature: Vec<Feature>,
    /// How to print the list
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "text", alias = "table")]
    Human,
    Json,
    Csv,
    Def,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    for family in &args.family {
        if !isa::processors().iter().any(|processor| processor.is_in_family(family)) {
            let known = join(BTreeSet::from_iter(isa::processors().iter().map(|p| p.family)), ", ");
            console.warning(format!("no family is called {family:?}; there are {known}"));
        }
    }
    let is_kept = |processor: &&Processor| {
        (args.family.is_empty() || args.family.iter().any(|family| processor.is_in_family(family)))
            && args.feature.iter().all(|&feature| processor.has(feature))
    };
    let processors: Vec<_> = isa::processors().iter().filter(is_kept).collect();
    if processors.is_empty() {
        console.raise(Status::NothingToExamine);
        console.note("no processor matches the filters");
    }
    let Console { out, look, .. } = console;
    match args.format {
        Format::Human if processors.is_empty() => {}
        Format::Human => processor::write_list(out, *look, &processors)?,
        Format::Json => {
            write_json(out, &processors.into_iter().map(Gpu::from).collect::<ProcessorList>())?
        }
        Format::Csv => processor::write_csv(out, &processors)?,
        Format::Def => processor::write_def(out, &processors)?,
    }
    Ok(())
}
