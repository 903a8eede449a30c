//! What a loader sees of one piece of device code.

use std::sync::Arc;

use super::{Format, Item, Location, Object, Place, Unexamined};
use crate::code_object::{CodeObject, Defect};
use crate::isa::{SPIRV_TARGET, Target, TargetId};

/// The header of one piece of device code. A scan reads it even where it is not selected.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub location: Location,
    /// `None` for SPIR-V and for a processor that the database does not know.
    pub target: Option<TargetId>,
    pub code: Code,
    pub defect: Option<Arc<Defect>>,
    /// Whether a sidecar says how its kernels are launched.
    pub states_launch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    Machine {
        elf_machine: u8,
        version: u8,
        generic_version: u8,
        relocatable: bool,
    },
    /// The runtime compiles it for any device.
    Spirv,
    /// Bitcode, IR or assembly, which does not load as it is.
    Uncompiled,
}

impl Header {
    pub fn new(location: Location, target: Option<TargetId>, code: Code) -> Self {
        Self { location, target, code, defect: None, states_launch: false }
    }

    /// `None` for what no HIP runtime would look at.
    pub fn of(item: &Item) -> Option<Self> {
        match item {
            Item::Object(object) => Some(Self::of_object(object)),
            Item::Unexamined(code) => Self::of_unexamined(code),
            Item::NotSelected(header) => Some(header.clone()),
            Item::SplitLibrary(_) | Item::Companion(_) | Item::Problem(_) => None,
        }
    }

    pub fn of_object(object: &Object) -> Self {
        let mut header = Self::of_code_object(&object.location, &object.code);
        header.states_launch = object.sidecar.is_some();
        // What was compiled just now stands for the linked code that a build would make of it.
        if let Code::Machine { relocatable, .. } = &mut header.code {
            *relocatable &= object.compiled_by.is_none();
        }
        header
    }

    pub fn of_code_object(location: &Location, object: &CodeObject) -> Self {
        let &CodeObject { elf_machine, version, generic_version, relocatable, .. } = object;
        let code = Code::Machine { elf_machine, version, generic_version, relocatable };
        Self {
            defect: object.defect.clone(),
            ..Self::new(location.clone(), object.target.id(), code)
        }
    }

    fn of_unexamined(Unexamined { location, target, .. }: &Unexamined) -> Option<Self> {
        let is_for_hip = location.name().contains(SPIRV_TARGET);
        let is_whole_input = || location.binary() == Place::of_file(location.input());
        let code = match location.format() {
            // Any other SPIR-V file in a folder or package may well be a graphics shader.
            Format::Spirv if is_for_hip || is_whole_input() => Code::Spirv,
            format if format.is_compilable() && (is_for_hip || target.is_some()) => {
                Code::Uncompiled
            }
            _ => return None,
        };
        Some(Self::new(location.clone(), *target, code))
    }

    /// `None` for SPIR-V, and for bitcode that is to become SPIR-V.
    pub fn target(&self) -> Option<Target> {
        match self.code {
            Code::Machine { elf_machine, .. } => Some(Target::new(self.target, elf_machine)),
            Code::Spirv | Code::Uncompiled => self.target.map(Target::Known),
        }
    }

    pub fn label(&self) -> String {
        self.target().map_or_else(|| SPIRV_TARGET.into(), |target| target.to_string())
    }
}
