//! A program whose GPU part is optional. A real one would pass the bundle to `hipModuleLoadData`.

#[cfg(gpu)]
const BUNDLE: Option<&[u8]> = Some(include_bytes!(concat!(env!("OUT_DIR"), "/scale.hipfb")));
#[cfg(not(gpu))]
const BUNDLE: Option<&[u8]> = None;

fn main() {
    match BUNDLE {
        Some(bundle) => println!("built with {} bytes of GPU code", bundle.len()),
        None => println!("built for the CPU alone"),
    }
}
