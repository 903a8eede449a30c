use crate::cli::args::Format;
use crate::cli::console::Console;
use crate::cli::render::lint::{write_page, write_rules};
use crate::lint::{Level, Rule};
use crate::render::write_json;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  isa-info explain
  isa-info explain vgpr-spill")]
pub struct Args {
    /// The rule's name
    rule: Option<Rule>,
    /// How to print it
    #[arg(long, short, default_value = "human", ignore_case = true)]
    format: Format,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct RuleList {
    rules: Vec<RulePage>,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct RulePage {
    name: Rule,
    /// Null for a rule that is off.
    default_level: Option<Level>,
    /// Whether it reads machine code, and so warns with `--code`.
    reads_code: bool,
    /// What it detects, in one sentence.
    summary: &'static str,
    /// Its page of the manual, in Markdown.
    page: &'static str,
}

pub fn run(args: Args, console: &mut Console) -> anyhow::Result<()> {
    let out = &mut console.out;
    match (args.format, args.rule) {
        (Format::Human, Some(rule)) => write_page(out, console.look, rule)?,
        (Format::Human, None) => write_rules(out, console.look)?,
        (Format::Json, _) => {
            let rules = if args.rule.is_some() { args.rule.as_slice() } else { Rule::ALL };
            let page = |&name: &Rule| RulePage {
                name,
                default_level: name.default_level(),
                reads_code: name.reads_code(),
                summary: name.summary(),
                page: name.page(),
            };
            write_json(out, &RuleList { rules: rules.iter().map(page).collect() })?
        }
    }
    Ok(())
}
