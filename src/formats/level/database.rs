//! The three tables of a level as in-memory rows, and updating a database to match them.

use std::collections::BTreeMap;

pub use rusqlite::types::Value as Sql;
use rusqlite::{
    Connection, MAIN_DB, OptionalExtension, Result, ToSql, params_from_iter,
    types::{Assign, ValueRef},
};
use rustc_hash::FxHashSet;

use super::{background::Background, error::SaveError};

/// In a `Row` its blob is empty, since it may be 1 GB. See `Table::read_background`.
pub const BACKGROUND_COLUMN: &str = "level_background";
const ROWID: &str = "_rowid_";

pub struct Schema {
    pub name: &'static str,
    /// Column names with their declared types. The first is the id column.
    pub columns: &'static [(&'static str, &'static str)],
}

pub const LEVEL: Schema = Schema {
    name: "level",
    columns: &[
        ("level_id", "INTEGER"),
        ("level_name", "TEXT"),
        (BACKGROUND_COLUMN, "BLOB"),
        ("level_story", "TEXT"),
        ("map_width", "INTEGER"),
        ("map_height", "INTEGER"),
        ("title_width", "INTEGER"),
        ("title_height", "INTEGER"),
    ],
};
pub const SPRITE: Schema = Schema {
    name: "sprite",
    columns: &[("sprite_id", "INTEGER PRIMARY KEY"), ("sprite_name", "TEXT"), ("sprite_image", "BLOB")],
};
pub const PLACEMENT: Schema = Schema {
    name: "levelsprite",
    columns: &[
        ("levelsprite_id", "INTEGER PRIMARY KEY"),
        ("level_id", "INTEGER"),
        ("sprite_id", "INTEGER"),
        ("name", "TEXT"),
        ("kind", "TEXT"),
        ("x", "REAL"),
        ("y", "REAL"),
        ("life", "INTEGER"),
        ("attack_power", "INTEGER"),
        ("speed", "REAL"),
        ("move_mode", "TEXT"),
        ("attack_mode", "TEXT"),
    ],
};

impl Schema {
    pub fn declared_type(&self, column: &str) -> Option<&'static str> {
        self.columns.iter().find(|(name, _)| name.eq_ignore_ascii_case(column)).map(|(_, declared)| *declared)
    }
}

/// The non-NULL columns of a row. Column names are matched case-insensitively.
#[derive(Clone, Default, PartialEq)]
pub struct Row(pub Vec<(String, Sql)>);

impl Row {
    pub fn get(&self, column: &str) -> Option<&Sql> {
        self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(column)).map(|(_, value)| value)
    }

    pub fn remove(&mut self, column: &str) {
        self.0.retain(|(name, _)| !name.eq_ignore_ascii_case(column));
    }

    pub fn set(&mut self, column: &str, value: impl Into<Sql>) {
        self.remove(column);
        self.0.extend(Some(value.into()).filter(|value| *value != Sql::Null).map(|value| (column.to_owned(), value)));
    }

    /// Also parses a number stored as text.
    pub fn get_float(&self, column: &str) -> Option<f64> {
        let number = match self.get(column)? {
            Sql::Integer(number) => *number as f64,
            Sql::Real(number) => *number,
            Sql::Text(text) => text.trim().parse().ok()?,
            _ => return None,
        };
        number.is_finite().then_some(number)
    }

    pub fn get_integer(&self, column: &str) -> Option<i64> {
        match self.get(column)? {
            Sql::Integer(number) => Some(*number),
            _ => self.get_float(column).filter(|number| number.fract() == 0.0).map(|number| number as i64),
        }
    }

    pub fn get_text(&self, column: &str) -> Option<String> {
        Some(match self.get(column)? {
            Sql::Integer(number) => number.to_string(),
            Sql::Real(number) => number.to_string(),
            Sql::Text(text) => text.clone(),
            Sql::Blob(bytes) => String::from_utf8_lossy(bytes).into_owned(),
            Sql::Null => return None,
        })
    }

    pub fn get_blob(&self, column: &str) -> Option<&[u8]> {
        if let Sql::Blob(bytes) = self.get(column)? { Some(bytes) } else { None }
    }
}

