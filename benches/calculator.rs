//! The calculator.

fn main() {
    divan::main();
}
