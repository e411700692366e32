//! The dialog that creates a tileset and a map from an image, with a preview of the tile grid.

use std::{path::PathBuf, sync::Arc};

use egui::{Color32, Role, Sense, Shape, Ui, WidgetInfo, vec2};

use super::{Dialog, new_map, show_accept_cancel_buttons, show_button_row, show_secondary_button};
use crate::{
    edit::from_bitmap::map_from_bitmap,
    editor::{
        Editor,
        commands::{create_map_for_sheet, create_sheet_tileset},
    },
    formats::Content,
    images::{self, Bitmap, SheetGrid},
    model::{
        CellSize, Color, FileRef, Grid, Image, ImageLayer, ImageSource, Layer, LayerKind, Map, PixelPos, PixelSize,
        Tileset, WorldPos, WorldRect, limits,
    },
    render::Options,
    ui::{App, Viewport, pages::PageCache, theme, widgets},
};

const PREVIEW_SIZE: f32 = 380.0;
const GRID_LINE_COLOR: Color32 = Color32::from_rgb(0xFF, 0x3D, 0xC8);

pub struct SheetImportDialog {
    path: PathBuf,
    bitmap: Arc<Bitmap>,
    sheet_grid: SheetGrid,
    grid: Grid,
    /// The image is a finished level, to be sliced into tiles and rebuilt as a map.
    is_mockup: bool,
    /// The image wrapped in a map, so that any size can be rendered, with the color key that it was built for.
    preview: Option<(Option<Color>, Arc<Map>)>,
    pages: PageCache,
}

impl SheetImportDialog {
    pub fn new(editor: &mut Editor, path: PathBuf, is_mockup: bool) -> Option<Self> {
        editor.images.invalidate(&path);
        let image =
            Image { source: ImageSource::File(FileRef::from_path(&path)), color_key: None, size: PixelSize::zero() };
        let bitmap = editor
            .images
            .get(&image)
            .map_err(|error| editor.report_error("The picture was not opened", format!("{}: {error}", path.display())))
            .ok()?;
        let sheet_grid = images::detect_grid(&bitmap);
        let grid = Grid::orthogonal(new_map::DEFAULT_SIZE, sheet_grid.tile_size);
        Some(Self { path, bitmap, sheet_grid, grid, is_mockup, preview: None, pages: PageCache::default() })
    }

    fn build_tileset(&self) -> Tileset {
        let sheet_grid = if self.is_mockup {
            SheetGrid { margin: 0, spacing: 0, color_key: None, ..self.sheet_grid }
        } else {
            self.sheet_grid
        };
        create_sheet_tileset(&self.path, self.bitmap.size(), sheet_grid)
    }

