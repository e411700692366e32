//! After a sheet's image changes, remapping keeps every map's rendering the same.

use std::{path::Path, sync::Arc};

use tilewright::{
    model::{Millis, TileId},
    project::{TileIdMapping, TileRemap},
    render::{self, Options},
};

use crate::{common, driver::UiTestDriver};

const TILE_SIZE: u32 = 16;
const MAPS: [&str; 3] = ["village.tmx", "cellar.tmx", "cellar-rules.tmx"];

fn render_pixels(map: &Path) -> Vec<tilewright::images::Pixel> {
    let map = Arc::new(common::clone_map(&common::open_document(map)));
    render::render_map(&map, Options { animated: true, ..Options::default() }, &Arc::default(), Millis(700))
        .expect("the map is small")
        .into_pixels()
}

/// Redraws the sample's sheet with `columns` columns, and each tile at the id that `new_id` returns for it.
fn rearrange_sheet(directory: &Path, columns: u32, new_id: impl Fn(u32) -> u32) {
    use image::{GenericImage, GenericImageView};
    let old = image::open(directory.join("overworld.png")).expect("the sample has its sheet").to_rgba8();
    let (old_columns, mut new) = (old.width() / TILE_SIZE, image::RgbaImage::new(columns * TILE_SIZE, old.height()));
    for id in 0..old_columns * (old.height() / TILE_SIZE) {
        let tile = old.view(id % old_columns * TILE_SIZE, id / old_columns * TILE_SIZE, TILE_SIZE, TILE_SIZE);
        new.copy_from(&*tile, new_id(id) % columns * TILE_SIZE, new_id(id) / columns * TILE_SIZE)
            .expect("the tile fits");
    }
    new.save(directory.join("next.png")).expect("the directory is writable");
    std::fs::rename(directory.join("next.png"), directory.join("overworld.png")).expect("the directory is writable");
}

