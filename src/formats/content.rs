//! The documents that files contain.

use std::sync::Arc;

use crate::model::{Map, Template, Tileset};

/// The document that a file contains.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Map(Arc<Map>),
    Tileset(Arc<Tileset>),
    Template(Arc<Template>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, serde::Serialize, serde::Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum ContentKind {
    Map,
    Tileset,
    Template,
}

impl Content {
    pub fn kind(&self) -> ContentKind {
        match self {
            Self::Map(_) => ContentKind::Map,
            Self::Tileset(_) => ContentKind::Tileset,
            Self::Template(_) => ContentKind::Template,
        }
    }

    pub fn map(&self) -> Option<&Arc<Map>> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }
}
