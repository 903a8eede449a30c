//! A code object's machine code: its functions, what they call, and where they come from.
//!
//! A [`Program`] lists the functions and reads nothing else until it is asked. A function's
//! [`Body`] gives its [instructions](crate::instruction) and its jumps.
//!
//! ```
//! use isa_info::code::Program;
//!
//! let inventory = isa_info::read("tests/fixtures/calls.co")?;
//! let object = &inventory.objects[0];
//! let program = Program::of(object)?;
//! let kernel = program.function_of(&object.code.kernels[0])?;
//!
//! let reach = program.reach([kernel])?;
//! let sources = program.source_map(&reach.functions)?.expect("it has line tables");
//! for function in reach.functions {
//!     for instruction in program.read(function)?.instructions() {
//!         println!("{instruction} {:?}", sources.at(function, instruction.address()));
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod jumps;
mod pointers;
mod program;
mod reach;
mod source;
mod users;

pub use body::Body;
pub use jumps::{FarJump, JumpTarget};
pub use program::{CodeError, Program};
pub use reach::Reach;
pub use source::SourceMap;
pub(crate) use source::{NONE, Origin, Origins};
pub(crate) use users::Users;

pub use crate::code_object::SourceLine;
pub use crate::code_object::functions::Function;
