//! A key with its modifiers.

use std::fmt;

use crate::editor::tools::Modifiers;

/// Compared exactly, so Ctrl+Shift+D never also counts as Ctrl+D.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord {
    pub modifiers: Modifiers,
    /// The key's name: `D`, `F2`, `PageUp`, `Slash`.
    pub key: String,
}

const SYMBOLS: [(&str, &str); 18] = [
    ("Slash", "/"),
    ("Plus", "+"),
    ("Minus", "-"),
    ("Equals", "="),
    ("OpenBracket", "["),
    ("CloseBracket", "]"),
    ("Comma", ","),
    ("Period", "."),
    ("Semicolon", ";"),
    ("Colon", ":"),
    ("Backslash", "\\"),
    ("Pipe", "|"),
    ("Questionmark", "?"),
    ("Exclamationmark", "!"),
    ("OpenCurlyBracket", "{"),
    ("CloseCurlyBracket", "}"),
    ("Backtick", "`"),
    ("Quote", "'"),
];

/// Key names with their Qt equivalents, which Tiled's project files use.
const QT_NAMES: [(&str, &str); 6] = [
    ("Escape", "Esc"),
    ("Delete", "Del"),
    ("Insert", "Ins"),
    ("Enter", "Return"),
    ("PageUp", "PgUp"),
    ("PageDown", "PgDown"),
];

fn normalize_key(raw_key: &str) -> String {
    let matches = |(name, alias): &&(&str, &str)| [name, alias].iter().any(|text| text.eq_ignore_ascii_case(raw_key));
    let mut key = SYMBOLS.iter().chain(&QT_NAMES).find(matches).map_or(raw_key, |(name, _)| name).to_owned();
    if let Some(initial) = key.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    key
}

/// Replaces the modifier names in `text` with this platform's.
pub fn localize_modifier_names(text: &str) -> String {
    // macOS reserves Cmd+Tab and Cmd+H, and Ctrl works for those chords.
    let is_reserved = ["Ctrl+Tab", "Ctrl+Shift+Tab", "Ctrl+H"].contains(&text);
    if cfg!(target_os = "macos") && !is_reserved {
        text.replace("Ctrl", "Cmd").replace("Alt", "Option")
    } else {
        text.into()
    }
}

impl Chord {
    /// Parses the `Display` format and Qt's notation. An unknown modifier or a sequence of chords stays part of `key`,
    /// so that no key press matches it.
    pub fn parse(text: &str) -> Self {
        let (mut modifiers, mut key) = (Modifiers::default(), text.trim());
        while let Some((name, rest)) = key.split_once('+') {
            let modifier = match name.trim().to_ascii_lowercase().as_str() {
                "ctrl" | "cmd" => &mut modifiers.ctrl,
                "shift" => &mut modifiers.shift,
                "alt" | "option" => &mut modifiers.alt,
                // Qt's Meta is the Control key on macOS.
                "meta" if cfg!(target_os = "macos") => &mut modifiers.ctrl,
                "meta" | "super" => &mut modifiers.meta,
                _ => break,
            };
            (*modifier, key) = (true, rest.trim());
        }
        Self { modifiers, key: normalize_key(key) }
    }

    /// The display text, with the key's symbol and this platform's modifier names.
    pub fn label(&self) -> String {
        let symbol = SYMBOLS.iter().find(|(name, _)| *name == self.key).map_or(&*self.key, |(_, symbol)| symbol);
        localize_modifier_names(&Self { key: symbol.into(), ..*self }.to_string())
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Modifiers { ctrl, shift, alt, meta } = self.modifiers;
        let prefixes = [(meta, "Meta+"), (ctrl, "Ctrl+"), (alt, "Alt+"), (shift, "Shift+")];
        prefixes.iter().filter(|(is_pressed, _)| *is_pressed).try_for_each(|(_, name)| f.write_str(name))?;
        f.write_str(&self.key)
    }
}
