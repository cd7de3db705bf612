//! [`Ui`] collects widgets, and tells each control whether the user has just used it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::widget::{Button, ControlInput, ControlValue, Tone, Widget};
use crate::viewer::Rgb;

/// A slider is logarithmic if its largest value is more than this many times its smallest.
const LOGARITHMIC_RATIO: f64 = 20.0;
/// A choice with more options than this is a menu.
const MAX_OPTIONS_SIDE_BY_SIDE: usize = 3;

/// What a text field is for.
#[derive(Default)]
pub(super) struct Field {
    pub label: &'static str,
    pub value: String,
    pub placeholder: &'static str,
    /// The label of the button that enters the text.
    pub submit: &'static str,
    /// Whether the field gets the keyboard's focus when it appears.
    pub takes_focus: bool,
}

/// One pass over the interface.
pub(super) struct Ui {
    widgets: Vec<Widget>,
    /// What the ids of the present widgets start with.
    scope: String,
    /// The user's input, until its control has taken it.
    input: Option<ControlInput>,
    pub open_folds: BTreeSet<String>,
}

impl Ui {
    pub fn new(input: Option<ControlInput>, open_folds: BTreeSet<String>) -> Self {
        Self { widgets: Vec::new(), scope: String::new(), input, open_folds }
    }

    /// Returns the widgets that `contents` adds. `scope` keeps their ids apart from those elsewhere.
    pub fn collect(&mut self, scope: &str, contents: impl FnOnce(&mut Self)) -> Vec<Widget> {
        let outer_widgets = std::mem::take(&mut self.widgets);
        let inner_scope = self.id(scope);
        let outer_scope = std::mem::replace(&mut self.scope, inner_scope);
        contents(self);
        self.scope = outer_scope;
        std::mem::replace(&mut self.widgets, outer_widgets)
    }

    fn id(&self, name: &str) -> String {
        if name.is_empty() { self.scope.clone() } else { format!("{}/{name}", self.scope) }
    }

    fn take_input(&mut self, id: &str) -> Option<ControlValue> {
        self.input.take_if(|input| input.id == id).map(|input| input.value)
    }

    fn take_switch(&mut self, id: &str) -> Option<bool> {
        if let ControlValue::Switch(is_on) = self.take_input(id)? { Some(is_on) } else { None }
    }

    fn take_number(&mut self, id: &str, range: &RangeInclusive<f64>) -> Option<f64> {
        match self.take_input(id)? {
            ControlValue::Number(value) if !value.is_nan() => {
                Some(value.clamp(*range.start(), *range.end()))
            }
            _ => None,
        }
    }

    pub fn add(&mut self, widget: Widget) {
        self.widgets.push(widget);
    }

    pub fn text(&mut self, tone: Tone, text: impl Into<String>) {
        self.add(Widget::Text { text: text.into(), tone });
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.text(Tone::Heading, text);
    }

    pub fn hint(&mut self, keys: impl Into<String>, text: impl Into<String>) {
        self.add(Widget::Hint { keys: keys.into(), text: text.into() });
    }

    pub fn progress(&mut self, text: impl Into<String>, [done, total]: [u64; 2]) {
        self.add(Widget::Progress {
            text: text.into(),
            fraction: done as f32 / total.max(1) as f32,
        });
    }

    /// Adds widgets side by side.
    pub fn row(&mut self, contents: impl FnOnce(&mut Self)) {
        let children = self.collect("", contents);
        if !children.is_empty() {
            self.add(Widget::Row { children, fills: false });
        }
    }

    /// Adds a row whose first widget takes the width that the others leave.
    pub fn filled_row(&mut self, scope: &str, contents: impl FnOnce(&mut Self)) {
        let children = self.collect(scope, contents);
        self.add(Widget::Row { children, fills: true });
    }

    /// Adds widgets that are folded away until the user opens them.
    pub fn fold(&mut self, label: &str, contents: impl FnOnce(&mut Self)) {
        let id = self.id(label);
        match self.take_switch(&id) {
            Some(true) => _ = self.open_folds.insert(id.clone()),
            Some(false) => _ = self.open_folds.remove(&id),
            None => {}
        }
        let is_open = self.open_folds.contains(&id);
        let children = if is_open { self.collect(label, contents) } else { Vec::new() };
        self.add(Widget::Fold { id, label: label.to_owned(), is_open, children });
    }

