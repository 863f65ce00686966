import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

const SYSTEM = "^node:(?!(?:crypto|util|path)$)|^simple-git$";

/** Imports point up the list in docs/architecture.md. */
const layer = (files, forbidden, message, more = {}) => ({
  files,
  rules: {
    "@typescript-eslint/no-restricted-imports": ["error", { patterns: [{ regex: forbidden, message, ...more }] }],
  },
});

export default ts.config(
  { ignores: ["dist", ".scratch", "test-results"] },
  js.configs.recommended,
  { files: ["**/*.{js,mjs,cjs}"], languageOptions: { globals: globals.node } },
  {
    files: ["test/editor/**", "test/support/editor.mjs", "scripts/bench/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/no-meaningless-void-operator": "off",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  layer(
    ["src/task/**"],
    `/(?:judge|workspace|extension|cli|agents|webview)/|^vscode$|${SYSTEM}`,
    "src/task is pure and stands alone.",
  ),
  layer(
    ["src/judge/**"],
    `/(?:workspace|extension|cli|agents|webview)/|^vscode$|${SYSTEM}`,
    "src/judge is pure, and imports only src/task.",
  ),
  layer(["src/workspace/**"], "/(?:extension|cli|agents|webview)/|^vscode$", "The service knows no host."),
  layer(["src/agents/**"], "/(?:extension|cli|webview)/|^vscode$", "Hosts do not import each other."),
  layer(["src/cli/**"], "/(?:extension|webview)/|^vscode$", "Hosts do not import each other."),
  layer(
    ["src/extension/**"],
    "/cli/|/agents/(?!connect/|protocols$)|/webview/(?!protocol$)",
    "The extension uses only the connect step and the protocol.",
  ),
  layer(
    ["webview/**"],
    "/src/(?!present/|task/(?:text|model|commands)$)|^node:|^vscode$|webview-ui-toolkit",
    "The panel shares types and wording only.",
    { allowTypeImports: true },
  ),
  layer(["webview/controls.tsx"], "/src/", "The controls know nothing of tasks."),
);
