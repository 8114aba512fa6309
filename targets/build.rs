//! Cargo does not know that the samples are embedded, and would miss one that is added or removed.

fn main() {
    println!("cargo::rerun-if-changed=samples");
}
