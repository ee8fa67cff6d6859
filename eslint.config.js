import js from "@eslint/js";
import globals from "globals";

const WORKER = "**/worker.js";

export default [
  { ignores: [".venv/", ".runtime/", "build/"] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2023 }, // as far as Safari 16.4, the oldest that Streamlit runs in
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "AwaitExpression:not(:function AwaitExpression)",
          message: "WebKit fails on a top-level await in a module that is imported twice at once.",
        },
      ],
    },
  },
  { ignores: [WORKER], languageOptions: { globals: globals.browser } },
  { files: [WORKER], languageOptions: { globals: globals.worker } },
];
