//! A grid stores any cell losslessly, whether its chunk uses two or four bytes per cell.

use std::collections::BTreeMap;

use tilewright::model::{Cell, CellGrid, CellPos, CellRect, CellSize, positions};

/// Generates mostly cells that fit in two bytes, including the values on either side of that boundary.
fn generate_cell(random: &mut fastrand::Rng, may_be_wide: bool) -> Cell {
    let gids = [0, 1, 4095, random.u32(..4096), 4096, 65_536, random.u32(..1 << 28)];
    let gid = gids[random.usize(..if may_be_wide { gids.len() } else { 4 })];
    Cell(if gid == 0 { 0 } else { gid | random.u32(..16) << 28 })
}

#[test]
fn grid_matches_reference_map_and_preserves_snapshots() {
    let bounds = CellRect::new(CellPos::splat(-40), CellPos::splat(80));
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut grid, mut reference) = (CellGrid::default(), BTreeMap::new());
        for _ in 0..10 {
            let (snapshot, before) = (grid.clone(), grid.read_rect(bounds));
            let corner = CellPos::new(random.i32(-40..40), random.i32(-40..40));
            let rect = CellRect::from_origin_and_size(corner, CellSize::new(random.i32(1..40), random.i32(1..40)));
            let may_be_wide = random.u8(..4) == 0;
            let cells: Vec<_> = positions(rect).map(|_| generate_cell(&mut random, may_be_wide)).collect();
            match random.bool() {
                true => grid.write_rect(rect, &cells),
                false => positions(rect).zip(&cells).for_each(|(position, cell)| grid.set(position, *cell)),
            }
            reference.extend(positions(rect).map(CellPos::to_tuple).zip(cells));

            let expected: Vec<_> = positions(bounds)
                .map(|position| reference.get(&position.to_tuple()).copied().unwrap_or_default())
                .collect();
            assert_eq!(grid.read_rect(bounds), expected);
            assert!(positions(bounds).map(grid.reader()).eq(expected.iter().copied()));
            assert_eq!(snapshot.read_rect(bounds), before);
            assert_eq!(grid.is_equal_in(&snapshot, bounds), before == expected);
            assert!(grid == CellGrid::from_rows(bounds, &expected));

            let mut counts = BTreeMap::new();
            expected
                .iter()
                .filter(|cell| !cell.is_empty())
                .for_each(|cell| *counts.entry(cell.gid()).or_insert(0) += 1);
            assert_eq!(grid.max_gid(), counts.keys().last().copied().unwrap_or_default());
            assert!(grid.count_gid_usage().iter().map(|usage| (usage.gid, usage.count)).eq(counts));
            assert!(grid.count_gid_usage().iter().all(|usage| grid.get(usage.first_position).gid() == usage.gid));

            let mut sample_coordinates =
                || bounds.x_range().flat_map(|coordinate| vec![coordinate; random.usize(..3)]).collect::<Vec<_>>();
            let (columns, rows) = (sample_coordinates(), sample_coordinates());
            let expected_samples = rows.iter().flat_map(|y| columns.iter().map(|x| grid.get(CellPos::new(*x, *y))));
            assert!(expected_samples.eq(grid.sample_cells(&columns, &rows)));
        }
    }
}
