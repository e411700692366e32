//! Times a generated game of 150 maps and one of 1,500: `cargo bench --bench project`.

mod game;

use std::{error::Error, process::Command, time::Instant};

use tilewright::project::{self, Project, RenameTarget, SearchField, TextQuery};

const RUN_COUNT: usize = 5;

/// Prints the median time in milliseconds, and returns it with the result of that run.
fn measure_median<T>(label: &str, mut operation: impl FnMut() -> T) -> (f64, T) {
    let mut run = || {
        let start = Instant::now();
        let result = operation();
        (start.elapsed().as_secs_f64() * 1e3, result)
    };
    let mut runs: Vec<(f64, T)> = (0..RUN_COUNT).map(|_| run()).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let median = runs.swap_remove(RUN_COUNT / 2);
    println!("  {label:<34}{:>9.1} ms", median.0);
    median
}

fn benchmark_project(map_count: usize) -> Result<f64, Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    let broken_exit_count = game::generate_project(directory.path(), map_count, 1)?;
    println!("{map_count} maps, {broken_exit_count} broken exits");
    let (check_time, output) = measure_median("tilewright check", || {
        Command::new(env!("CARGO_BIN_EXE_tilewright")).args(["check", "--json"]).arg(directory.path()).output()
    });
    let report = String::from_utf8(output?.stdout)?;
    assert_eq!((report.matches("broken-exit").count(), report.lines().count()), (broken_exit_count, broken_exit_count));

    let (_, mut project) = measure_median("index", || Project::open(directory.path()));
    let query = TextQuery { field: SearchField::PropertyValue, text: "nowhere".into(), is_exact: false };
    measure_median("find a property value", || project.find_text(&query));
    let map = directory.path().join("area-0/room-41.tmx");
    measure_median("take in one changed map and check", || {
        project.refresh(std::slice::from_ref(&map));
        project::check_project(&project)
    });
    measure_median("plan renaming a map", || project.rename(&RenameTarget::File(map.clone()), "hall.tmx")).1?;
    measure_median("lay out the world", || project::compute_world_layout(&project));
    Ok(check_time)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (small_time, large_time) = (benchmark_project(150)?, benchmark_project(1500)?);
    println!("ten times the maps takes {:.1} times as long to check", large_time / small_time);
    Ok(())
}