/// Rows keyed by the id of the corresponding tile or object. The level's row has id 1.
pub type Rows = BTreeMap<u32, Row>;

pub struct StoredRow {
    pub id: u32,
    /// Identifies the row in SQL: its rowid, or else its id.
    locator: Sql,
    pub row: Row,
}

/// A table read from a database, where it may be missing or have columns other than those of its schema.
pub struct Table {
    schema: &'static Schema,
    columns: Vec<String>,
    locator: &'static str,
    pub rows: Vec<StoredRow>,
}

fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Tables, views, triggers and indexes, each as its kind and name.
pub fn list_schema_objects(connection: &Connection) -> Result<Vec<(String, String)>> {
    let mut query =
        connection.prepare("SELECT type, name FROM sqlite_schema WHERE name NOT LIKE 'sqlite\\_%' ESCAPE '\\'")?;
    query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

pub fn has_table(connection: &Connection, name: &str) -> Result<bool> {
    let query = "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ? COLLATE NOCASE";
    Ok(connection.query_row(query, [name], |_| Ok(())).optional()?.is_some())
}

fn to_owned_value(value: ValueRef) -> Sql {
    match value {
        ValueRef::Null => Sql::Null,
        ValueRef::Integer(number) => Sql::Integer(number),
        ValueRef::Real(number) => Sql::Real(number),
        ValueRef::Text(bytes) => Sql::Text(String::from_utf8_lossy(bytes).into_owned()),
        ValueRef::Blob(bytes) => Sql::Blob(bytes.to_vec()),
    }
}

/// A parameter that SQLite does not copy. Only for `Connection::execute`.
struct BorrowedBlob<'a>(&'a [u8]);

impl ToSql for BorrowedBlob<'_> {
    #[expect(unsafe_code, reason = "every safe way to bind a blob copies it")]
    fn to_sql(&self, assign: Assign) -> Result<()> {
        // SAFETY: `Connection::execute` finalizes its statement before it returns, so the borrow outlives the binding.
        unsafe { assign.assign_blob(self.0, rusqlite::ffi::SQLITE_STATIC()) }
    }
}

impl Table {
    /// Rows without a valid id are assigned the unused ids from 1 upwards.
    pub fn read(connection: &Connection, schema: &'static Schema) -> Result<Self> {
        let id_column = schema.columns[0].0;
        let mut table = Self { schema, columns: Vec::new(), locator: ROWID, rows: Vec::new() };
        if !has_table(connection, schema.name)? {
            return Ok(table);
        }
        let all_columns = connection.prepare(&format!("SELECT * FROM {}", schema.name))?;
        table.columns = all_columns.column_names().map(str::to_owned).collect();
        let expression = |column: &String| match quote_identifier(column) {
            name if schema.declared_type(column).is_some() && column.eq_ignore_ascii_case(BACKGROUND_COLUMN) => {
                format!("iif(typeof({name}) = 'blob', x'', {name})")
            }
            name => name,
        };
        let expressions = table.columns.iter().map(expression).collect::<Vec<_>>().join(", ");
        let select = |locator: &str| {
            connection.prepare(&format!("SELECT {locator}, {expressions} FROM {} ORDER BY 1", schema.name))
        };
        let mut query = select(table.locator).or_else(|_| {
            table.locator = id_column;
            select(id_column)
        })?;
        let rows = query.query_map([], |sql_row| {
            let values = table
                .columns
                .iter()
                .zip(1..)
                .map(|(name, index)| Ok((name.clone(), to_owned_value(sql_row.get_ref(index)?))));
            let mut row = Row(values.collect::<Result<_>>()?);
            row.0.retain(|(_, value)| *value != Sql::Null);
            Ok((to_owned_value(sql_row.get_ref(0)?), row))
        })?;
        let rows: Vec<_> = rows.collect::<Result<_>>()?;
        let declared_id =
            |row: &Row| row.get_integer(id_column).and_then(|id| u32::try_from(id).ok()).filter(|id| *id < 1 << 27);
        let mut unassigned_ids: FxHashSet<u32> = rows.iter().filter_map(|(_, row)| declared_id(row)).collect();
        let declared_ids = unassigned_ids.clone();
        let mut free_ids = (1..).filter(|id| !declared_ids.contains(id));
        for (locator, row) in rows {
            let id = declared_id(&row)
                .filter(|id| unassigned_ids.remove(id))
                .or_else(|| free_ids.next())
                .unwrap_or_default();
            table.rows.push(StoredRow { id, locator, row });
        }
        Ok(table)
    }

