import { spanFinder } from "../../common/spans";
import { Budget, withinBudget } from "../budget";
import { languageOf, normalize, scan, type Language, type SourceText } from "../source-text";
import { Brackets } from "./brackets";
import { markersIn, type Marker } from "./test-markers";

export interface Assertion {
  /** The values that it compares. */
  operands: string[];
  /** False for a line such as `want := 3`, which only holds an expected value. */
  counts: boolean;
}

/** A test, a suite, or (with no name) what a file holds outside its tests. */
export interface Test {
  source: SourceText;
  name: string;
  suite: boolean;
  start: number;
  end: number;
  assertions: Assertion[];
  markers: Marker[];
}

/** A source file with its brackets matched, and a limit on the work of reading it. */
interface BracketedSource extends SourceText {
  brackets: Brackets;
  budget: Budget;
}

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
  return parts.map(normalize).filter(Boolean);
}

/** Python's `assert a == b, "why"` and Go's `if a != b {`. */
function statementAssertionAt(source: BracketedSource, match: RegExpExecArray): Assertion {
  const { bare, brackets } = source;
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
  return { operands: operandsIn(source, from, end), counts: true };
}

/** `assert.equal(a, b)`, or with a chain of calls, `expect(a).toBe(b)`. */
function callAssertionAt(source: BracketedSource, match: RegExpExecArray): Assertion {
  const { bare, brackets } = source;
  const at = match.index;
  const after = at + match[0].length;
  let end = brackets.closeOf(after - 1);
  const operands = operandsIn(source, after, end - 1);
  for (let chain; (chain = /^(?:\s*\.\w+)+(\()?/.exec(bare.slice(end, end + 200)));) {
    const open = end + chain[0].length;
    end = chain[1] ? brackets.closeOf(open - 1) : open;
    if (chain[1]) operands.push(...operandsIn(source, open, end - 1));
  }
  source.budget.spend(end - at);
  return { operands, counts: true };
}

/** Each assertion and marker goes to the innermost test around it. Throws `OverBudget` if the file is too tangled. */
function readTests(source: SourceText): Test[] {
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
  for (const match of bare.matchAll(ASSERTS[language])) {
    const isCall = match[0].endsWith("(");
    const assertion = isCall ? callAssertionAt(bracketed, match) : statementAssertionAt(bracketed, match);
    testAt(match.index)?.assertions.push(assertion);
  }
  for (const match of bare.matchAll(EXPECTED)) {
    const from = match.index + match[0].length;
    const end = brackets.endOf(from, ",;\n");
    budget.spend(end - from);
    testAt(match.index)?.assertions.push({ operands: [normalize(code.slice(from, end))], counts: false });
  }
  for (const marker of markersIn(source)) testAt(marker.at)?.markers.push(marker);
  return tests;
}

/** The first stands for the file itself. There are none if its language is not read, or it is too tangled. */
export function testsIn(file: string, text: string): Test[] {
  const language = languageOf(file);
  return (language && withinBudget(() => readTests(scan(file, language, text)))) ?? [];
}

export const codeOf = ({ source, start, end }: Test): string => source.code.slice(start, end);
