//! `isa-info.toml`: finding it, reading it, and what it says about a kernel.

mod budget;
mod file;
mod scope;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) use file::File;
pub(crate) use scope::Scope;
use toml::de::{DeTable, Deserializer};

use crate::isa::{RocmVersion, TargetId};
use crate::kernels::{Figure, LaunchOptions};
use crate::rule::{Level, Rule};
use crate::text::{UTF16, is_utf16};

/// The newest version of the format. Every older one stays readable.
const VERSION: u32 = 1;

/// The contents of an `isa-info.toml`. The default is that of an empty file.
///
/// ```
/// use isa_info::{Request, lint::Config, scan::Scanner};
///
/// let config = Config::parse("[[launch]]\nkernel = 'saxpy'\nworkgroup-size = 64", "isa-info.toml")?;
/// let scanner = Scanner::for_request(&Request::new().config(config));
/// let saxpy = scanner.read(["tests/fixtures/library.so"])?.kernels().next().unwrap();
/// assert_eq!(saxpy.workgroup_size, 64);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Config {
    path: Option<PathBuf>,
    pub(crate) required: Vec<String>,
    pub(crate) rocm: Option<RocmVersion>,
    pub(crate) baseline: Option<PathBuf>,
    pub(crate) excluded: Vec<String>,
    pub(crate) deny_warnings: bool,
    pub(crate) code: bool,
    pub(crate) low_occupancy_below: Option<u32>,
    pub(crate) levels: BTreeMap<Rule, Option<Level>>,
    pub(crate) launches: Vec<(Scope, LaunchOptions)>,
    pub(crate) budgets: Vec<(Scope, Vec<(Figure, u32)>)>,
    pub(crate) exemptions: Vec<(Scope, Vec<Rule>)>,
}

/// Why a config cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The file cannot be read as UTF-8 text.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The reason.
        cause: io::Error,
    },
    /// The text is not TOML, has an unknown key or a bad value, or is of a newer version.
    #[error("{}:{line}: {message}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
}

impl Config {
    pub(crate) const FILE_NAME: &str = "isa-info.toml";

    /// Reads the file `named`, or else the nearest from the current folder upwards.
    pub fn locate(named: Option<&Path>) -> Result<Self, ConfigError> {
        named.map_or_else(|| Self::find(""), Self::read)
    }

    /// Reads the `isa-info.toml` in `folder` or the nearest one above it. Without any, the default.
    pub fn find(folder: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let folder = folder.as_ref();
        let absolute = std::path::absolute(folder.join(".")).unwrap_or_default();
        // A link that leads nowhere is a config that cannot be read, and not the lack of one.
        std::iter::once(folder)
            .chain(absolute.ancestors().skip(1))
            .map(|folder| folder.join(Self::FILE_NAME))
            .find(|path| path.symlink_metadata().is_ok())
            .map_or_else(|| Ok(Self::default()), Self::read)
    }

    /// Reads this file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let path = path.as_ref();
        let text = fs::read(path)
            .and_then(|bytes| match is_utf16(&bytes) {
                true => Err(io::Error::other(UTF16)),
                false => io::read_to_string(&bytes[..]),
            })
            .map_err(|cause| ConfigError::Unreadable { path: path.into(), cause })?;
        Self::parse(&text, path)
    }

    /// Reads `text` as if it were the file `path`, to which its own paths are relative.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let source = Source {
            path: path.as_ref(),
            line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect(),
        };
        let from_toml = |error: toml::de::Error| {
            source.error(error.span().map_or(0, |span| span.start), error.message())
        };
        let table = DeTable::parse(text).map_err(from_toml)?;
        // First, since a newer file is likely to have keys that are unknown here.
        if let Some(version) = table.get_ref().get("version") {
            let number = version.get_ref().as_integer();
            let number = number.and_then(|n| u32::from_str_radix(n.as_str(), n.radix()).ok());
            let fail = |message: String| Err(source.error(version.span().start, message));
            match number {
                Some(1..=VERSION) => {}
                Some(newer @ 1..) => {
                    return fail(format!(
                        "version {newer} is newer than the {VERSION} that this release reads; update isa-info"
                    ));
                }
                _ => return fail(format!("the version must be a number such as {VERSION}")),
            }
        }
        source
            .resolve(serde::Deserialize::deserialize(Deserializer::from(table)).map_err(from_toml)?)
    }

    /// A commented config to start from, which requires `targets` if there are any.
    pub(crate) fn template(targets: &[String]) -> String {
        let line = |line: &str| match line.starts_with("# require-targets") && !targets.is_empty() {
            true => format!("require-targets = [\"{}\"]\n", crate::text::join(targets, "\", \"")),
            false => format!("{line}\n"),
        };
        include_str!("template.toml").lines().map(line).collect()
    }

    /// The file that this was read from.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The files that a check with it depends on: itself and its baseline.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.path().into_iter().chain(self.baseline.as_deref())
    }

    /// The level that is set for `rule`; `None` if it is off.
    pub(crate) fn level(&self, rule: Rule) -> Option<Level> {
        match self.levels.get(&rule) {
            Some(&level) => level,
            None if self.code && rule.reads_code() => Some(Level::Warning),
            None => rule.default_level(),
        }
    }

    /// Whether any rule on code is on.
    pub(crate) fn reads_code(&self) -> bool {
        Rule::ALL.iter().any(|&rule| rule.reads_code() && self.level(rule).is_some())
    }

    /// The launch of the kernel with this mangled name. Of entries that cover it, the last wins.
    pub(crate) fn launch(&self, kernel: &str, target: Option<TargetId>) -> LaunchOptions {
        let mut launch = LaunchOptions::default();
        for (scope, entry) in &self.launches {
            if scope.covers(Some(kernel), target) {
                launch = entry.or(launch);
            }
        }
        launch
    }
}

