//! Draws each kind of widget, and collects what the user does with the controls.

use egui::{Align, Id, Layout, Response, Sense, Ui, Vec2, vec2};

use super::theme::{self, CONTROL_HEIGHT};
use super::{button, figures};
use crate::app::interface::{Button, ControlInput, ControlValue, Rgb, Tone, Widget};

/// The width of the label before a slider, a choice or a field, in points.
const LABEL_WIDTH: f32 = 88.0;
/// The width of a field for a number.
const NUMBER_WIDTH: f32 = 74.0;

/// Draws widgets.
#[derive(Default)]
pub(super) struct Widgets {
    pub inputs: Vec<ControlInput>,
}

/// Adds the label before a control, at the width that lines the controls up.
fn label_column(ui: &mut Ui, label: &str, help: &str) -> Response {
    let size = vec2(LABEL_WIDTH, CONTROL_HEIGHT);
    let column = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(size);
        ui.add(egui::Label::new(label).extend())
    });
    with_help(column.inner, help)
}

fn with_help(response: Response, help: &str) -> Response {
    if help.is_empty() { response } else { response.on_hover_text(help) }
}

fn swatch(ui: &mut Ui, colour: Option<Rgb>) {
    if let Some(colour) = colour {
        let (area, _) = ui.allocate_exact_size(Vec2::splat(12.0), Sense::hover());
        ui.painter().circle_filled(area.center(), 6.0, theme::colour(colour));
    }
}

/// Scrolls a control into view when Tab reaches it.
fn followed(response: Response) -> Response {
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    response
}

impl Widgets {
    fn send(&mut self, id: &str, value: ControlValue) {
        self.inputs.push(ControlInput { id: id.to_owned(), value });
    }

    pub fn show_all(&mut self, ui: &mut Ui, widgets: &[Widget]) {
        for widget in widgets {
            self.show(ui, widget);
        }
    }

    fn show(&mut self, ui: &mut Ui, widget: &Widget) {
        match widget {
            Widget::Text { text, tone } => {
                if *tone == Tone::Heading {
                    ui.add_space(4.0);
                }
                ui.add(egui::Label::new(theme::text(text, *tone)).selectable(*tone == Tone::Code));
            }
            Widget::Link { url, .. } => _ = ui.label(theme::text(url, Tone::Code)),
            Widget::Figure { label, value, help } => figures::figure(ui, label, value, help),
            Widget::Hint { keys, text } => figures::hint(ui, keys, text),
            Widget::Table { columns, rows } => figures::table(ui, columns, rows),
            Widget::Graph { label, values, top } => figures::graph(ui, label, values, *top),
            Widget::Bits { rows } => figures::bits(ui, rows),
            Widget::Progress { text, fraction } => {
                let text = theme::text(text, Tone::Plain).font(theme::SMALL_FONT);
                ui.add(
                    egui::ProgressBar::new(*fraction)
                        .text(text)
                        .corner_radius(4)
                        .desired_height(20.0),
                );
            }
            Widget::Button(button) => {
                if followed(button::show(ui, button)).clicked() {
                    self.send(&button.id, ControlValue::Press);
                }
            }
            Widget::Row { children, fills: false } => {
                ui.horizontal_wrapped(|ui| self.show_all(ui, children));
            }
            Widget::Row { children, fills: true } => self.filled_row(ui, children),
            Widget::Fold { id, label, is_open, children } => {
                let header = egui::CollapsingHeader::new(label).id_salt(id).open(Some(*is_open));
                let fold = header.show_unindented(ui, |ui| self.show_all(ui, children));
                if followed(fold.header_response).clicked() {
                    self.send(id, ControlValue::Switch(!is_open));
                }
            }
            _ => _ = ui.horizontal(|ui| self.labelled_control(ui, widget)),
        }
    }

