//! Measures large edits and the memory of the undo history: `cargo bench --bench editing`.

use std::{sync::Arc, time::Instant};

use tilewright::{
    edit::{Stamp, layers},
    editor::{
        AppDirectories, Editor, UiRequest,
        commands::create_map_for_sheet,
        files::{FileDialogRequest, FilePicker},
        tools::{self, ToolButton, ToolInput},
    },
    formats::Content,
    model::*,
};

fn create_editor(directories: &AppDirectories, side: i32) -> Editor {
    let mut editor = Editor::new(directories.clone(), Arc::new(UnavailableFilePicker), Arc::new(|| {}));
    let tileset = Tileset { tile_size: PixelSize::splat(16), declared_tile_count: 64, ..Tileset::default() };
    let map = create_map_for_sheet(Grid::orthogonal(CellSize::splat(side), PixelSize::splat(16)), Some(tileset));
    editor.brush.set_stamp(Stamp::from_tiles(&map.tilesets[0], [(CellPos::zero(), TileId(1))]));
    editor.add_untitled(&Content::Map(Arc::new(map)));
    editor
}

fn drag(editor: &mut Editor, start: CellPos, end: CellPos) {
    for (cell, input) in [
        (start, ToolInput::Press(ToolButton::Left)),
        (end, ToolInput::Move),
        (end, ToolInput::Release(ToolButton::Left)),
    ] {
        editor.toolbox.pointer = editor.map().map(|map| map.grid.cell_center(cell));
        editor.handle_tool_input(input);
    }
}

fn measure(editor: &mut Editor, label: &str, operation: impl FnOnce(&mut Editor)) {
    let start_time = Instant::now();
    operation(editor);
    println!("| {label} | {:.1} ms |", start_time.elapsed().as_secs_f64() * 1000.0);
}

/// The resident set size, or `None` without `/proc`.
fn read_resident_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(
        status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse::<f64>().ok()?
            / 1024.0,
    )
}

fn main() -> std::io::Result<()> {
    let directory = tempfile::tempdir()?;
    let (directories, center, mut rng) =
        (AppDirectories::from_root(directory.path()), CellPos::splat(500), fastrand::Rng::with_seed(1));
    println!("| Job | Result |\n|---|---|");

    let mut large_editor = create_editor(&directories, 4096);
    large_editor.edit_or_warn("Fill", |map, _| {
        let cells: Vec<_> = (0..4096).map(|_| Cell(rng.u32(3..64))).collect();
        let row = |y| CellRect::new(CellPos::new(0, y), CellPos::new(4096, y + 1));
        map.edit_layers(|layer| {
            if let Some(tiles) = layer.tiles_mut() {
                for y in 0..4096 {
                    tiles.cells.write_rect(row(y), &cells);
                }
            }
        });
    });
    let before = read_resident_megabytes();
    for _ in 0..1000 {
        let start = CellPos::new(rng.i32(100..4000), rng.i32(100..4000));
        drag(&mut large_editor, start, start + CellDelta::new(rng.i32(-90..90), rng.i32(-90..90)));
    }
    if let Some((before, after)) = before.zip(read_resident_megabytes()) {
        println!("| History of 1,000 strokes on 4096 x 4096 | {:.0} MB |", after - before);
    }

    let editor = &mut create_editor(&directories, 1024);
    editor.select_tool(tools::BUCKET.id);
    measure(editor, "Bucket fill of a million cells", |editor| drag(editor, center, center));
    editor.select_tool(tools::SAME_TILE.id);
    measure(editor, "Select same tile, a million cells", |editor| drag(editor, center, center));
    measure(editor, "Copy them", |editor| _ = editor.copy_selection());
    let Some(UiRequest::Copy(text)) = editor.messages.take_requests().pop() else {
        return Err(std::io::Error::other("expected a Request::Copy after Editor::copy"));
    };
    measure(editor, "Undo the fill", |editor| editor.step_history(false));
    measure(editor, "Paste a million cells", |editor| editor.paste(&text, true));
    measure(editor, "Undo the paste", |editor| editor.step_history(false));
    editor.step_history(true);
    editor.select_tool(tools::SELECT_TILES.id);
    editor.run_command("edit.select-all");
    measure(editor, "Flip a million cells", |editor| editor.run_command("edit.flip-x"));
    measure(editor, "Rotate them", |editor| editor.run_command("edit.rotate-right"));

    editor.edit_or_warn("Add Objects", |map, selection| {
        let position = |_| ObjectPos::new(rng.i32(0..16_000).into(), rng.i32(0..16_000).into());
        let object = |position| Arc::new(Object { position, size: Some(ObjectSize::splat(16.0)), ..Object::default() });
        let objects = ObjectLayer { objects: (0..50_000).map(position).map(object).collect(), ..Default::default() };
        selection.select_layers([layers::add(map, "Objects", LayerKind::Objects(objects), None)]);
    });
    editor.select_tool(tools::SELECT_OBJECTS.id);
    measure(editor, "Select 50,000 objects", |editor| editor.run_command("edit.select-all"));
    measure(editor, "Flip them", |editor| editor.run_command("edit.flip-x"));
    measure(editor, "Rotate them", |editor| editor.run_command("edit.rotate-right"));
    measure(editor, "Copy them", |editor| _ = editor.copy_selection());
    Ok(())
}

struct UnavailableFilePicker;

impl FilePicker for UnavailableFilePicker {
    fn pick_paths(&self, _request: &FileDialogRequest) -> Option<Vec<std::path::PathBuf>> {
        None
    }
}
