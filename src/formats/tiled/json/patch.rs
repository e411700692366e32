//! Traverses the source in parallel with the loaded and the current value, and rewrites only what differs.

use std::{borrow::Cow, io};

use rustc_hash::FxHashMap;

use super::{
    from_elements::Value,
    print::{LinePrefix, Printer},
    source_index::{SourceIndex, list_source_identities},
    to_nodes::is_chunked,
};
use crate::formats::EncodingCache;
use crate::formats::{
    SourceText,
    syntax::raw_json::RawJson,
    tiled::{
        align::{ChildLists, Identity, PatchOperation},
        element::Scalar,
    },
};

pub fn patch_document(source: &SourceText, before: &Value, after: &Value, cache: &EncodingCache) -> io::Result<String> {
    let text = source.text.as_str();
    let root = RawJson(text.trim_ascii());
    let source_index = SourceIndex::new(text, root, before);
    let mut printer = Printer { source_index: Some(&source_index), ..Printer::new(cache) };
    let second_line = root.0.lines().nth(1);
    let indent = second_line.map(|line| &line[..line.len() - line.trim_ascii_start().len()]);
    printer.indent = indent.unwrap_or_default();
    printer.colon = if root.0.split_once("\":").is_some_and(|(_, rest)| rest.starts_with(' ')) { ": " } else { ":" };
    let start = root.offset_in(text);
    printer.out.push_str(&text[..start]);
    printer.patch_value(root, before, after, second_line.map(|_| source.line_ending()))?;
    printer.out.push_str(&text[start + root.0.len()..]);
    printer.finish()
}

/// When a part that the source has in a legacy form is edited, the legacy members are substituted for it in the loaded
/// value. The patcher then removes them, and writes the part in full.
fn apply_legacy_forms<'v>(
    source: &[(RawJson, RawJson)],
    before: &'v Value<'v>,
    after: &Value,
) -> Cow<'v, [(&'v str, Value<'v>)]> {
    /// Groups of current keys, and the legacy keys that correspond to them.
    const LEGACY_FORMS: [(&[&str], &[&str]); 3] = [
        (&["properties"], &["propertytypes"]),
        (&["tiles", "wangsets"], &["tileproperties", "tilepropertytypes", "terrains"]),
        (&["colors", "wangtiles", "type"], &["cornercolors", "edgecolors"]),
    ];
    let mut members = Cow::Borrowed(before.members());
    // The keys of a class value are user-defined, and have no legacy forms.
    if before.element_name().is_empty() {
        return members;
    }
    let is_in_source = |name: &str| source.iter().any(|(key, _)| key.text() == name);
    let differs = |name: &str| before.member(name) != after.member(name);
    let mut replace = |current_keys: &[&'v str], legacy_keys: &[&'v str]| {
        members.to_mut().retain(|(name, _)| !current_keys.contains(name));
        members.to_mut().extend(current_keys.iter().chain(legacy_keys).map(|name| (*name, Value::Unedited(""))));
        members.to_mut().sort_by_key(|(name, _)| *name);
    };
    for (current_keys, legacy_keys) in LEGACY_FORMS {
        if legacy_keys.iter().any(|name| is_in_source(name)) && current_keys.iter().any(|name| differs(name)) {
            replace(current_keys, legacy_keys);
        }
    }
    // An image layer's `x` and `y` are its offset whenever there is no `offsetx`.
    if before.element_name() == "imagelayer" && (differs("offsetx") || differs("offsety")) {
        replace(&["offsetx", "offsety", "x", "y"], &[]);
    }
    // The source may have `data` for an infinite layer, or `chunks` for a finite one.
    let find_source_value = |name: &str| {
        source.iter().rfind(|(key, value)| key.text() == name && value.0 != "null").map(|(_, value)| *value)
    };
    if differs("data") || differs("chunks") {
        let has_chunks = is_chunked(find_source_value("data"), find_source_value("chunks"));
        let has_start = ["startx", "starty"].into_iter().filter_map(find_source_value).any(|start| start.0 != "0");
        if before.member("chunks").is_some() != has_chunks || (has_start && !has_chunks) {
            replace(&["data", "chunks", "startx", "starty", "width", "height"], &[]);
        }
    }
    // The reader moves a collision layer's properties to its tile. If an edit would drop one or make a deleted one
    // reappear, they are also moved in the file.
    if (differs("properties") || after.member("objectgroup").is_none())
        && find_source_value("objectgroup").is_some_and(|layer| layer.member("properties").is_some())
    {
        replace(&["properties"], &["propertytypes"]);
        for (_, layer) in members.to_mut().iter_mut().filter(|(name, _)| *name == "objectgroup") {
            if let Value::Object(_, layer_members) = layer {
                layer_members.push(("properties", Value::Unedited("")));
            }
        }
    }
    members
}

