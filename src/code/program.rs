//! One code object, opened for its machine code.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::reach::Callees;
use super::{Body, Function};
use crate::bytes::{ReadError, Region, damaged};
use crate::code_object::functions::Label;
use crate::code_object::relocations::Links;
use crate::code_object::{Image, Kernel};
use crate::container::Object;
use crate::instruction::InstructionSet;
use crate::isa::{Processor, Target, WaveSize};

/// Why a code object's instructions cannot be had.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CodeError {
    /// The database has no instructions for this processor.
    #[error("the instructions of {0} are unknown")]
    UnknownInstructions(Target),
    /// The code object could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
}

/// The functions of one code object. It keeps the input open, and threads can share it.
///
/// Its methods take only its own functions, and may panic on those of another.
pub struct Program {
    region: Region,
    processor: &'static Processor,
    set: InstructionSet,
    functions: Vec<Function>,
    labels: Vec<Label>,
    kernels_by_name: OnceLock<HashMap<String, usize>>,
    links: OnceLock<Result<Links, ReadError>>,
    /// By function, once they have been asked for.
    pub(super) callees: Vec<OnceLock<Callees>>,
}

impl Program {
    /// Reads the symbols of `object`, whichever of its kernels were selected.
    ///
    /// Call it inside the `map` of [`crate::scan::Scanner::stream`]. Later, it has to
    /// [open the input again](Object::image).
    pub fn of(object: &Object) -> Result<Self, CodeError> {
        let target = object.code.target;
        let known = target.processor().and_then(|chip| Some((chip, InstructionSet::of(chip)?)));
        let (processor, set) = known.ok_or(CodeError::UnknownInstructions(target))?;
        let image = object.image()?;
        let (functions, labels) = image.functions(&object.code, set)?;
        let mut program = Self {
            region: image.region().clone(),
            processor,
            set,
            callees: functions.iter().map(|_| OnceLock::new()).collect(),
            functions,
            labels,
            kernels_by_name: OnceLock::new(),
            links: OnceLock::new(),
        };
        program.pass_on_wave_sizes()?;
        Ok(program)
    }

    /// Only a kernel states its wave size. Other functions run in that of their callers.
    fn pass_on_wave_sizes(&mut self) -> Result<(), ReadError> {
        let mut sizes = self.processor.wave_sizes.to_vec();
        if sizes.len() > 1 {
            sizes.retain(|&size| self.kernels_of(size).next().is_some());
        }
        if self.functions.iter().all(Function::is_kernel) {
            return Ok(());
        }
        for &size in &sizes {
            let indexes: Vec<_> = match sizes[..] {
                [_] => (0..self.functions.len()).collect(),
                _ => {
                    self.reach(self.kernels_of(size))?.functions.iter().map(|it| it.index).collect()
                }
            };
            for index in indexes {
                self.functions[index].wave_size.get_or_insert(size);
            }
        }
        Ok(())
    }

    fn kernels_of(&self, size: WaveSize) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(move |it| it.is_kernel() && it.wave_size == Some(size))
    }

    pub(crate) fn processor(&self) -> &'static Processor {
        self.processor
    }

    /// The instructions of its processor.
    pub fn instruction_set(&self) -> InstructionSet {
        self.set
    }

    /// The kernels and the other functions, in the order of their code.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The function of one of the code object's kernels.
    pub fn function_of(&self, kernel: &Kernel) -> Result<&Function, ReadError> {
        let by_name = self.kernels_by_name.get_or_init(|| {
            let kernels = self.functions.iter().filter(|function| function.is_kernel());
            kernels.map(|function| (function.name.clone(), function.index)).collect()
        });
        match by_name.get(kernel.symbol()) {
            Some(&index) => Ok(&self.functions[index]),
            None => Err(damaged(format!("kernel {} has no code", kernel.name))),
        }
    }

    /// Reads the bytes of this one function.
    pub fn read<'a>(&'a self, function: &'a Function) -> Result<Body<'a>, ReadError> {
        let code = self.region.read(function.file_offset, function.size, "a function")?;
        let wave_size = function.wave_size.unwrap_or(self.processor.default_wave_size());
        Ok(Body { program: self, function, wave_size, code })
    }

    pub(super) fn function_at(&self, position: u64) -> Option<&Function> {
        let after = self.functions.partition_point(|function| function.position <= position);
        self.functions[..after].last().filter(|function| function.positions().contains(&position))
    }

    /// The labels that hand-written code has in `function`, with their addresses and in that order.
    pub fn labels(&self, function: &Function) -> impl Iterator<Item = (u64, &str)> {
        let Range { start, end } = function.positions();
        let [first, after] =
            [start, end].map(|at| self.labels.partition_point(|it| it.position < at));
        self.labels[first..after]
            .iter()
            .map(|label| (function.address_of(label.position), &*label.name))
    }

    /// Copies the code object into memory, and lets go of the input.
    pub(crate) fn load(&mut self) -> Result<(), ReadError> {
        let bytes = self.region.read(0, self.region.len(), "the code object")?.into_owned();
        self.region = Region::of_bytes(bytes);
        Ok(())
    }

    pub(super) fn image(&self) -> Image {
        Image::new(self.region.clone())
    }

    pub(super) fn links(&self) -> Result<&Links, ReadError> {
        self.links.get_or_init(|| self.image().links()).as_ref().map_err(Clone::clone)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("set", &self.set)
            .field("functions", &self.functions.len())
            .finish_non_exhaustive()
    }
}
