import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["dist", ".scratch", "test-results"] },
  js.configs.recommended,
  { files: ["**/*.{js,mjs,cjs}"], languageOptions: { globals: globals.node } },
  {
    files: ["test/{editor,panel}/**", "test/support/{editor,panel}*", "scripts/bench/**", "scripts/record-themes.mjs"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "no-nested-ternary": "error",
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/no-meaningless-void-operator": "off",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    files: ["src/**"],
    ignores: ["src/core/common/io/system.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "[object.name=process][property.name=platform]", message: "Ask `system` for what differs." },
      ],
    },
  },
  {
    files: ["src/**"],
    ignores: ["src/hosts/vscode/**", "src/hosts/cli/entry.ts", "src/core/common/io/caller.ts"],
    rules: {
      "no-restricted-properties": [
        "error",
        { object: "process", property: "env", message: "Use environment(), which is the caller's." },
        { object: "process", property: "cwd", message: "Use workingFolder(), which is the caller's." },
      ],
    },
  },
);
