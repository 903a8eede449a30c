//! Comparisons with LLVM and with reference data. They fail when their input is missing.

mod analysis;
#[path = "../it/analysis_cases.rs"]
mod analysis_cases;
#[allow(dead_code, reason = "this suite uses only part of it")]
#[path = "../it/build.rs"]
mod build;
mod builds;
mod cmake_hip;
mod comgr;
mod compat;
mod corpus;
mod decoder;
mod diff;
mod finding;
mod kfd;
mod lint;
mod llvm;
mod schemas;
#[allow(dead_code, reason = "this suite uses only part of it")]
#[path = "../it/support.rs"]
mod support;

use std::path::PathBuf;

/// The folder or file `relative` under the folder that `variable` names.
fn under(variable: &str, relative: &str) -> PathBuf {
    let root =
        std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set; see .ci/run"));
    PathBuf::from(root)
        .join(relative)
        .canonicalize()
        .unwrap_or_else(|error| panic!("{variable}/{relative}: {error}"))
}

/// A file of the reference data, which belongs to others and is not in this repository.
fn reference(relative: &str) -> PathBuf {
    under("ISA_INFO_REFERENCE", relative)
}

/// A set of the corpus of real ROCm libraries, or a file in one.
fn corpus(relative: &str) -> PathBuf {
    under("ISA_INFO_CORPUS", relative)
}
