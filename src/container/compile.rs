//! Lowering IR, bitcode and assembly with the user's clang.

use std::env::consts::EXE_SUFFIX;
use std::env::{self};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use super::Format;
use crate::bytes::{ReadError, Result};
use crate::isa::TargetId;

/// Distributions that install several clangs number them; these are the numbers tried.
const VERSIONS: std::ops::RangeInclusive<u32> = 14..=40;

#[derive(Debug)]
pub(crate) struct Clang {
    pub path: PathBuf,
    /// The first line of `--version`.
    pub version: String,
}

/// A clang, which is looked for when it is first needed.
pub(super) struct Compiler {
    chosen: Option<PathBuf>,
    found: OnceLock<Result<Arc<Clang>>>,
}

/// ROCm's clang, or else the one on `PATH`.
fn find_clang() -> Option<PathBuf> {
    let roots = ["ROCM_PATH", "HIP_PATH"]
        .into_iter()
        .filter_map(env::var_os)
        .map(PathBuf::from)
        .chain(["/opt/rocm".into()]);
    let in_rocm = roots.flat_map(|root| {
        ["llvm/bin/clang", "bin/clang"].map(|clang| root.join(format!("{clang}{EXE_SUFFIX}")))
    });
    let path = env::var_os("PATH").unwrap_or_default();
    let names = ["amdclang".into(), "clang".into()]
        .into_iter()
        .chain(VERSIONS.rev().map(|version| format!("clang-{version}")));
    let on_path = names.flat_map(|name: String| {
        env::split_paths(&path).map(move |folder| folder.join(format!("{name}{EXE_SUFFIX}")))
    });
    in_rocm.chain(on_path).find(|clang| clang.is_file())
}

/// The standard output of a run that succeeds, or else the first error.
fn run(clang: &Path, arguments: impl FnOnce(&mut Command) -> &mut Command) -> Result<String> {
    let output = arguments(Command::new(clang).stdin(Stdio::null())).output();
    let output = output
        .map_err(|error| ReadError::Compile(format!("cannot run {}: {error}", clang.display())))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into());
    }
    let messages = String::from_utf8_lossy(&output.stderr);
    let first =
        messages.lines().find_map(|line| line.split_once("error: ").map(|(_, cause)| cause));
    let cause = first.map_or_else(|| output.status.to_string(), Into::into);
    Err(ReadError::Compile(format!("{} failed: {cause}", clang.display())))
}

impl Compiler {
    pub fn new(chosen: Option<PathBuf>) -> Self {
        Self { chosen, found: OnceLock::new() }
    }

    /// A relocatable code object, which takes no linker to make, and the compiler.
    pub fn compile(
        &self,
        source: &[u8],
        format: Format,
        target: TargetId,
    ) -> Result<(Vec<u8>, Arc<Clang>)> {
        let found = self.found.get_or_init(|| {
            let clang = self.chosen.clone().or_else(find_clang).ok_or(ReadError::NoCompiler)?;
            let version = run(&clang, |command| command.arg("--version"))?;
            let version = version.lines().next().unwrap_or("clang").into();
            Ok(Arc::new(Clang { path: clang, version }))
        });
        let clang = found.clone()?;
        let folder = tempfile::tempdir()?;
        let (input, output) = (folder.path().join("input"), folder.path().join("output.o"));
        fs::write(&input, source)?;
        let language = if format == Format::Assembly { "assembler" } else { "ir" };
        run(&clang.path, |command| {
            command.args([
                "--target=amdgcn-amd-amdhsa",
                &format!("-mcpu={target}"),
                "-nogpulib",
                "-O3",
                "-c",
                "-x",
                language,
            ]);
            command.arg(&input).arg("-o").arg(&output)
        })?;
        Ok((fs::read(output)?, clang))
    }
}
