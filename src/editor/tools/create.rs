//! Places new objects with a click or a drag.

use lucide_icons::Icon;

use super::{
    LayerScope, SELECT_OBJECTS, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolSpec, check_object_layer,
    find_or_add_object_layer, snap_position,
};
use crate::{
    edit::{objects, tilesets},
    editor::Snap,
    model::{Map, Object, ObjectKey, ObjectPos, ObjectSize, Placement, Shape, Text, WorldPos},
};

macro_rules! creating_tools {
    ($($name:ident: $id:literal, $label:literal, $icon:ident, $kind:ident, $hint:literal;)*) => {$(
        pub static $name: ToolSpec = ToolSpec {
            id: $id,
            label: $label,
            icon: Icon::$icon,
            scope: LayerScope::Objects,
            hint: $hint,
            factory: || Box::new(CreateObjectTool { kind: Kind::$kind, label: $label, start: None }),
        };
    )*};
}

creating_tools! {
    SPAWN: "tool.spawn", "Place Spawn", MapPin, Spawn, "Click: place a spawn in the middle of a cell · Ctrl: anywhere";
    EXIT: "tool.exit", "Place Exit", DoorOpen, Exit, "Click or drag: place an exit over whole cells · Ctrl: anywhere";
    RECTANGLE: "tool.rectangle", "Insert Rectangle", Square, Rectangle, "Drag · Shift: equal sides · Ctrl: snap to the grid";
    ELLIPSE: "tool.ellipse", "Insert Ellipse", Circle, Ellipse, "Drag · Shift: equal sides · Ctrl: snap to the grid";
    CAPSULE: "tool.capsule", "Insert Capsule", Pill, Capsule, "Drag · Shift: equal sides · Ctrl: snap to the grid";
    POINT: "tool.point", "Insert Point", Crosshair, Point, "Click · Ctrl: snap to the grid";
    TILE_OBJECT: "tool.tile-object", "Insert Tile", Image, Tile, "Click: place the picked tile · Ctrl: snap to the grid · X, Y: flip";
    TEXT: "tool.text", "Insert Text", Type, Text, "Click, type the text and press Enter · Shift+Enter: new line";
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Spawn,
    Exit,
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Tile,
    Text,
}

struct CreateObjectTool {
    kind: Kind,
    label: &'static str,
    start: Option<WorldPos>,
}

impl CreateObjectTool {
    /// The box of a drag; one cell for a click.
    fn compute_drag_box(
        &self,
        context: &ToolContext,
        to_object_space: impl Fn(WorldPos) -> ObjectPos,
    ) -> (ObjectPos, ObjectSize) {
        let (grid, start) = (&context.map.grid, self.start.unwrap_or(context.pointer));
        let (from, to, step) = (to_object_space(start), to_object_space(context.pointer), grid.object_cell_size());
        if self.kind == Kind::Exit && !context.modifiers.ctrl {
            // On a staggered grid, use the cells' bounding boxes.
            let corner = |position: ObjectPos| match grid.is_staggered() {
                true => {
                    (grid.cell_center(grid.cell_at(position.cast_unit())) - grid.world_tile_size() / 2.0).cast_unit()
                }
                false => ObjectPos::new(
                    (position.x / step.width).floor() * step.width,
                    (position.y / step.height).floor() * step.height,
                ),
            };
            return (corner(from).min(corner(to)), (corner(to) - corner(from)).abs().to_size() + step);
        }
        let snap = if self.kind == Kind::Exit { Snap::Pixels } else { context.snap_mode() };
        let from = snap_position(grid, snap, from);
        let mut span = snap_position(grid, snap, to) - from;
        if !context.has_dragged_from(start) {
            span = step.to_vector();
        } else if context.modifiers.shift {
            let side = span.x.abs().max(span.y.abs());
            span = euclid::vec2(side.copysign(span.x), side.copysign(span.y));
        }
        (from.min(from + span), objects::round_delta(span.abs()).to_size())
    }

