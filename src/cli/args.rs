//! The command line's top level and its two shorthands.

use std::ffi::OsString;
use std::path::Path;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};

use crate::cli::commands::Command;

/// What an AMD GPU offers, what your kernels use, how many waves fit, and whether a build loads
#[derive(Parser)]
#[command(name = "isa-info", version, arg_required_else_help = true, max_term_width = 100)]
#[command(
    override_usage = "isa-info <COMMAND>\n       isa-info <NAME>...   (show)\n       isa-info <PATH>...   (kernels)"
)]
#[command(after_help = "Examples:
  isa-info gfx908                           a chip's limits
  isa-info libfoo.so                        every kernel's resources and occupancy
  isa-info occupancy MI300X --vgprs 128     the calculator
  isa-info analyze libfoo.so -k gemm        its spills, loops and live registers
  isa-info lint build/ --require-target gfx942
  isa-info compat libfoo.so --device 'RX 6600'

Exit codes: 0 done, 1 a finding, 2 bad usage or input, 3 nothing to examine")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour; `auto` follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 1000)]
    pub color: clap::ColorChoice,
}

/// How a command with one result prints it.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "text", alias = "table")]
    Human,
    Json,
}

/// The same for a result that can go into a pull request.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum FormatWithMarkdown {
    #[default]
    #[value(alias = "text", alias = "table")]
    Human,
    Json,
    #[value(alias = "md")]
    Markdown,
}

/// A parser for one of the library's enums, whose variants the help and completions then list.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

/// Parses `arguments`, or exits with the help or a usage error.
pub fn parse(mut arguments: Vec<OsString>) -> Cli {
    if let Some(command) = implied_command(&arguments[1.min(arguments.len())..]) {
        arguments.insert(1, command.into());
    }
    Cli::parse_from(arguments)
}

/// `show` or `kernels`, if the first word is a name or a path and not a subcommand.
fn implied_command(arguments: &[OsString]) -> Option<&'static str> {
    let mut words = arguments.iter().map(|argument| argument.to_string_lossy());
    let first = loop {
        match words.next()? {
            word if word.starts_with('-') && word != "-" => {
                drop(takes_value(&word).then(|| words.next()))
            }
            word => break word,
        }
    };
    if Command::has_subcommand(&first) || first == "help" {
        return None;
    }
    if first == "-" || Path::new(&*first).symlink_metadata().is_ok() {
        return Some("kernels");
    }
    let is_a_number = first.starts_with(|c: char| c.is_ascii_digit());
    match crate::gpus(&first) {
        Ok(_) => Some("show"),
        Err(_) if first.contains(['/', '\\', '.']) && !is_a_number => Some("kernels"),
        // clap suggests the subcommand that was meant.
        Err(_) if is_misspelt_subcommand(&first) => None,
        Err(_) => Some("show"),
    }
}

fn is_misspelt_subcommand(word: &str) -> bool {
    Cli::command()
        .get_subcommands()
        .any(|command| strsim::osa_distance(command.get_name(), word) <= 1 + word.len() / 6)
}

/// Whether the word after this option is its value.
fn takes_value(option: &str) -> bool {
    let mut cli = Cli::command();
    cli.build();
    let is_named = |argument: &&clap::Arg| match option.strip_prefix("--") {
        Some(long) => argument.get_long() == Some(long),
        None => argument.get_short().is_some_and(|short| option.chars().eq(['-', short])),
    };
    let commands = cli.find_subcommand("kernels").into_iter().chain([&cli]);
    commands
        .flat_map(clap::Command::get_arguments)
        .find(is_named)
        .is_some_and(|argument| argument.get_action().takes_values())
}
