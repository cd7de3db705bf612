// The interface as the viewer describes it. The Rust types of the same names, in `src/app/interface`, document each field.

import type { Pair } from "./messages.js";

export type Rgb = [red: number, green: number, blue: number];

export type ControlValue =
  "press" | { switch: boolean } | { index: number } | { number: number } | { typed: string } | { submitted: string };

/** Tells the viewer what the user has done with a control. */
export type UseControl = (id: string, value: ControlValue) => void;

/** The fields of each kind of widget. */
export interface Widgets {
  text: { text: string; tone: "plain" | "dim" | "heading" | "accent" | "error" | "code" };
  figure: { label: string; value: string; help: string };
  hint: { keys: string; text: string };
  link: { text: string; url: string };
  progress: { text: string; fraction: number };
  button: {
    id: string;
    label: string;
    name: string | null;
    help: string;
    key: string | null;
    /** The data of an SVG path, on a grid of 24 by 24. */
    icon: string | null;
    swatch: Rgb | null;
    isOn: boolean | null;
    isDisabled: boolean;
    style: "plain" | "primary" | "tool" | "item" | "iconOnly";
    chooses: "file" | "folder" | null;
  };
  switch: { id: string; label: string; help: string; isOn: boolean; note: string; swatch: Rgb | null };
  choice: { id: string; label: string; help: string; options: string[]; selected: number; isMenu: boolean };
  slider: {
    id: string;
    label: string;
    help: string;
    value: number;
    range: [min: number, max: number];
    decimals: number;
    isLogarithmic: boolean;
  };
  number: { id: string; label: string; value: number; decimals: number; swatch: Rgb | null };
  field: { id: string; label: string; value: string; placeholder: string; submit: string; takesFocus: boolean };
  row: { children: Widget[]; fills: boolean };
  fold: { id: string; label: string; isOpen: boolean; children: Widget[] };
  table: { columns: [name: string, help: string][]; rows: { cells: string[]; help: string; isMarked: boolean }[] };
  graph: { label: string; values: number[]; top: number };
  bits: { rows: { label: string; bits: [isSet: boolean, colour: Rgb | null][] }[] };
}

export type Widget = { [Kind in keyof Widgets]: { kind: Kind } & Widgets[Kind] }[keyof Widgets];

/** The fields of each kind of shape. */
export interface Shapes {
  lines: { segments: [Pair, Pair][]; colour: Rgb; width: number };
  polygon: { corners: Pair[]; colour: Rgb; opacity: number };
  dot: { at: Pair; radius: number; colour: Rgb };
  label: { at: Pair; text: string; colour: Rgb; style: "plate" | "digit" };
}

export type Shape = { [Kind in keyof Shapes]: { kind: Kind } & Shapes[Kind] }[keyof Shapes];

export interface Panel {
  title: string;
  isWide: boolean;
  isSteady: boolean;
  close: Widget[];
  widgets: Widget[];
}

export interface Interface {
  toolbar: Widget[];
  summary: Widget[];
  panel: Panel | null;
  card: Widget[];
  hints: Widget[];
  problems: Widget[];
  news: Widget[];
  overlay: Shape[];
}
