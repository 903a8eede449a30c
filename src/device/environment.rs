//! The variables that change what the runtime makes of a machine.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::xnack::Xnack;
use super::{Device, Override, XnackBlocker, parse_override};
use crate::isa::{Need, Processor, RocmVersion, TargetId};
use crate::text::count;

pub(super) const ROCR_VISIBLE: &str = "ROCR_VISIBLE_DEVICES";
const HIP_VISIBLE: &str = "HIP_VISIBLE_DEVICES";
const CUDA_VISIBLE: &str = "CUDA_VISIBLE_DEVICES";
const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";
const XNACK: &str = "HSA_XNACK";
const SRAMECC: &str = "HSA_ENABLE_SRAMECC";
const KPACK_PATH: &str = "ROCM_KPACK_PATH";
const KPACK_PREFIX: &str = "ROCM_KPACK_PATH_PREFIX";
const KPACK_DISABLE: &str = "ROCM_KPACK_DISABLE";

/// The runtime's variables. The default has none set.
#[derive(Clone, Debug, Default)]
pub struct Environment(BTreeMap<String, String>);

/// A variable that is set, and what it changes on a machine.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Setting {
    /// Its name.
    pub variable: String,
    /// Its value.
    pub value: String,
    /// What it does, in words.
    pub effect: String,
}

impl Environment {
    /// The variables of this process.
    pub fn from_process() -> Self {
        std::env::vars_os().fold(Self::default(), |environment, (name, value)| {
            environment.with(&name.to_string_lossy(), &value.to_string_lossy())
        })
    }

    /// Sets a variable. One that says nothing about GPUs is dropped.
    pub fn with(mut self, variable: &str, value: &str) -> Self {
        if [ROCR_VISIBLE, HIP_VISIBLE, CUDA_VISIBLE, XNACK, SRAMECC].contains(&variable)
            || [KPACK_PATH, KPACK_PREFIX, KPACK_DISABLE].contains(&variable)
            || variable.starts_with(OVERRIDE)
        {
            self.0.insert(variable.into(), value.into());
        }
        self
    }

    /// Sets the override for every device, in place of any that was set.
    pub fn with_override(mut self, value: &str) -> Self {
        self.0.retain(|variable, _| !variable.starts_with(OVERRIDE));
        self.with(OVERRIDE, value)
    }

    /// The variables as the runtime of `release` reads them, in place of a current one.
    pub fn for_release(mut self, release: impl Into<Option<RocmVersion>>) -> Self {
        if release.into().is_some_and(|rocm| Need::EmptyListHidesAll.releases().rules_out(rocm)) {
            self.0.retain(|name, list| !(is_hip_list(name) && list.is_empty()));
        }
        self
    }

    /// The same, with no list of HIP's.
    pub(crate) fn without_hip_list(&self) -> Self {
        let mut environment = self.clone();
        environment.0.retain(|name, _| !is_hip_list(name));
        environment
    }

    /// The kpack archives that are searched first, and the variable that rules out all others.
    pub(crate) fn kpack_archives(&self) -> (Vec<PathBuf>, Option<&'static str>) {
        let paths = |variable| -> Vec<_> {
            let list = std::env::split_paths(self.get(variable).unwrap_or_default());
            list.filter(|path| !path.as_os_str().is_empty()).collect()
        };
        if self.get(KPACK_DISABLE).is_some_and(|flag| !flag.is_empty() && !flag.starts_with('0')) {
            return (Vec::new(), Some(KPACK_DISABLE));
        }
        match paths(KPACK_PATH) {
            archives if archives.is_empty() => (paths(KPACK_PREFIX), None),
            archives => (archives, Some(KPACK_PATH)),
        }
    }

    fn kpack_effect(&self, variable: &str) -> String {
        let (archives, replaced_by) = self.kpack_archives();
        let archives = count(archives.len(), "kpack archive");
        match (variable, replaced_by) {
            (KPACK_DISABLE, Some(KPACK_DISABLE)) => "keeps every kpack archive from loading".into(),
            (KPACK_PATH, Some(KPACK_PATH)) => {
                format!("names {archives} in place of a library's own")
            }
            (KPACK_PREFIX, None) => format!("names {archives} before a library's own"),
            (KPACK_DISABLE, _) | (_, None) => "counts as unset".into(),
            (_, Some(other)) => format!("ignored, because {other} is set"),
        }
    }

