//! `tilewright.toml`: link rules, solid settings, and the rules of class members.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Key, Table, TableLike, Value as Toml};

use crate::{
    formats::{Cause, FileError, line_at},
    model::{EXIT_CLASS, SPAWN_CLASS},
    project::MemberRule,
};

/// How an exit specifies where in the target map the player arrives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArrivalRule {
    /// It names only the map.
    Anywhere,
    /// `property` holds the name of an object, which is of `class` if that is given.
    Object { property: String, class: Option<String> },
    /// Two properties hold a column and a row.
    Cell { x: String, y: String },
}

/// One kind of exit.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "RawLinkRule")]
pub struct LinkRule {
    pub class: String,
    /// The property that names the map.
    pub map: String,
    pub arrival: ArrivalRule,
}

impl Default for LinkRule {
    fn default() -> Self {
        let arrival = ArrivalRule::Object { property: "spawn".into(), class: Some(SPAWN_CLASS.into()) };
        Self { class: EXIT_CLASS.into(), map: "map".into(), arrival }
    }
}

impl LinkRule {
    /// Whether its exits may name an object of this class.
    pub fn accepts_spawn_class(&self, class: &str) -> bool {
        matches!(&self.arrival, ArrivalRule::Object { class: spawn_class, .. } if spawn_class.as_deref().is_none_or(|spawn_class| spawn_class == class))
    }

    /// The class of its spawns, if specified.
    pub fn spawn_class(&self) -> Option<&str> {
        if let ArrivalRule::Object { class, .. } = &self.arrival { class.as_deref() } else { None }
    }

    /// The names of the properties that make the link.
    pub fn properties_mut(&mut self) -> Vec<&mut String> {
        match &mut self.arrival {
            ArrivalRule::Anywhere => vec![&mut self.map],
            ArrivalRule::Object { property, .. } => vec![&mut self.map, property],
            ArrivalRule::Cell { x, y } => vec![&mut self.map, x, y],
        }
    }

