//! The fields that the decoder's quick path looks at: three in an instruction's first 8 bytes, and
//! one in its bytes 4 to 11.

use super::bits::Bits;

const EARLY_CHECKS: usize = 3;
const LATE_START: u32 = 32;
const WINDOW_BITS: u32 = 64;
const NONE: &str = "Check::NONE";

/// A field with values that are not always valid.
pub struct Check {
    pub field: Bits,
    pub scale: u32,
    /// The entry of its value 0 in `CONCERNS`.
    pub start: usize,
}

/// A `Checks` as source, unless the fields are too many or lie too far on.
pub fn source(mut checks: Vec<Check>) -> Option<String> {
    checks.sort_by_key(|check| check.field.0[0]);
    let late = match checks.pop_if(|check| check.field.0[0] >= LATE_START) {
        Some(check) => check.source(LATE_START)?,
        None => NONE.into(),
    };
    let mut early: Vec<_> = checks.iter().map(|check| check.source(0)).collect::<Option<_>>()?;
    if early.len() > EARLY_CHECKS {
        return None;
    }
    early.resize(EARLY_CHECKS, NONE.into());
    Some(format!("Checks {{ early: [{}], late: {late} }}", early.join(", ")))
}

impl Check {
    fn source(&self, window_start: u32) -> Option<String> {
        let (shift, width) = (self.field.0[0] - window_start, self.field.0.len() as u32);
        let rotation = (shift + WINDOW_BITS - self.scale.ilog2()) % WINDOW_BITS;
        let (mask, start) = (((1 << width) - 1) * self.scale, self.start);
        (shift + width <= WINDOW_BITS)
            .then(|| format!("Check {{ rotation: {rotation}, mask: {mask}, start: {start} }}"))
    }
}
