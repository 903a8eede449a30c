//! How many registers an image instruction's address takes, as its mnemonic spells out.

/// The coordinates and the gradients of each value of `dim`.
const DIMENSIONS: [(u32, u32); 8] =
    [(1, 2), (2, 4), (3, 6), (3, 4), (2, 2), (3, 4), (3, 4), (4, 4)];

/// The registers for each `dim`, and then for each with `a16`.
pub type Addresses = [u32; 2 * DIMENSIONS.len()];

/// Zeros for an instruction of another kind.
pub fn addresses(mnemonic: &str) -> Addresses {
    if !mnemonic.starts_with("image_") {
        return Addresses::default();
    }
    let count =
        |parts: &[&str]| mnemonic.split('_').filter(|part| parts.contains(part)).count() as u32;
    // An offset, a bias and a value to compare with take a register each.
    let extras = count(&["o", "b", "c"]);
    // A level of detail or a clamp is packed like a coordinate.
    let levels = count(&["l", "cl", "mip", "resinfo"]);
    let has_coordinates = count(&["resinfo"]) == 0;
    let (has_gradients, packs_gradients) = (count(&["d", "cd"]) > 0, count(&["g16"]) > 0);

    std::array::from_fn(|index| {
        let (coordinates, gradients) = DIMENSIONS[index % DIMENSIONS.len()];
        let coordinates = levels + if has_coordinates { coordinates } else { 0 };
        let is_a16 = index >= DIMENSIONS.len();
        let gradients = match (has_gradients, packs_gradients) {
            (false, _) => 0,
            (true, false) => gradients,
            // Those of each direction are packed apart from the other's.
            (true, true) => (gradients / 2).next_multiple_of(2),
        };
        extras + gradients + if is_a16 { coordinates.div_ceil(2) } else { coordinates }
    })
}