    fn write(&self, table: &mut Table) {
        let (target, cell) = match &self.arrival {
            ArrivalRule::Anywhere => (None, None),
            ArrivalRule::Object { property, .. } => (Some(property.as_str()), None),
            ArrivalRule::Cell { x, y } => (None, Some((x.as_str(), y.as_str()))),
        };
        let (x, y) = cell.unzip();
        let entries = [("class", Some(self.class.as_str())), ("map", Some(self.map.as_str())), ("target", target)];
        for (key, text) in entries.into_iter().chain([("target_class", self.spawn_class()), ("x", x), ("y", y)]) {
            set_value(table, key, text.map(Toml::from));
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawLinkRule {
    class: String,
    map: Option<String>,
    target: Option<String>,
    target_class: Option<String>,
    x: Option<String>,
    y: Option<String>,
}

impl TryFrom<RawLinkRule> for LinkRule {
    type Error = &'static str;

    fn try_from(link: RawLinkRule) -> Result<Self, Self::Error> {
        let arrival = match (link.target, link.x, link.y) {
            (Some(property), None, None) => ArrivalRule::Object { property, class: link.target_class },
            (None, Some(x), Some(y)) => ArrivalRule::Cell { x, y },
            (None, None, None) => ArrivalRule::Anywhere,
            _ => return Err("a link arrives either at a `target` or at both `x` and `y`"),
        };
        Ok(Self { class: link.class, map: link.map.unwrap_or_else(|| Self::default().map), arrival })
    }
}

/// What blocks walking.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SolidSettings {
    /// Any tile or shape on the layers, or in the groups, of these names.
    pub layers: Vec<String>,
    /// Tiles for which this property is true.
    pub property: Option<String>,
    /// Tiles' collision shapes.
    pub shapes: bool,
}

impl SolidSettings {
    pub fn is_set(&self) -> bool {
        *self != Self::default()
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Settings {
    #[serde(rename = "link")]
    pub links: Vec<LinkRule>,
    pub solid: SolidSettings,
    /// By class, then by member.
    #[serde(rename = "class")]
    pub rules: BTreeMap<String, BTreeMap<String, MemberRule>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { links: vec![LinkRule::default()], solid: SolidSettings::default(), rules: BTreeMap::new() }
    }
}

/// The file's text and its parsed settings. Edits keep its comments and layout.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingsFile {
    path: PathBuf,
    text: String,
    saved_settings: Settings,
    pub settings: Settings,
}

impl SettingsFile {
    pub const NAME: &str = "tilewright.toml";

    /// The defaults, for a project that has no such file yet.
    pub fn new(root: &Path) -> Self {
        let settings = Settings::default();
        Self { path: root.join(Self::NAME), text: String::new(), saved_settings: settings.clone(), settings }
    }

    pub fn open(root: &Path) -> Result<Self, FileError> {
        let path = root.join(Self::NAME);
        if !path.exists() {
            return Ok(Self::new(root));
        }
        let text = crate::project::read_text(&path)?;
        let settings: Settings = toml_edit::de::from_str(&text).map_err(|error| FileError {
            file: path.clone(),
            line: error.span().map(|span| line_at(&text, span.start)),
            cause: Cause::Invalid(error.message().to_owned()),
        })?;
        Ok(Self { path, text, saved_settings: settings.clone(), settings })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_modified(&self) -> bool {
        self.settings != self.saved_settings
    }

    pub fn to_text(&self) -> String {
        let (old, new) = (&self.saved_settings, &self.settings);
        let mut document: DocumentMut = self.text.parse().unwrap_or_default();
        if new.links != old.links {
            let saved_tables = document.get("link").and_then(Item::as_array_of_tables).cloned().unwrap_or_default();
            let tables = new.links.iter().enumerate().map(|(index, link)| {
                let equal_index = old.links.iter().position(|old_link| old_link == link);
                let old_index = equal_index.or((old.links.len() == new.links.len()).then_some(index));
                let mut table = old_index.and_then(|index| saved_tables.get(index)).cloned().unwrap_or_default();
                link.write(&mut table);
                table
            });
            document["link"] = tables.collect::<ArrayOfTables>().into();
        }
        if new.solid != old.solid {
            edit_table(document.as_table_mut(), "solid", toml_edit::table(), |table| {
                let layers = &new.solid.layers;
                set_value(table, "layers", (!layers.is_empty()).then(|| Array::from_iter(layers).into()));
                set_value(table, "property", new.solid.property.as_ref().map(Toml::from));
                set_value(table, "shapes", new.solid.shapes.then(|| true.into()));
            });
        }
        if new.rules != old.rules {
            let mut implicit_table = Table::new();
            implicit_table.set_implicit(true);
            edit_table(document.as_table_mut(), "class", implicit_table.into(), |classes| self.write_rules(classes));
        }
        let text = document.to_string();
        if self.text.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }

    fn write_rules(&self, classes: &mut dyn TableLike) {
        let (mut old, new) = (self.saved_settings.rules.clone(), &self.settings.rules);
        apply_key_rename(classes, &mut old, new);
        for (class, old) in &mut old {
            if let Some((table, new)) = classes.get_mut(class).and_then(Item::as_table_like_mut).zip(new.get(class)) {
                apply_key_rename(table, old, new);
            }
        }
        let old = &old;
        let to_toml_number =
            |bound: f64| if bound.fract() == 0.0 && bound.abs() < 1e15 { (bound as i64).into() } else { bound.into() };
        for (class, member) in
            old.iter().chain(new).flat_map(|(class, member_rules)| member_rules.keys().map(move |name| (class, name)))
        {
            let [old_value, new_value] =
                [old, new].map(|rules| rules.get(class).and_then(|member_rules| member_rules.get(member)).copied());
            if old_value == new_value {
                continue;
            }
            let rule = new_value.unwrap_or_default();
            edit_table(classes, class, toml_edit::table(), |members| {
                edit_table(members, member, toml_edit::value(toml_edit::InlineTable::new()), |table| {
                    set_value(table, "required", rule.required.then(|| true.into()));
                    set_value(table, "min", rule.min.map(to_toml_number));
                    set_value(table, "max", rule.max.map(to_toml_number));
                });
            });
        }
    }
}

/// If one key was removed and another added with the same value, renames it in `old`, and in `table`, where it keeps
/// its position and comments.
fn apply_key_rename<T: PartialEq>(table: &mut dyn TableLike, old: &mut BTreeMap<String, T>, new: &BTreeMap<String, T>) {
    let removed = old.iter().find(|(name, _)| !new.contains_key(*name));
    let added = new.iter().find(|(name, _)| !old.contains_key(*name));
    let Some(((from, _), (to, _))) =
        removed.zip(added).filter(|((_, old_value), (_, new_value))| old_value == new_value)
    else {
        return;
    };
    let from = from.clone();
    let entries: Vec<(Key, Item)> = table
        .iter()
        .filter_map(|(name, _)| table.get_key_value(name))
        .map(|(key, item)| (key.clone(), item.clone()))
        .collect();
    table.clear();
    for (key, item) in entries {
        let key = if key.get() == from { Key::new(to).with_leaf_decor(key.leaf_decor().clone()) } else { key };
        table.entry_format(&key).or_insert(item);
    }
    let value = old.remove(&from);
    old.extend(value.map(|value| (to.clone(), value)));
}

/// Edits the table at `key`, starting from `default` if there is none, and removes it if it ends up empty.
fn edit_table(parent: &mut dyn TableLike, key: &str, default: Item, edit: impl FnOnce(&mut dyn TableLike)) {
    if !parent.contains_key(key) {
        parent.insert(key, default);
    }
    let Some(table) = parent.get_mut(key).and_then(Item::as_table_like_mut) else { return };
    edit(table);
    if table.is_empty() {
        parent.remove(key);
    }
}

/// Keeps the value's trailing comment, and the raw text of an unchanged string.
fn set_value(table: &mut dyn TableLike, key: &str, value: Option<Toml>) {
    match (table.get_mut(key).and_then(Item::as_value_mut), value) {
        (_, None) => drop(table.remove(key)),
        (Some(old), Some(new)) if old.is_str() && old.as_str() == new.as_str() => {}
        (Some(old), Some(mut new)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (None, Some(new)) => drop(table.insert(key, Item::Value(new))),
    }
}
