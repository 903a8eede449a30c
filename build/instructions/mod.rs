//! Compiles `data/instructions` into the tables that `src/instruction/table.rs` describes.
//!
//! The tables hold indexes and no pointers, so that a program has nothing to relocate when it
//! starts. The large regular ones are written as bytes, which cost the compiler nothing.

mod bits;
mod checks;
mod descriptions;
mod dispatch;
mod facts;
mod forms;
mod images;
mod layout;
mod matrix;
mod modifiers;
mod names;
mod opcodes;
mod output;
mod pages;
mod rules;
mod scalars;
mod set_records;
mod shape;
mod slots;
mod spellings;
mod variants;

use std::path::Path;

use forms::Forms;
use layout::Layouts;
use opcodes::Opcodes;
use output::Output;
use rows::{Folder, Result};
use sets::Sets;

use super::shared::{self, rows, sets};

/// Writes `instructions.rs` and what it includes to `out_dir`. `read` supplies the files of `data`.
pub fn compile(read: &dyn Fn(&str) -> std::io::Result<String>, out_dir: &Path) -> Result<()> {
    let folder = Folder(read);
    let mut output = Output::default();
    let sets = Sets::read(folder)?;
    let layouts = Layouts::read(folder, &sets)?;
    let names = names::Names::read(folder, &sets)?;
    let scalars = scalars::Tables::read(folder, &sets)?;

    let mut forms = Forms::new(folder, &sets, pages::Pages::new(&scalars.distinct, &names))?;
    let opcodes = Opcodes::read(folder, &sets, &layouts, &mut forms, &mut output)?;
    let routes = dispatch::write(&sets, &layouts, &opcodes, &mut output);
    spellings::write(folder, &sets, &opcodes, &mut output)?;
    opcodes.write(&mut output)?;
    forms.write(&mut output)?;

    let names = names.write(&mut output);
    scalars.write(&mut output);
    set_records::write(&sets, &routes, &names, &scalars.by_set, &mut output);
    output.save(out_dir)
}
