//! The options that commands which read files share.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use super::console::Console;
use crate::Request;
use crate::isa::NameError;
use crate::lint::{Config, ConfigError};
use crate::request::Progress;
use crate::scan::{Input, LaunchOptions};
use crate::units::{parse_bytes, parse_extent};

// What to read.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// Keep only code that runs on these processors: their own, and generic code
    #[arg(long, short, value_name = "NAME")]
    pub target: Vec<String>,
    /// Keep only kernels with this in their name, as in flash or 'gemm<128,64>'; a glob or '^NAME$' covers the whole name
    #[arg(long, short, value_name = "PATTERN")]
    pub kernel: Vec<String>,
    /// Leave out the files, folders and archive members whose path ends in this glob
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Lower LLVM IR, bitcode and assembly with clang
    #[arg(long)]
    compile: bool,
    /// The clang for --compile [default: ROCm's, or else the one on PATH]
    #[arg(long, value_name = "PATH", requires = "compile")]
    clang: Option<PathBuf>,
    /// Threads to use [default: the cores, up to 16]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

// The same with the launch, for commands that work out occupancy.
#[derive(clap::Args)]
#[command(next_help_heading = "Launch and config")]
pub struct RequestArgs {
    /// Work-items per work-group, such as 256 or 16x16, for kernels that do not fix it
    #[arg(long, value_name = "N", value_parser = parse_extent::<u32>)]
    pub workgroup_size: Option<u32>,
    /// LDS that the launch adds, such as 4096 or 32k
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub dynamic_lds: Option<u32>,
    /// The config [default: the nearest isa-info.toml, from the current folder upwards]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no config
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    #[command(flatten)]
    pub read: ReadArgs,
}

/// The paths as inputs, with `-` for standard input.
pub fn inputs(paths: &[PathBuf]) -> Vec<Input> {
    let input = |path: &PathBuf| if path.as_os_str() == "-" { Input::stdin() } else { path.into() };
    paths.iter().map(input).collect()
}

impl ReadArgs {
    pub fn request(&self, console: &Console) -> Result<Request, NameError> {
        let mut targets = Vec::new();
        for list in &self.target {
            targets.extend(crate::gpus(list)?.iter().map(|gpu| gpu.target));
        }
        let mut request = Request::new()
            .targets(targets)
            .kernels(&self.kernel)
            .exclude(&self.exclude)
            .jobs(self.jobs);
        if self.compile {
            request = request.compile(self.clang.clone());
        }
        if let Some(bar) = console.progress() {
            request.progress =
                Some(Progress(Arc::new(move |at, kernels| bar.advance(at, kernels))));
        }
        Ok(request)
    }
}

impl RequestArgs {
    pub fn request(&self, console: &Console) -> anyhow::Result<Request> {
        let launch = LaunchOptions::default()
            .workgroup_size(self.workgroup_size)
            .dynamic_lds_bytes(self.dynamic_lds);
        Ok(self.read.request(console)?.launch(launch).config(self.config()?))
    }

    fn config(&self) -> Result<Config, ConfigError> {
        if self.no_config { Ok(Config::default()) } else { Config::locate(self.config.as_deref()) }
    }
}
