//! Formats registered at run time, and file systems other than the disk.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use tilewright::formats::{
    Cause, ContentKind, DuplicateFormatError, FileError, FileSystem, Format, FormatRegistry, Loader, WriteJob,
    WriteOutput, to_absolute_path,
};

use crate::common::*;

/// The example in ARCHITECTURE.md.
pub struct Names;

impl Format for Names {
    fn id(&self) -> &str {
        "names"
    }

    fn name(&self) -> &str {
        "Layer names"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Map { vec!["names"] } else { vec![] }
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        let lines = job.require_map()?.all_layers().map(|layer| format!("{:?}\n", layer.name));
        Ok(WriteOutput { bytes: lines.collect::<String>().into(), ..WriteOutput::default() })
    }
}

struct MemoryFileSystem(BTreeMap<PathBuf, Vec<u8>>);

impl FileSystem for MemoryFileSystem {
    fn read(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        self.0.get(path).cloned().ok_or_else(|| FileError::new(path, Cause::Read(io::ErrorKind::NotFound.into())))
    }

    fn exists(&self, path: &Path) -> bool {
        self.0.keys().any(|file| file.starts_with(path))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }
}

#[test]
fn registry_rejects_a_duplicate_id_and_does_not_open_exports() {
    let mut formats = FormatRegistry::default();
    assert_eq!(formats.register(Arc::new(Names)), Ok(()));
    assert_eq!(formats.register(Arc::new(Names)), Err(DuplicateFormatError { id: "names".into() }));
    let error = Loader::with_formats(&formats).open_bytes(Vec::new(), Path::new("/a.names")).err().unwrap();
    assert_eq!(error.cause.to_string(), "Layer names is an export-only format, and cannot be opened");
    assert!(FormatRegistry::default().find_by_extension("names", ContentKind::Map).is_none());
}

#[test]
fn loader_reads_a_tileset_and_its_image_from_memory() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| to_absolute_path(&directory.path().join(name));
    let map = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
        <tileset firstgid="1" source="art/ground.tsx"/></map>"#;
    let tileset = r#"<tileset name="Ground" tilewidth="8" tileheight="8"><image source="ground.png"/></tileset>"#;
    let mut png = io::Cursor::new(Vec::new());
    image::RgbaImage::new(24, 16).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let files = [("a.tmx", map.into()), ("art/ground.tsx", tileset.into()), ("art/ground.png", png.into_inner())];
    let file_system = MemoryFileSystem(files.into_iter().map(|(name, bytes)| (path(name), bytes)).collect());

    let loaded = Loader::new(&FormatRegistry::default(), Arc::new(file_system)).open(&path("a.tmx")).unwrap();

    assert!(loaded.warnings.is_empty(), "{:?}", loaded.warnings);
    let tileset = &clone_map(&loaded.source_document).tilesets[0].tileset;
    assert_eq!((tileset.name.as_str(), tileset.tile_count()), ("Ground", 6));
}
