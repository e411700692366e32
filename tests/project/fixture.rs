//! Small test projects in temporary directories.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use tilewright::{
    formats::Content,
    model::Map,
    project::{self, Journal, Project, RenameTarget, Transaction},
};

use crate::common;

pub const TYPES: &str = r##"{
    "folders": ["."],
    "propertyTypes": [
        { "id": 1, "name": "Mood", "type": "enum", "storageType": "string", "values": ["Calm", "Angry"] },
        { "id": 2, "name": "Tags", "type": "enum", "values": ["Wet", "Hot"], "valuesAsFlags": true },
        { "id": 3, "name": "Loot", "type": "class", "members": [
            { "name": "icon", "type": "file", "value": "" },
            { "name": "mood", "type": "string", "propertyType": "Mood", "value": "Calm" }
        ] },
        { "id": 4, "name": "slime", "type": "class", "color": "#ff00ff00", "ours": 1.50, "members": [
            { "name": "health", "type": "int", "value": 3 },
            { "name": "loot", "type": "class", "propertyType": "Loot", "value": { "mood": "Angry" } },
            { "name": "mood", "type": "string", "propertyType": "Mood", "value": "Angry" }
        ] }
    ]
}
"##;

/// Gid 1 is floor, 2 is solid, and 3 has a thin fence along its left side.
const TILESET: &str = r#"<tileset name="tiles" tilewidth="16" tileheight="16">
 <image source="tiles.png"/>
 <tile id="1"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="2"><objectgroup><object id="1" x="0" y="0" width="2" height="16"/></objectgroup></tile>
</tileset>
"#;

pub const FLOOR_ROWS: &[&str] = &["......", "......", "......", "......"];

pub struct GameFixture {
    directory: tempfile::TempDir,
    state_directory: tempfile::TempDir,
}

impl GameFixture {
    pub fn new() -> Self {
        let [directory, state_directory] =
            [(); 2].map(|()| tempfile::tempdir().expect("a temporary directory can be created"));
        let game = Self { directory, state_directory };
        game.write("tiles.tsx", TILESET)
            .write("tiles.png", common::read_bytes(&common::project_path("assets/sample/overworld.png")));
        game
    }

    /// A copy of `directory`, which is under `tests/cases`.
    pub fn from_case(directory: &str) -> Self {
        let state_directory = tempfile::tempdir().expect("a temporary directory can be created");
        Self { directory: common::copy_to_temp_dir(&format!("tests/cases/{directory}")), state_directory }
    }

    /// Runs `tilewright check` on `path`, and returns each problem as `file: code: message`.
    pub fn run_check(&self, path: &str) -> Vec<String> {
        let output = common::run_tilewright(&self.path(""), &["check", "--json", path]);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", common::stderr_text(&output));
        let format_problem = |line: &str| {
            let problem: serde_json::Value = serde_json::from_str(line).expect("each line is JSON");
            ["file", "code", "message"].map(|key| problem[key].as_str().unwrap_or_default()).join(": ")
        };
        String::from_utf8_lossy(&output.stdout).lines().map(format_problem).collect()
    }

    /// A town and a cave, each with a spawn and an exit to the other's.
    pub fn with_two_maps() -> Self {
        let game = Self::new();
        game.write_map(
            "town.tmx",
            FLOOR_ROWS,
            &[format_spawn("gate", 1, 1), format_exit("under/cave.tmx", "mouth", 5, 1)],
        );
        game.write_map(
            "under/cave.tmx",
            FLOOR_ROWS,
            &[format_spawn("mouth", 1, 2), format_exit("../town.tmx", "gate", 0, 2)],
        );
        game
    }

    pub fn path(&self, name: &str) -> PathBuf {
        tilewright::formats::to_absolute_path(&self.directory.path().join(name))
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(tilewright::formats::parent_directory(&path)).expect("the directory can be created");
        std::fs::write(path, bytes).expect("the file can be written");
        self
    }

    pub fn read_text(&self, name: &str) -> String {
        common::read_text(&self.path(name))
    }

    pub fn replace_text(&self, name: &str, old: &str, new: &str) -> &Self {
        assert!(self.read_text(name).contains(old), "{name} has no {old}");
        self.write(name, self.read_text(name).replace(old, new))
    }

