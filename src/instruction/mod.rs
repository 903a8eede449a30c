//! Which instructions each processor has, and a decoder for their machine code.
//!
//! There are three layers over one table. A [`Decoder`] turns bytes into [`Instruction`]s and
//! allocates nothing. An instruction works out its operands, registers and control flow when asked.
//! Its text, which equals that of LLVM 22, is a step of its own.
//!
//! ```
//! use isa_info::instruction::{Decoder, Flow, InstructionSet, Modifier};
//!
//! let gfx942 = isa_info::processor("gfx942")?;
//! let set = InstructionSet::of(gfx942).expect("LLVM 22 knows gfx942");
//! let code = [0xd86c_0010_u32, 0x0100_0002, 0xbf82_fffd].map(u32::to_le_bytes).concat();
//! let mut decoder = Decoder::new(set, gfx942.default_wave_size(), 0x1000, &code);
//!
//! let load = decoder.next().unwrap();
//! assert_eq!(load.to_string(), "ds_read_b32 v1, v2 offset:16");
//! assert_eq!(load.modifier(Modifier::Offset), Some(16));
//! assert_eq!(load.writes().map(|register| register.to_string()).collect::<Vec<_>>(), ["v1"]);
//!
//! let branch = decoder.next().unwrap();
//! assert_eq!((branch.flow(), branch.branch_target()), (Flow::Jump, Some(0x1000)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | list or look up a processor's instructions | [`InstructionSet`], [`Opcode`] |
//! | decode | [`Decoder`] |
//! | follow values and registers | [`Instruction::operands`], [`Instruction::registers`] |
//! | follow control flow | [`Instruction::flow`], [`Instruction::branch_target`] |
//! | see what is loaded and stored | [`Instruction::memory`] |
//! | print | [`Instruction::write_text`], [`Instruction::write_styled`], or `Display` |
//! | tell whether code would run on another processor | [`Instruction::mismatch_on`] |
//! | find where a function ends | [`Decoder::without_padding`] |

mod constant;
mod decoded;
mod decoder;
mod filter;
mod flow;
mod image;
mod matrix;
mod memory;
mod mismatch;
mod modifier;
mod opcode;
mod operand;
mod padding;
mod register;
mod renames;
pub(crate) mod search;
mod set;
mod table;
mod text;
mod usage;
mod validity;

pub use decoded::Instruction;
pub use decoder::Decoder;
pub use filter::UnknownInstruction;
pub(crate) use filter::{InstructionFilter, Matcher};
pub use flow::Flow;
pub use matrix::MatrixOperation;
pub use memory::{AddressSpace, MemoryAccess, MemoryOperation};
pub use mismatch::Mismatch;
pub use modifier::Modifier;
pub use opcode::{Encoding, InstructionClass, Opcode};
pub use operand::{Access, Operand, OperandRole, OperandValue};
pub use register::{Half, Register, RegisterFile, RegisterRange, SpecialRegister};
pub use set::InstructionSet;
pub use text::{TextBuffer, TextKind, TextSink};
pub(crate) use text::{TextCache, hex_digits, small_digits};
