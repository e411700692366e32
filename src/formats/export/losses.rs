//! Lists everything in a document that a format cannot represent.
//!
//! `Feature` enumerates all that a document can contain. Each format provides a predicate over it, so a new feature is
//! reported as lost until a format declares support for it.

use std::collections::BTreeMap;

use crate::model::{
    Alignment, BlendMode, DrawOrder, FillMode, Layer, LayerKind, Map, Object, Properties, RenderOrder, RenderSize,
    Shape, Tile, Tileset, Transformations, TypedValue, Value,
};

#[derive(Clone, Copy)]
pub enum DocumentPart<'a> {
    Map,
    Layer(&'a Layer),
    Object(&'a Object),
    Tileset(&'a Tileset),
    Tile(&'a Tile),
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Feature<'a> {
    /// The part as a whole. If it is unsupported, its other features are not listed.
    Itself,
    Name,
    Class,
    Property(&'a str, &'a TypedValue),
    #[strum(to_string = "the custom type of property")]
    CustomType(&'a str),
    #[strum(to_string = "being infinite (it is cropped to its tiles)")]
    Infinite,
    #[strum(to_string = "orientation")]
    Orientation,
    #[strum(to_string = "background colour")]
    Background,
    #[strum(to_string = "render order")]
    RenderOrder,
    #[strum(to_string = "being a group (its layers are flattened)")]
    Grouping,
    #[strum(to_string = "tiles outside the map")]
    Overhang,
    #[strum(to_string = "being hidden")]
    Hidden,
    #[strum(to_string = "being locked")]
    Locked,
    Opacity,
    Tint,
    Offset,
    Parallax,
    #[strum(to_string = "blend mode")]
    Blend,
    #[strum(to_string = "colour")]
    LayerColor,
    #[strum(to_string = "draw order")]
    DrawOrder,
    #[strum(to_string = "the link to its template")]
    Template,
    Shape,
    Size,
    Rotation,
    Flips,
    #[strum(to_string = "transparent colour")]
    ColorKey,
    #[strum(to_string = "object alignment")]
    Alignment,
    #[strum(to_string = "scaling to the grid")]
    Scaling,
    #[strum(to_string = "allowed transformations")]
    Transformations,
    #[strum(to_string = "tile order")]
    TileOrder,
    #[strum(to_string = "overlay grid")]
    OverlayGrid,
    #[strum(to_string = "terrain set")]
    Terrain(&'a str),
    Probability,
    Animation,
    #[strum(to_string = "collision shapes")]
    Collision,
}

pub type SupportPredicate<'h> = &'h dyn Fn(DocumentPart, Feature) -> bool;

/// Searches nested class members and list items too.
fn has_custom_type(typed_value: &TypedValue) -> bool {
    !typed_value.custom_type.is_empty()
        || match &typed_value.value {
            Value::Class(members) => members.iter().any(|(_, member)| has_custom_type(member)),
            Value::List(items) => items.iter().any(has_custom_type),
            _ => false,
        }
}

fn list_used_features<'a>(class: &str, properties: &'a Properties, flags: &[(bool, Feature<'a>)]) -> Vec<Feature<'a>> {
    let flagged = flags.iter().filter(|(is_used, _)| *is_used).map(|(_, feature)| *feature);
    let property_features = properties.iter().flat_map(|(name, value)| {
        [Some(Feature::Property(name, value)), has_custom_type(value).then_some(Feature::CustomType(name))]
    });
    (!class.is_empty())
        .then_some(Feature::Class)
        .into_iter()
        .chain(flagged)
        .chain(property_features.flatten())
        .collect()
}

fn describe_unsupported(part: DocumentPart, features: Vec<Feature>, is_supported: SupportPredicate) -> Vec<String> {
    let describe = |feature: Feature| match feature {
        Feature::Property(name, _) | Feature::CustomType(name) | Feature::Terrain(name) => {
            format!("{feature} {name:?}")
        }
        _ => feature.to_string(),
    };
    features.into_iter().filter(|feature| !is_supported(part, *feature)).map(describe).collect()
}

fn format_loss_line(label: &str, losses: Vec<String>) -> Option<String> {
    (!losses.is_empty()).then(|| format!("{label}: {}", losses.join(", ")))
}

pub fn list_map_losses(map: &Map, is_supported: SupportPredicate) -> Vec<String> {
    let flags = [
        (map.grid.infinite, Feature::Infinite),
        (map.grid.orientation != Default::default(), Feature::Orientation),
        (map.background.is_some(), Feature::Background),
        (map.render_order != RenderOrder::default(), Feature::RenderOrder),
        (map.parallax_origin != Default::default(), Feature::Parallax),
    ];
    let map_loss = format_loss_line(
        "the map",
        describe_unsupported(DocumentPart::Map, list_used_features(&map.class, &map.properties, &flags), is_supported),
    );
    let layers = map.all_layers().flat_map(|layer| list_layer_losses(map, layer, is_supported));
    let tilesets = map.tilesets.iter().flat_map(|map_tileset| list_tileset_losses(&map_tileset.tileset, is_supported));
    map_loss.into_iter().chain(layers).chain(tilesets).collect()
}

fn list_layer_losses(map: &Map, layer: &Layer, is_supported: SupportPredicate) -> Vec<String> {
    let (kind, contents) = match &layer.kind {
        LayerKind::Tiles(_) => ("layer", String::new()),
        LayerKind::Objects(object_layer) => {
            ("object layer", format!(", with its objects ({})", object_layer.objects.len()))
        }
        LayerKind::Image(_) => ("image layer", String::new()),
        LayerKind::Group(_) => ("group", String::new()),
    };
    let label = format!("{kind} {:?}", layer.name);
    if kind != "group" && !is_supported(DocumentPart::Layer(layer), Feature::Itself) {
        return vec![label + &contents];
    }
    let used_bounds = layer.tiles().and_then(|tiles| Some(tiles.cells.bounds()?.translate(tiles.shift)));
    let flags = [
        (!layer.name.is_empty() && kind != "group", Feature::Name),
        (kind == "group", Feature::Grouping),
        (
            used_bounds.is_some_and(|used_bounds| !map.grid.infinite && !map.cell_bounds().contains_box(&used_bounds)),
            Feature::Overhang,
        ),
        (!layer.visible, Feature::Hidden),
        (layer.locked, Feature::Locked),
        (layer.opacity != 1.0, Feature::Opacity),
        (layer.tint.is_some(), Feature::Tint),
        (layer.offset != Default::default(), Feature::Offset),
        (layer.parallax.to_tuple() != (1.0, 1.0), Feature::Parallax),
        (layer.blend != BlendMode::Normal, Feature::Blend),
        (layer.object_layer().is_some_and(|object_layer| object_layer.color.is_some()), Feature::LayerColor),
        (
            layer.object_layer().is_some_and(|object_layer| object_layer.draw_order != DrawOrder::default()),
            Feature::DrawOrder,
        ),
    ];
    let layer_loss = format_loss_line(
        &label,
        describe_unsupported(
            DocumentPart::Layer(layer),
            list_used_features(&layer.class, &layer.properties, &flags),
            is_supported,
        ),
    );
    layer_loss
        .into_iter()
        .chain(layer.objects().iter().filter_map(|object| describe_object_losses(map, object, is_supported)))
        .collect()
}

fn describe_object_losses(map: &Map, object: &Object, is_supported: SupportPredicate) -> Option<String> {
    let tile = map.object_tile(object);
    let tile_size = tile.map(|tile| tile.map_tileset.tileset.tile_image_size(tile.id).to_f64().cast_unit());
    let flags = [
        (!object.name().is_empty(), Feature::Name),
        (object.template.is_some(), Feature::Template),
        (tile.is_none() && *object.shape() != Shape::Point, Feature::Shape),
        (!object.size().is_empty() && tile_size.is_some_and(|tile_size| tile_size != object.size()), Feature::Size),
        (tile.is_some_and(|tile| tile.flips != Default::default()), Feature::Flips),
        (object.rotation().0 != 0.0, Feature::Rotation),
        (object.opacity() != 1.0, Feature::Opacity),
        (!object.visible(), Feature::Hidden),
    ];
    let label = match object.name() {
        "" => format!("object {}", object.id.0),
        name => format!("object {} {name:?}", object.id.0),
    };
    format_loss_line(
        &label,
        describe_unsupported(
            DocumentPart::Object(object),
            list_used_features(object.class(), &object.properties, &flags),
            is_supported,
        ),
    )
}

pub fn list_tileset_losses(tileset: &Tileset, is_supported: SupportPredicate) -> Vec<String> {
    let label = format!("tileset {:?}", tileset.name);
    if !is_supported(DocumentPart::Tileset(tileset), Feature::Itself) {
        return vec![label];
    }
    let flags = [
        (!tileset.name.is_empty(), Feature::Name),
        (tileset.background.is_some(), Feature::Background),
        (tileset.images().any(|image| image.color_key.is_some()), Feature::ColorKey),
        (tileset.offset != Default::default(), Feature::Offset),
        (tileset.alignment != Alignment::default(), Feature::Alignment),
        (tileset.render_size != RenderSize::default() || tileset.fill_mode != FillMode::default(), Feature::Scaling),
        (tileset.transformations != Transformations::default(), Feature::Transformations),
        (!tileset.tile_order.is_default(), Feature::TileOrder),
        (tileset.overlay_grid.is_some(), Feature::OverlayGrid),
    ];
    let mut features = list_used_features(&tileset.class, &tileset.properties, &flags);
    features.extend(tileset.wang_sets.iter().map(|set| Feature::Terrain(&set.name)));

    let mut tiles_by_loss: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (id, tile) in &tileset.tiles {
        let flags = [
            (tile.probability != 1.0, Feature::Probability),
            (!tile.animation.is_empty(), Feature::Animation),
            (tile.collision.as_ref().is_some_and(|shapes| !shapes.objects().is_empty()), Feature::Collision),
        ];
        for loss in describe_unsupported(
            DocumentPart::Tile(tile),
            list_used_features(&tile.class, &tile.properties, &flags),
            is_supported,
        ) {
            tiles_by_loss.entry(loss).or_default().push(id.0.to_string());
        }
    }
    let tile_losses = tiles_by_loss.into_iter().map(|(loss, ids)| {
        format!("{label}: {loss} of {} {}", if ids.len() == 1 { "tile" } else { "tiles" }, ids.join(", "))
    });
    format_loss_line(&label, describe_unsupported(DocumentPart::Tileset(tileset), features, is_supported))
        .into_iter()
        .chain(tile_losses)
        .collect()
}
