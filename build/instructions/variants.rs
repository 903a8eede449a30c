//! Applies `variants.txt`: makes a form of its own for each value of the fields that change an
//! instruction's operands, so that the decoder needs no rules.

use super::layout::Layout;
use super::rows::{Result, Word, number, split};
use super::rules::Rule;
use super::shape::{Form, Kind};

pub struct Variant {
    pub form: Form,
    /// A later variant takes the other values of one of this one's fields, and must not be given
    /// a word with this value.
    pub is_conclusive: bool,
}

struct Condition<'a> {
    values: Vec<(Word, u32)>,
    changes: &'a [Word],
}

/// A value for each field, where `None` is any that no rule names.
type Choice = Vec<(Word, Option<u32>)>;

/// The variants, in the order in which the decoder must try them.
pub fn expand(form: &Form, layout: &Layout, rules: &[&Rule]) -> Result<Vec<Variant>> {
    let conditions = conditions(form, layout, rules)?;
    let mut variants = Vec::new();
    for choice in choices(&conditions, layout)? {
        let Some(changed) = changed(form, layout, &conditions, &choice)? else { continue };
        let mut fixed = Some(changed.fixed);
        let mut is_conclusive = false;
        for (name, value) in choice {
            if let Some(value) = value {
                let bits = &layout.field(name)?.bits;
                // What the form says of these bits holds even where they are an operand's now.
                let is_possible = form.fixed.and(bits.holding(value)).is_some();
                fixed = fixed.and_then(|all| all.and(bits.holding(value))).filter(|_| is_possible);
                is_conclusive |= bits.0.len() > 1;
            }
        }
        for &value in &layout.when_values {
            if let Some(fixed) = fixed.and_then(|all| all.and(layout.when.holding(value))) {
                variants.push(Variant { form: Form { fixed, ..changed.clone() }, is_conclusive });
            }
        }
    }
    Ok(variants)
}

/// The rules whose fields the layout has and whose changes would do something.
fn conditions<'a>(form: &Form, layout: &Layout, rules: &[&'a Rule]) -> Result<Vec<Condition<'a>>> {
    let mut conditions = Vec::new();
    for rule in rules {
        let (when, changes) = rule.words.split_first().ok_or("a variant has no condition")?;
        let mut values = Vec::new();
        for test in when.split(',') {
            let (name, value) = split(test, '=')?;
            values.push((name, number(value)?));
        }
        let has_fields = values.iter().all(|(name, _)| layout.find(name).is_some());
        if has_fields && changes.iter().any(|change| form.is_affected_by(change)) {
            conditions.push(Condition { values, changes });
        }
    }
    Ok(conditions)
}

/// Every combination of values. The first field changes fastest, and `None` comes last.
fn choices(conditions: &[Condition], layout: &Layout) -> Result<Vec<Choice>> {
    let named: Vec<_> = conditions.iter().flat_map(|condition| &condition.values).collect();
    let mut choices = vec![Choice::new()];
    for &&(name, _) in &named {
        if choices[0].iter().any(|&(chosen, _)| chosen == name) {
            continue;
        }
        let mut values = vec![Some(0), Some(1)];
        if layout.field(name)?.bits.0.len() > 1 {
            values = named.iter().filter(|test| test.0 == name).map(|test| Some(test.1)).collect();
            values.dedup();
            values.push(None);
        }
        let mut longer = Vec::new();
        for value in values {
            longer.extend(choices.iter().map(|choice| [choice, &[(name, value)][..]].concat()));
        }
        choices = longer;
    }
    Ok(choices)
}

/// The form under one choice of values, unless there is no such instruction.
fn changed(
    form: &Form,
    layout: &Layout,
    conditions: &[Condition],
    choice: &Choice,
) -> Result<Option<Form>> {
    let acc_bits = register_bits(form, layout, true);
    let mut form = form.clone();
    for condition in conditions {
        if condition.values.iter().all(|&(name, value)| choice.contains(&(name, Some(value)))) {
            if condition.changes == ["invalid"] {
                return Ok(None);
            }
            condition.changes.iter().try_for_each(|change| form.change(change, layout))?;
        }
    }
    // The bit for AGPRs must be zero where no operand is left to have it. And a field that had to be
    // zero while it was unused is free once a register is in it.
    form.fixed.bits |= acc_bits;
    let in_use = register_bits(&form, layout, false) | register_bits(&form, layout, true);
    form.fixed = form.fixed.without(in_use);
    Ok(Some(form))
}

/// The bits of the form's register numbers, or else of their `acc` flags.
fn register_bits(form: &Form, layout: &Layout, of_acc: bool) -> u128 {
    let mut bits = 0;
    for operand in &form.operands {
        let field = match &operand.kind {
            Kind::Register(_) if !of_acc => layout.find(operand.name),
            Kind::Register(register) if register.has("acc") => {
                layout.find(&format!("{}.acc", operand.name))
            }
            _ => None,
        };
        bits |= field.map_or(0, |field| field.bits.mask());
    }
    bits
}
