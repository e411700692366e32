//! Fills and copies, as OpenGL calls. They all run where eframe has made the context current.
#![expect(unsafe_code, reason = "every OpenGL call is unsafe")]

use eframe::glow::{self, Context, Framebuffer, HasContext, Texture};
use egui::Color32;

use super::tiles::{ScreenRect, ScreenSize};

pub fn get_renderer_name(gl: &Context) -> String {
    // SAFETY: see above.
    unsafe { gl.get_parameter_string(glow::RENDERER) }
}

/// Starts executing the queued commands without blocking.
pub fn flush_commands(gl: &Context) {
    // SAFETY: see above.
    unsafe { gl.flush() }
}

/// Fills the clip rectangle.
pub fn fill_clip_rect(gl: &Context, color: Color32) {
    let [red, green, blue, alpha] = color.to_normalized_gamma_f32();
    // SAFETY: see above.
    unsafe {
        gl.clear_color(red, green, blue, alpha);
        gl.clear(glow::COLOR_BUFFER_BIT);
    }
}

/// Runs `operation` with `texture` attached to the read or draw framebuffer `target`.
fn with_framebuffer(gl: &Context, target: u32, texture: Texture, operation: impl FnOnce()) {
    // SAFETY: see above. The default framebuffer is rebound afterwards.
    unsafe {
        let Ok(framebuffer): Result<Framebuffer, _> = gl.create_framebuffer() else { return };
        gl.bind_framebuffer(target, Some(framebuffer));
        gl.framebuffer_texture_2d(target, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, Some(texture), 0);
        operation();
        gl.bind_framebuffer(target, None);
        gl.delete_framebuffer(framebuffer);
    }
}

fn blit(gl: &Context, [a, b, c, d]: [i32; 4], [e, f, g, h]: [i32; 4]) {
    // SAFETY: see above. OpenGL clips both rectangles.
    unsafe { gl.blit_framebuffer(a, b, c, d, e, f, g, h, glow::COLOR_BUFFER_BIT, glow::NEAREST) }
}

fn to_texture_coords(rect: ScreenRect) -> [i32; 4] {
    [rect.min.x, rect.min.y, rect.max.x, rect.max.y]
}

/// Window coordinates have their origin at the bottom left.
fn to_window_coords(rect: ScreenRect, window_size: ScreenSize) -> [i32; 4] {
    [rect.min.x, window_size.height - rect.min.y, rect.max.x, window_size.height - rect.max.y]
}

/// Allocates the bound texture in the window's channel order (BGRA), so that a blit needs no conversion.
fn allocate_texture(gl: &Context, size: ScreenSize, pixels: Option<&[u8]>) {
    let (data_type, pixels) = (glow::UNSIGNED_BYTE, glow::PixelUnpackData::Slice(pixels));
    // SAFETY: see above. `pixels`, if present, contains exactly `size` pixels.
    unsafe {
        gl.tex_image_2d(
            glow::TEXTURE_2D,
            0,
            glow::RGBA as i32,
            size.width,
            size.height,
            0,
            glow::BGRA,
            data_type,
            pixels,
        )
    }
}

/// Converts an egui texture that is bound for reading to BGRA storage. Its appearance is unchanged.
fn reorder_channels(gl: &Context, texture: Texture, size: ScreenSize) {
    // SAFETY: see above. `pixels` is large enough for the read, and egui binds its own texture before each mesh.
    unsafe {
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        if gl.get_tex_level_parameter_i32(glow::TEXTURE_2D, 0, glow::TEXTURE_INTERNAL_FORMAT) == glow::RGBA8 as i32 {
            let mut pixels = vec![0; size.area() as usize * size_of::<Color32>()];
            let destination = glow::PixelPackData::Slice(Some(&mut pixels));
            gl.read_pixels(0, 0, size.width, size.height, glow::BGRA, glow::UNSIGNED_BYTE, destination);
            allocate_texture(gl, size, Some(&pixels));
        }
    }
}

/// Blits `part` of a texture that covers `rect`. The caller clips, because Mesa runs a shader for a blit that it must
/// clip.
pub fn blit_texture(gl: &Context, texture: Texture, rect: ScreenRect, part: ScreenRect, window_size: ScreenSize) {
    with_framebuffer(gl, glow::READ_FRAMEBUFFER, texture, || {
        reorder_channels(gl, texture, rect.size());
        blit(gl, to_texture_coords(part.translate(-rect.min.to_vector())), to_window_coords(part, window_size));
    });
}

/// A copy of parts of the window.
#[derive(Default)]
pub struct FrameBackup(Option<(Texture, ScreenSize)>);

impl FrameBackup {
    /// Returns false if allocation fails. A change of `window_size` discards the stored contents.
    pub fn store(&mut self, gl: &Context, parts: &[ScreenRect], window_size: ScreenSize) -> bool {
        // SAFETY: see above. No pixels are passed, and egui binds its own texture before each mesh.
        unsafe {
            self.0.take_if(|(_, size)| *size != window_size).into_iter().for_each(|(old, _)| gl.delete_texture(old));
            self.0 = self.0.or_else(|| {
                let texture = gl.create_texture().ok()?;
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
                allocate_texture(gl, window_size, None);
                Some((texture, window_size))
            });
        }
        let (Some((texture, _)), mut is_stored) = (self.0, false) else { return false };
        with_framebuffer(gl, glow::DRAW_FRAMEBUFFER, texture, || {
            parts.iter().for_each(|part| blit(gl, to_window_coords(*part, window_size), to_texture_coords(*part)));
            // SAFETY: see above.
            is_stored = unsafe { gl.check_framebuffer_status(glow::DRAW_FRAMEBUFFER) } == glow::FRAMEBUFFER_COMPLETE;
        });
        is_stored
    }

    pub fn restore(&self, gl: &Context, parts: &[ScreenRect], window_size: ScreenSize) {
        if let Some((texture, _)) = self.0 {
            let restore = || {
                parts.iter().for_each(|part| blit(gl, to_texture_coords(*part), to_window_coords(*part, window_size)))
            };
            with_framebuffer(gl, glow::READ_FRAMEBUFFER, texture, restore);
        }
    }
}
