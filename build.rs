//! Lists the files of the sample game, so that they are embedded in the program.

use std::{error::Error, fmt::Write, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=assets/sample");
    let root = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("assets/sample");
    let (mut pending, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        match path.read_dir() {
            Ok(entries) => pending.extend(entries.flatten().map(|entry| entry.path())),
            Err(_) => files.push(path),
        }
    }
    files.sort();
    let mut list = String::from("&[");
    for file in &files {
        // No absolute paths, so the list stays valid if the checkout moves.
        let name = file.strip_prefix(&root)?;
        write!(
            list,
            r#"({name:?}, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/sample/", {name:?}))),"#
        )?;
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("sample_files.rs"), list + "]")?)
}
