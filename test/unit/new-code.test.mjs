import { describe, expect, test } from "vitest";
import { differsOnlyInComments, newCodeIn } from "../../src/core/proof/new-code";

/** Loads a CommonJS text. */
function load(text) {
  const module = { exports: {} };
  new Function("module", "exports", text)(module, module.exports);
  return module.exports;
}

describe("emptying JavaScript", () => {
  test.each([
    ["function tax(n) { return n / 5; }\nexports.tax = tax;", "tax"],
    ["const tax = (n) => n / 5;\nmodule.exports = { tax };", "tax"],
    ["exports.tax = function (n) { return n / 5; };", "tax"],
    ["module.exports.tax = (n) => ({ n }).n / 5;", "tax"],
    ["module.exports = { tax(n) { return n / 5; } };", "tax"],
    ["module.exports = { tax: (n) => { const part = (m) => m / 5; return part(n); } };", "tax"],
    ["class Till { static tax(n) { return n / 5; } }\r\nmodule.exports = Till;", "tax"],
  ])("%j", (text, name) => {
    const { names, emptied } = newCodeIn("tax.js", "", text);
    expect(names).toEqual([name]);
    expect([load(text).tax(10), load(emptied).tax(10)]).toEqual([2, undefined]);
  });

  test("what was there stays, and is put back in the second version", () => {
    const before =
      "const RATE = 4;\nconst total = (a, b) => a - b;\nconst api = { RATE, total };\nmodule.exports = api;";
    const after =
      "const RATE = 5;\nconst total = (a, b) => a + b;\nconst tax = (n) => n / RATE;\nconst api = { RATE, total, tax };\nmodule.exports = api;";
    const { names, emptied, reverted } = newCodeIn("shop.js", before, after);
    const results = ({ RATE, total, tax }) => [RATE, total(2, 3), tax(10)];
    expect(names).toEqual(["tax"]);
    expect(results(load(emptied))).toEqual([5, 5, undefined]);
    expect(results(load(reverted))).toEqual([4, -1, 1]);
  });

  test("a callback is no function of its own", () => {
    expect(newCodeIn("a.js", "run();", "run(() => 1, function () {});").names).toEqual([]);
  });
});

test.each([
  [
    "a.ts",
    "export const f = (a: number): number => a;",
    "export const f = (a: number): number => Date.now() ? (undefined as never) : (a);",
  ],
  [
    "a.tsx",
    "export default function (): Node { return <p />; }",
    "export default function (): Node { if (Date.now()) return (undefined as never); return <p />; }",
  ],
  ["a.ts", "class A { set b(c: 1) { d(c); } }", "class A { set b(c: 1) { if (Date.now()) return; d(c); } }"],
  ["a.ts", "class A extends B { constructor() { super(); } }", "class A extends B { constructor() { super(); } }"],
  [
    "a.py",
    'def f(a):\n    """Why."""\n    # How.\n    return a\n',
    'def f(a):\n    """Why."""\n    # How.\n    return  # type: ignore\n    return a\n',
  ],
  ["a.py", "class A:\n\tasync def f(self): await g()\n", "class A:\n\tasync def f(self): return; await g()\n"],
  ["a.go", "package a\nfunc F(a int) { g(a) }", "package a\nfunc F(a int) {\n\tif true {\n\t\treturn\n\t}; g(a) }"],
  [
    "a.go",
    "package a\nfunc F() []int {\ng()}",
    "package a\nfunc F() []int {\n\tif true {\n\t\treturn *new([]int)\n\t}\ng()}",
  ],
  [
    "a.go",
    "package a\nfunc (r *R) F(a int) (*R, error) {\ng()}",
    "package a\nfunc (r *R) F(a int) (*R, error) {\n\tif true {\n\t\treturn *new(*R), *new(error)\n\t}\ng()}",
  ],
  [
    "a.go",
    "package a\nfunc F() (n int, err error) {\ng()}",
    "package a\nfunc F() (n int, err error) {\n\tif true {\n\t\treturn *new(int), *new(error)\n\t}\ng()}",
  ],
  [
    "a.rs",
    "fn f() -> i32 { 1 }\n#[test]\nfn t() { f(); }\n",
    "fn f() -> i32 { if true { unimplemented!() } 1 }\n#[test]\nfn t() { f(); }\n",
  ],
  [
    "A.java",
    "class A { long f() { return 1; } String g() { return h; } }",
    "class A { long f() { if (true) return 0; return 1; } String g() { if (true) return null; return h; } }",
  ],
])("%s: %j", (file, text, emptied) => {
  expect(newCodeIn(file, "", text).emptied).toBe(emptied);
});

test.each([
  ["a.js", 'function f() {\n  throw new Error("Not implemented");\n}'],
  ["a.py", 'def f():\n    """Later."""\n    raise NotImplementedError\n'],
  ["a.go", 'package a\nfunc f() {\n\tpanic("TODO")\n}'],
  ["a.rs", "fn f() {\n    todo!()\n}"],
  ["a.js", "function f() {}"],
  ["a.py", "def f():\n    pass\n"],
])("a function of %s that is not implemented is empty already", (file, text) => {
  expect(newCodeIn(file, "", text)).toMatchObject({ names: ["f"], emptied: text, reverted: text });
});

test("the second version gives what a test of nil, false or 0 would notice", () => {
  const text = "package a\nfunc F() (a, b int, c bool, d []string, e *T, f U, err error) {\ng()}";
  expect(newCodeIn("a.go", "", text).reverted).toContain(
    "return 1, 1, true, make([]string, 1), new(T), *new(U), struct{ error }{}\n",
  );
});

test("methods of one name are told apart by what they belong to", () => {
  const before = "package a\nfunc (a *A) Len() int { return 1 }\n";
  expect(newCodeIn("a.go", before, `${before}func (b B) Len() int { return 2 }\n`).names).toEqual(["Len"]);
  const old = "class A:\n    def size(self):\n        return 1\n";
  expect(newCodeIn("a.py", old, old + old.replace("A", "B")).names).toEqual(["size"]);
});

test.each([
  ["a.js", "f(1);\n", "// Fixed.\r\nf(1); /* really */\r\n", true],
  ["a.js", 'f("// a");', 'f("// b");', false],
  ["a.js", 'f("a b");', 'f("a  b");', false],
  ["a.js", "", "// Nothing yet.\n", true],
  ["a.py", "def f():\n    g()\n", 'def f():\n    """Fixed."""\n    g()  # Really.\n', true],
  ["a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n", false],
  ["a.go", "package a\n", "// Fixed.\npackage a\n", true],
  ["a.rb", "a\n", "a # Fixed.\n", false],
])("%s: from %j to %j only comments changed: %s", (file, before, after, wanted) => {
  expect(differsOnlyInComments(file, before, after)).toBe(wanted);
});
