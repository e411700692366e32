//! A set of cells, run-length encoded by row, so that 1000 x 1000 cells take 1000 runs.

use std::{collections::BTreeMap, ops::Range};

use crate::model::{CHUNK_SIDE, CellDelta, CellPos, CellRect};

/// In each row the runs are sorted, disjoint and not adjacent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region(BTreeMap<i32, Vec<Range<i32>>>);

/// Rasterizes the line from `from` to `to`, inclusive, with no gaps.
pub fn line(from: CellPos, to: CellPos) -> impl Iterator<Item = CellPos> {
    let span = (to - from).to_f64();
    let steps = span.x.abs().max(span.y.abs());
    (0..=steps as i32).map(move |step| from + (span * (f64::from(step) / steps.max(1.0))).round().to_i32())
}

/// Merges equal runs of consecutive rows into rectangles that end at chunk rows, which a grid reads and writes fastest.
pub fn merge_runs_into_blocks(runs: impl Iterator<Item = (i32, Range<i32>)>) -> impl Iterator<Item = CellRect> {
    let mut runs = runs.peekable();
    std::iter::from_fn(move || {
        let (top, first) = runs.next()?;
        let mut bottom = top + 1;
        while bottom % CHUNK_SIDE != 0 && runs.next_if(|(y, run)| *y == bottom && *run == first).is_some() {
            bottom += 1;
        }
        Some(CellRect::new(CellPos::new(first.start, top), CellPos::new(first.end, bottom)))
    })
}

impl Region {
    pub fn rect(rect: CellRect) -> Self {
        Self(rect.y_range().filter(|_| !rect.is_empty()).map(|y| (y, vec![rect.x_range()])).collect())
    }

    /// The ellipse that fills `rect`.
    pub fn ellipse(rect: CellRect) -> Self {
        let radius = rect.size().to_f64() / 2.0;
        let row = |y: i32| {
            let height = (f64::from(y - rect.min.y) + 0.5 - radius.height) / radius.height;
            // The inward bias removes the corners of even a 3 x 3 rectangle.
            let inset =
                ((radius.width * (1.0 - (1.0 - height * height).sqrt()) + 0.65) as i32).min((rect.width() - 1) / 2);
            (y, std::iter::once(rect.min.x + inset..rect.max.x - inset).collect())
        };
        Self(rect.y_range().filter(|_| !rect.is_empty()).map(row).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn area(&self) -> u64 {
        self.runs().map(|(_, run)| run.len() as u64).sum()
    }

    pub fn row(&self, y: i32) -> &[Range<i32>] {
        self.0.get(&y).map_or(&[], Vec::as_slice)
    }

    pub fn contains(&self, position: CellPos) -> bool {
        let row = self.row(position.y);
        row.get(row.partition_point(|run| run.end <= position.x)).is_some_and(|run| run.start <= position.x)
    }

    /// Each run with its row, from the top.
    pub fn runs(&self) -> impl Iterator<Item = (i32, Range<i32>)> {
        self.runs_in(i32::MIN..i32::MAX)
    }

    pub fn runs_in(&self, rows: Range<i32>) -> impl Iterator<Item = (i32, Range<i32>)> {
        self.0.range(rows).flat_map(|(y, runs)| runs.iter().map(|run| (*y, run.clone())))
    }

    pub fn cells(&self) -> impl Iterator<Item = CellPos> {
        self.runs().flat_map(|(y, run)| run.map(move |x| CellPos::new(x, y)))
    }

    pub fn bounds(&self) -> CellRect {
        CellRect::from_points(
            self.runs().flat_map(|(y, run)| [CellPos::new(run.start, y), CellPos::new(run.end, y + 1)]),
        )
    }

    pub fn add_run(&mut self, y: i32, run: Range<i32>) {
        if run.is_empty() {
            return;
        }
        let row = self.0.entry(y).or_default();
        let merged_indices = row.partition_point(|existing| existing.end < run.start)
            ..row.partition_point(|existing| existing.start <= run.end);
        let merged_run = row[merged_indices.clone()]
            .iter()
            .fold(run, |merged_run, existing| merged_run.start.min(existing.start)..merged_run.end.max(existing.end));
        row.splice(merged_indices, [merged_run]);
    }

    #[must_use]
    pub fn translated(&self, delta: CellDelta) -> Self {
        Self(
            self.0
                .iter()
                .map(|(y, runs)| (y + delta.y, runs.iter().map(|run| run.start + delta.x..run.end + delta.x).collect()))
                .collect(),
        )
    }

    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        let mut union = self.clone();
        other.runs().for_each(|(y, run)| union.add_run(y, run));
        union
    }

    /// The parts of `run` in row `y` that this region contains.
    pub fn clip_run(&self, y: i32, run: Range<i32>) -> impl Iterator<Item = Range<i32>> {
        let row = self.row(y);
        let overlapping = row[row.partition_point(|existing| existing.end <= run.start)..]
            .iter()
            .take_while(move |existing| existing.start < run.end);
        overlapping.map(move |existing| existing.start.max(run.start)..existing.end.min(run.end))
    }

    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        self.runs().flat_map(|(y, run)| other.clip_run(y, run).map(move |part| (y, part))).collect()
    }

    #[must_use]
    pub fn clipped_to(&self, rect: CellRect) -> Self {
        let rows = rect.min.y..rect.max.y.max(rect.min.y);
        self.runs_in(rows).map(|(y, run)| (y, run.start.max(rect.min.x)..run.end.min(rect.max.x))).collect()
    }

    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        let mut difference = Self::default();
        for (y, mut run) in self.runs() {
            for overlap in other.clip_run(y, run.clone()) {
                difference.add_run(y, run.start..overlap.start);
                run.start = overlap.end;
            }
            difference.add_run(y, run);
        }
        difference
    }

    /// The cells that share an edge with a cell outside the region.
    #[must_use]
    pub fn boundary(&self) -> Self {
        let sides = [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, y)| self.translated(CellDelta::new(x, y)));
        self.difference(&sides.iter().fold(self.clone(), |inner, side| inner.intersection(side)))
    }
}

impl FromIterator<(i32, Range<i32>)> for Region {
    fn from_iter<I: IntoIterator<Item = (i32, Range<i32>)>>(runs: I) -> Self {
        let mut region = Self::default();
        runs.into_iter().for_each(|(y, run)| region.add_run(y, run));
        region
    }
}

impl FromIterator<CellPos> for Region {
    fn from_iter<I: IntoIterator<Item = CellPos>>(cells: I) -> Self {
        cells.into_iter().map(|position| (position.y, position.x..position.x + 1)).collect()
    }
}
