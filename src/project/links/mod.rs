//! Every exit of a project, with its resolved destination.

pub(super) mod exits;
pub(super) mod flag_tree;
pub(super) mod footprint;
pub(super) mod link_editing;
pub(super) mod link_inference;
pub(super) mod map_names;
pub(super) mod walker;
pub(super) mod walls;

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Arrival, Exit, FilePart, FileSummary, Location, Project, Spawn, index::file_lookup::PathResolver};
use crate::model::WorldPos;
use map_names::{MapNameStyle, MapResolver};

#[derive(Clone, Debug, PartialEq)]
pub enum ResolvedArrival {
    /// The exit specifies no arrival, or its map cannot be read.
    Unknown,
    Spawn(Spawn),
    Cell(WorldPos),
    /// The map, or the spawn or cell in it, does not exist.
    Missing,
}

impl ResolvedArrival {
    fn resolve(exit: &Exit, target: &FileSummary) -> Self {
        let Some(map) = target.map() else { return Self::Missing };
        match &exit.arrival {
            Arrival::Unspecified => Self::Unknown,
            Arrival::Named(name) => {
                let spawn = target.find_spawn(name, exit.rule.spawn_class());
                spawn.cloned().map_or(Self::Missing, Self::Spawn)
            }
            Arrival::Cell(cell) if target.cell_bounds.contains(*cell) => Self::Cell(map.grid.cell_center(*cell)),
            Arrival::Cell(_) => Self::Missing,
        }
    }

    pub fn position(&self) -> Option<WorldPos> {
        match self {
            Self::Spawn(spawn) => Some(spawn.position),
            Self::Cell(position) => Some(*position),
            Self::Unknown | Self::Missing => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub source: PathBuf,
    pub exit: Exit,
    /// `None` when there is no such map.
    pub map: Option<PathBuf>,
    pub resolved_arrival: ResolvedArrival,
    /// The style of the map's name, if the exit names it with a string.
    pub name_style: Option<MapNameStyle>,
    pub has_wrong_case: bool,
}

impl Link {
    pub(super) fn resolve(project: &Project, map_resolver: &MapResolver, source: &Path, exit: &Exit) -> Self {
        let resolved_map = map_resolver.resolve(source, &exit.map);
        let resolved_arrival = match &resolved_map {
            None => ResolvedArrival::Missing,
            Some(resolved_map) => project
                .summary(&resolved_map.path)
                .map_or(ResolvedArrival::Unknown, |target| ResolvedArrival::resolve(exit, target)),
        };
        Self {
            source: source.to_owned(),
            exit: exit.clone(),
            resolved_arrival,
            has_wrong_case: resolved_map.as_ref().is_some_and(|resolved_map| resolved_map.has_wrong_case),
            name_style: resolved_map.as_ref().and_then(|resolved_map| resolved_map.name_style.clone()),
            map: resolved_map.map(|resolved_map| resolved_map.path),
        }
    }

    pub fn location(&self) -> Location {
        Location { file: self.source.clone(), part: FilePart::Object(self.exit.location) }
    }
}

#[derive(Default)]
pub struct Links {
    all: Vec<Link>,
    outgoing: FxHashMap<PathBuf, Range<usize>>,
    incoming: FxHashMap<PathBuf, Vec<usize>>,
}

impl Links {
    pub(super) fn resolve(project: &Project, path_resolver: &PathResolver) -> Self {
        let map_resolver = MapResolver::new(project, path_resolver);
        let exits: Vec<_> =
            project.maps().flat_map(|(path, summary)| summary.exits.iter().map(move |exit| (path, exit))).collect();
        let resolved_links =
            exits.into_par_iter().map(|(path, exit)| Link::resolve(project, &map_resolver, path, exit)).collect();
        let mut links = Self { all: resolved_links, ..Self::default() };
        for (index, link) in links.all.iter().enumerate() {
            links.outgoing.entry(link.source.clone()).or_insert(index..index).end = index + 1;
            if let Some(map) = link.map.clone().filter(|_| !link.exit.is_unlinked()) {
                links.incoming.entry(map).or_default().push(index);
            }
        }
        links
    }

    pub fn all(&self) -> &[Link] {
        &self.all
    }

    pub fn outgoing(&self, map: &Path) -> &[Link] {
        self.outgoing.get(map).map_or(&[], |range| &self.all[range.clone()])
    }

    pub fn find_by_exit(&self, map: &Path, exit: super::ObjectLocation) -> Option<&Link> {
        self.outgoing(map).iter().find(|link| link.exit.location == exit)
    }

    pub fn incoming(&self, map: &Path) -> impl Iterator<Item = &Link> + use<'_> {
        self.incoming.get(map).into_iter().flatten().map(|index| &self.all[*index])
    }

    /// The links that arrive at the spawns of this name.
    pub fn incoming_to_spawn<'a>(&'a self, map: &Path, name: &'a str) -> impl Iterator<Item = &'a Link> + use<'a> {
        self.incoming(map)
            .filter(move |link| matches!(&link.resolved_arrival, ResolvedArrival::Spawn(spawn) if spawn.name == name))
    }
}
