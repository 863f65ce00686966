import { expect, test } from "vitest";
import { errorsIn, errorText } from "../../src/core/check/results/errors";

const project = { isFile: (file) => /^(?:\.\/)?src\/a\.\w+$/.test(file) };

test.each([
  ["tsc", "src/a.ts(3,5): error TS2304: Cannot find name 'x'.", "src/a.ts:3: error TS2304: Cannot find name 'x'."],
  ["tsc, pretty", "src/a.ts:3:5 - error TS2304: No x.\n\n3 x()\n  ~\n", "src/a.ts:3: error TS2304: No x."],
  [
    "mypy",
    'src/a.py:3: error: No "x"  [name-defined]\nsrc/a.py:4: note: See this',
    'src/a.py:3: error: No "x"  [name-defined]',
  ],
  ["Go", "# shop\n./src/a.go:3:5: undefined: x\nFAIL\tshop [build failed]", "src/a.go:3: undefined: x"],
  ["Rust", "error[E0425]: no value `x`\n --> src/a.rs:3:5\n  |", "src/a.rs:3: error[E0425]: no value `x`"],
  [
    "ESLint",
    "src/a.js\n  3:5  error    No x  no-undef\n  4:1  warning  Long  max-len",
    "src/a.js:3: error No x no-undef",
  ],
  [
    "Prettier",
    "Checking formatting...\n[warn] src/a.js\n[warn] Code style issues found",
    "src/a.js: It is not formatted",
  ],
  [
    "node:test, for each of two files",
    "# src/a.js:3\n#   a + ;\n# SyntaxError: Unexpected token\n".repeat(2),
    "src/a.js:3: SyntaxError: Unexpected token",
  ],
  [
    "Node",
    "TypeError: x is no function\n    at f (node_modules/b.js:1:1)\n    at g (src/a.js:3:5)\n    at src/a.js:9:1",
    "src/a.js:3: TypeError: x is no function",
  ],
  [
    "Python",
    'Traceback:\n  File "src/a.py", line 3, in <module>\n    import x\nImportError: no x',
    "src/a.py:3: ImportError: no x",
  ],
  ["pytest", "src/a.py:3: in <module>\n    from b import x\nE   ImportError: no x", "src/a.py:3: ImportError: no x"],
  ["another project's file", "lib/b.js:3:5: error", ""],
])("the error of %s", (_, output, expected) => {
  expect(errorsIn(output, project).map(errorText).join("\n")).toBe(expected);
});