#[test]
fn shuffled_sheet_is_matched_previewed_remapped_and_undone() {
    let directory = common::copy_to_temp_dir("assets/sample");
    let path = |name| directory.path().join(name);
    let (before, text) = (MAPS.map(|name| render_pixels(&path(name))), common::read_text(&path("cellar.tmx")));
    let mut driver = UiTestDriver::start_with_file(directory.path(), "village.tmx");
    driver.select_tiles(&[100]);
    driver.press_keys("Ctrl+1");
    let mut new_ids: Vec<u32> = (0..300).collect();
    fastrand::Rng::with_seed(4).shuffle(&mut new_ids);
    rearrange_sheet(directory.path(), 20, |id| new_ids[id as usize]);
    driver.wait_until(|driver| driver.has_label("matched by their pixels"));
    driver.wait_until_idle();
    driver.click("Apply");
    assert!(MAPS.map(|name| render_pixels(&path(name))) == before);
    assert!(common::read_text(&path("overworld.tsx")).contains(r#"tilecount="300" columns="20""#));
    assert_eq!(
        driver.editor().stamp_library.stamps[&1][0].tiles().next().map(|tile| tile.id),
        Some(TileId(new_ids[100]))
    );
    assert_eq!(
        common::to_canonical_xml(driver.map(), directory.path()),
        common::to_canonical_xml(&common::clone_map(&common::open_document(&path("village.tmx"))), directory.path())
    );
    driver.press_keys("Ctrl+Z");
    assert!(common::read_text(&path("cellar.tmx")) == text);
}

#[test]
fn wider_sheet_is_remapped_by_columns_without_old_image() {
    let directory = common::copy_to_temp_dir("assets/sample");
    let before = MAPS.map(|name| render_pixels(&directory.path().join(name)));
    rearrange_sheet(directory.path(), 19, |id| id / 16 * 19 + id % 16);
    let mut driver = UiTestDriver::start_with_file(directory.path(), "village.tmx");
    driver.run_command("tileset.remap");
    driver.click("Apply");
    assert!(MAPS.map(|name| render_pixels(&directory.path().join(name))) == before);
    assert!(driver.editor().sheet_with_new_columns().is_none());
}

#[test]
fn open_tileset_saves_new_columns_after_remap() {
    let directory = common::copy_to_temp_dir("assets/sample");
    rearrange_sheet(directory.path(), 19, |id| id / 16 * 19 + id % 16);
    let mut driver = UiTestDriver::start_with_file(directory.path(), "overworld.tsx");
    driver.run_command("tileset.remap");
    driver.click("Apply");
    driver.click("Properties");
    driver.submit_text("Class", "edited");
    driver.press_keys("Ctrl+S");
    let saved = common::read_text(&directory.path().join("overworld.tsx"));
    assert!(["edited", r#"columns="19""#, r#"width="304""#].iter().all(|part| saved.contains(part)), "{saved}");
}

#[test]
fn repainting_keeps_ids_and_wider_sheet_extends_gid_range() {
    let game = crate::fixture::GameFixture::new();
    let second = r#"<tileset firstgid="241" name="other" tilewidth="8" tileheight="8"><image source="tiles.png"/></tileset><layer"#;
    game.write_map("a.tmx", &["#.|"], &[]).replace_text("a.tmx", "<layer", second).replace_text(
        "a.tmx",
        "2,1,3",
        "240,1,250",
    );
    let sheet = Arc::clone(&game.load_map("a.tmx").tilesets[0].tileset);
    let old = tilewright::images::ImageStore::default().get(sheet.image.as_ref().unwrap()).unwrap();
    let (mut painted, mut random) = (old.crop(old.rect()), fastrand::Rng::with_seed(1));
    let count = painted.pixels().len();
    (0..150).for_each(|_| painted.pixels_mut()[random.usize(..count)] = tilewright::images::Pixel([1, 2, 3, 255]));
    assert_eq!(TileIdMapping::from_pixels(&sheet, &old, &painted).changes().count(), 0);

    let mut wider = tilewright::images::Bitmap::new(old.size() + euclid::size2(32, 0));
    wider.paste(&painted, Default::default());
    let mapping = Some(TileIdMapping::from_pixels(&sheet, &old, &wider));
    game.apply(game.open_project().remap_tiles(&TileRemap { sheet, mapping }, Vec::new()).unwrap());
    let map = game.load_map("a.tmx");
    let cells = map.layers[0].tiles().unwrap().cells.read_rect(map.cell_bounds());
    let tiles: Vec<_> = cells
        .into_iter()
        .filter_map(|cell| map.tile(cell))
        .map(|tile| (tile.map_tileset.tileset.name.as_str(), tile.id.0))
        .collect();
    assert_eq!(tiles, [("tiles", 14 * 18 + 15), ("tiles", 0), ("other", 9)]);
}

fn widen_sheet_twice() -> (tempfile::TempDir, UiTestDriver) {
    let directory = common::copy_to_temp_dir("assets/sample");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "cellar.tmx");
    driver.open(&directory.path().join("village.tmx"));
    driver.select_tiles(&[100]);
    driver.drag_cells(&[(20, 11)]);
    for (old, new) in [(16, 19), (19, 20)] {
        rearrange_sheet(directory.path(), new, |id| id / old * new + id % old);
        driver.wait_until(|driver| driver.has_label("matched by their pixels"));
        driver.wait_until_idle();
        driver.click("Apply");
    }
    (directory, driver)
}

#[test]
fn remap_preserves_live_layer_rendering_and_override() {
    let (directory, mut driver) = widen_sheet_twice();
    let cellar = directory.path().join("cellar.tmx");
    assert!(render_pixels(&cellar) == render_pixels(&common::project_path("assets/sample/cellar.tmx")));
    driver.click("cellar.tmx");
    assert!(!driver.editor().document().unwrap().is_unsaved());
    assert!(common::read_text(&cellar).contains(r#"name="live-overrides" value="4,1""#));
    let mut reopened = UiTestDriver::start_with_file(&directory.path().join("other home"), "../cellar.tmx");
    reopened.wait_until_idle();
    assert!(!reopened.editor().document().unwrap().is_unsaved(), "the rules still give the same cells");
}

#[test]
fn undo_in_unrelated_tab_prompts_before_rewriting_files() {
    let (directory, mut driver) = widen_sheet_twice();
    let remapped = common::read_text(&directory.path().join("village.tmx"));
    driver.press_keys("Ctrl+N");
    driver.click("Create");
    driver.press_keys("Ctrl+Z");
    assert!(driver.has_label("This tab has nothing to undo"));
    driver.click("Cancel");
    assert!(common::read_text(&directory.path().join("village.tmx")) == remapped);
}

#[test]
fn stale_remap_is_not_partially_undone() {
    let (directory, mut driver) = widen_sheet_twice();
    let (remapped, rules) = (Arc::clone(driver.map()), directory.path().join("cellar-rules.tmx"));
    std::fs::write(&rules, common::read_text(&rules) + "\n").unwrap();
    driver.select_option("History", "Step 0: Open");
    driver.click("Skip It");
    driver.press_keys("Ctrl+Z");
    assert!(driver.map().layers == remapped.layers);
}
