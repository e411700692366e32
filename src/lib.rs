//! Tilewright, a tile-map editor. The modules are layered without cycles; see ARCHITECTURE.md.
//!
//! Loading, editing and saving a map changes only the edited part of its file:
//!
//! ```
//! use std::sync::Arc;
//!
//! use tilewright::{
//!     formats::{Content, Loader, WriteJob},
//!     model::Map,
//!     project::{SerializeOptions, serialize_content},
//! };
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path().join("cave.tmx");
//! let text = r#"<map orientation="orthogonal" class="cave" width="4" height="4" tilewidth="8" tileheight="8"/>"#;
//! std::fs::write(&path, text)?;
//!
//! let source = Loader::default().open(&path)?.source_document;
//! let mut map = Map::clone(source.content.map().ok_or("expected a map")?);
//! map.class = "dungeon".into();
//!
//! let content = Content::Map(Arc::new(map));
//! let job = WriteJob { path: &path, content: &content, source_document: Some(&source), cache: &Default::default() };
//! let pending = serialize_content(&*source.format, job, SerializeOptions::default())?;
//! assert!(pending.output.losses.is_empty());
//! pending.check(|_| false)?.commit()?;
//!
//! assert_eq!(std::fs::read_to_string(&path)?, text.replace("cave", "dungeon"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod cli;
pub mod edit;
pub mod editor;
pub mod formats;
pub mod images;
pub mod model;
pub mod project;
pub mod render;
mod threads;
#[cfg(feature = "gui")]
pub mod ui;
