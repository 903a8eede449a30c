//! An opcode's operands and modifiers, in words for people.

use super::shape::{Form, Kind, Operand, name_of};

pub fn operands(form: &Form, mnemonic: &str) -> String {
    let text = form.operands.iter().map(operand).collect::<Vec<_>>().join(", ");
    // LLVM prints the constant accumulator of gfx11's WMMA as a double, which it is not.
    match mnemonic.strip_prefix("v_wmma_").and_then(|rest| rest.split('_').next()) {
        Some(result) => text.replace("|f64", &format!("|{}", result.replace("i32", "b32"))),
        None => text,
    }
}

pub fn modifiers(form: &Form) -> String {
    form.modifiers.iter().map(|entry| name_of(entry)).collect::<Vec<_>>().join(" ")
}

fn operand(operand: &Operand) -> String {
    let register = match &operand.kind {
        Kind::Off => return "addr: v|off".into(),
        Kind::Vcc { .. } => return "vcc".into(),
        Kind::Immediate { syntax } => {
            let is_number = ["hex", "signed-hex", "small", "nonzero"].contains(syntax);
            return format!("{}: {}", operand.name, if is_number { "number" } else { syntax });
        }
        Kind::Register(register) => register,
    };
    let mut files: Vec<_> = register.files.chars().collect();
    if register.has("acc") {
        files.insert(1, 'a');
    }
    let choice = |file: char| match register.bits {
        None => "mask".into(),
        Some(16) if file == 'v' => "v.l|v.h".into(),
        Some(..=32) => file.to_string(),
        Some(bits) => format!("{file}[{}]", bits / 32),
    };
    let mut choices: Vec<_> = files.into_iter().map(choice).collect();
    choices.extend(register.number_type.map(String::from));
    format!("{}: {}", operand.name, choices.join("|"))
}
