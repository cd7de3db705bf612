//! The interface's colours and text styles. `web/page/page.css` has the same.

use egui::{Color32, FontId, RichText, Stroke, TextStyle, vec2};

use crate::app::interface::{Rgb, Tone};

pub const TEXT: Color32 = Color32::from_gray(240);
/// The colour of secondary text.
pub const DIM: Color32 = Color32::from_rgb(176, 187, 202);
/// The colour of highlights.
pub const ACCENT: Color32 = Color32::from_rgb(255, 200, 96);
/// The colour of text on [`ACCENT`].
pub const DARK: Color32 = Color32::from_rgb(16, 20, 28);
const ERROR: Color32 = Color32::from_rgb(255, 150, 140);
/// The background of buttons and sliders.
pub const CONTROL: Color32 = Color32::from_rgb(54, 64, 82);
/// The same, under the mouse.
pub const HOVERED: Color32 = Color32::from_rgb(76, 90, 114);
/// The margin outside a plate, in points.
pub const MARGIN: f32 = 8.0;
pub const CORNER_RADIUS: u8 = 6;
/// The height of a button or a field, in points.
pub const CONTROL_HEIGHT: f32 = 26.0;
pub const BODY_FONT: FontId = FontId::proportional(14.0);
pub const SMALL_FONT: FontId = FontId::proportional(12.5);

pub fn colour([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        for text_style in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text_style, BODY_FONT);
        }
        let visuals = &mut style.visuals;
        for widget in [&mut visuals.widgets.noninteractive, &mut visuals.widgets.inactive] {
            widget.fg_stroke.color = TEXT;
        }
        let widgets = &mut visuals.widgets;
        for (widget, fill) in [
            (&mut widgets.inactive, CONTROL),
            (&mut widgets.hovered, HOVERED),
            (&mut widgets.open, HOVERED),
        ] {
            widget.bg_fill = fill;
            widget.weak_bg_fill = fill;
            widget.corner_radius = 4.into();
        }
        widgets.inactive.bg_stroke = Stroke::new(1.0, CONTROL);
        widgets.active.bg_stroke = Stroke::new(1.5, ACCENT);
        visuals.selection.bg_fill = Color32::from_rgb(150, 112, 40);
        visuals.selection.stroke = Stroke::new(1.5, ACCENT);
        visuals.slider_trailing_fill = true;
        visuals.weak_text_color = Some(Color32::from_rgb(130, 142, 160));
        // A blinking cursor would keep a view that is at rest drawing frames.
        visuals.text_cursor.blink = false;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.button_padding = vec2(8.0, 4.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.icon_width = 16.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
    });
}

/// The dark, translucent background behind all text.
pub fn plate() -> egui::Frame {
    egui::Frame::new().fill(Color32::from_rgba_unmultiplied(16, 20, 28, 232)).corner_radius(9)
}

pub fn text(text: &str, tone: Tone) -> RichText {
    let text = RichText::new(text);
    match tone {
        Tone::Plain => text.color(TEXT),
        Tone::Dim => text.color(DIM).font(SMALL_FONT),
        Tone::Heading => text.color(ACCENT).size(14.5),
        Tone::Accent => text.color(ACCENT),
        Tone::Error => text.color(ERROR),
        Tone::Code => text.color(DIM).font(FontId::monospace(12.0)),
    }
}
