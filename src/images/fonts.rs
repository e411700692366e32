//! The font database for text objects and for text in SVG images.

use std::sync::{Arc, LazyLock};

use fontdb::{Database, Family, Query};

/// The last one is built in, so it is always present.
const FALLBACK_FAMILIES: [Family; 3] = [Family::SansSerif, Family::Name("DejaVu Sans"), Family::Name("Ubuntu")];

fn find_family_name(database: &Database, families: &[Family]) -> Option<String> {
    let id = database.query(&Query { families, ..Query::default() })?;
    Some(database.face(id)?.families.first()?.0.clone())
}

/// Scans the system's fonts on the first call. `Family::Serif` and `Family::SansSerif` always resolve.
pub fn load_font_database() -> Arc<Database> {
    static DATABASE: LazyLock<Arc<Database>> = LazyLock::new(|| {
        let mut database = Database::new();
        database.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
        database.load_system_fonts();
        if let Some(name) = find_family_name(&database, &FALLBACK_FAMILIES) {
            if find_family_name(&database, &[Family::Serif]).is_none() {
                database.set_serif_family(&name);
            }
            database.set_sans_serif_family(name);
        }
        Arc::new(database)
    });
    Arc::clone(&DATABASE)
}
