//! The oldest Tiled release that must read a file.

/// Parses from the values of `--export-version`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
pub enum CompatibilityVersion {
    #[strum(serialize = "1.8")]
    V1_8,
    #[strum(serialize = "1.9")]
    V1_9,
    #[default]
    #[strum(serialize = "1.10")]
    V1_10,
    #[strum(serialize = "latest")]
    Latest,
}

impl CompatibilityVersion {
    /// From a project's `compatibilityVersion`, such as 1090. An unknown number means the latest version, as in Tiled.
    pub fn from_project_number(number: u32) -> Self {
        match number {
            1080 => Self::V1_8,
            1090 => Self::V1_9,
            1100 => Self::V1_10,
            _ => Self::Latest,
        }
    }

    /// The `version` of a map or tileset.
    pub fn format_version(self) -> &'static str {
        if self == Self::Latest { "1.11" } else { self.into() }
    }

    /// The key that holds the class of an object or a tile.
    pub fn class_key(self) -> ClassKey {
        if self == Self::V1_9 { ClassKey::Class } else { ClassKey::Type }
    }
}

/// The key that holds the class of an object or a tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ClassKey {
    #[default]
    Type,
    /// Written only by Tiled 1.9.
    Class,
}