    /// Whether it is missing or has the columns of a level's table. Otherwise a game uses the name for other data.
    pub fn matches_schema(&self) -> bool {
        let matching_count = self.columns.iter().filter(|column| self.schema.declared_type(column).is_some()).count();
        self.columns.is_empty() || matching_count * 2 > self.schema.columns.len()
    }

    /// Passes the background of the first row to `consume`.
    pub fn read_background<T>(&self, connection: &Connection, consume: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let query = format!("SELECT {BACKGROUND_COLUMN} FROM {} WHERE {} = ?", self.schema.name, self.locator);
        let locator = self.rows.first().map(|stored_row| &stored_row.locator);
        connection.query_row(&query, [locator], |row| Ok(consume(row.get_ref(0)?.as_blob()?)))
    }

    /// Replaces the background of the first row.
    pub fn write_background(&self, connection: &Connection, background: &Background) -> Result<(), SaveError> {
        let update = format!("UPDATE {} SET {BACKGROUND_COLUMN} = ? WHERE {} = ?", self.schema.name, self.locator);
        let locator = self.rows.first().map(|stored_row| &stored_row.locator);
        // Zeroed pages are not committed until they are written to.
        let mut bytes = vec![0; background.byte_count()];
        let Some(Sql::Integer(rowid)) = locator.filter(|_| self.locator == ROWID) else {
            background.write_bmp(&mut bytes.as_mut_slice())?;
            return Ok(connection.execute(&update, (BorrowedBlob(&bytes), locator)).map(drop)?);
        };
        connection.execute(&update, (BorrowedBlob(&bytes), rowid))?;
        let mut blob = connection.blob_open(MAIN_DB, self.schema.name, BACKGROUND_COLUMN, *rowid, false)?;
        background.write_bmp(&mut blob)?;
        Ok(blob.close()?)
    }

    /// The rows with only the schema's columns and those that `is_included` accepts. Passed to `apply_diff` as
    /// `before`, they leave a game's other columns as they are.
    pub fn select_columns(&self, is_included: impl Fn(&str) -> bool) -> Rows {
        let is_excluded = |column: &&String| self.schema.declared_type(column).is_none() && !is_included(column);
        let mut rows = self.rows_by_id();
        for column in self.columns.iter().filter(is_excluded) {
            rows.values_mut().for_each(|row| row.remove(column));
        }
        rows
    }

    fn rows_by_id(&self) -> Rows {
        self.rows.iter().map(|stored_row| (stored_row.id, stored_row.row.clone())).collect()
    }

    pub fn create_if_missing(&mut self, connection: &Connection) -> Result<()> {
        if self.columns.is_empty() {
            let columns: Vec<_> =
                self.schema.columns.iter().map(|(name, declared)| format!("{name} {declared}")).collect();
            connection.execute(&format!("CREATE TABLE {}({})", self.schema.name, columns.join(", ")), [])?;
            self.columns = self.schema.columns.iter().map(|(name, _)| (*name).to_owned()).collect();
        }
        Ok(())
    }

    fn ensure_columns(&mut self, connection: &Connection, values: &[(&str, &Sql)]) -> Result<()> {
        self.create_if_missing(connection)?;
        for (name, _) in values {
            if !self.columns.iter().any(|column| column.eq_ignore_ascii_case(name)) {
                // A column with no declared type stores each value without conversion.
                let declared = self
                    .schema
                    .declared_type(name)
                    .and_then(|declaration| declaration.split(' ').next())
                    .unwrap_or_default();
                connection.execute(
                    &format!("ALTER TABLE {} ADD COLUMN {} {declared}", self.schema.name, quote_identifier(name)),
                    [],
                )?;
                self.columns.push((*name).to_owned());
            }
        }
        Ok(())
    }

