//! The labels of a spriteset as a C header.

use std::{collections::BTreeMap, path::Path};

use crate::formats::{
    ContentKind, FileError, Format, WriteJob, WriteOutput,
    export::{file_stem, ok_if_no_errors},
};

pub struct Header;

fn to_c_identifier(text: &str) -> String {
    text.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

impl Format for Header {
    fn id(&self) -> &str {
        "c-header"
    }

    fn name(&self) -> &str {
        "C header"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Tileset { vec!["h"] } else { vec![] }
    }

    fn can_replace(&self, _path: &Path, existing: &[u8], _job: &WriteJob) -> bool {
        let text = String::from_utf8_lossy(existing);
        let is_label = |line: &&str| line.starts_with("#define SPRITE_") || line.starts_with("#define ANIM_");
        let directives =
            text.lines().filter(|line| !is_label(line)).map(|line| line.split(' ').next().unwrap_or_default());
        directives.eq(["#ifndef", "#define", "#endif"])
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        let spriteset = super::build_spriteset(job)?;
        let stem = to_c_identifier(&file_stem(job.path)).to_uppercase();
        let guard = if stem.starts_with(|first: char| first.is_ascii_digit()) {
            format!("H_{stem}_H")
        } else {
            format!("{stem}_H")
        };
        let sprites = spriteset.sprites.values().enumerate().map(|(index, sprite)| ("SPRITE", index, &sprite.label));
        let animations =
            spriteset.animations.iter().enumerate().map(|(index, animation)| ("ANIM", index, &animation.label));

        let mut text = format!("#ifndef {guard}\n#define {guard}\n");
        let mut definitions = BTreeMap::from([(guard, vec!["the include guard".to_owned()])]);
        for (prefix, index, label) in sprites.chain(animations).filter(|(_, _, label)| !label.is_empty()) {
            let name = format!("{prefix}_{}", to_c_identifier(label));
            text.push_str(&format!("#define {name} {index}\n"));
            definitions.entry(name).or_default().push(format!("{label:?} (number {index})"));
        }
        let collisions = definitions.into_iter().filter(|(_, definitions)| definitions.len() > 1);
        let collisions =
            collisions.map(|(name, definitions)| format!("{name} would be defined for {}", definitions.join(" and ")));
        let text = ok_if_no_errors(text + "#endif\n", collisions.collect())
            .map_err(|rejection| job.rejection_error(rejection.reasons))?;
        Ok(WriteOutput { bytes: text.into_bytes(), ..WriteOutput::default() })
    }
}
