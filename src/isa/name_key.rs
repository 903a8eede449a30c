// The key under which a product is looked up. `build/database` includes this file too.

/// Words that vendors and drivers add to a name without telling products apart.
const FILLER: [&str; 13] = [
    "amd",
    "ati",
    "radeon",
    "instinct",
    "graphics",
    "tm",
    "r",
    "vf",
    "hf",
    "oam",
    "mxgpu",
    "series",
    "accelerator",
];

/// The bytes of `name` in lower case, without filler words, spaces or punctuation.
pub(crate) fn name_key(name: &str) -> impl Iterator<Item = u8> {
    name.split(|c: char| !c.is_alphanumeric() && c != '+')
        .filter(|word| !FILLER.iter().any(|filler| filler.eq_ignore_ascii_case(word)))
        .flat_map(|word| word.bytes().map(|byte| byte.to_ascii_lowercase()))
}