    /// A row whose first widget takes the width that the others leave.
    fn filled_row(&mut self, ui: &mut Ui, children: &[Widget]) {
        let Some((first, others)) = children.split_first() else { return };
        ui.horizontal_top(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                for widget in others.iter().rev() {
                    self.show(ui, widget);
                }
                ui.with_layout(Layout::top_down(Align::Min), |ui| {
                    ui.add_space(4.0);
                    self.show(ui, first);
                });
            });
        });
    }

    /// The contents of the row of a control that has a label.
    fn labelled_control(&mut self, ui: &mut Ui, widget: &Widget) {
        match *widget {
            Widget::Switch { ref id, ref label, ref help, mut is_on, ref note, swatch: colour } => {
                if with_help(followed(ui.checkbox(&mut is_on, label)), help).changed() {
                    self.send(id, ControlValue::Switch(is_on));
                }
                swatch(ui, colour);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.label(theme::text(note, Tone::Dim))
                });
            }
            Widget::Choice { ref id, label, help, ref options, selected, is_menu } => {
                let label = label_column(ui, label, help);
                self.choice(ui, id, options, selected, is_menu.then_some(label.id));
            }
            Widget::Slider {
                ref id,
                label,
                help,
                value,
                range: [min, max],
                decimals,
                is_logarithmic,
            } => {
                let label = label_column(ui, label, help);
                let spacing = ui.available_width() - NUMBER_WIDTH - 10.0;
                ui.spacing_mut().slider_width = spacing.max(40.0);
                ui.spacing_mut().interact_size.x = NUMBER_WIDTH;
                let mut changed = value;
                let slider = egui::Slider::new(&mut changed, min..=max).logarithmic(is_logarithmic);
                // A half-typed number must not take effect, because it could reload the whole world.
                let slider =
                    slider.clamping(egui::SliderClamping::Edits).update_while_editing(false);
                with_help(followed(ui.add(slider.fixed_decimals(decimals))), help)
                    .labelled_by(label.id);
                if changed != value {
                    self.send(id, ControlValue::Number(changed));
                }
            }
            Widget::Number { ref id, ref label, value, decimals, swatch: colour } => {
                swatch(ui, colour);
                let label = ui.label(label);
                ui.spacing_mut().interact_size.x = NUMBER_WIDTH;
                let mut changed = value;
                let field = egui::DragValue::new(&mut changed)
                    .max_decimals(decimals)
                    .update_while_editing(false);
                followed(ui.add(field.speed(if decimals == 0 { 0.2 } else { 0.01 })))
                    .labelled_by(label.id);
                if changed != value {
                    self.send(id, ControlValue::Number(changed));
                }
            }
            Widget::Field { ref id, label, ref value, placeholder, submit, takes_focus } => {
                let label = ui.label(label);
                let field =
                    self.text_field(ui, id, value, placeholder, submit).labelled_by(label.id);
                // The field is new if it was not laid out in the pass before this one.
                let pass = ui.ctx().cumulative_pass_nr();
                let last_pass = ui
                    .data_mut(|data| std::mem::replace(data.get_temp_mut_or(field.id, 0u64), pass));
                if takes_focus && !ui.is_sizing_pass() && last_pass + 1 < pass {
                    field.request_focus();
                } else if ui.is_sizing_pass() {
                    ui.data_mut(|data| data.insert_temp(field.id, 0u64));
                }
            }
            _ => unreachable!("`show` draws the widgets that have no label"),
        }
    }

    /// `menu_label` is the id of the label, if the choice is a menu.
    fn choice(
        &mut self,
        ui: &mut Ui,
        id: &str,
        options: &[String],
        selected: usize,
        menu_label: Option<Id>,
    ) {
        let Some(label) = menu_label else {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (index, option) in options.iter().enumerate() {
                let is_on = Some(index == selected);
                let option = Button {
                    id: format!("{id}/{index}"),
                    label: option.clone(),
                    is_on,
                    ..Button::default()
                };
                if followed(button::show(ui, &option)).clicked() {
                    self.send(id, ControlValue::Index(index));
                }
            }
            return;
        };
        let mut chosen = selected;
        let menu =
            egui::ComboBox::from_id_salt(id)
                .show_index(ui, &mut chosen, options.len(), |it| &options[it]);
        followed(menu).labelled_by(label);
        if chosen != selected {
            self.send(id, ControlValue::Index(chosen));
        }
    }

    fn text_field(
        &mut self,
        ui: &mut Ui,
        id: &str,
        value: &str,
        placeholder: &str,
        submit: &str,
    ) -> Response {
        let field_id = Id::unique(id);
        // What the user has typed is kept until it is entered, or until the field's own value changes.
        let draft = ui
            .data(|data| data.get_temp::<[String; 2]>(field_id))
            .filter(|[base, _]| base == value);
        let mut text = draft.map_or(value.to_owned(), |[_, draft]| draft);
        let editor = egui::TextEdit::singleline(&mut text)
            .id(field_id)
            .hint_text(placeholder)
            .margin(vec2(6.0, 4.0));
        let field = followed(ui.add(editor.desired_width(ui.available_width() - 72.0)));
        let submit =
            Button { id: format!("{id}/submit"), label: submit.to_owned(), ..Button::default() };
        let is_entered =
            field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if followed(button::show(ui, &submit)).clicked() || is_entered {
            ui.data_mut(|data| data.remove::<[String; 2]>(field_id));
            self.send(id, ControlValue::Submitted(text));
        } else if field.changed() {
            ui.data_mut(|data| data.insert_temp(field_id, [value.to_owned(), text.clone()]));
            self.send(id, ControlValue::Typed(text));
        }
        field
    }
}
