import { spanFinder } from "../../common/spans";
import { Budget } from "../budget";
import { normalize, type Language, type SourceText } from "../source-text";
import { Brackets } from "./brackets";
import type { Assertion, BracketedSource, Test, TestFile } from "./model";
import { helpersIn } from "./test-helpers";
import { markersIn } from "./test-markers";

/** The start of each test; the group `name` names it. */
const HEADS: Record<Language, RegExp> = {
  // `it(`, `describe.skip(`, `test.each(`, but not `test.before(`.
  js: /(?<![\w.$])(?:t\.)?(?<kind>[xf]?(?:test|it|describe)|suite|specify|context)(?:\.(?!each|for|skipIf|runIf|plan|before|after|use|step|extend|mock)\w+)*(?<table>\.(?:each|for|skipIf|runIf))?\s*\(/g,
  python: /^[ \t]*(?:(?:async +)?def +(?<name>test\w*)|class +(?<kind>\w*Test\w*))/gm,
  go: /^func (?:\(\w+ \*?\w+\) )?(?<name>Test(?!Main\b)\w*)\(/gm,
  // `#[test]` or `#[tokio::test]`, any other attributes, and then the function.
  rust: /#\[(?:\w+::)?(?:test|rstest)\b[^\]]{0,500}\](?:\s*#\[(?!(?:\w+::)?(?:test|rstest)\])[^\]]*\]){0,5000}\s*(?:pub +)?(?:async +)?fn +(?<name>\w+)/g,
  java: /@(?:Test|ParameterizedTest|RepeatedTest)\b(?:(?!@\w*Test\b)[^;])*?\bvoid +(?<name>\w+)/g,
};

const ASSERTS: Record<Language, RegExp> = {
  js: /(?<![\w.$])(?:(?:t\.)?assert(?:\.\w+|[A-Z]\w*)*|expect(?:\.soft|Type\w*)?|t\.(?:is|not|ok|notOk|true|false|truthy|falsy|equal|same|strictSame|match|error|throws\w*|rejects|(?:strict|deep|deepStrict|not)Equal))\s*\(/g,
  python: /(?<![\w.])(?:assert\b|(?:\w+\.)*assert\w+\(|pytest\.(?:raises|warns)\()/g,
  // An `if` whose block starts by failing the test, or a call such as `assert.Equal(`.
  go: /\bif [^\n]{0,1000}\{(?=\s*[tb]\.(?:Error|Fatal|Fail))|(?<![\w.]|func )(?:assert|require|check)(?:\.\w+|[A-Z]\w*)\(/g,
  rust: /\b(?:debug_)?assert\w*!\s*\(/g,
  java: /(?<!void )\b(?:assert\w+|verify)\s*\(/g,
};

const EXPECTED = /\b(?:want|expect(?:ed)?)\w*\s*(?::=|=(?![=>])|:)\s*/gi;

/** Real files nest tests and assertions a few deep, so each character is read a few times. */
const MOST_READS = 60;
const DECORATORS_REACH = 20_000;

/** Decorators and attributes above a test belong to it. Ask in the order of the file. */
function decoratorFinder({ bare, brackets }: BracketedSource): (head: number) => number {
  const decorators = [...bare.matchAll(/^([ \t]*)(?:@|#\[)/gm)].map(({ index, 1: indent = "" }) => ({
    start: index,
    sign: index + indent.length,
  }));
  // For each decorator, where the first thing after it starts that is not a decorator.
  const decorated = new Map<number, number>();
  for (const { sign } of decorators.toReversed()) {
    const next = brackets.skipSpace(brackets.endOf(sign, "\n"));
    decorated.set(sign, decorated.get(next) ?? next);
  }
  let index = 0;
  return (head) => {
    for (let first; (first = decorators[index]) && first.start < head; index++)
      if (first.start >= head - DECORATORS_REACH && (decorated.get(first.sign) ?? 0) >= head) return first.start;
    return head;
  };
}

function spanOf(
  { bare, code, language, brackets }: BracketedSource,
  head: RegExpExecArray,
  startOfDecorators: (head: number) => number,
): Pick<Test, "name" | "suite" | "start" | "end"> | undefined {
  const { name, kind = "", table } = head.groups ?? {};
  const after = head.index + head[0].length;
  if (language === "js") {
    const open = table ? brackets.next("(", brackets.closeOf(after - 1)) : after - 1;
    const title = /^\s*"_*"/.exec(bare.slice(open + 1, open + 600))?.[0];
    if (open < 0 || !title) return undefined;
    return {
      name: normalize(code.slice(open + 1, open + 1 + title.length)).slice(1, -1),
      suite: /describe|suite|context/.test(kind),
      start: head.index,
      end: brackets.closeOf(open),
    };
  }
  const end = language === "python" ? brackets.endOfIndented(after - 1) : brackets.closeOf(brackets.next("{", after));
  return { name: name ?? kind, suite: !name, start: startOfDecorators(head.index), end };
}

/** The code with what is in brackets blanked, so that the `==` of `f(a == b)` is not taken for the comparison. */
function outsideBrackets({ bare, brackets }: BracketedSource, from: number, to: number): string {
  let outside = "";
  let copied = from;
  for (let at = from; at < to; at++) {
    if (!"([{".includes(bare.charAt(at))) continue;
    const close = Math.min(to, brackets.closeOf(at) - 1);
    outside += bare.slice(copied, at) + "_".repeat(close - at);
    copied = at = close;
  }
  return outside + bare.slice(copied, to);
}

/** The spaces in a regular expression are part of its value, and a finding quotes it. */
const operandOf = (code: string): string => (/^\/.*\/[a-z]*$/.test(code.trim()) ? code.trim() : normalize(code));

/** The values between commas and comparisons: `a == 1, "why"` has three. */
function operandsIn(source: BracketedSource, from: number, to: number): string[] {
  const { code, brackets } = source;
  const parts = [];
  for (let at = from; at < to;) {
    const end = Math.min(to, brackets.endOf(at, ","));
    const operator = /[=!]==?| is (?:not )?| (?:not )?in /.exec(outsideBrackets(source, at, end));
    if (operator)
      parts.push(code.slice(at, at + operator.index), code.slice(at + operator.index + operator[0].length, end));
    else parts.push(code.slice(at, end));
    at = end + 1;
  }
  return parts.map(operandOf).filter(Boolean);
}

/** JUnit 4 puts the message first, and JUnit 5 last. */
function startsWithMessage(call: string, args: string[]): boolean {
  const needed = /(?:True|False|Null)\s*\($/.test(call) ? 1 : 2;
  return args.length > needed && (args[0] ?? "").startsWith('"') && !/^(?:"|\(\)->)/.test(args.at(-1) ?? "");
}

/** Python's `assert a == b, "why"` and Go's `if a != b {`. */
function statementAssertionAt(source: BracketedSource, match: RegExpExecArray): Assertion {
  const { bare, code, brackets } = source;
  const at = match.index;
  const after = at + match[0].length;
  const isIf = match[0].endsWith("{");
  let from = isIf ? at + 3 : after;
  let end = isIf ? after - 1 : brackets.endOf(after, ",\n");
  source.budget.spend(end - from);
  const wrapped = bare.slice(from, end).search(/\S/) + from;
  if (bare[wrapped] === "(" && bare.slice(brackets.closeOf(wrapped), end).trim() === "") {
    from = wrapped + 1;
    end = brackets.closeOf(wrapped) - 1;
  }
  return {
    at,
    text: `assert ${normalize(code.slice(from, end))}`,
    operands: operandsIn(source, from, end),
    counts: true,
  };
}

/** `assert.equal(a, b)`, or with a chain of calls, `expect(a).toBe(b)`. */
function callAssertionAt(source: BracketedSource, match: RegExpExecArray): Assertion {
  const { bare, code, brackets } = source;
  const at = match.index;
  const after = at + match[0].length;
  let end = brackets.closeOf(after - 1);
  // What follows a condition is its message.
  const isCondition =
    source.language === "js"
      ? /(?:assert|ok|truthy|true)\s*\($/.test(match[0])
      : /(?:assert!|assertTrue)\s*\($/.test(match[0]);
  const hasMessageFirst = source.language === "java" && startsWithMessage(match[0], operandsIn(source, after, end - 1));
  const first = hasMessageFirst ? brackets.endOf(after, ",") + 1 : after;
  const operands = operandsIn(source, first, isCondition ? brackets.endOf(first, ",") : end - 1)
    .filter((operand) => operand !== "t")
    .slice(0, 2);
  for (let chain; (chain = /^(?:\s*\.\w+)+(\()?/.exec(bare.slice(end, end + 200)));) {
    const open = end + chain[0].length;
    end = chain[1] ? brackets.closeOf(open - 1) : open;
    if (chain[1]) operands.push(...operandsIn(source, open, end - 1));
  }
  source.budget.spend(end - at);
  return { at, text: normalize(code.slice(at, end)), operands, counts: true };
}

/** The rows of a table of cases. The last value of each is taken for the expected one. */
function rowsAt(source: BracketedSource, from: number): Assertion[] {
  const { bare, code, brackets } = source;
  const rows: Assertion[] = [];
  const close = brackets.closeOf(from - 1) - 1;
  source.budget.spend(close - from);
  for (let at = from; at < close;) {
    const end = Math.min(close, brackets.endOf(at, ","));
    const start = at + Math.max(0, bare.slice(at, end).search(/\S/));
    const cells = "([".includes(bare.charAt(start)) ? operandsIn(source, start + 1, brackets.closeOf(start) - 1) : [];
    const text = normalize(code.slice(at, end));
    const operands = cells.length > 1 ? [`row(${cells.slice(0, -1).join()})`, ...cells.slice(-1)] : [`row(${text})`];
    if (text) rows.push({ at: start, text, operands, counts: false, isRow: true });
    at = end + 1;
  }
  return rows;
}

/** Each assertion and marker goes to the innermost test around it. Throws `OverBudget` if the file is too tangled. */
export function readTests(source: SourceText): TestFile {
  const { bare, code, language } = source;
  const budget = new Budget(MOST_READS * bare.length);
  const brackets = new Brackets(bare, budget);
  const bracketed = { ...source, brackets, budget };
  const startOfDecorators = decoratorFinder(bracketed);
  const tests: Test[] = [{ name: "", suite: true, start: 0, end: Infinity, source, assertions: [], markers: [] }];
  for (const head of bare.matchAll(HEADS[language])) {
    const span = spanOf(bracketed, head, startOfDecorators);
    if (!span) continue;
    budget.spend(span.end - head.index);
    tests.push({ ...span, source, assertions: [], markers: [] });
  }
  const testAt = spanFinder(tests);
  const helpers = helpersIn(bracketed, testAt);
  const helperAt = spanFinder(helpers);
  for (const match of bare.matchAll(ASSERTS[language])) {
    const isCall = match[0].endsWith("(");
    const assertion = isCall ? callAssertionAt(bracketed, match) : statementAssertionAt(bracketed, match);
    assertion.helper = helperAt(match.index);
    assertion.helper?.assertions.push(assertion);
    testAt(match.index)?.assertions.push(assertion);
  }
  for (const match of bare.matchAll(EXPECTED)) {
    const from = match.index + match[0].length;
    const end = brackets.endOf(from, ",;\n");
    budget.spend(end - from);
    const operands = [/^\w*/.exec(match[0])?.[0] ?? "", operandOf(code.slice(from, end))];
    const text = operands.map(normalize).join("=");
    testAt(match.index)?.assertions.push({ at: match.index, text, operands, counts: false });
  }
  for (const match of bare.matchAll(/(?:\.parametrize\([^[]{0,200}?,|\.each\()\s*\[/g)) {
    const test = testAt(match.index);
    for (const row of rowsAt(bracketed, match.index + match[0].length)) test?.assertions.push(row);
  }
  for (const marker of markersIn(source)) testAt(marker.at)?.markers.push(marker);
  return { source, tests, helpers };
}
