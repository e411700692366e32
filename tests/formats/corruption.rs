//! Truncated or corrupted files produce an error or a map, never a panic.

use tilewright::formats::{Loader, WriteJob};

use crate::{common::*, ldtk::PROJECT, support::*};

const SAMPLES: [&str; 6] = ["cave.ini", "town.map3", "stage.level", "odd.db", "hero.spriteset", "world.ldtk"];

#[test]
fn truncated_file_error_has_location() {
    let cases = Cases::new();
    cases.write("world.ldtk", PROJECT);
    for name in SAMPLES {
        let original = read_bytes(&cases.path(name));
        // A config truncated between two statements is still valid, so truncate it inside a block.
        let block_offset = original.windows(3).position(|bytes| bytes == b"zz ").filter(|_| name == "cave.ini");
        cases.write(name, &original[..block_offset.unwrap_or(original.len() * 3 / 5)]);
        let error = cases.load_error(name);
        assert!(error.contains(name) && (error.contains(", line ") || error.contains("table")), "{error}");
    }
}

#[test]
fn corrupted_file_does_not_panic_on_read_or_write() {
    let (cases, mut rng) = (Cases::new(), fastrand::Rng::with_seed(4));
    cases.write("world.ldtk", PROJECT);
    let mut rejected_count = 0;
    for name in SAMPLES {
        let (path, original) = (cases.path(name), read_bytes(&cases.path(name)));
        for _ in 0..150 {
            let (mut corrupted, offset) = (original.clone(), rng.usize(..original.len()));
            match rng.choice(["9", "-", "\"", "#", "@", "[", "\n", "\0", "99999", "é", ""]).unwrap() {
                "" => corrupted.truncate(offset),
                replacement => drop(corrupted.splice(offset..=offset, replacement.bytes())),
            }
            match Loader::default().open_bytes(corrupted, &path).map(|loaded| loaded.source_document) {
                Ok(source_document) => {
                    let job = WriteJob {
                        path: &path,
                        content: &source_document.content,
                        source_document: Some(&source_document),
                        cache: &Default::default(),
                    };
                    source_document.format.write(&job).err().iter().for_each(|error| assert_eq!(error.file, path));
                }
                Err(_) => rejected_count += 1,
            }
        }
    }
    assert!(rejected_count > 200, "{rejected_count}");
}
