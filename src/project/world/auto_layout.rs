//! Computes a layout of maps from their links, for a project with no world file.

use std::{
    collections::{BTreeMap, VecDeque},
    path::Path,
};

use euclid::default::{Point2D, Vector2D};
use rustc_hash::FxHashSet;

use crate::{
    model::{WorldDelta, WorldPos, WorldRect, WorldSize},
    project::{Link, Project, WorldMap},
};

type Slot = Point2D<i32>;

/// The gap between maps, as a fraction of the average map's width.
const GAP_RATIO: f64 = 0.25;

fn get_map_bounds(project: &Project, path: &Path) -> WorldRect {
    project.summary(path).map(|summary| summary.bounds).unwrap_or_default()
}

/// The side of its map that an exit is nearest to.
fn get_exit_side(project: &Project, link: &Link) -> Vector2D<i32> {
    let map = get_map_bounds(project, &link.source);
    let offset =
        (link.exit.bounds.center() - map.center()).component_div(map.size().max(WorldSize::splat(1.0)).to_vector());
    let sign = |component: f64| if component < 0.0 { -1 } else { 1 };
    if offset.x.abs() >= offset.y.abs() { Vector2D::new(sign(offset.x), 0) } else { Vector2D::new(0, sign(offset.y)) }
}

fn find_nearest_free_slot(preferred: Slot, occupied: &FxHashSet<Slot>) -> Slot {
    let ring = |radius: i32| {
        let steps = (-radius..=radius).flat_map(move |x| [(x, radius - x.abs()), (x, x.abs() - radius)]);
        steps.map(move |step| preferred + Vector2D::from(step))
    };
    (0..).flat_map(ring).find(|slot| !occupied.contains(slot)).unwrap_or(preferred)
}

/// The maps connected to `first`, each in a slot on the side where its exit is.
fn assign_slots<'a>(project: &'a Project, first: &'a Path, visited: &mut FxHashSet<&'a Path>) -> Vec<(&'a Path, Slot)> {
    let (mut assigned, mut occupied) = (Vec::new(), FxHashSet::from_iter([Slot::zero()]));
    let mut pending = VecDeque::from([(first, Slot::zero())]);
    while let Some((path, slot)) = pending.pop_front() {
        assigned.push((path, slot));
        let outgoing = project
            .links
            .outgoing(path)
            .iter()
            .filter_map(|link| Some((link.map.as_deref()?, get_exit_side(project, link))));
        let incoming = project.links.incoming(path).map(|link| (link.source.as_path(), -get_exit_side(project, link)));
        let is_map = |path: &Path| project.summary(path).is_some_and(|summary| summary.map().is_some());
        for (next, side) in outgoing.chain(incoming).filter(|(next, _)| is_map(next) && visited.insert(next)) {
            let free_slot = find_nearest_free_slot(slot + side, &occupied);
            occupied.insert(free_slot);
            pending.push_back((next, free_slot));
        }
    }
    assigned
}

/// The center of each column or row, each as wide as its widest map, and their total length.
fn compute_track_centers(lengths: impl Iterator<Item = (i32, f64)>, gap: f64) -> (BTreeMap<i32, f64>, f64) {
    let (mut tracks, mut total) = (BTreeMap::new(), 0.0);
    for (track, length) in lengths {
        tracks.entry(track).and_modify(|widest| *widest = length.max(*widest)).or_insert(length);
    }
    for track in tracks.values_mut() {
        (*track, total) = (total + *track / 2.0, total + *track + gap);
    }
    (tracks, total)
}

/// No two maps overlap. Connected components are arranged in rows, the largest first.
pub fn compute_world_layout(project: &Project) -> Vec<WorldMap> {
    let widths: Vec<f64> = project.playable_maps().map(|(_, summary)| summary.bounds.width()).collect();
    let gap = (widths.iter().sum::<f64>() / widths.len().max(1) as f64 * GAP_RATIO).ceil().max(2.0);
    let (mut visited, mut groups) = (FxHashSet::default(), Vec::new());
    for (first, _) in project.playable_maps() {
        if visited.insert(first) {
            let slots = assign_slots(project, first, &mut visited);
            let (columns, width) = compute_track_centers(
                slots.iter().map(|(path, slot)| (slot.x, get_map_bounds(project, path).width())),
                gap,
            );
            let (rows, height) = compute_track_centers(
                slots.iter().map(|(path, slot)| (slot.y, get_map_bounds(project, path).height())),
                gap,
            );
            let maps: Vec<_> = slots
                .into_iter()
                .map(|(path, slot)| (path, WorldDelta::new(columns[&slot.x], rows[&slot.y])))
                .collect();
            groups.push((WorldSize::new(width, height), maps));
        }
    }
    groups.sort_by_key(|(_, maps)| std::cmp::Reverse(maps.len()));
    let row_width = groups.iter().map(|(size, _)| size.area()).sum::<f64>().sqrt() * 1.5;
    let (mut world_maps, mut corner, mut bottom) = (Vec::new(), WorldPos::zero(), 0.0_f64);
    for (size, maps) in groups {
        if corner.x > 0.0 && corner.x + size.width > row_width {
            corner = WorldPos::new(0.0, bottom);
        }
        world_maps.extend(maps.into_iter().map(|(path, center)| {
            let map_bounds = get_map_bounds(project, path);
            let origin = (corner + center - map_bounds.center().to_vector()).round();
            WorldMap {
                path: path.to_owned(),
                origin,
                bounds: map_bounds.translate(origin.to_vector()),
                is_from_pattern: false,
            }
        }));
        (corner.x, bottom) = (corner.x + size.width, bottom.max(corner.y + size.height));
    }
    world_maps
}
