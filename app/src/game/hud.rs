//! What a game shows over the picture.

use egui::{Align2, Area, Color32, Context, FontId, Frame, Id, LayerId, ProgressBar, RichText, pos2, vec2};
use glam::{DVec3, Vec3Swizzles};
use gleaner::Camera;

const TEXT_POINTS: f32 = 18.0;
const MARGIN_POINTS: f32 = 12.0;
const BAR_POINTS: f32 = 200.0;
const BACKDROP: Color32 = Color32::from_black_alpha(150);

/// A place in the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is what its name says")]
pub enum Anchor {
    TopLeft,
    Top,
    TopRight,
    Center,
    BottomLeft,
    Bottom,
    BottomRight,
}

/// Text and bars over one frame. Those with the same anchor stand below each other.
#[derive(Debug, Default)]
pub struct Hud {
    lines: Vec<Line>,
    labels: Vec<Label>,
}

#[derive(Debug)]
struct Line {
    anchor: Anchor,
    text: String,
    /// If it is a bar, the share of that which is filled.
    filled: Option<f32>,
}

#[derive(Debug)]
struct Label {
    position: DVec3,
    text: String,
}

impl Hud {
    /// Shows a line of text.
    pub fn text(&mut self, anchor: Anchor, text: impl Into<String>) {
        self.lines.push(Line { anchor, text: text.into(), filled: None });
    }

    /// Shows a bar with text on it. `filled` is from 0 to 1.
    pub fn bar(&mut self, anchor: Anchor, filled: f32, text: impl Into<String>) {
        self.lines.push(Line { anchor, text: text.into(), filled: Some(filled) });
    }

    /// Shows text above a place in the world, even where something hides that.
    pub fn label(&mut self, position: DVec3, text: impl Into<String>) {
        self.labels.push(Label { position, text: text.into() });
    }

    pub(crate) fn show(&self, context: &Context, camera: &Camera) {
        self.labels.iter().for_each(|label| label.show(context, camera));
        for (index, first) in self.lines.iter().enumerate() {
            if self.lines[..index].iter().all(|earlier| earlier.anchor != first.anchor) {
                self.show_lines(context, first.anchor);
            }
        }
    }

    fn show_lines(&self, context: &Context, anchor: Anchor) {
        let align = anchor.align();
        let area = Area::new(Id::new(anchor)).anchor(align, -align.to_sign() * MARGIN_POINTS).interactable(false);
        area.show(context, |ui| {
            Frame::new().fill(BACKDROP).inner_margin(8).corner_radius(4).show(ui, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for Line { text, filled, .. } in self.lines.iter().filter(|line| line.anchor == anchor) {
                    let text = RichText::new(text).color(Color32::WHITE);
                    match *filled {
                        Some(share) => ui.add(ProgressBar::new(share).text(text).desired_width(BAR_POINTS)),
                        None => ui.label(text.size(TEXT_POINTS)),
                    };
                }
            })
        });
    }
}

impl Label {
    fn show(&self, context: &Context, camera: &Camera) {
        let window = context.content_rect();
        let in_view = camera.view_from_world() * (self.position - camera.eye).as_vec3();
        if !(camera.near..f32::INFINITY).contains(&in_view.z) {
            return;
        }
        let from_middle = in_view.xy() / in_view.z * camera.focal(window.height() as u32);
        let place = pos2(from_middle.x, from_middle.y) + window.center().to_vec2();
        let painter = context.layer_painter(LayerId::background());
        // A shadow keeps it readable against the sky.
        for (offset, color) in [(vec2(1.0, 1.0), Color32::BLACK), (vec2(0.0, 0.0), Color32::WHITE)] {
            painter.text(place + offset, Align2::CENTER_BOTTOM, &self.text, FontId::proportional(TEXT_POINTS), color);
        }
    }
}

impl Anchor {
    fn align(self) -> Align2 {
        match self {
            Self::TopLeft => Align2::LEFT_TOP,
            Self::Top => Align2::CENTER_TOP,
            Self::TopRight => Align2::RIGHT_TOP,
            Self::Center => Align2::CENTER_CENTER,
            Self::BottomLeft => Align2::LEFT_BOTTOM,
            Self::Bottom => Align2::CENTER_BOTTOM,
            Self::BottomRight => Align2::RIGHT_BOTTOM,
        }
    }
}