    fn insert_object(&self, context: &ToolContext) -> Result<(Map, ObjectKey), &'static str> {
        check_object_layer(&context.map, context.selection).map_or(Ok(()), Err)?;
        let (mut map, grid) = (context.clone_map(), &context.map.grid);
        let layer = find_or_add_object_layer(&mut map, context.selection);
        let shift = map.effective_layer_state(layer).map(|layer| context.layer_offset(&layer)).unwrap_or_default();
        let to_object_space = |position: WorldPos| grid.to_object(position - shift);
        let (point, (corner, size)) = (
            snap_position(grid, context.snap_mode(), to_object_space(context.pointer)),
            self.compute_drag_box(context, to_object_space),
        );
        let new_shape_object =
            |shape, position, size| Object { shape: Some(shape), position, size: Some(size), ..Object::default() };
        let object = match self.kind {
            Kind::Spawn if context.modifiers.ctrl => {
                objects::new_spawn(&map, snap_position(grid, Snap::Pixels, to_object_space(context.pointer)))
            }
            Kind::Spawn => objects::new_spawn(
                &map,
                objects::round_point(grid.to_object(grid.cell_center(grid.cell_at(context.pointer - shift)))),
            ),
            Kind::Exit => objects::new_exit(&map, corner, size),
            Kind::Rectangle => new_shape_object(Shape::Rectangle, corner, size),
            Kind::Ellipse => new_shape_object(Shape::Ellipse, corner, size),
            Kind::Capsule => new_shape_object(Shape::Capsule, corner, size),
            Kind::Point => new_shape_object(Shape::Point, point, ObjectSize::zero()),
            Kind::Text => new_shape_object(
                Shape::Text(Box::new(Text { text: "Text".into(), wrap: true, ..Text::default() })),
                point,
                ObjectSize::new(96.0, 20.0),
            ),
            Kind::Tile => {
                let tile = context.brush.stamp.tiles().next().ok_or("Pick a tile in the Tilesets panel first.")?;
                let size = tile.map_tileset.tileset.tile_image_size(tile.id).to_f64().cast_unit();
                let object =
                    Object { cell: Some(tilesets::import_cell(&mut map, tile)), size: Some(size), ..Object::default() };
                let placement = Placement::new(&map, &object);
                Object {
                    position: snap_position(
                        grid,
                        context.snap_mode(),
                        to_object_space(context.pointer + (placement.origin() - placement.bounds().center())),
                    ),
                    ..object
                }
            }
        };
        let key = object.key;
        objects::add(&mut map, layer, object);
        Ok((map, key))
    }
}

impl Tool for CreateObjectTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        let has_hover_preview = !matches!(self.kind, Kind::Rectangle | Kind::Ellipse | Kind::Capsule | Kind::Text);
        match input {
            ToolInput::Press(ToolButton::Left) => {
                let result = self.insert_object(context);
                self.start = result.is_ok().then_some(context.pointer);
                result.map_or_else(ToolOutcome::Reject, |(map, _)| ToolOutcome::Preview(map))
            }
            ToolInput::Release(ToolButton::Left) if self.start.is_some() => {
                let result = self.insert_object(context);
                self.start = None;
                result.map_or_else(ToolOutcome::Reject, |(map, key)| {
                    context.selection.select_objects(&map, [key]);
                    ToolOutcome::Commit(self.label, map)
                })
            }
            ToolInput::Move if self.start.is_some() || (context.is_hovering && has_hover_preview) => {
                self.insert_object(context).map_or(ToolOutcome::Clear, |(map, _)| ToolOutcome::Preview(map))
            }
            ToolInput::Move => ToolOutcome::Clear,
            ToolInput::Escape | ToolInput::Press(ToolButton::Right) => ToolOutcome::SwitchTool(&SELECT_OBJECTS),
            _ => ToolOutcome::Ignored,
        }
    }

    fn is_busy(&self) -> bool {
        self.start.is_some()
    }
}
