import type { TestResult } from "./test-result";

const startsWithAny = (...patterns: RegExp[]): RegExp =>
  new RegExp(`^\\s*(?:${patterns.map(({ source }) => source).join("|")})`);

const FAILURE = startsWithAny(
  /not ok |[✖✕×✘] |● .*\S|\(fail\) /,
  /FAIL(?:ED)?\b|--- FAIL|\[ERROR\] |Failed \S+(?: \[|$)/,
  /E {2,}|_{3,} .* _{3,}$|Traceback/,
  /error(?:\[\w+\])?:|\w*Error\b|thread '.*panicked|\S+: error\b/,
);

/** Where a runner that first lists every test begins to explain a failure. */
const DETAILS = startsWithAny(
  /✖ failing tests:$|⎯+ Failed (?:Tests|Suites) /,
  /Failures:$|\d+ failing$|There (?:was|were) \d+ (?:failure|error)/,
);

/** What Python says went wrong. It comes last, below any amount of source or traceback. */
const CAUSE = /^(?:E {2,}|[\w.]*(?:Error|Exception)\b)/;

const NOISE = startsWithAny(
  /at .*[:(]|node:internal\/|(?:async )?[\w.<>][\w.<> ]* \((?:node:|file:|\/).*\)$/,
  /> \S|ok \d+ - |1\.\.\d+$|[✔✓] |test at /,
  /[#ℹ] (?:Subtest:|suites|cancelled|todo|duration_ms)/,
  /duration_ms|failureType:|error: \|-|type: |stack: |location: |(?:code|name|operator): '/,
  /---$|\.\.\.$|$/,
);

const PYTEST_HEADING = /^_{3,} (.*) _{3,}$/;

/** tape names a test in a comment, and puts no dash before the words of its assertions. */
const TAPE_PASS = /^ok \d+ (?!- )/;
const TAPE_FAILURE = /^not ok \d+ (?!- )/;

const MOST_LINES = 14;
const MOST_ERRORS = 10;

/** Leaves out tape's passes, and gives each failure the name of its test. */
function tapeFailures(lines: string[]): string[] {
  // Other producers of TAP explain a failure in comments, which have to stay.
  if (!lines.some((line, index) => TAPE_FAILURE.test(line) && /^ +operator: /.test(lines[index + 2] ?? "")))
    return lines;
  let test = "";
  return lines.flatMap((line) => {
    if (line.startsWith("# ")) test = `${line.slice(2)} > `;
    if (line.startsWith("# ") || TAPE_PASS.test(line)) return [];
    return line.replace(TAPE_FAILURE, (point) => `${point}- ${test}`);
  });
}

/** Node's diff of two values of one line each, with the mark under their first difference. */
const NODE_DIFF = /^( *)\+ actual - expected\n *\+ (.*[^+\n])\n *- (.*[^+\n])(?:\n *\^)?$(?!\n *[+-] )/gm;
const NODE_DURATION = /^( *✖ .*) \([\d.]+ms\)$/gm;

/** Says Node's failures in fewer lines, so that a small box shows the values. */
function nodeFailures(lines: string[]): string[] {
  const text = lines.join("\n");
  if (!text.includes("+ actual - expected")) return lines;
  const shorter = text.replace(NODE_DURATION, "$1").replace(NODE_DIFF, "$1expected: $3\n$1actual: $2").split("\n");
  // Node then lists the same two values among the error's fields.
  const bare = shorter.map((line) => line.trim().replace(/,$/, ""));
  const isRepeat = (line: string, index: number): boolean =>
    /^(?:expected|actual): /.test(line) && bare.slice(Math.max(index - 4, 0), index).includes(line);
  return shorter.filter((_, index) => !isRepeat(bare[index] ?? "", index));
}

/** Each failure's name, the statement that failed and its cause, without the source that leads up to it. */
function pytestFailures(lines: string[]): string[] {
  const end = lines.findIndex((line) => /^={3,} /.test(line));
  const failures = lines.slice(0, end < 0 ? undefined : end);
  const starts = failures.flatMap((line, index) => (PYTEST_HEADING.test(line) ? index : []));
  return starts.slice(0, MOST_LINES).flatMap((start, number) => {
    const [heading = "", ...body] = failures.slice(start, starts[number + 1]);
    const cause = body.findIndex((line) => line.startsWith("E "));
    const statement = body.slice(0, Math.max(cause, 0)).findLastIndex((line) => line.startsWith(">"));
    const from = Math.max(statement, cause - 3, 0);
    return [heading.replace(PYTEST_HEADING, "___ $1 ___"), ...body.slice(from)];
  });
}

function linesThatExplain(lines: string[]): string[] {
  const details = lines.findIndex((line) => DETAILS.test(line));
  const first = details >= 0 ? details + 1 : lines.findIndex((line) => FAILURE.test(line));
  if (first < 0 || first === lines.length) return lines.slice(-12);
  const rest = lines.slice(first);
  if (PYTEST_HEADING.test(rest[0] ?? "")) return pytestFailures(rest).slice(0, MOST_LINES);
  const isPython = /^(?:Traceback|FAIL: )/.test(rest[0] ?? "");
  const cause = isPython ? rest.findIndex((line) => CAUSE.test(line)) : -1;
  if (cause < MOST_LINES - 4) return rest.slice(0, MOST_LINES);
  return [...rest.slice(0, 1), ...rest.slice(cause - 3, cause - 3 + MOST_LINES - 1)];
}

/** A message is one line, made of parts that the output may have on several. */
const includesMessage = (excerpt: string, message: string): boolean =>
  excerpt.includes(message.slice(0, 60)) || message.split(/ [+-] /).every((part) => excerpt.includes(part));

function errorList(errors: string[]): string {
  const shown = errors.slice(0, MOST_ERRORS).map((error) => `✖ ${error.slice(0, 240)}`);
  return [...shown, ...(errors.length > shown.length ? [`and ${errors.length - shown.length} more`] : [])].join("\n");
}

/**
 * The lines of a failing run that say what went wrong: its errors, or from the first failure on, or else the last ones. Given the
 * run's tests, it begins with the first failure's message where those lines lack it, as when only a report has it.
 */
export function excerptOf(output: string, tests: TestResult[] = [], errors: string[] = []): string {
  if (errors.length > 0) return errorList(errors);
  const lines = output.split("\n").map((line) => line.slice(0, 400));
  const shown = linesThatExplain(nodeFailures(tapeFailures(lines).filter((line) => !NOISE.test(line.trimStart()))));
  const indent = Math.min(...shown.slice(1, 4).map((line) => line.search(/\S/)));
  const excerpt = shown.map((line) => line.slice(Math.min(indent, line.search(/\S/)), 200).trimEnd()).join("\n");
  const { name = "", message = "" } = tests.find((test) => test.status === "failed" && test.message) ?? {};
  const lead = includesMessage(excerpt, message) ? "" : `✖ ${name}\n${message}\n`;
  return (lead + excerpt).trimEnd().slice(0, 1200);
}

/** The one line of an excerpt that says most. */
export function headlineOf(excerpt: string): string {
  const lines = excerpt.split("\n");
  const first = lines.find((line) => FAILURE.test(line)) ?? lines.at(-1) ?? "";
  const pytestName = PYTEST_HEADING.exec(first)?.[1];
  const causes = lines.filter((line) => line.startsWith("E ")).map((line) => line.slice(2).trim());
  // A syntax error first shows its place, and is named last.
  const cause = causes[0]?.startsWith('File "') ? causes.find((line) => CAUSE.test(line)) : causes[0];
  if (pytestName) return cause ? `${pytestName}: ${cause}` : pytestName;
  if (first.startsWith("Traceback")) return lines.findLast((line) => CAUSE.test(line)) ?? first;
  return first.replace(/^\s*(?:not ok \d+(?: -)?|[✖✕×●])|\s\([\d.]+ms\)$/g, "").trim();
}