/// The file being read, for errors that point at a line.
struct Source<'a> {
    path: &'a Path,
    line_ends: Vec<usize>,
}

impl Source<'_> {
    fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    fn error(&self, offset: usize, message: impl Into<String>) -> ConfigError {
        ConfigError::Invalid {
            path: self.path.into(),
            line: self.line(offset),
            message: message.into(),
        }
    }

    fn resolve(&self, file: File) -> Result<Config, ConfigError> {
        let folder = self.path.parent().unwrap_or(self.path);
        let levels = file.rules.into_iter().flatten().map(|(rule, setting)| (rule, setting.0));
        let mut config = Config {
            path: Some(self.path.into()),
            required: file.require_targets.map(|lists| lists.0).unwrap_or_default(),
            rocm: file.rocm.map(|release| release.0),
            baseline: file.baseline.map(|baseline| folder.join(baseline)),
            excluded: file.exclude.iter().flat_map(|globs| globs.as_slice()).cloned().collect(),
            deny_warnings: file.deny_warnings == Some(true),
            code: file.code == Some(true),
            low_occupancy_below: file.low_occupancy_below,
            levels: levels.collect(),
            ..Config::default()
        };
        if file.allow_empty == Some(true) {
            config.levels.insert(Rule::NoDeviceCode, None);
        }
        if file.low_occupancy_below.is_some() {
            config.levels.entry(Rule::LowOccupancy).or_insert(Some(Level::Warning));
        }
        let require = |at, holds: bool, message| holds.then_some(()).ok_or(self.error(at, message));
        let scope = |at, kernel, target| {
            Scope::new(self.line(at), kernel, target).ok_or_else(|| {
                self.error(
                    at,
                    "this entry has an empty list; leave the key out to cover everything",
                )
            })
        };
        for entry in file.launch.into_iter().flatten() {
            let (at, entry) = (entry.span().start, entry.into_inner());
            let launch = LaunchOptions::default()
                .workgroup_size(entry.workgroup_size.map(|size| size.0))
                .dynamic_lds_bytes(entry.dynamic_lds.map(|bytes| bytes.0));
            let is_set = launch != LaunchOptions::default();
            require(at, is_set, "this launch sets neither workgroup-size nor dynamic-lds")?;
            config.launches.push((scope(at, entry.kernel, entry.target)?, launch));
        }
        for entry in file.budget.into_iter().flatten() {
            let (at, entry) = (entry.span().start, entry.into_inner());
            require(at, !entry.limits.is_empty(), "this budget sets no limit, such as min-waves")?;
            config.budgets.push((scope(at, entry.kernel, entry.target)?, entry.limits));
        }
        for entry in file.allow.into_iter().flatten() {
            let (at, entry) = (entry.span().start, entry.into_inner());
            require(at, !entry.rules.0.is_empty(), "this exemption names no rule")?;
            require(at, !entry.reason.trim().is_empty(), "this exemption gives no reason")?;
            config.exemptions.push((scope(at, entry.kernel, entry.target)?, entry.rules.0));
        }
        Ok(config)
    }
}
