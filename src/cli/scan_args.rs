//! The options that every command which reads files shares, and the messages after a scan.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;

use crate::code_object::Pattern;
use crate::isa::{NameError, TargetId};
use crate::render::Tone;
use crate::scan::{Input, LaunchOptions, Scanner, Summary};
use crate::text::{count, join, thousands};
use crate::units::{parse_bytes, parse_extent};

use crate::cli::console::{Console, Status};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ScanArgs {
    /// Keep only these targets; a bare processor matches any xnack or sramecc setting
    #[arg(long, short, value_name = "NAME")]
    pub target: Vec<String>,
    /// Keep only kernels whose demangled name matches this glob, or with this mangled name
    #[arg(long, short, value_name = "PATTERN")]
    pub kernel: Vec<String>,
    /// Work-items per work-group, such as 256 or 16x16, for kernels that do not fix it
    #[arg(long, value_name = "N", value_parser = parse_extent::<u32>)]
    pub workgroup_size: Option<u32>,
    /// LDS that the launch adds, such as 4096 or 32k
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub dynamic_lds: Option<u32>,
    /// Lower LLVM IR, bitcode and assembly with clang
    #[arg(long)]
    pub compile: bool,
    /// The clang for --compile [default: ROCm's, or else the one on PATH]
    #[arg(long, value_name = "PATH", requires = "compile")]
    pub clang: Option<PathBuf>,
    /// Threads to use [default: the cores, up to 16]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
}

/// The paths as inputs, with `-` for standard input.
pub fn inputs(paths: &[PathBuf]) -> Vec<Input> {
    paths
        .iter()
        .map(|path| if path.as_os_str() == "-" { Input::stdin() } else { path.into() })
        .collect()
}

impl ScanArgs {
    pub fn targets(&self) -> Result<Vec<TargetId>, NameError> {
        let lists =
            self.target.iter().map(|list| crate::gpus(list)).collect::<Result<Vec<_>, _>>()?;
        Ok(lists.iter().flatten().map(|gpu| gpu.target).collect())
    }

    pub fn patterns(&self) -> impl Iterator<Item = Pattern> {
        self.kernel.iter().map(|text| Pattern::new(text))
    }

    pub fn scanner(&self, console: &mut Console) -> anyhow::Result<Scanner> {
        let mut scanner = self.targets()?.into_iter().fold(Scanner::new(), Scanner::target);
        scanner = self.patterns().fold(scanner, Scanner::kernel);
        if self.compile {
            scanner = scanner.compile(self.clang.clone());
        }
        if let Some(jobs) = self.jobs {
            scanner = scanner.jobs(jobs);
        }
        if let Some(progress) = console.progress() {
            scanner = scanner.on_progress(move |at, kernels| progress.advance(at, kernels));
        }
        Ok(scanner)
    }

    pub fn launch(&self) -> LaunchOptions {
        LaunchOptions {
            workgroup_size: self.workgroup_size,
            dynamic_lds_bytes: self.dynamic_lds,
            processor: None,
        }
    }

    /// Says why `paths` gave nothing to examine, unless an error already has.
    pub fn report_nothing(&self, summary: &Summary, paths: &[PathBuf], console: &mut Console) {
        console.raise(Status::NothingToExamine);
        let paths = join(inputs(paths).iter().map(Input::name), ", ");
        let reason = match summary.code_objects {
            0 if !summary.other_targets.is_empty() => {
                format!(
                    "no code for {} in {paths}; there is {}",
                    self.target.join(", "),
                    join(&summary.other_targets, ", ")
                )
            }
            0 if !summary.problems.is_empty() => return,
            0 => format!("no machine code for an AMD GPU in {paths}"),
            _ if !self.kernel.is_empty() => {
                format!(
                    "no kernel in {paths} matches {}; a pattern covers the whole name, as in '*gemm*'",
                    self.kernel.join(" or ")
                )
            }
            objects => format!("{paths} holds {} and no kernel", count(objects, "code object")),
        };
        console.message(Tone::Warning, "nothing to examine", reason);
    }
}

/// Reports what could not be read, and which compiler made any figures.
pub fn report_problems(summary: &Summary, console: &mut Console) {
    for problem in &summary.problems {
        console.error(problem);
    }
    if let Some(compiler) = &summary.compiled_by {
        console.note(format!("input that was not machine code was compiled with {compiler} at -O3; your build may differ"));
    }
}

/// Reports the problems, and also the code that has no figures: one line for each kind in a file.
pub fn report_gaps(summary: &Summary, console: &mut Console) {
    report_problems(summary, console);
    summary.links_text().into_iter().for_each(|links| console.warning(links));
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for code in &summary.unexamined {
        kinds.entry((code.location.file(), code.location.format())).or_default().push(code);
    }
    for ((file, format), all) in kinds {
        let targets: std::collections::BTreeSet<_> =
            all.iter().filter_map(|code| code.target).collect();
        let targets = if targets.is_empty() {
            String::new()
        } else {
            format!(" for {}", join(targets, ", "))
        };
        match all[..] {
            [only] => console.note(only),
            _ => console.note(format!(
                "{file}: {format}{targets} in {} places: {}",
                thousands(all.len() as u64),
                all[0].advice()
            )),
        }
    }
    for library in &summary.split_libraries {
        let is_reported = || {
            summary
                .problems
                .iter()
                .any(|problem| problem.location.file() == library.location.file())
        };
        if let Some(text) = library.missing_text().filter(|_| !is_reported()) {
            console.warning(text);
        }
    }
}
