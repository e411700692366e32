//! Preview images of maps, open or not, rendered in the background.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Weak, mpsc},
};

use egui::{Color32, ColorImage, Context, Painter, Rect, TextureHandle, TextureOptions, pos2};
use rustc_hash::FxHashMap;

use crate::{
    editor::Editor,
    images::ImageStore,
    model::Millis,
    project::{FileSummary, Project},
    render::{Options, Scale, Scene, render_area},
    ui::{pages, theme},
};

const SIZE_RANGE: std::ops::RangeInclusive<u32> = 32..=2048;
const MAX_BATCH_SIZE: usize = 24;
/// Above this many cached pixels, previews that are out of view are evicted.
const MAX_CACHED_PIXELS: usize = 24 << 20;

#[derive(Clone)]
struct RenderRequest {
    path: PathBuf,
    summary: Weak<FileSummary>,
    /// The longer side, in pixels.
    size: u32,
}

type RenderResults = Vec<(RenderRequest, Option<ColorImage>)>;

struct CacheEntry {
    request: RenderRequest,
    /// `None` for a map that cannot be drawn.
    texture: Option<TextureHandle>,
    was_used: bool,
}

#[derive(Default)]
pub struct MapPreviewCache {
    entries: FxHashMap<PathBuf, CacheEntry>,
    queued_requests: Vec<RenderRequest>,
    pending_results: Option<mpsc::Receiver<RenderResults>>,
}

fn render_preview(project: &Project, images: &Arc<ImageStore>, request: &RenderRequest) -> Option<ColorImage> {
    let (bounds, content) = (request.summary.upgrade()?.bounds, project.load_content(&request.path).ok()?);
    let scale = Scale::new((f64::from(request.size) / bounds.width().max(bounds.height())).min(1.0));
    let options = Options { scale, smooth: true, shapes: false, ..Options::default() };
    render_area(&Scene::new(Arc::clone(content.map()?), options, images, None), bounds, Millis(0))
        .ok()
        .map(pages::to_color_image)
}

impl MapPreviewCache {
    /// Paints the cached preview into `rect`, and queues a render if it is missing, stale or too small.
    pub fn paint(&mut self, painter: &Painter, rect: Rect, path: &Path, summary: &Arc<FileSummary>, tint: Color32) {
        let full_size = summary.bounds.width().max(summary.bounds.height()) as f32;
        let size = (rect.size().max_elem() * painter.pixels_per_point()).min(full_size) as u32;
        let size = size.clamp(*SIZE_RANGE.start(), *SIZE_RANGE.end()).next_power_of_two();
        let background = summary.map().and_then(|map| map.background).map(theme::to_egui);
        let background_color =
            background.unwrap_or(theme::colors(&painter.ctx().global_style().visuals).map_background);
        painter.rect_filled(rect, 0.0, background_color * tint);
        let mut is_up_to_date = false;
        if let Some(entry) = self.entries.get_mut(path) {
            (entry.was_used, is_up_to_date) =
                (true, entry.request.size >= size && entry.request.summary.ptr_eq(&Arc::downgrade(summary)));
            let uv = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            entry.texture.iter().for_each(|texture| _ = painter.image(texture.id(), rect, uv, tint));
        }
        if !is_up_to_date && self.queued_requests.len() < MAX_BATCH_SIZE {
            self.queued_requests.push(RenderRequest { path: path.to_owned(), summary: Arc::downgrade(summary), size });
            if self.pending_results.is_none() {
                painter.ctx().request_repaint();
            }
        }
    }

    /// Receives finished previews and submits the requests queued in the last frame.
    pub fn process_requests(&mut self, ctx: &Context, editor: &mut Editor) {
        let mut requests = std::mem::take(&mut self.queued_requests);
        match self.pending_results.as_ref().map(mpsc::Receiver::try_recv) {
            Some(Err(mpsc::TryRecvError::Empty)) => return,
            Some(Ok(results)) => {
                let options = TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR };
                for (request, image) in results {
                    requests.retain(|queued| queued.path != request.path);
                    let texture = image.map(|image| ctx.load_texture("map", image, options));
                    self.entries.insert(request.path.clone(), CacheEntry { request, texture, was_used: true });
                }
                let pixel_count: usize = self
                    .entries
                    .values()
                    .flat_map(|entry| &entry.texture)
                    .map(|texture| texture.size()[0] * texture.size()[1])
                    .sum();
                self.entries.retain(|_, entry| std::mem::take(&mut entry.was_used) || pixel_count <= MAX_CACHED_PIXELS);
            }
            _ => {}
        }
        self.pending_results = editor.projects.snapshot().cloned().filter(|_| !requests.is_empty()).map(|snapshot| {
            let (images, (sender, receiver)) = (Arc::clone(&editor.images), mpsc::channel());
            let render =
                move |request: RenderRequest| (request.clone(), render_preview(&snapshot.project, &images, &request));
            editor.jobs.spawn("", move || sender.send(requests.into_iter().map(render).collect()), |_, _| {});
            receiver
        });
    }
}
