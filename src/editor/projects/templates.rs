//! Creates templates from objects, and places instances of them.

use std::{path::Path, sync::Arc};

use lucide_icons::Icon;

use crate::{
    edit::{layers, objects, tilesets},
    editor::{
        Editor, UiRequest,
        files::{FileDialogMode, FileDialogRequest},
        tools::{
            LayerScope, SELECT_OBJECTS, Tool, ToolButton, ToolContext, ToolInput, ToolOutcome, ToolSpec,
            check_object_layer, find_or_add_object_layer, snap_position,
        },
    },
    formats::{self, Content, ContentKind},
    model::{
        Cell, FileRef, Gid, Grid, LayerKind, Map, MapTileset, Object, ObjectKey, ObjectLayer, Placement, Template,
        TemplateRef,
    },
};

pub static TEMPLATE: ToolSpec = ToolSpec {
    id: "tool.template",
    label: "Place Template",
    icon: Icon::Component,
    scope: LayerScope::Objects,
    hint: "Click: place the template picked in the Templates panel · Ctrl: snap to the grid",
    factory: || Box::new(TemplateTool),
};

struct TemplateTool;

/// The tool's template is stored as a prefab with one instance.
fn get_prefab_template(prefab: Option<&Map>) -> Option<&Arc<TemplateRef>> {
    prefab.filter(|prefab| prefab.grid.size.is_empty())?.objects().next()?.1.template.as_ref()
}

fn insert_instance(context: &ToolContext) -> Result<(Map, ObjectKey), &'static str> {
    let template = get_prefab_template(context.prefab).ok_or("Pick a template in the Templates panel first.")?;
    check_object_layer(&context.map, context.selection).map_or(Ok(()), Err)?;
    let (mut map, mut object) =
        (context.clone_map(), Object { template: Some(Arc::clone(template)), ..Object::default() });
    // Tiled expects a map to list the tilesets of its templates.
    object
        .loaded_template()
        .and_then(|loaded_template| loaded_template.tileset.as_ref())
        .map(|map_tileset| tilesets::find_or_add(&mut map, map_tileset));
    let (layer, placement, key) =
        (find_or_add_object_layer(&mut map, context.selection), Placement::new(&map, &object), object.key);
    let shift = map.effective_layer_state(layer).map(|layer| context.layer_offset(&layer)).unwrap_or_default();
    let position = context.pointer - shift + (placement.origin() - placement.bounds().center());
    object.position = snap_position(&map.grid, context.snap_mode(), map.grid.to_object(position));
    objects::add(&mut map, layer, object);
    Ok((map, key))
}

impl Tool for TemplateTool {
    fn handle_input(&mut self, input: ToolInput, context: &mut ToolContext) -> ToolOutcome {
        match input {
            ToolInput::Press(ToolButton::Left) => {
                insert_instance(context).map_or_else(ToolOutcome::Reject, |(map, key)| {
                    context.selection.select_objects(&map, [key]);
                    ToolOutcome::Commit(TEMPLATE.label, map)
                })
            }
            ToolInput::Move if context.is_hovering => {
                insert_instance(context).map_or(ToolOutcome::Clear, |(map, _)| ToolOutcome::Preview(map))
            }
            ToolInput::Move => ToolOutcome::Clear,
            ToolInput::Escape | ToolInput::Press(ToolButton::Right) => ToolOutcome::SwitchTool(&SELECT_OBJECTS),
            _ => ToolOutcome::Ignored,
        }
    }

    fn is_busy(&self) -> bool {
        false
    }
}

/// Creates a template with the appearance and all the properties of the object `key`.
fn create_template(map: &Map, key: ObjectKey) -> Result<Template, &'static str> {
    let mut map = map.clone();
    objects::detach(&mut map, |object| object.key == key);
    let (_, object) = map.object(key).ok_or("Select one object first.")?;
    let tile = map.object_tile(object);
    if tile.is_some_and(|tile| tile.map_tileset.file.is_none()) {
        return Err("A template can only show a tile of a tileset file. Use Tileset > Save Tileset as a File first.");
    }
    let tileset = tile.map(|tile| MapTileset { first_gid: Gid(1), ..tile.map_tileset.clone() });
    let cell: Option<Cell> =
        tile.zip(tileset.as_ref()).map(|(tile, map_tileset)| map_tileset.cell(tile.id, tile.flips));
    let Object { key, id, position, template, .. } = Object::default();
    Ok(Template { tileset, object: Object { key, id, position, template, cell, ..Object::clone(object) } })
}

impl Editor {
    /// The template that the tool places.
    pub fn selected_template(&self) -> Option<&Path> {
        get_prefab_template(self.toolbox.prefab.as_deref()).map(|template| template.file.path())
    }

    pub fn select_template(&mut self, path: &Path, template: Arc<Template>) {
        let template = Some(Arc::new(TemplateRef { file: FileRef::from_path(path), template: Some(template) }));
        let mut prefab = Map::new(Grid::orthogonal(Default::default(), (1, 1).into()));
        let layer = layers::add(&mut prefab, "Objects", LayerKind::Objects(ObjectLayer::default()), None);
        objects::add(&mut prefab, layer, Object { template, ..Object::default() });
        self.toolbox.prefab = Some(Arc::new(prefab));
        self.select_tool(TEMPLATE.id);
    }

    /// Writes the selected object to a template file, and makes it an instance of that.
    pub fn save_as_template(&mut self) {
        let Some((document, key)) =
            self.document().and_then(|document| Some((document, *document.selection.objects.iter().next()?)))
        else {
            return;
        };
        let (id, template) = match create_template(document.map(), key) {
            Ok(template) => (document.id, Arc::new(template)),
            Err(reason) => return self.warn(reason),
        };
        let candidates = [template.object.name(), template.object.class(), "template"];
        let stem: String = candidates
            .into_iter()
            .find(|candidate| !candidate.is_empty())
            .unwrap_or_default()
            .replace(|character: char| !character.is_alphanumeric(), "-");
        let request =
            FileDialogRequest::new("Save as Template", FileDialogMode::NewFile(format!("{}.tx", stem.to_lowercase())))
                .with_format_filters(&self.formats, ContentKind::Template, false);
        self.pick_path(request, move |editor, selected_path| {
            let path = formats::to_absolute_path(&if selected_path.extension().is_none() {
                selected_path.with_extension("tx")
            } else {
                selected_path.clone()
            });
            // The dialog confirmed overwriting only for the name as typed, without the extension.
            if selected_path.extension().is_none() && path.exists() {
                return editor
                    .report_error("The template was not saved", format!("{} already exists.", path.display()));
            }
            editor.write_new_file(path, None, &Content::Template(Arc::clone(&template)), move |editor, path| {
                let template = Some(Arc::new(TemplateRef { file: FileRef::from_path(path), template: Some(template) }));
                editor.edit_document(id, "Save as Template", |map, _| {
                    let instance = |object: &Object| Object {
                        key,
                        id: object.id,
                        position: object.position,
                        template: template.clone(),
                        ..Object::default()
                    };
                    map.edit_objects(|object| object.key == key, |object| *object = instance(object));
                });
                editor.projects.session.iter().for_each(|session| session.live_project.refresh(vec![path.to_owned()]));
                editor.messages.push_request(UiRequest::ShowPanel(super::panel::TEMPLATES));
            });
        });
    }
}