    /// Changes the rows and columns in which `after` differs from `before`, and no others.
    pub fn apply_diff(&mut self, connection: &Connection, before: &Rows, after: &Rows) -> Result<()> {
        let (table, locator) = (self.schema.name, self.locator);
        let locators: BTreeMap<u32, Sql> =
            self.rows.iter().map(|stored_row| (stored_row.id, stored_row.locator.clone())).collect();
        for row_locator in before.keys().filter(|id| !after.contains_key(id)).filter_map(|id| locators.get(id)) {
            connection.execute(&format!("DELETE FROM {table} WHERE {locator} = ?"), [row_locator])?;
        }
        for (id, new) in after {
            let old = before.get(id).zip(locators.get(id));
            let edited = new.0.iter().filter(|(name, value)| old.is_none_or(|(old, _)| old.get(name) != Some(value)));
            let cleared = old.iter().flat_map(|(old, _)| &old.0).filter(|(name, _)| new.get(name).is_none());
            let changes: Vec<(&str, &Sql)> = edited
                .map(|(name, value)| (name.as_str(), value))
                .chain(cleared.map(|(name, _)| (name.as_str(), &Sql::Null)))
                .collect();
            if changes.is_empty() {
                continue;
            }
            self.ensure_columns(connection, &changes)?;
            let names = changes.iter().map(|(name, _)| quote_identifier(name)).collect::<Vec<_>>().join(", ");
            let placeholders = vec!["?"; changes.len()].join(", ");
            let statement = match old {
                Some(_) => format!("UPDATE {table} SET ({names}) = ({placeholders}) WHERE {locator} = ?"),
                None => format!("INSERT INTO {table}({names}) VALUES ({placeholders})"),
            };
            let values = changes.iter().map(|(_, value)| *value).chain(old.map(|(_, locator)| locator));
            connection.execute(&statement, params_from_iter(values))?;
        }
        Ok(())
    }
}

/// The rows of a database that belong to its first level.
pub struct Tables {
    pub level: Table,
    pub sprites: Table,
    pub placements: Table,
    pub other_levels: Vec<Row>,
    /// Over the placements of all levels.
    pub max_placement_id: u32,
    /// The `sprite_id`s that the other levels reference.
    pub shared_sprite_ids: FxHashSet<i64>,
}

impl Tables {
    pub fn read(connection: &Connection) -> Result<Self> {
        let (mut level, mut placements) = (Table::read(connection, &LEVEL)?, Table::read(connection, &PLACEMENT)?);
        let other_levels: Vec<_> =
            level.rows.drain(level.rows.len().min(1)..).map(|stored_row| stored_row.row).collect();
        level.rows.iter_mut().for_each(|stored_row| stored_row.id = 1);
        let first_level_id = level.rows.first().and_then(|stored_row| stored_row.row.get_integer("level_id"));
        let other_level_ids: FxHashSet<i64> = other_levels
            .iter()
            .filter_map(|row| row.get_integer("level_id"))
            .filter(|id| Some(*id) != first_level_id)
            .collect();
        let max_placement_id = placements.rows.iter().map(|stored_row| stored_row.id).max().unwrap_or(0);
        let is_in_other_level = |stored_row: &mut StoredRow| {
            stored_row.row.get_integer("level_id").is_some_and(|id| other_level_ids.contains(&id))
        };
        let shared_sprite_ids = placements
            .rows
            .extract_if(.., is_in_other_level)
            .filter_map(|stored_row| stored_row.row.get_integer("sprite_id"))
            .collect();
        let sprites = Table::read(connection, &SPRITE)?;
        Ok(Self { level, sprites, placements, other_levels, max_placement_id, shared_sprite_ids })
    }
}
