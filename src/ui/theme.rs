//! Colours, spacing and fonts, dark and light.

use std::sync::Arc;

use egui::{
    Color32, Context, CornerRadius, FontData, FontFamily, FontId, Frame, Margin, Stroke, TextStyle, ThemePreference,
    Ui, Visuals, vec2,
};

use crate::{
    editor::{Preferences, Theme},
    model::Color,
    render,
};

pub const ROW_HEIGHT: f32 = 24.0;

/// The background for white text, in both themes.
pub const PRIMARY: Color32 = color_from_hex(0x2569D8);

pub struct Colors {
    /// Around the map.
    pub backdrop: Color32,
    /// Behind the map and behind tiles.
    pub map_background: Color32,
    pub panel: Color32,
    pub bar: Color32,
    pub field: Color32,
    pub control: Color32,
    pub hover: Color32,
    pub line: Color32,
    /// The border of controls.
    pub outline: Color32,
    pub text: Color32,
    pub strong: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub selected: Color32,
    pub warning: Color32,
    pub danger: Color32,
}

const fn color_from_hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

static DARK: Colors = Colors {
    backdrop: color_from_hex(0x15171C),
    map_background: color_from_hex(0x3A3E47),
    panel: color_from_hex(0x22252C),
    bar: color_from_hex(0x1B1D23),
    field: color_from_hex(0x17191E),
    control: color_from_hex(0x30343E),
    hover: color_from_hex(0x3C414D),
    line: color_from_hex(0x33373F),
    outline: color_from_hex(0x596171),
    text: color_from_hex(0xDDE1E8),
    strong: color_from_hex(0xFFFFFF),
    weak: color_from_hex(0x99A1B0),
    accent: color_from_hex(0x4C8DF6),
    selected: color_from_hex(0x2B4A7E),
    warning: color_from_hex(0xF2B84B),
    danger: color_from_hex(0xF26B6B),
};

static LIGHT: Colors = Colors {
    backdrop: color_from_hex(0xC8CCD4),
    map_background: color_from_hex(0xE4E6EA),
    panel: color_from_hex(0xF5F6F8),
    bar: color_from_hex(0xE9EBEF),
    field: color_from_hex(0xFFFFFF),
    control: color_from_hex(0xE2E5EA),
    hover: color_from_hex(0xD3D8E0),
    line: color_from_hex(0xCED2DA),
    outline: color_from_hex(0xB8BEC9),
    text: color_from_hex(0x171A20),
    strong: color_from_hex(0x000000),
    weak: color_from_hex(0x555D6B),
    accent: color_from_hex(0x2569D8),
    selected: color_from_hex(0xC3D8FB),
    warning: color_from_hex(0x9A5F00),
    danger: color_from_hex(0xC22F2F),
};

pub fn colors(visuals: &Visuals) -> &'static Colors {
    if visuals.dark_mode { &DARK } else { &LIGHT }
}

pub fn icon_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

/// The selection color over a map or a sheet, in both themes.
pub const SELECTION: Color32 =
    Color32::from_rgb(render::SELECTION_COLOR.r, render::SELECTION_COLOR.g, render::SELECTION_COLOR.b);

pub fn to_egui(color: Color) -> Color32 {
    Color32::from_rgba_unmultiplied(color.r, color.g, color.b, color.a)
}

pub fn from_egui(color: Color32) -> Color {
    let [r, g, b, a] = color.to_srgba_unmultiplied();
    Color { r, g, b, a }
}

pub fn bar_frame(ui: &Ui) -> Frame {
    Frame::new().fill(colors(ui.visuals()).bar).inner_margin(Margin::symmetric(8, 3))
}

pub fn install(ctx: &Context) {
    let mut fonts = egui::FontDefinitions::default();
    fonts.font_data.insert("icons".into(), Arc::new(FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES)));
    let fallback = fonts.families.get(&FontFamily::Proportional).cloned().unwrap_or_default();
    fonts.families.insert(icon_font(1.0).family, std::iter::once("icons".into()).chain(fallback).collect());
    ctx.set_fonts(fonts);
    // Ctrl+0 and Ctrl+Plus zoom the canvas, and Ctrl+Q must prompt about unsaved changes.
    ctx.options_mut(|options| (options.zoom_with_keyboard, options.quit_shortcuts) = (false, Vec::new()));
    ctx.all_styles_mut(|style| {
        let sizes =
            [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5), (TextStyle::Heading, 18.0)];
        style.text_styles.extend(sizes.map(|(name, size)| (name, FontId::proportional(size))));
        (style.interaction.selectable_labels, style.interaction.tooltip_delay) = (false, 0.35);
        style.animation_time = 0.06;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding, spacing.interact_size) =
            (vec2(6.0, 4.0), vec2(8.0, 3.0), vec2(40.0, 22.0));
        (spacing.window_margin, spacing.menu_margin, spacing.combo_height) = (Margin::same(16), Margin::same(6), 360.0);
        // Keep the handle visible to indicate scrollable content.
        spacing.scroll.dormant_handle_opacity = 0.35;
        apply_colors(&mut style.visuals);
    });
}

fn apply_colors(visuals: &mut Visuals) {
    let colors = colors(visuals);
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color, visuals.faint_bg_color) =
        (colors.panel, colors.panel, colors.field, colors.bar);
    (visuals.weak_text_color, visuals.hyperlink_color) = (Some(colors.weak), colors.accent);
    (visuals.warn_fg_color, visuals.error_fg_color) = (colors.warning, colors.danger);
    (visuals.window_stroke, visuals.window_corner_radius) = (Stroke::new(1.0, colors.hover), CornerRadius::same(8));
    (visuals.selection.bg_fill, visuals.selection.stroke) = (colors.selected, Stroke::new(1.0, colors.strong));
    visuals.slider_trailing_fill = true;
    // A blinking cursor would force repaints while idle.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget_visuals, fill, outline, text) in [
        (&mut widgets.noninteractive, colors.panel, colors.line, colors.text),
        (&mut widgets.inactive, colors.control, colors.outline, colors.text),
        (&mut widgets.hovered, colors.hover, colors.hover, colors.strong),
        (&mut widgets.active, colors.hover, colors.accent, colors.strong),
        (&mut widgets.open, colors.hover, colors.line, colors.strong),
    ] {
        (
            widget_visuals.bg_fill,
            widget_visuals.weak_bg_fill,
            widget_visuals.bg_stroke,
            widget_visuals.fg_stroke.color,
        ) = (fill, fill, Stroke::new(1.0, outline), text);
        (widget_visuals.corner_radius, widget_visuals.expansion) = (CornerRadius::same(4), 0.0);
    }
}

pub fn apply_preferences(ctx: &Context, preferences: &Preferences) {
    ctx.set_theme(match preferences.theme {
        Theme::Dark => ThemePreference::Dark,
        Theme::Light => ThemePreference::Light,
        Theme::System => ThemePreference::System,
    });
    ctx.set_zoom_factor(preferences.interface_scale.clamp(0.5, 3.0));
}
