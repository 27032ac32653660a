//! Derives the version of the keys from everything that decides them, since a number kept by hand would be forgotten.

use xxhash_rust::xxh3::Xxh3;

fn main() {
    let mut hash = Xxh3::new();
    // The release stands for the dependencies, whose tables shape keys too.
    hash.update(env!("CARGO_PKG_VERSION").as_bytes());
    for folder in ["src", "data"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let entry = entry.expect("the crate's files can be listed");
            if entry.file_type().is_file() {
                hash.update(&std::fs::read(entry.path()).expect("the crate's files can be read"));
            }
        }
    }
    println!("cargo::rustc-env=KEYS_VERSION={:016x}", hash.digest());
}
