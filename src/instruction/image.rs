//! How many registers the operands of an image instruction take, which its modifiers decide.

use super::{Instruction, Modifier};

impl Instruction {
    #[cold]
    pub(super) fn image_data_registers(&self, gathers: bool) -> u8 {
        let mask = self.modifier(Modifier::Dmask).unwrap_or(0);
        let channels = if gathers { 4 } else { mask.count_ones().max(1) as u8 };
        let is_packed = self.has(Modifier::D16) && self.set.record().packs_d16;
        let status = u8::from(self.has(Modifier::Tfe));
        status + if is_packed { channels.div_ceil(2) } else { channels }
    }

    /// Those in one field of the address, unless it has none. The last field takes all the rest.
    #[cold]
    pub(super) fn image_address_registers(
        &self,
        whole: &[u8; 16],
        index: u8,
        is_last: bool,
    ) -> Option<u8> {
        let (plain, packed) = whole.split_at(whole.len() / 2);
        let by_dimension = if self.has(Modifier::A16) { packed } else { plain };
        let dimension = self.modifier(Modifier::Dim).unwrap_or(0) as usize;
        match by_dimension[dimension].saturating_sub(index) {
            0 => None,
            left => Some(if is_last { left } else { 1 }),
        }
    }
}
