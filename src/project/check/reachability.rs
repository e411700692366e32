//! Spawns inside walls and unreachable exits. These checks run only if `[solid]` is set.

use std::path::Path;

use super::{Fix, Problem, ProblemCode};
use crate::{
    model::WorldPos,
    project::{
        Config, FilePart, FileSummary, Project, ResolvedArrival,
        links::{
            footprint::Footprint,
            walls::{Obstacles, WallsError},
        },
    },
};

/// An exit that spans more cells than this is assumed to be reachable.
const MAX_EXIT_CELLS: i64 = 1 << 20;

pub fn report_unchecked_walls(path: &Path, error: &WallsError) -> Option<Problem> {
    let message = format!("its walls are not checked: {error}");
    (*error != WallsError::NoCells).then(|| Problem::new(path, FilePart::File, ProblemCode::WallsNotChecked, message))
}

pub fn check_spawns_in_walls(path: &Path, summary: &FileSummary, config: &Config) -> Vec<Problem> {
    let Some((map, walls)) = summary.map().zip(summary.walls.as_ref()) else { return Vec::new() };
    // A door may be inside a wall.
    let is_door = |class: &str| config.settings().links.iter().any(|rule| rule.class == class);
    let spawns = summary.spawns.iter().filter(|spawn| spawn.is_declared && !is_door(&spawn.class));
    let obstacles = Obstacles { map, config };
    let is_enclosed = obstacles.build_enclosure_test();
    let problems = spawns.filter(|spawn| is_enclosed(spawn.position)).map(|spawn| {
        let nearest_cell = walls.find_nearest_walkable(map.grid.cell_at(spawn.position));
        let fix = nearest_cell.map(|cell| {
            Fix::MoveBy(map.grid.to_object(map.grid.cell_center(cell)) - map.grid.to_object(spawn.position))
        });
        let message = format!("{} {:?} is inside a wall", spawn.class, spawn.name);
        Problem::new(path, FilePart::Object(spawn.location), ProblemCode::SpawnInWall, message).with_fix(fix)
    });
    problems.collect()
}

/// The indexes of the exits that are unreachable from the map's spawns and from `arrivals`.
pub fn find_unreachable_exits(summary: &FileSummary, arrivals: &[WorldPos]) -> Vec<usize> {
    let Some((map, walls)) = summary.map().zip(summary.walls.as_ref()).filter(|_| !summary.exits.is_empty()) else {
        return Vec::new();
    };
    let spawns = summary.spawns.iter().filter(|spawn| spawn.is_declared).map(|spawn| spawn.position);
    let is_reached = walls.build_reachability_test(
        spawns.chain(arrivals.iter().copied()).map(|position| map.grid.cell_at(position)).collect(),
    );
    let is_adjacent_to_reached = |cell| is_reached(cell) || map.grid.neighbors(cell).any(&is_reached);
    let is_unreachable = |footprint: &Footprint| {
        footprint.count_candidates() <= MAX_EXIT_CELLS && !footprint.list_cells().any(is_adjacent_to_reached)
    };
    let footprints = Footprint::from_exits(map, &summary.exits);
    (0..footprints.len()).filter(|index| is_unreachable(&footprints[*index])).collect()
}

pub fn check_reachability(project: &Project, path: &Path, summary: &FileSummary) -> Vec<Problem> {
    let mut problems = Vec::new();
    for link in project.links.outgoing(path) {
        let (ResolvedArrival::Cell(position), Some(target)) = (&link.resolved_arrival, &link.map) else { continue };
        let is_in_wall = |target_summary: &FileSummary| {
            Some(!target_summary.walls.as_ref()?.is_walkable(target_summary.map()?.grid.cell_at(*position)))
        };
        if project.summary(target).and_then(|target_summary| is_in_wall(target_summary)) == Some(true) {
            let message =
                format!("{} arrives inside a wall of {}", link.exit.label, project.config.display_path(target));
            problems.push(Problem::new(path, FilePart::Object(link.exit.location), ProblemCode::SpawnInWall, message));
        }
    }
    if summary.unreachable_exits.is_empty() {
        return problems;
    }
    let arrivals: Vec<WorldPos> =
        project.links.incoming(path).filter_map(|link| link.resolved_arrival.position()).collect();
    let has_start = !arrivals.is_empty() || summary.spawns.iter().any(|spawn| spawn.is_declared);
    // The player's start is unknown, or already reported as a problem.
    let is_uncertain = project.links.incoming(path).any(|link| link.resolved_arrival == ResolvedArrival::Unknown)
        || summary.problems.iter().any(|problem| problem.code == ProblemCode::SpawnInWall);
    if has_start && !is_uncertain {
        problems.extend(find_unreachable_exits(summary, &arrivals).into_iter().map(|index| {
            let exit = &summary.exits[index];
            let message = format!("{} cannot be walked to from any place where the player arrives", exit.label);
            Problem::new(path, FilePart::Object(exit.location), ProblemCode::UnreachableExit, message)
        }));
    }
    problems
}