    /// `.` is floor, `#` a wall, `|` and `!` a fence on the left and on the right, `?` no tile of any
    /// tileset. Objects get ids from 1.
    pub fn write_map(&self, name: &str, rows: &[&str], objects: &[String]) -> &Self {
        let gid = |tile| match tile {
            '#' => "2",
            '|' => "3",
            '!' => "2147483651",
            '?' => "999",
            _ => "1",
        };
        let cells: Vec<&str> = rows.concat().chars().map(gid).collect();
        let size = format!(r#"width="{}" height="{}""#, rows[0].len(), rows.len());
        let objects: String =
            objects.iter().zip(1..).map(|(object, id)| format!("  <object id=\"{id}\" {object}</object>\n")).collect();
        let root_prefix = "../".repeat(name.matches('/').count());
        let text = format!(
            "<map orientation=\"orthogonal\" {size} tilewidth=\"16\" tileheight=\"16\">\n <!-- mine -->\n \
             <tileset firstgid=\"1\" source=\"{root_prefix}tiles.tsx\"/>\n \
             <layer name=\"Ground\" {size}><data encoding=\"csv\">{}</data></layer>\n \
             <objectgroup name=\"Things\">\n{objects} </objectgroup>\n</map>\n",
            cells.join(",")
        );
        self.write(name, text)
    }

    pub fn open_project(&self) -> Project {
        Project::open(self.directory.path())
    }

    pub fn load_map(&self, name: &str) -> Map {
        common::clone_map(&common::open_document(&self.path(name)))
    }

    pub fn edit_map(&self, name: &str, edit: impl FnOnce(&mut Map)) {
        let source_document = common::open_document(&self.path(name));
        let mut map = common::clone_map(&source_document);
        edit(&mut map);
        self.write(
            name,
            common::serialize_content(&source_document.path, &Content::Map(Arc::new(map)), Some(&source_document)),
        );
    }

    pub fn journal(&self) -> Journal {
        Journal::new(self.state_directory.path(), self.directory.path())
    }

    pub fn apply(&self, transaction: Transaction) -> Transaction {
        transaction.apply(&self.journal()).unwrap_or_else(|error| panic!("{error}"));
        transaction
    }

    pub fn rename(&self, target: &RenameTarget, to: &str) -> Transaction {
        self.apply(self.open_project().rename(target, to).unwrap_or_else(|error| panic!("{error}")))
    }

    pub fn file_target(&self, name: &str) -> RenameTarget {
        RenameTarget::File(self.path(name))
    }

    pub fn read_all_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        common::list_files(self.directory.path())
            .into_iter()
            .filter(|path| !path.starts_with(self.path(".home")))
            .map(|path| (path.clone(), common::read_bytes(&path)))
            .collect()
    }

    /// Each as `code: message`.
    pub fn list_problems(&self) -> Vec<String> {
        project::check_project(&self.open_project())
            .iter()
            .map(|problem| format!("{}: {}", problem.code, problem.message))
            .collect()
    }

    #[track_caller]
    pub fn assert_no_problems(&self) {
        assert_eq!(self.list_problems(), [""; 0]);
    }
}

/// Properties are written `name:type:enum=value`; the type and the enum may be left out.
pub fn format_object(class: &str, name: &str, column: i32, row: i32, properties: &[&str]) -> String {
    let property = |declaration: &&str| {
        let (head, value) = declaration.split_once('=').expect("a property has a value");
        let attributes = ["name", "type", "propertytype"].iter().zip(head.split(':'));
        let attributes: String = attributes.map(|(key, word)| format!("{key}=\"{word}\" ")).collect();
        format!("\n   <property {attributes}value=\"{value}\"/>")
    };
    let properties: String = properties.iter().map(property).collect();
    let (x, y) = (column * 16, row * 16);
    format!(
        r#"name="{name}" type="{class}" x="{x}" y="{y}" width="16" height="16"><properties>{properties}</properties>"#
    )
}

pub fn format_spawn(name: &str, column: i32, row: i32) -> String {
    format!(r#"name="{name}" type="spawn" x="{}" y="{}"><point/>"#, column * 16 + 8, row * 16 + 8)
}

pub fn format_exit(map: &str, spawn: &str, column: i32, row: i32) -> String {
    format_object("exit", "out", column, row, &[&format!("map:file={map}"), &format!("spawn={spawn}")])
}

/// A project in which doors name a level without its extension, and lead to other doors.
pub fn create_door_project() -> GameFixture {
    let game = GameFixture::new();
    let door = |name, column, level: &str, to: &str| {
        format_object("door", name, column, 1, &[&format!("level={level}"), &format!("to={to}")])
    };
    game.write_map(
        "levels/hall.tmx",
        FLOOR_ROWS,
        &[door("main", 0, "attic", "hatch"), door("side", 5, "yard", "main")],
    );
    game.write_map("levels/up/attic.tmx", FLOOR_ROWS, &[door("hatch", 2, "hall", "main")]);
    game.write_map("levels/yard.tmx", FLOOR_ROWS, &[format_object("door", "main", 0, 0, &[])]);
    game
}

pub const DOOR_RULE: &str = "[[link]]\nclass = \"door\"\nmap = \"level\"\ntarget = \"to\"\ntarget_class = \"door\"\n";
