import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { languageOptions: { globals: { ...globals.browser, ...globals.worker } } },
  { files: ["test/**"], languageOptions: { globals: globals.node } },
];
