//! Times 200 rules as a live layer and as AutoMap:
//! `cargo test --release --bench rules -- --ignored --nocapture`.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use tilewright::{
    edit::{
        layers,
        rules::{
            self, RuleLibrary, Scope, live,
            sheet::{Condition, PatternRule, RuleSheet},
            values,
        },
        tilesets,
    },
    model::{Cell, CellPos, CellRect, CellSize, FileRef, Grid, LayerKey, Map, PixelSize, positions},
};

const RULES_PATH: &str = "/bench/rules.tmx";
const RULE_COUNT: usize = 200;
const VALUE_COUNT: u32 = 4;
const STROKE_COUNT: usize = 500;

/// Generates patches of values with irregular borders, so that many rules match.
fn generate_map(side: i32, rng: &mut fastrand::Rng) -> (Map, LayerKey) {
    let mut map = Map::new(Grid::orthogonal(CellSize::splat(side), PixelSize::splat(16)));
    let tileset = values::create_tileset(FileRef::from_path(Path::new("/bench/values.png")), map.grid.tile_size, &[]);
    tilesets::add(&mut map, None, Arc::new(tileset));
    let empty_tiles = map.create_empty_tiles();
    let [source, output] = ["Source", "Art"].map(|name| layers::add(&mut map, name, empty_tiles.clone(), None));
    let value_at = |position: CellPos| {
        fastrand::Rng::with_seed((position.x / 6 * 9973 + position.y / 6) as u64).u32(1..=VALUE_COUNT)
    };
    let cells = positions(map.cell_bounds())
        .map(|position| (position, Cell(value_at(position + euclid::vec2(rng.i32(0..2), rng.i32(0..2))))));
    map.tiles_mut(source).expect("Source is a tile layer").cells = cells.collect();
    live::LiveSettings::new(FileRef::from_path(Path::new(RULES_PATH)), 1)
        .write_to(map.layer_mut(output).expect("the Art layer exists"));
    (map, source)
}

/// 3 x 3 and 5 x 5 patterns of a center and four more conditions, with three outputs each.
fn generate_library(map: &Map, rng: &mut fastrand::Rng) -> RuleLibrary {
    let mut sheet = RuleSheet::new(&map.grid);
    sheet.import_tile(map.tile(Cell(1)).expect("the map has a tileset"));
    for index in 0..RULE_COUNT {
        let mut rule = PatternRule::new("Source", "Art");
        rule.resize(CellSize::splat(if index % 4 == 0 { 5 } else { 3 }));
        let value = Cell(rng.u32(1..=VALUE_COUNT));
        for position in rng.choose_multiple(positions(CellRect::from_size(rule.size)), 4) {
            rule.conditions
                .set(position, Some(if rng.bool() { Condition::Is(value) } else { Condition::IsNot(value) }));
        }
        rule.conditions.set(rule.center(), Some(Condition::Is(value)));
        rule.outputs = (0..3).map(|_| [(rule.center(), Cell(rng.u32(5..=16)))].into_iter().collect()).collect();
        rule.options.probability = if index % 5 == 0 { 0.3 } else { 1.0 };
        sheet.rules.push(rule);
    }
    let mut library = RuleLibrary::default();
    library
        .insert_rule_map(Path::new(RULES_PATH), &sheet.to_map().expect("the rule sheet is valid"))
        .expect("the rules compile");
    library
}

fn measure(operation: impl FnOnce()) -> Duration {
    let start = Instant::now();
    operation();
    start.elapsed()
}

#[test]
#[ignore = "benchmark"]
fn benchmark_200_rules() {
    println!("| Map | Stroke, median | Stroke, 99th percentile | Whole live layer | AutoMap |");
    for side in [64, 1024, 2048] {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut library = generate_library(&generate_map(1, &mut rng).0, &mut rng);
        let (mut map, source) = generate_map(side, &mut rng);
        let rule_maps =
            library.load_rules(Path::new(RULES_PATH), Path::new("map.tmx")).expect("the library contains RULES_PATH");
        let automap_time = measure(|| {
            rules::automap(&mut map.clone(), &rule_maps, Scope::from_map(&map), 1)
                .expect("the map is within the limits")
        });
        let context = &mut live::LiveContext { library: &mut library, map_path: Path::new("map.tmx") };
        let recompute_time = measure(|| assert!(live::recompute(&mut map, context).is_empty()));
        let measure_stroke = |_| {
            let (before, origin) = (map.clone(), CellPos::new(rng.i32(0..side - 5), rng.i32(0..side - 5)));
            let brush = CellRect::from_origin_and_size(origin, CellSize::splat(5));
            map.tiles_mut(source)
                .expect("Source is a tile layer")
                .cells
                .write_rect(brush, &[Cell(rng.u32(1..=VALUE_COUNT)); 25]);
            measure(|| assert!(live::update(&before, &mut map, context).is_empty()))
        };
        let mut stroke_times: Vec<_> = (0..STROKE_COUNT).map(measure_stroke).collect();
        stroke_times.sort();
        let (median, percentile_99) = (stroke_times[STROKE_COUNT / 2], stroke_times[STROKE_COUNT * 99 / 100]);
        println!(
            "| {side} x {side} | {median:.2?} | {percentile_99:.2?} | {recompute_time:.0?} | {automap_time:.0?} |"
        );
    }
}
