//! The indexed data of one file: everything except its cells.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use super::references::{Reference, ReferenceRole, list_references};
use crate::{
    formats::Content,
    model::{CellGrid, CellRect, Gid, GidUsage, Map, WorldRect},
    project::{
        Config, Exit, FilePart, Problem, Spawn, check,
        links::{
            exits,
            walls::{Obstacles, Walls},
        },
        refactor::orx_paths,
    },
};

/// How often a map's tile layers use one tile.
#[derive(Clone, Copy, Debug)]
pub struct TileUsage {
    pub gid: Gid,
    pub count: u64,
    pub first_cell: FilePart,
}

pub struct FileSummary {
    /// A map's tile layers are empty here.
    pub content: Content,
    pub references: Vec<Reference>,
    pub exits: Vec<Exit>,
    pub spawns: Vec<Spawn>,
    /// Indexes into `spawns`, sorted by name, class and index.
    sorted_spawns: Vec<usize>,
    /// The same, sorted by name and index.
    spawns_by_name: Vec<usize>,
    pub tile_usages: Vec<TileUsage>,
    pub cell_bounds: CellRect,
    pub bounds: WorldRect,
    pub(in crate::project) walls: Option<Walls>,
    /// The problems that do not depend on other files.
    pub(in crate::project) problems: Vec<Problem>,
    /// The indexes of the exits that are unreachable from this map's spawns.
    pub(in crate::project) unreachable_exits: Vec<usize>,
}

/// Runs after every edit of an open map.
fn count_tile_usages(map: &Map) -> Vec<TileUsage> {
    let mut usages: BTreeMap<Gid, TileUsage> = BTreeMap::new();
    for (index, tiles) in map.all_layers().enumerate().filter_map(|(index, layer)| Some((index, layer.tiles()?))) {
        for GidUsage { gid, count, first_position: first } in tiles.cells.count_gid_usage() {
            usages.entry(gid).or_insert(TileUsage { gid, count: 0, first_cell: FilePart::Cell(index, first) }).count +=
                u64::from(count);
        }
    }
    usages.into_values().collect()
}

impl FileSummary {
    pub fn new(path: &Path, content: &Content, config: &Config) -> Self {
        let mut summary = Self {
            content: content.clone(),
            references: list_references(path, content, config),
            exits: Vec::new(),
            spawns: Vec::new(),
            sorted_spawns: Vec::new(),
            spawns_by_name: Vec::new(),
            tile_usages: Vec::new(),
            cell_bounds: CellRect::zero(),
            bounds: WorldRect::zero(),
            walls: None,
            problems: Vec::new(),
            unreachable_exits: Vec::new(),
        };
        if let Content::Map(map) = content {
            summary.exits = exits::list_exits(config, map);
            summary.spawns = exits::list_spawns(config, map);
            let spawns = &summary.spawns;
            summary.spawns_by_name = (0..spawns.len()).collect();
            summary.spawns_by_name.sort_by_key(|index| &spawns[*index].name);
            summary.sorted_spawns = summary.spawns_by_name.clone();
            summary.sorted_spawns.sort_by_key(|index| (&spawns[*index].name, &spawns[*index].class));
            summary.tile_usages = count_tile_usages(map);
            summary.cell_bounds = map.cell_bounds();
            summary.bounds = map.grid.rect_bounds(summary.cell_bounds);
            if config.settings().solid.is_set() {
                match Walls::new(&Obstacles { map, config }) {
                    Ok(walls) => summary.walls = Some(walls),
                    Err(error) => summary.problems.extend(check::report_unchecked_walls(path, &error)),
                }
            }
            summary.unreachable_exits = check::find_unreachable_exits(&summary, &[]);
        }
        if orx_paths::is_orx_file(path) {
            let includes = orx_paths::list_includes(path).into_iter();
            summary.references.extend(includes.map(|target| Reference {
                target,
                role: ReferenceRole::Include,
                part: FilePart::File,
            }));
        }
        summary.problems.extend(check::check_single_file(path, &summary, config));
        if let Content::Map(map) = &mut summary.content {
            Arc::make_mut(map).edit_layers(|layer| {
                if let Some(tiles) = layer.tiles_mut() {
                    tiles.cells = CellGrid::default();
                }
            });
        }
        summary
    }

    /// The first spawn called `name`, of the class `class` if one is given.
    pub fn find_spawn(&self, name: &str, class: Option<&str>) -> Option<&Spawn> {
        let order = if class.is_some() { &self.sorted_spawns } else { &self.spawns_by_name };
        let key = |index: usize| (self.spawns[index].name.as_str(), class.map(|_| self.spawns[index].class.as_str()));
        let index = *order.get(order.partition_point(|index| key(*index) < (name, class)))?;
        (key(index) == (name, class)).then(|| &self.spawns[index])
    }

    pub fn map(&self) -> Option<&Arc<Map>> {
        self.content.map()
    }
}