/// Writes the members or items of one source container, preserving the whitespace and commas between them.
pub struct ContainerWriter<'a> {
    container: RawJson<'a>,
    /// Each entry's first token (its key, in an object) and its value.
    entries: Vec<(RawJson<'a>, RawJson<'a>)>,
    outer_prefix: Option<String>,
    written_count: usize,
}

impl<'a> ContainerWriter<'a> {
    fn open(
        printer: &mut Printer,
        container: RawJson<'a>,
        entries: Vec<(RawJson<'a>, RawJson<'a>)>,
        line_prefix: LinePrefix,
    ) -> Self {
        printer.out.push_str(&container.0[..1]);
        Self { container, entries, outer_prefix: line_prefix.map(str::to_owned), written_count: 0 }
    }

    pub fn open_array(printer: &mut Printer, array: RawJson<'a>, line_prefix: LinePrefix) -> Self {
        Self::open(printer, array, array.items().into_iter().map(|item| (item, item)).collect(), line_prefix)
    }

    pub fn values(&self) -> impl Iterator<Item = RawJson<'a>> {
        self.entries.iter().map(|(_, value)| *value)
    }

    /// The text that precedes entry `index`, or the closing bracket.
    fn gap_before(&self, index: usize) -> &'a str {
        let text = self.container.0;
        let start = index
            .checked_sub(1)
            .map_or(1, |previous| self.entries[previous].1.offset_in(text) + self.entries[previous].1.0.len());
        &text[start..self.entries.get(index).map_or(text.len() - 1, |(first, _)| first.offset_in(text))]
    }

    /// Writes the separator before an entry, using the source's separator if `index` is `Some`.
    fn begin_entry(&mut self, printer: &mut Printer, index: Option<usize>) -> Option<String> {
        let gap: Cow<str> = match (self.written_count, index, self.entries.len()) {
            (written_count, _, 0) => {
                let line = self
                    .outer_prefix
                    .as_ref()
                    .map(|outer_prefix| [outer_prefix, printer.indent].concat())
                    .unwrap_or_default();
                [if written_count > 0 { "," } else { "" }, &line].concat().into()
            }
            (0, ..) => self.gap_before(0).into(),
            (_, Some(index @ 1..), _) => self.gap_before(index).into(),
            (_, _, 1) => [",", self.gap_before(0)].concat().into(),
            _ => self.gap_before(1).into(),
        };
        printer.out.push_str(&gap);
        self.written_count += 1;
        let line_start = gap.rfind('\n').map(|end| end - usize::from(gap[..end].ends_with('\r')));
        line_start.map(|start| gap[start..].replace(',', " ")).or_else(|| self.outer_prefix.clone())
    }

    /// Returns the line prefix for the new entry.
    pub fn begin_new_entry(&mut self, printer: &mut Printer) -> Option<String> {
        self.begin_entry(printer, None)
    }

    /// Writes up to the value of entry `index`, and returns that value and its line prefix.
    pub fn begin_source_entry(&mut self, printer: &mut Printer, index: usize) -> (RawJson<'a>, Option<String>) {
        let line_prefix = self.begin_entry(printer, Some(index));
        let (text, (first, value)) = (self.container.0, self.entries[index]);
        printer.out.push_str(&text[first.offset_in(text)..value.offset_in(text)]);
        (value, line_prefix)
    }

    pub fn finish(self, printer: &mut Printer) {
        match (self.written_count, self.entries.len()) {
            (0, 1..) => {}
            (1.., 0) => printer.out.extend(self.outer_prefix.as_deref()),
            (_, count) => printer.out.push_str(self.gap_before(count)),
        }
        printer.out.push_str(&self.container.0[self.container.0.len() - 1..]);
    }
}