    fn show_preview(&mut self, ui: &mut Ui, editor: &Editor) {
        let (rect, response) = ui.allocate_exact_size(vec2(PREVIEW_SIZE, PREVIEW_SIZE), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Picture with its grid"));
        let (tileset, size, colors) = (self.build_tileset(), self.bitmap.size(), theme::colors(ui.visuals()));
        let color_key = tileset.image.as_ref().and_then(|image| image.color_key);
        let (_, map) = self.preview.insert(
            self.preview.clone().filter(|(cached_key, _)| *cached_key == color_key).unwrap_or_else(|| {
                let layer = Layer::new(
                    "",
                    LayerKind::Image(ImageLayer { image: tileset.image.clone(), ..ImageLayer::default() }),
                );
                (
                    color_key,
                    Arc::new(Map {
                        layers: vec![Arc::new(layer)],
                        ..Map::new(Grid::orthogonal(CellSize::splat(1), size.max(PixelSize::splat(1))))
                    }),
                )
            }),
        );
        // A large sheet shows only its top left, so that single tiles can still be checked.
        let visible_size =
            size.min(PixelSize::splat((tileset.tile_size.width.max(tileset.tile_size.height) * 24).max(256)));
        let (viewport, painter) = (
            Viewport::fit_to_area(
                rect.shrink(6.0),
                WorldRect::from_size(visible_size.to_f64().cast_unit()),
                ui.pixels_per_point(),
            ),
            ui.painter_at(rect),
        );
        painter.rect_filled(rect, 6.0, colors.field);
        self.pages.paint(
            &painter,
            &viewport,
            map,
            Options { backdrop_color: Some(theme::from_egui(colors.map_background)), ..Options::default() },
            &editor.images,
        );

        let list_edges = |tile_length: i32, length: i32| {
            let starts =
                (tileset.margin..=length - tile_length).step_by((tile_length + tileset.spacing) as usize).take(400);
            let mut edges: Vec<f64> = starts.flat_map(|start| [start, start + tile_length]).map(f64::from).collect();
            edges.dedup();
            edges
        };
        let (columns, rows) =
            (list_edges(tileset.tile_size.width, size.width), list_edges(tileset.tile_size.height, size.height));
        if let ([left, .., right], [top, .., bottom]) = (&columns[..], &rows[..]) {
            let segments = columns
                .iter()
                .map(|x| [(*x, *top), (*x, *bottom)])
                .chain(rows.iter().map(|y| [(*left, *y), (*right, *y)]));
            let lines = segments.map(|ends| {
                Shape::line_segment(
                    ends.map(|end| viewport.to_screen(WorldPos::from(end))),
                    (1.0, GRID_LINE_COLOR.gamma_multiply(0.75)),
                )
            });
            painter.with_clip_rect(viewport.rect.expand(1.0)).extend(lines);
        }
        if visible_size != size {
            let text = format!("Top left of {} x {} pixels", size.width, size.height);
            widgets::paint_badge(
                &painter,
                rect.center_bottom() - egui::vec2(0.0, 10.0),
                egui::Align2::CENTER_BOTTOM,
                &text,
            );
        }
        let clicked = response
            .interact_pointer_pos()
            .filter(|_| response.clicked())
            .map(|position| viewport.to_world(position).floor());
        if let Some(pixel) = clicked
            .map(|position| self.bitmap.get(PixelPos::new(position.x as i32, position.y as i32)))
            .filter(|pixel| pixel.alpha() == 255)
        {
            self.sheet_grid.color_key =
                Some(pixel.to_unpremultiplied()).filter(|picked| Some(*picked) != self.sheet_grid.color_key);
        }
    }

    fn show_fields(&mut self, ui: &mut Ui) -> Option<&'static str> {
        let sheet_grid = &mut self.sheet_grid;
        if widgets::show_form_row(ui, "Tile size", |ui| {
            widgets::show_number_pair(
                ui,
                [&mut sheet_grid.tile_size.width, &mut sheet_grid.tile_size.height],
                ["Tile width", "Tile height"],
                1..=limits::MAX_TILE_SIDE,
            )
        })
        .changed()
        {
            self.grid.tile_size = sheet_grid.tile_size;
        }
        let mut validation_error = None;
        if self.is_mockup {
            ui.weak(
                "Tiles that repeat, also flipped or turned, are stored once. The new tileset is embedded in the map.",
            );
        } else {
            widgets::show_form_row(ui, "Margin", |ui| {
                widgets::add_full_width(
                    ui,
                    widgets::build_number_field(&mut sheet_grid.margin, 0..=limits::MAX_TILE_SIDE).speed(0.1),
                )
            });
            widgets::show_form_row(ui, "Spacing", |ui| {
                widgets::add_full_width(
                    ui,
                    widgets::build_number_field(&mut sheet_grid.spacing, 0..=limits::MAX_TILE_SIDE).speed(0.1),
                )
            });
            widgets::show_form_row(ui, "Transparent", |ui| widgets::show_color_field(ui, &mut sheet_grid.color_key));
            sheet_grid.color_key = sheet_grid.color_key.map(|key| key.with_alpha(255));
            let tileset = self.build_tileset();
            ui.weak(format!(
                "{} tiles in {} columns. Click the picture to make a colour transparent.",
                tileset.tile_count(),
                tileset.columns()
            ));
            widgets::show_heading(ui, "New map");
            validation_error = new_map::show_grid_fields(ui, &mut self.grid, |_| {})
                .or((tileset.tile_count() == 0).then_some("No tile of that size fits in the picture."));
        }
        ui.add_space(6.0);
        ui.checkbox(&mut self.is_mockup, "This is a finished level, not a sheet");
        validation_error
    }

    fn create_map(&self, editor: &mut Editor) {
        if !self.is_mockup {
            editor.add_untitled(&Content::Map(Arc::new(create_map_for_sheet(self.grid, Some(self.build_tileset())))));
            return editor.select_first_tile();
        }
        let (bitmap, tileset) = (Arc::clone(&self.bitmap), self.build_tileset());
        editor.jobs.spawn(
            "Cutting the picture",
            move || map_from_bitmap(&bitmap, tileset.tile_size, &tileset.name),
            |editor, map| match map {
                Ok(map) => drop(editor.add_untitled(&Content::Map(Arc::new(map)))),
                Err(error) => editor.report_error("The picture was not turned into a map", error),
            },
        );
    }
}

impl Dialog for SheetImportDialog {
    fn title(&self) -> String {
        format!("Tiles from {}", self.path.file_name().unwrap_or_default().display())
    }

    fn width(&self) -> f32 {
        PREVIEW_SIZE + 330.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let editor = &mut app.editor;
        let columns = ui.horizontal_top(|ui| {
            self.show_preview(ui, editor);
            ui.add_space(10.0);
            ui.vertical(|ui| self.show_fields(ui)).inner
        });
        let Some(document_title) = editor
            .document()
            .filter(|document| document.is_editing_map() && !self.is_mockup && columns.inner.is_none())
            .map(|document| document.title())
        else {
            return show_accept_cancel_buttons(ui, "Create Map", columns.inner)
                .run_if_accepted(|| self.create_map(editor));
        };
        show_button_row(ui, |ui| {
            let should_add = widgets::show_primary_button(ui, &format!("Add to {document_title}")).clicked();
            let (should_create, should_cancel) =
                (show_secondary_button(ui, "Create Map").clicked(), show_secondary_button(ui, "Cancel").clicked());
            let should_add = should_add || (!should_create && !should_cancel && super::is_submit_pressed(ui));
            if should_add {
                editor.add_tileset(None, Arc::new(self.build_tileset()));
                editor.select_first_tile();
            } else if should_create {
                self.create_map(editor);
            }
            should_add || should_create || should_cancel
        })
    }
}
