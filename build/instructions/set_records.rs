//! Makes the `SetRecord`s.

use super::output::{Output, record};
use super::sets::Sets;

/// Takes, for each set, the source of the fields that other modules provide.
pub fn write(
    sets: &Sets,
    routes: &[String],
    names: &[String],
    scalars: &[usize],
    output: &mut Output,
) {
    let mut records = Vec::new();
    for (index, set) in sets.0.iter().enumerate() {
        let has_trait = |name| set.traits.contains(&name);
        let [narrow, wide] = set.lanes_for_each_size();
        records.push(record(
            "SetRecord",
            &[
                ("name", &output.text(set.name)),
                ("processor", &output.text(set.processors[0])),
                ("wave_sizes", &format!("[WaveSize::Wave{narrow}, WaveSize::Wave{wide}]")),
                ("routes", &routes[index]),
                ("names", &names[index]),
                ("scalars", &scalars[index]),
                ("packs_d16", &has_trait("packed-d16")),
                ("needs_even_vgprs", &has_trait("even-vgprs")),
                ("has_scalars_with_dpp", &has_trait("dpp-scalar")),
                ("vgprs", &if has_trait("1024-vgprs") { 1024 } else { 256 }),
            ],
        ));
    }
    output.array("SETS", "SetRecord", &records);
}
