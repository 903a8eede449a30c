//! Machine code as JSON.
//!
//! Instructions are written by hand, since serde would spend ten times as long on them. The types
//! here give their schemas, and a test holds the output to those.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::branches::Decoded;
use super::{Page, Subject};
use crate::code::{Function, JumpTarget, NONE, SourceLine};
use crate::code_object::demangle;
use crate::isa::{Target, WaveSize};
use crate::scan::{Place, Summary};
use crate::text::count;

/// The JSON of `disasm`.
#[derive(Serialize, JsonSchema)]
pub struct FunctionList {
    functions: Vec<FunctionRecord>,
    #[serde(flatten)]
    summary: Summary,
}

/// A kernel, or a function that kernels call, with its code.
#[derive(Serialize, JsonSchema)]
pub struct FunctionRecord {
    #[serde(flatten)]
    head: FunctionHead,
    instructions: Vec<DecodedInstruction>,
}

/// A kernel, or a function that kernels call, apart from its code.
#[derive(Serialize, JsonSchema)]
pub struct FunctionHead {
    #[serde(flatten)]
    place: Place,
    /// The mangled name. Where that was stripped, `sub_` and the address in hexadecimal.
    name: String,
    /// The name for people, without the return type and parameters.
    demangled_name: String,
    /// What its code object is for.
    target: Target,
    /// Whether it can be launched.
    is_kernel: bool,
    /// That of its first instruction; in an unlinked object, the offset in its section.
    address: u64,
    /// The length of its code.
    bytes: u64,
    /// Null if no kernel tells; the code is then read for the processor's default.
    wave_size: Option<WaveSize>,
}

/// One line of `disasm --format jsonl`.
#[derive(Serialize, JsonSchema)]
pub struct InstructionLine {
    #[serde(flatten)]
    owner: Owner,
    #[serde(flatten)]
    instruction: DecodedInstruction,
}

#[derive(Serialize, JsonSchema)]
struct Owner {
    #[serde(flatten)]
    place: Place,
    /// The mangled name of its function.
    function: String,
    /// What its code object is for.
    target: Target,
}

/// One instruction, or a word of data where the code is not valid.
#[derive(Serialize, JsonSchema)]
struct DecodedInstruction {
    /// Where it starts, as llvm-objdump gives it.
    address: u64,
    /// Its length.
    bytes: u8,
    /// As LLVM 22 prints it.
    text: String,
    /// The address that it jumps to or calls, if it does and that is known.
    branch_target: Option<u64>,
    /// The mangled name of the function that it calls or jumps to, if it does and that is known.
    callee: Option<Arc<str>>,
    /// Its line, and then those of the calls that it is inlined with; null if it has none.
    source: Option<Vec<SourceLine>>,
}

impl FunctionHead {
    pub(super) fn new(subject: &Subject, function: &Function) -> Self {
        Self {
            place: subject.place.clone(),
            name: function.name.clone(),
            demangled_name: demangle(&function.name).name().into(),
            target: subject.target,
            is_kernel: function.is_kernel(),
            address: function.address,
            bytes: function.size,
            wave_size: function.wave_size,
        }
    }
}

impl fmt::Display for FunctionHead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAME_WIDTH: usize = 60;
        let name = demangle(&self.name).shortened(NAME_WIDTH);
        write!(f, "{name} for {}, {}", self.target, count(self.bytes, "byte"))
    }
}

fn text_of(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types have only text as keys")
}

/// An object without its closing brace, and ready for more fields.
fn opened(fields: &impl Serialize) -> String {
    let mut text = text_of(fields);
    text.pop();
    text + ","
}

/// An element of the list of functions, with the comma that comes before it.
pub fn write_function(page: &mut Page<'_>, subject: &Subject, code: &Decoded<'_>) {
    page.fixed(b",\n");
    page.text(opened(&FunctionHead::new(subject, code.function)));
    page.fixed(br#""instructions":["#);
    write_instructions(page, subject, code, "\n{", ",\n{");
    page.fixed(b"]}");
}

pub fn write_lines(page: &mut Page<'_>, subject: &Subject, code: &Decoded<'_>) {
    let (place, function) = (subject.place.clone(), code.function.name.clone());
    let start = opened(&Owner { place, function, target: subject.target });
    write_instructions(page, subject, code, &start, &format!("\n{start}"));
    page.put(b"\n", usize::from(!code.instructions.is_empty()));
}

/// The fields of each instruction and a closing brace, after `first_start` or else `later_start`.
fn write_instructions(
    page: &mut Page<'_>,
    subject: &Subject,
    code: &Decoded<'_>,
    first_start: &str,
    later_start: &str,
) {
    let source = subject.sources.as_ref().map(|sources| sources.json(code.function));
    let mut start = first_start;
    for (instruction, target) in code.iter() {
        page.text(std::mem::replace(&mut start, later_start));
        page.fixed(br#""address":"#);
        page.decimal(instruction.address());
        page.fixed(br#","bytes":"#);
        page.decimal(instruction.length() as u64);
        page.fixed(br#","text":""#);
        // Only a swizzle's pattern has anything to escape.
        if page.instruction(instruction, |text| if text.contains(&b'"') { 0 } else { text.len() })
            == 0
        {
            page.text(instruction.to_string().replace('"', "\\\""));
        }
        match target {
            None => page.fixed(br#"","branch_target":null,"callee":null,"source":"#),
            Some(target) => write_target(page, target),
        }
        let origin =
            source.as_ref().map(|source| (source, source.origins.at(instruction.address())));
        match origin.filter(|(_, origin)| origin.line != NONE) {
            Some((source, origin)) => {
                page.fixed(b"[");
                source.write(page, origin);
                page.fixed(b"]");
            }
            None => page.fixed(b"null"),
        }
        page.fixed(b"}");
    }
}

fn write_target(page: &mut Page<'_>, target: &JumpTarget<'_>) {
    let (address, callee) = match target {
        JumpTarget::Within(address) => (Some(*address), None),
        JumpTarget::Function(callee, address) => (Some(*address), Some(&callee.name)),
        JumpTarget::Undefined(symbol) => (None, Some(symbol)),
        JumpTarget::Unknown => (None, None),
    };
    page.fixed(br#"","branch_target":"#);
    match address {
        Some(address) => page.decimal(address),
        None => page.fixed(b"null"),
    }
    page.fixed(br#","callee":"#);
    match callee {
        Some(name) => page.text(text_of(name)),
        None => page.fixed(b"null"),
    }
    page.fixed(br#","source":"#);
}
