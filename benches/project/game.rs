//! Generates a project of any size: a grid of walled rooms, each linked to its neighbors.

use std::{fmt::Write, path::Path};

const MAP_SIDE: usize = 48;
const MAPS_PER_ROW: usize = 40;
const TILESET: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<tileset name="world" tilewidth="16" tileheight="16" tilecount="240" columns="16">
 <image source="world.png" width="256" height="240"/>
 <tile id="1"><properties><property name="solid" type="bool" value="true"/></properties></tile>
</tileset>
"#;
const SETTINGS: &str = "[solid]\nproperty = \"solid\"\n\n[class.slime]\nhealth = { required = true, min = 1 }\n";

fn format_map_path(index: usize) -> String {
    format!("area-{}/room-{index}.tmx", index / 100)
}

fn write_layer(text: &mut String, name: &str, mut gid_at: impl FnMut(usize, usize) -> u32) {
    let rows: Vec<String> =
        (0..MAP_SIDE).map(|y| (0..MAP_SIDE).map(|x| gid_at(x, y).to_string()).collect::<Vec<_>>().join(",")).collect();
    let rows = rows.join(",\n");
    let _ = writeln!(
        text,
        " <layer name=\"{name}\" width=\"{MAP_SIDE}\" height=\"{MAP_SIDE}\">\n  <data encoding=\"csv\">\n{rows}\n</data>\n </layer>"
    );
}

/// Writes `map_count` maps, and returns the number of deliberately broken exits.
pub fn generate_project(root: &Path, map_count: usize, seed: u64) -> std::io::Result<usize> {
    let (mut rng, mut broken_exit_count) = (fastrand::Rng::with_seed(seed), 0);
    std::fs::write(root.join("world.tsx"), TILESET)?;
    std::fs::write(root.join("world.png"), include_bytes!("../../assets/sample/overworld.png"))?;
    std::fs::write(root.join("tilewright.toml"), SETTINGS)?;
    for index in 0..map_count {
        let mut text = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<map orientation=\"orthogonal\" width=\"{MAP_SIDE}\" height=\"{MAP_SIDE}\" \
             tilewidth=\"16\" tileheight=\"16\">\n <tileset firstgid=\"1\" source=\"../world.tsx\"/>\n"
        );
        write_layer(&mut text, "Ground", |_, _| rng.u32(3..20));
        write_layer(&mut text, "Details", |_, _| if rng.u8(..5) == 0 { rng.u32(100..200) } else { 0 });
        write_layer(&mut text, "Walls", |x, y| {
            2 * u32::from(x.min(y) == 0 || x.max(y) == MAP_SIDE - 1 || (x % 6, y % 6) == (3, 3))
        });
        text += " <objectgroup name=\"Things\">\n";
        let (center, max_coordinate) = (MAP_SIDE / 2 * 16, (MAP_SIDE - 1) * 16);
        let sides = [
            ("west", "east", index.checked_sub(1).filter(|_| index % MAPS_PER_ROW > 0), 0, center),
            ("east", "west", Some(index + 1).filter(|next| next % MAPS_PER_ROW > 0), max_coordinate, center),
            ("north", "south", index.checked_sub(MAPS_PER_ROW), center, 0),
            ("south", "north", Some(index + MAPS_PER_ROW), center, max_coordinate),
        ];
        for ((side, opposite, next, x, y), id) in sides.into_iter().zip((1..).step_by(2)) {
            let Some(next) = next.filter(|next| *next < map_count) else { continue };
            let defect_roll = rng.u8(..200);
            broken_exit_count += usize::from(defect_roll < 2);
            let (map, spawn) = (
                format_map_path(if defect_roll == 0 { map_count + next } else { next }),
                if defect_roll == 1 { "nowhere" } else { opposite },
            );
            let [spawn_x, spawn_y] = [x, y].map(|coordinate| coordinate.clamp(16, max_coordinate - 16) + 8);
            let _ = writeln!(
                text,
                "  <object id=\"{id}\" name=\"{side}\" type=\"spawn\" x=\"{spawn_x}\" y=\"{spawn_y}\"><point/></object>\n  \
                 <object id=\"{}\" type=\"exit\" x=\"{x}\" y=\"{y}\" width=\"16\" height=\"16\">\n   <properties>\n    \
                 <property name=\"map\" type=\"file\" value=\"../{map}\"/>\n    \
                 <property name=\"spawn\" value=\"{spawn}\"/>\n   </properties>\n  </object>",
                id + 1
            );
        }
        for id in 10..30 {
            let (x, y, health) = (rng.usize(16..max_coordinate), rng.usize(16..max_coordinate), rng.u8(1..20));
            let _ = writeln!(
                text,
                "  <object id=\"{id}\" name=\"Slime\" type=\"slime\" gid=\"181\" x=\"{x}\" y=\"{y}\">\n   \
                 <properties><property name=\"health\" type=\"int\" value=\"{health}\"/></properties>\n  </object>"
            );
        }
        let path = root.join(format_map_path(index));
        std::fs::create_dir_all(path.parent().unwrap_or(root))?;
        std::fs::write(path, text + " </objectgroup>\n</map>\n")?;
    }
    Ok(broken_exit_count)
}
