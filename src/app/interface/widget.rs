//! The kinds of widget that a host must be able to draw. `web/page/interface.d.ts` has the same types.

use serde::{Deserialize, Serialize};

use super::icon::Icon;
use crate::app::FileKind;
use crate::viewer::{BitRow, Rgb};

/// The role of some text, which decides its colour and weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Tone {
    /// Ordinary text.
    Plain,
    /// Secondary text.
    Dim,
    /// The heading of a section.
    Heading,
    /// What the user should read first.
    Accent,
    /// An error.
    Error,
    /// A command or a link, which may be long and can be selected.
    Code,
}

/// How a button is laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ButtonStyle {
    /// As wide as its label.
    #[default]
    Plain,
    /// The same, in the accent colour.
    Primary,
    /// A button of the toolbar.
    Tool,
    /// As wide as the panel, with its help under its label.
    Item,
    /// Only its icon shows.
    IconOnly,
}

/// Something to press.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Button {
    /// What identifies the button in a [`ControlInput`].
    pub id: String,
    /// The button's text.
    pub label: String,
    /// The name for screen readers, if the label does not say enough.
    pub name: Option<String>,
    /// What the button does.
    pub help: String,
    /// The key that does the same.
    pub key: Option<String>,
    /// The icon before the label.
    pub icon: Option<Icon>,
    /// A colour to show before the label.
    pub swatch: Option<Rgb>,
    /// For a button that switches something, whether that is on.
    pub is_on: Option<bool>,
    /// Whether the button cannot be pressed now.
    pub is_disabled: bool,
    /// How the button is laid out.
    pub style: ButtonStyle,
    /// The dialog that the button opens. A page must open it during the click itself.
    pub chooses: Option<FileKind>,
}

impl Button {
    pub(super) fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub(super) fn icon_only(name: impl Into<String>, icon: Icon) -> Self {
        let label: String = name.into();
        Self { icon: Some(icon), style: ButtonStyle::IconOnly, ..Self::new(&label).help(label) }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub(super) fn style(self, style: ButtonStyle) -> Self {
        Self { style, ..self }
    }

    pub(super) fn enabled(self, is_enabled: bool) -> Self {
        Self { is_disabled: !is_enabled, ..self }
    }
}

/// One row of a table. The first cell names the row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TableRow {
    /// The text of each cell.
    pub cells: Vec<String>,
    /// What the row is.
    pub help: &'static str,
    /// Whether the row stands out.
    pub is_marked: bool,
}

/// One element of the interface. An `id` identifies a control in a [`ControlInput`], and `help` is what
/// its tooltip says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[expect(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Widget {
    /// A paragraph.
    Text { text: String, tone: Tone },
    /// A measured value, and what it is.
    Figure { label: &'static str, value: String, help: &'static str },
    /// Keys or a gesture, and what they do.
    Hint { keys: String, text: String },
    /// A link to another view of the page.
    Link { text: &'static str, url: String },
    /// A progress bar. `fraction` is from 0 to 1.
    Progress { text: String, fraction: f32 },
    /// It sends [`ControlValue::Press`].
    Button(Button),
    /// A checkbox, with a `note` after its label. It sends [`ControlValue::Switch`].
    Switch {
        id: String,
        label: String,
        help: String,
        is_on: bool,
        note: String,
        swatch: Option<Rgb>,
    },
    /// One of several options, as a menu or side by side. It sends [`ControlValue::Index`].
    Choice {
        id: String,
        label: &'static str,
        help: &'static str,
        options: Vec<String>,
        selected: usize,
        is_menu: bool,
    },
    /// A slider with a field for its number. It sends [`ControlValue::Number`].
    Slider {
        id: String,
        label: &'static str,
        help: &'static str,
        value: f64,
        range: [f64; 2],
        decimals: usize,
        is_logarithmic: bool,
    },
    /// A field for a number. It sends [`ControlValue::Number`].
    Number { id: String, label: String, value: f64, decimals: usize, swatch: Option<Rgb> },
    /// A line of text with a button named `submit`. It shows `value` unless the user is typing. It sends
    /// [`ControlValue::Typed`] and [`ControlValue::Submitted`].
    Field {
        id: String,
        label: &'static str,
        value: String,
        placeholder: &'static str,
        submit: &'static str,
        takes_focus: bool,
    },
    /// Widgets side by side. They wrap if they do not fit, unless the row `fills` the width with its first.
    Row { children: Vec<Widget>, fills: bool },
    /// Widgets that show only while the fold is open. It sends [`ControlValue::Switch`].
    Fold { id: String, label: String, is_open: bool, children: Vec<Widget> },
    /// Rows of cells. Each of the `columns` is a heading and its help, and there may be none.
    Table { columns: Vec<(String, &'static str)>, rows: Vec<TableRow> },
    /// A bar for each value, the latest last. `top` is the value of a full bar.
    Graph { label: String, values: Vec<f32>, top: f32 },
    /// Rows of bits.
    Bits { rows: Vec<BitRow> },
}

impl Widget {
    /// Appends this widget to `all`, and then those inside it.
    pub(super) fn flatten_into<'a>(&'a self, all: &mut Vec<&'a Self>) {
        all.push(self);
        if let Self::Row { children, .. } | Self::Fold { children, .. } = self {
            for child in children {
                child.flatten_into(all);
            }
        }
    }
}

/// What the user has done with a control.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ControlValue {
    /// A button was pressed.
    Press,
    /// A checkbox or a fold was set.
    Switch(bool),
    /// The option with this index was chosen.
    Index(usize),
    /// A number was set.
    Number(f64),
    /// A field's text was changed.
    Typed(String),
    /// A field's text was entered.
    Submitted(String),
}

/// The use of one control.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ControlInput {
    /// The control's id.
    pub id: String,
    /// What was done with it.
    pub value: ControlValue,
}
