//! The keys of `isa-info.toml`. A key that has been released keeps its name and meaning.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use super::budget::Budget;
use super::values::{Bytes, Extent, Release, Rules, Setting, TargetList, Texts};
use crate::rule::Rule;

/// The settings of `isa-info lint`.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Config"))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct File {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// GPUs on which every bundle must load.
    pub require_targets: Option<TargetList>,
    /// The oldest ROCm release that must load the code.
    pub rocm: Option<Release>,
    /// A baseline, relative to this file.
    pub baseline: Option<PathBuf>,
    /// Globs for the files, folders and archive members to leave out.
    pub exclude: Option<Texts>,
    /// Whether input without device code passes.
    pub allow_empty: Option<bool>,
    /// Whether every warning of a rule is an error.
    pub deny_warnings: Option<bool>,
    /// Whether the rules that read machine code are on.
    pub code: Option<bool>,
    /// The rule low-occupancy reports kernels with fewer waves per SIMD than this.
    pub low_occupancy_below: Option<u32>,
    /// The level of each rule.
    #[cfg_attr(feature = "schema", schemars(with = "Option<BTreeMap<Rule, Setting>>"))]
    pub rules: Option<BTreeMap<Rule, Setting>>,
    /// How kernels are launched.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Launch>>"))]
    pub launch: Option<Vec<Spanned<Launch>>>,
    /// Limits for kernels.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Budget>>"))]
    pub budget: Option<Vec<Spanned<Budget>>>,
    /// Exemptions from rules.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Allow>>"))]
    pub allow: Option<Vec<Spanned<Allow>>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Launch {
    /// Patterns over demangled names; every kernel if left out.
    pub kernel: Option<Texts>,
    /// Every target if left out.
    pub target: Option<TargetList>,
    /// Work-items per work-group.
    pub workgroup_size: Option<Extent>,
    /// LDS that the launch adds.
    pub dynamic_lds: Option<Bytes>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct Allow {
    /// Patterns over demangled names; every kernel if left out.
    pub kernel: Option<Texts>,
    /// Every target if left out.
    pub target: Option<TargetList>,
    /// The rules that do not apply.
    pub rules: Rules,
    /// Why not.
    pub reason: String,
}
