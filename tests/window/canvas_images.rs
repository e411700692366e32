//! Canvas rendering, and its reloading of files that change on disk.

use std::fs;

use tilewright::{
    model::{Millis, PixelPos, WorldPos},
    render::DeviceRect,
};

use crate::{common::*, driver::UiTestDriver};

const RED: [u8; 4] = [220, 40, 40, 255];
const BLUE: [u8; 4] = [40, 80, 220, 255];
const YELLOW: [u8; 4] = [240, 220, 40, 255];

/// The canvas's color at a position in map pixels.
fn get_canvas_color(driver: &UiTestDriver, position: (f64, f64)) -> [u8; 4] {
    let scene = driver.harness.state().canvas_scene().expect("the canvas is drawn");
    let corner = (WorldPos::from(position) * scene.options().scale).to_i64();
    let rect = DeviceRect::from_origin_and_size(corner, (1, 1).into());
    scene.compose(rect, Millis(0)).bitmap.get(PixelPos::zero()).0
}

#[test]
fn class_without_draw_fill_is_not_filled() {
    let directory = copy_to_temp_dir("tests/cases/compatibility");
    let map_path = directory.path().join("list-default/map.tmx");
    let objects = r#"<object id="2" type="Chest" y="12" width="16" height="12"><ellipse/></object>
        <object id="3" y="28" width="16" height="8"/></objectgroup>"#;
    let map = read_text(&map_path).replace("</objectgroup>", objects).replace(r#"height="1""#, r#"height="6""#);
    fs::write(&map_path, map).expect("the map is written");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "list-default/map.tmx");
    driver.wait_until(|driver| !driver.editor().projects.types().is_empty());
    driver.wait_until_idle();
    let background = get_canvas_color(&driver, (5.0, 44.0));
    assert_eq!([4.0, 18.0, 30.0].map(|y| get_canvas_color(&driver, (5.0, y)) == background), [true, true, false]);
}

#[test]
fn map_image_reloads_with_source_map_and_its_images() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    let source_path = directory.path().join("metatile-source.tmx");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "metatile.tmx");
    assert_eq!(get_canvas_color(&driver, (20.0, 4.0)), RED);

    fs::write(&source_path, read_text(&source_path).replace("1,2,3,4", "3,2,3,4")).expect("the map is written");
    driver.wait_until(|driver| get_canvas_color(driver, (20.0, 4.0)) == BLUE);

    driver.open(&source_path);
    driver.select_tiles(&[3]);
    driver.drag_cells(&[(0, 0)]);
    driver.press_keys("Ctrl+S");
    driver.press_keys("Ctrl+Tab");
    driver.wait_until(|driver| get_canvas_color(driver, (20.0, 4.0)) == YELLOW);

    driver.wait_until_idle();
    let sheet = image::RgbaImage::from_pixel(32, 16, [1, 2, 3, 255].into());
    sheet.save(directory.path().join("tiles.png")).expect("the image is written");
    driver.wait_until(|driver| get_canvas_color(driver, (20.0, 4.0)) == [1, 2, 3, 255]);
    assert!(driver.editor().messages.notifications().iter().all(|notification| !notification.is_warning));
}

#[test]
fn svg_replaced_by_oversized_one_is_reported() {
    let directory = copy_to_temp_dir("tests/cases/safety/svg");
    let mut driver = UiTestDriver::start_with_file(directory.path(), "m.tmx");
    fs::write(directory.path().join("sheet.svg"), read_bytes(&directory.path().join("large-pattern.svg")))
        .expect("the image is written");
    driver
        .wait_until(|driver| driver.has_label("Cannot read the image sheet.svg") && driver.has_label("past the limit"));
    driver.quit();
    let mut driver = UiTestDriver::start(directory.path());
    driver.open(&directory.path().join("m.tmx"));
    assert!(driver.has_label("Cannot read the image sheet.svg") && driver.has_label("past the limit"));
}
