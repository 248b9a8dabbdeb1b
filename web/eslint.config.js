import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "tests/built/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["package/**", "page/**", "tests/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["bench/**", "tests/**", "tools/**"],
    languageOptions: { globals: globals.node },
  },
];
