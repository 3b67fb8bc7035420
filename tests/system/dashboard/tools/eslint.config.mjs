// scripts/lint runs this from build/dashboard-tools, where its imports are installed.
import js from "@eslint/js";
import globals from "globals";

export default [js.configs.recommended, {
  languageOptions: {globals: globals.browser},
  rules: {
    "eqeqeq": "error", "no-var": "error", "prefer-const": "error", "semi": "error", "quotes": ["error", "double"],
    "max-len": ["error", 160],
    "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({property}))],
  },
}];