    /// The override for the runtime's node `number`, in a count that includes CPUs.
    pub(crate) fn override_for(&self, number: usize) -> Option<Override> {
        self.override_in(&format!("{OVERRIDE}_{number}")).or_else(|| self.common_override())
    }

    /// The override for devices that have none of their own.
    pub(crate) fn common_override(&self) -> Option<Override> {
        self.override_in(OVERRIDE)
    }

    fn override_in(&self, variable: &str) -> Option<Override> {
        Some(Override { value: self.get(variable)?.into(), variable: variable.into() })
    }

    pub(super) fn get(&self, variable: &str) -> Option<&str> {
        self.0.get(variable).map(String::as_str)
    }

    /// The variable that HIP takes its list of devices from, and the list.
    pub(super) fn hip_list(&self) -> Option<(&'static str, &str)> {
        [HIP_VISIBLE, CUDA_VISIBLE].into_iter().find_map(|name| Some((name, self.get(name)?)))
    }

    pub(super) fn asks_for_xnack(&self) -> Option<bool> {
        self.switch(XNACK)
    }

    fn switch(&self, variable: &str) -> Option<bool> {
        match self.get(variable)? {
            "1" => Some(true),
            "0" => Some(false),
            _ => None,
        }
    }

    /// The target ID of a GPU whose driver reports `sramecc`.
    pub(super) fn target(
        &self,
        processor: &'static Processor,
        sramecc: Option<bool>,
        xnack: bool,
    ) -> TargetId {
        TargetId::new(processor, self.switch(SRAMECC).or(sramecc), Some(xnack))
    }

    pub(super) fn settings(&self, devices: &[Device], xnack: Xnack) -> Vec<Setting> {
        let setting = |(variable, value): (&String, &String)| Setting {
            variable: variable.clone(),
            value: value.clone(),
            effect: self.effect(variable, value, devices, xnack),
        };
        self.0.iter().map(setting).collect()
    }

    fn effect(&self, variable: &str, value: &str, devices: &[Device], xnack: Xnack) -> String {
        let share = |is_affected: &dyn Fn(&Device) -> bool| {
            let affected = devices.iter().filter(|device| is_affected(device)).count();
            format!("{affected} of {}", count(devices.len(), "GPU"))
        };
        let hides = || format!("hides {}", share(&|device| device.hidden_by == Some(variable)));
        let mode = self.switch(variable);
        let sign = if mode == Some(true) { '+' } else { '-' };
        match variable {
            ROCR_VISIBLE => hides(),
            HIP_VISIBLE | CUDA_VISIBLE => match self.hip_list() {
                Some((used, _)) if used != variable => format!("ignored, because {used} is set"),
                _ => hides(),
            },
            KPACK_PATH | KPACK_PREFIX | KPACK_DISABLE => self.kpack_effect(variable),
            XNACK | SRAMECC if mode.is_none() => "neither 0 nor 1, which counts as unset".into(),
            XNACK => match xnack.blocker.filter(|_| mode == Some(true)) {
                Some(blocker @ XnackBlocker::Generation(_)) => {
                    format!("no effect: {} keeps xnack off for the whole process", blocker.name())
                }
                Some(blocker @ XnackBlocker::Noretry(_)) => {
                    format!("no effect: {} needs amdgpu.noretry=0 for xnack", blocker.name())
                }
                None => {
                    let share = share(&|device| device.target.is_some_and(|t| t.xnack == mode));
                    format!("sets xnack{sign} on {share}")
                }
            },
            SRAMECC => {
                let share = share(&|device| device.target.is_some_and(|t| t.sramecc == mode));
                format!("forces sramecc{sign} on {share}")
            }
            _ => {
                let share = share(&|device| {
                    device.gfx_override.as_ref().is_some_and(|set| set.variable == variable)
                });
                match parse_override(value) {
                    Ok(processor) => format!("makes {share} claim to be {processor}"),
                    Err(_) => format!("is not valid, and applies to {share}"),
                }
            }
        }
    }
}

fn is_hip_list(variable: &str) -> bool {
    [HIP_VISIBLE, CUDA_VISIBLE].contains(&variable)
}