impl Printer<'_> {
    fn patch_value(
        &mut self,
        source: RawJson,
        before: &Value,
        after: &Value,
        line_prefix: LinePrefix,
    ) -> io::Result<()> {
        match (before, after) {
            _ if before == after => self.out.push_str(source.0),
            // The value is unchanged: the project's class has only converted the member to its declared type.
            (Value::Scalar(Scalar::Int(old)), Value::MemberFloat(new)) if *old as f64 == *new => {
                self.out.push_str(source.0)
            }
            (Value::Object(..), Value::Object(..)) if source.is_object() => {
                self.patch_members(source, before, after, line_prefix)?
            }
            (Value::Array(before), Value::Array(after)) if source.is_array() => {
                self.patch_items(source, before, after, line_prefix)?
            }
            (Value::Cells(before), Value::Cells(after)) => self.patch_cells(source, before, after, line_prefix)?,
            _ => self.write_value(after, line_prefix)?,
        }
        Ok(())
    }

    fn patch_members(
        &mut self,
        source: RawJson,
        before: &Value,
        after: &Value,
        line_prefix: LinePrefix,
    ) -> io::Result<()> {
        let members = source.members();
        let (old, new) = (apply_legacy_forms(&members, before, after), after.members());
        // The class of an object or tile is either `type` or `class`, and an edit preserves the key in use.
        let has_class_alias = ["object", "tile"].contains(&after.element_name());
        let canonicalize =
            |name: Cow<'_, str>| if has_class_alias && name == "class" { "type".to_owned() } else { name.into_owned() };
        let list_names = |members: &[(&str, Value)]| {
            members.iter().map(|(name, _)| canonicalize((*name).into())).collect::<Vec<_>>()
        };
        let source_names: Vec<_> = members.iter().map(|(key, _)| Some(canonicalize(key.text()))).collect();
        let (old_names, new_names) = (list_names(&old), list_names(new));
        // Member order is not significant, so the loaded members are sorted into the order of the current ones.
        let mut ranked_indices: Vec<usize> = (0..old.len()).collect();
        let new_indices: FxHashMap<&String, usize> = new_names.iter().zip(0..).collect();
        ranked_indices.sort_by_key(|index| new_indices.get(&old_names[*index]));
        let ranked_names: Vec<_> = ranked_indices.iter().map(|index| old_names[*index].clone()).collect();
        let loaded_value = |before: usize| &old[ranked_indices[before]].1;
        let operations = ChildLists { source: &source_names, before: &ranked_names, after: &new_names }
            .align(|before, after| *loaded_value(before) != new[after].1, |_| ());
        let mut writer = ContainerWriter::open(self, source, members, line_prefix);
        for operation in operations {
            match operation {
                PatchOperation::Copy { source } => {
                    let (value, _) = writer.begin_source_entry(self, source);
                    self.out.push_str(value.0);
                }
                PatchOperation::Patch { source, before, after } => {
                    let (value, line_prefix) = writer.begin_source_entry(self, source);
                    let empty_value =
                        if value.is_array() { Value::Array(Vec::new()) } else { Value::Object("", Vec::new()) };
                    self.patch_value(
                        value,
                        before.map(loaded_value).unwrap_or(&empty_value),
                        &new[after].1,
                        line_prefix.as_deref(),
                    )?;
                }
                PatchOperation::Insert { after } => {
                    let line_prefix = writer.begin_new_entry(self);
                    self.write_key(new[after].0);
                    self.write_value(&new[after].1, line_prefix.as_deref())?;
                }
                PatchOperation::Remove { .. } => {}
            }
        }
        writer.finish(self);
        Ok(())
    }

    fn patch_items(
        &mut self,
        source: RawJson,
        old: &[(Identity, Value)],
        new: &[(Identity, Value)],
        line_prefix: LinePrefix,
    ) -> io::Result<()> {
        let mut writer = ContainerWriter::open_array(self, source, line_prefix);
        let items: Vec<_> = writer.values().collect();
        let (before, after): (Vec<_>, Vec<_>) =
            (old.iter().map(|(id, _)| id.clone()).collect(), new.iter().map(|(id, _)| id.clone()).collect());
        let children = ChildLists { source: &list_source_identities(&items, old, new), before: &before, after: &after };
        for operation in children.align(|before, after| old[before].1 != new[after].1, |_| ()) {
            match operation {
                PatchOperation::Copy { source } => {
                    let (item, _) = writer.begin_source_entry(self, source);
                    self.out.push_str(item.0);
                }
                PatchOperation::Patch { source, before, after } => {
                    let (item, line_prefix) = writer.begin_source_entry(self, source);
                    self.patch_value(
                        item,
                        before.map_or(&Value::Object("", Vec::new()), |before| &old[before].1),
                        &new[after].1,
                        line_prefix.as_deref(),
                    )?;
                }
                PatchOperation::Insert { after } => {
                    let line_prefix = writer.begin_new_entry(self);
                    self.write_item(&new[after].0, &new[after].1, line_prefix.as_deref())?;
                }
                PatchOperation::Remove { .. } => {}
            }
        }
        writer.finish(self);
        Ok(())
    }

    /// Writes a moved layer or object from its source text, reindented to `line_prefix`.
    pub(super) fn write_moved(
        &mut self,
        source: RawJson,
        before: &Value,
        after: &Value,
        line_prefix: LinePrefix,
    ) -> io::Result<()> {
        let text =
            self.source_index.map_or("", |source_index| &source_index.text[..source.offset_in(source_index.text)]);
        let old_indent = text.rfind('\n').map(|end| &text[end..]).filter(|line| line.trim_ascii().is_empty());
        let Some((old, (line_end, indent))) =
            old_indent.zip(line_prefix.and_then(|line_prefix| line_prefix.split_once('\n')))
        else {
            return self.patch_value(source, before, after, line_prefix);
        };
        let start = self.out.len();
        self.patch_value(source, before, after, Some(&[line_end, old].concat()))?;
        let reindented = self.out.split_off(start).replace(old, &format!("\n{indent}"));
        self.out.push_str(&reindented);
        Ok(())
    }
}