    /// Adds a button, and returns whether it was pressed.
    pub fn button(&mut self, button: Button) -> bool {
        self.button_with_id(&button.label.clone(), button)
    }

    /// Like [`button`](Self::button), for one whose label changes or is not unique.
    pub fn button_with_id(&mut self, id: &str, button: Button) -> bool {
        let id = self.id(id);
        let is_pressed = self.take_input(&id).is_some() && !button.is_disabled;
        self.add(Widget::Button(Button { id, ..button }));
        is_pressed
    }

    /// Adds a checkbox, and returns its new state if the user has set it.
    pub fn switch(&mut self, label: &str, help: &str, is_on: bool) -> Option<bool> {
        self.switch_with_note(label, help, is_on, String::new(), None)
    }

    pub fn switch_with_note(
        &mut self,
        label: &str,
        help: &str,
        is_on: bool,
        note: String,
        swatch: Option<Rgb>,
    ) -> Option<bool> {
        let id = self.id(label);
        let switched = self.take_switch(&id);
        self.add(Widget::Switch {
            id,
            label: label.to_owned(),
            help: help.to_owned(),
            is_on,
            note,
            swatch,
        });
        switched
    }

    /// Adds a checkbox for `value`.
    pub fn switch_value(&mut self, label: &str, help: &str, value: &mut bool) {
        *value = self.switch(label, help, *value).unwrap_or(*value);
    }

    /// Adds a choice among named options, and returns the one that the user has chosen.
    pub fn choice<T: PartialEq + Clone, N: ToString>(
        &mut self,
        label: &'static str,
        help: &'static str,
        current: &T,
        options: &[(T, N)],
    ) -> Option<T> {
        self.add_choice(label, help, current, options, options.len() > MAX_OPTIONS_SIDE_BY_SIDE)
    }

    /// Like [`choice`](Self::choice), always as a menu.
    pub fn menu(
        &mut self,
        label: &'static str,
        current: &String,
        options: &[String],
    ) -> Option<String> {
        let options = Vec::from_iter(options.iter().map(|option| (option.clone(), option)));
        self.add_choice(label, "", current, &options, true)
    }

    fn add_choice<T: PartialEq + Clone, N: ToString>(
        &mut self,
        label: &'static str,
        help: &'static str,
        current: &T,
        options: &[(T, N)],
        is_menu: bool,
    ) -> Option<T> {
        let id = self.id(label);
        let input = self.take_input(&id);
        let selected = options.iter().position(|(value, _)| value == current).unwrap_or(0);
        let names = options.iter().map(|(_, name)| name.to_string()).collect();
        self.add(Widget::Choice { id, label, help, options: names, selected, is_menu });
        let ControlValue::Index(index) = input? else { return None };
        Some(options.get(index)?.0.clone())
    }

    /// Adds a slider, and returns its new value if the user has set it.
    pub fn slider(
        &mut self,
        label: &'static str,
        help: &'static str,
        value: f64,
        range: RangeInclusive<f64>,
        decimals: usize,
    ) -> Option<f64> {
        let id = self.id(label);
        let changed = self.take_number(&id, &range);
        let (min, max) = range.into_inner();
        let is_logarithmic = min > 0.0 && max > LOGARITHMIC_RATIO * min;
        self.add(Widget::Slider {
            id,
            label,
            help,
            value,
            range: [min, max],
            decimals,
            is_logarithmic,
        });
        changed
    }

    /// Adds a field for a number, and returns its new value if the user has set it.
    pub fn number(
        &mut self,
        label: &str,
        value: f64,
        range: RangeInclusive<f64>,
        decimals: usize,
        swatch: Option<Rgb>,
    ) -> Option<f64> {
        let id = self.id(label);
        let changed = self.take_number(&id, &range);
        self.add(Widget::Number { id, label: label.to_owned(), value, decimals, swatch });
        changed
    }

    /// Adds a text field, and returns what the user has done with it.
    pub fn field(
        &mut self,
        Field { label, value, placeholder, submit, takes_focus }: Field,
    ) -> Option<ControlValue> {
        let id = self.id(label);
        let input = self.take_input(&id);
        self.add(Widget::Field { id, label, value, placeholder, submit, takes_focus });
        input
    }

    /// Adds a text field, and returns its text when the user enters it.
    pub fn entry(&mut self, field: Field) -> Option<String> {
        if let ControlValue::Submitted(text) = self.field(field)? { Some(text) } else { None }
    }
}
