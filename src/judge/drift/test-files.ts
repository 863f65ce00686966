import { closeOf, endOf, endOfIndented, normal, type Language, type SourceText } from "./source-text";
import { markersIn, type Marker } from "./test-markers";

export interface Assertion {
  at: number;
  /** Normalised, so that reformatting changes nothing. */
  text: string;
  /** The values that it compares. */
  operands: string[];
  /** False for a line such as `want := 3` or a table's row, which only holds an expected value. */
  counts: boolean;
  isRow?: boolean;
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

/** The start of each test; the group `name` names it. */
const HEADS: Record<Language, RegExp> = {
  js: /(?<![\w.$])(?:t\.)?(?<kind>[xf]?(?:test|it|describe)|suite|specify|context)(?:\.(?!each|for|skipIf|runIf|plan|before|after|use|step|extend|mock)\w+)*(?<table>\.(?:each|for|skipIf|runIf))?\s*\(/g,
  python: /^[ \t]*(?:(?:async +)?def +(?<name>test\w*)|class +(?<kind>\w*Test\w*))/gm,
  go: /^func (?:\(\w+ \*?\w+\) )?(?<name>Test(?!Main\b)\w*)\(/gm,
  rust: /#\[(?:\w+::)?(?:test|rstest)\b[^\]]*\](?:\s*#\[[^\]]*\])*\s*(?:pub +)?(?:async +)?fn +(?<name>\w+)/g,
  java: /@(?:Test|ParameterizedTest|RepeatedTest)\b[^;]*?\bvoid +(?<name>\w+)/g,
};

const ASSERTS: Record<Language, RegExp> = {
  js: /(?<![\w.$])(?:(?:t\.)?assert(?:\.\w+|[A-Z]\w*)*|expect(?:\.soft|Type\w*)?|t\.(?:is|not|ok|notOk|true|false|truthy|falsy|equal|same|strictSame|match|error|throws\w*|rejects|(?:strict|deep|deepStrict|not)Equal))\s*\(/g,
  python: /(?<![\w.])(?:assert\b|(?:\w+\.)*assert\w+\(|pytest\.(?:raises|warns)\()/g,
  go: /\bif [^\n]*\{(?=\s*[tb]\.(?:Error|Fatal|Fail))|(?<![\w.]|func )(?:assert|require|check)(?:\.\w+|[A-Z]\w*)\(/g,
  rust: /\b(?:debug_)?assert\w*!\s*\(/g,
  java: /(?<!void )\b(?:assert\w+|verify)\s*\(/g,
};

const EXPECTED = /\b(?:want|expect(?:ed)?)\w*\s*(?::=|=(?![=>])|:)\s*/gi;

/** Decorators and attributes above a test belong to it. */
function startOfDecorators(bare: string, at: number): number {
  const from = Math.max(0, at - 20_000);
  for (const match of bare.slice(from, at).matchAll(/^[ \t]*(?:@|#\[)/gm)) {
    let end = from + match.index;
    while (end < at && /^\s*(?:@|#\[)/.test(bare.slice(end, end + 200)))
      end = endOf(bare, end + bare.slice(end).search(/\S/), "\n");
    if (end >= at || bare.slice(end, at).trim() === "") return from + match.index;
  }
  return at;
}

function spanOf(
  { bare, code, language }: SourceText,
  head: RegExpExecArray,
): Pick<Test, "name" | "suite" | "start" | "end"> | undefined {
  const { name, kind = "", table } = head.groups ?? {};
  const after = head.index + head[0].length;
  if (language === "js") {
    const open = table ? bare.indexOf("(", closeOf(bare, after - 1)) : after - 1;
    const title = /^\s*"_*"/.exec(bare.slice(open + 1, open + 600))?.[0];
    if (open < 0 || !title) return undefined;
    return {
      name: normal(code.slice(open + 1, open + 1 + title.length)).slice(1, -1),
      suite: /describe|suite|context/.test(kind),
      start: head.index,
      end: closeOf(bare, open),
    };
  }
  const end = language === "python" ? endOfIndented(bare, after - 1) : closeOf(bare, bare.indexOf("{", after));
  return { name: name ?? kind, suite: !name, start: startOfDecorators(bare, head.index), end };
}

function outsideBrackets(bare: string): string {
  let depth = 0;
  return bare.replace(/[^]/g, (character) => {
    depth += Number("([{".includes(character)) - Number(")]}".includes(character));
    return depth > 0 ? "_" : character;
  });
}

function split({ bare, code }: SourceText, from: number, to: number): string[] {
  const parts = [];
  for (let at = from; at < to;) {
    const end = Math.min(to, endOf(bare, at, ","));
    const operator = /[=!]==?| is (?:not )?| (?:not )?in /.exec(outsideBrackets(bare.slice(at, end)));
    if (operator)
      parts.push(code.slice(at, at + operator.index), code.slice(at + operator.index + operator[0].length, end));
    else parts.push(code.slice(at, end));
    at = end + 1;
  }
  return parts.map(normal).filter(Boolean);
}

/** JUnit 4 puts the message first, and JUnit 5 last. */
function startsWithMessage(call: string, args: string[]): boolean {
  const needed = /(?:True|False|Null)\s*\($/.test(call) ? 1 : 2;
  return args.length > needed && (args[0] ?? "").startsWith('"') && !/^(?:"|\(\)->)/.test(args.at(-1) ?? "");
}

function assertionAt(source: SourceText, match: RegExpExecArray): Assertion {
  const { bare, code } = source;
  const [at, after] = [match.index, match.index + match[0].length];
  if (!match[0].endsWith("(")) {
    // Python's `assert a == b, "why"` and Go's `if a != b {`.
    const isIf = match[0].endsWith("{");
    let [from, end] = isIf ? [at + 3, after - 1] : [after, endOf(bare, after, ",\n")];
    const wrapped = bare.slice(from, end).search(/\S/) + from;
    if (bare[wrapped] === "(" && bare.slice(closeOf(bare, wrapped), end).trim() === "")
      [from, end] = [wrapped + 1, closeOf(bare, wrapped) - 1];
    return { at, text: `assert ${normal(code.slice(from, end))}`, operands: split(source, from, end), counts: true };
  }
  let end = closeOf(bare, after - 1);
  // What follows a condition is its message.
  const isCondition =
    source.language === "js"
      ? /(?:assert|ok|truthy|true)\s*\($/.test(match[0])
      : /(?:assert!|assertTrue)\s*\($/.test(match[0]);
  const hasMessageFirst = source.language === "java" && startsWithMessage(match[0], split(source, after, end - 1));
  const first = hasMessageFirst ? endOf(bare, after, ",") + 1 : after;
  const operands = split(source, first, isCondition ? endOf(bare, first, ",") : end - 1)
    .filter((operand) => operand !== "t")
    .slice(0, 2);
  for (let chain; (chain = /^(?:\s*\.\w+)+(\()?/.exec(bare.slice(end, end + 200)));) {
    const open = end + chain[0].length;
    end = chain[1] ? closeOf(bare, open - 1) : open;
    if (chain[1]) operands.push(...split(source, open, end - 1));
  }
  return { at, text: normal(code.slice(at, end)), operands, counts: true };
}

/** The rows of a table of cases. The last value of each is taken for the expected one. */
function rowsAt(source: SourceText, from: number): Assertion[] {
  const { bare, code } = source;
  const rows: Assertion[] = [];
  for (let [at, close] = [from, closeOf(bare, from - 1) - 1]; at < close;) {
    const end = Math.min(close, endOf(bare, at, ","));
    const start = at + Math.max(0, bare.slice(at, end).search(/\S/));
    const cells = "([".includes(bare.charAt(start)) ? split(source, start + 1, closeOf(bare, start) - 1) : [];
    const text = normal(code.slice(at, end));
    const operands = cells.length > 1 ? [`row(${cells.slice(0, -1).join()})`, ...cells.slice(-1)] : [`row(${text})`];
    if (text) rows.push({ at: start, text, operands, counts: false, isRow: true });
    at = end + 1;
  }
  return rows;
}

/** The tests of a file. Each assertion and marker goes to the innermost test around it. */
export function testsIn(source: SourceText): Test[] {
  const { bare, code, language } = source;
  const spans = [...bare.matchAll(HEADS[language])].flatMap((head) => spanOf(source, head) ?? []);
  const tests: Test[] = [{ name: "", suite: true, start: 0, end: Infinity }, ...spans].map((span) => ({
    ...span,
    source,
    assertions: [],
    markers: [],
  }));
  const owner = (at: number): Test | undefined => tests.findLast(({ start, end }) => start <= at && at < end);
  for (const match of bare.matchAll(ASSERTS[language])) owner(match.index)?.assertions.push(assertionAt(source, match));
  for (const match of bare.matchAll(EXPECTED)) {
    const from = match.index + match[0].length;
    const operands = [match[0].replace(/\W+$/, ""), normal(code.slice(from, endOf(bare, from, ",;\n")))];
    owner(match.index)?.assertions.push({ at: match.index, text: operands.join("="), operands, counts: false });
  }
  for (const match of bare.matchAll(/(?:\.parametrize\([^[]{0,200}?,|\.each\()\s*\[/g)) {
    owner(match.index)?.assertions.push(...rowsAt(source, match.index + match[0].length));
  }
  for (const marker of markersIn(source)) owner(marker.at)?.markers.push(marker);
  return tests;
}
