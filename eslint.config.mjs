import js from "@eslint/js";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import globals from "globals";
import ts from "typescript-eslint";

const SYSTEM = "^node:(?!(?:crypto|util|path)$)";
const INSIDE_WORKSPACE = "/workspace/(?!service$|places$|tasks$)";
const HOSTS = "Hosts do not import each other, and take only service.ts, tasks.ts and places.ts from the workspace.";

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
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts", ".tsx"],
      "import-x/parsers": { "@typescript-eslint/parser": [".ts", ".tsx"] },
      "import-x/resolver-next": [createNodeResolver({ extensions: [".ts", ".tsx", ".js", ".json"] })],
    },
    rules: {
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "no-nested-ternary": "error",
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/no-meaningless-void-operator": "off",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  layer(
    ["src/task/**"],
    `/(?:judge|present|workspace|extension|cli|agents|webview)/|^vscode$|${SYSTEM}`,
    "src/task is pure and stands alone.",
  ),
  layer(
    ["src/judge/**"],
    `/(?:present|workspace|extension|cli|agents|webview)/|^vscode$|${SYSTEM}`,
    "src/judge is pure, and imports only src/task.",
  ),
  layer(
    ["src/present/**"],
    `/(?:workspace|extension|cli|agents|webview)/|^vscode$|${SYSTEM}`,
    "src/present is pure, and imports only src/task and src/judge.",
  ),
  layer(["src/workspace/**"], "/(?:extension|cli|agents|webview)/|^vscode$", "The service knows no host."),
  layer(["src/agents/**"], `/(?:extension|cli|webview)/|^vscode$|${INSIDE_WORKSPACE}`, HOSTS),
  layer(["src/cli/**"], `/(?:extension|webview)/|^vscode$|${INSIDE_WORKSPACE}`, HOSTS),
  layer(
    ["src/extension/**"],
    `/cli/|/agents/(?!connect/|loop/|protocols$)|/webview/(?!protocol$)|${INSIDE_WORKSPACE}`,
    `${HOSTS} The extension also takes the connect step, the loop and the panel's protocol.`,
  ),
  layer(
    ["webview/**"],
    "/src/(?!present/|judge/snapshot$|task/(?:text|model|commands|change|find-item)$)|^node:|^vscode$|webview-ui-toolkit",
    "The panel shares types and wording only.",
    { allowTypeImports: true },
  ),
  layer(["webview/controls.tsx"], "/src/", "The controls know nothing of tasks."),
);
