import { countOf, fullTestName, testsIn, type Tally, type TestNode, type TestResult } from "../results/test-result";
import { messageAt, Outline, placeOf, sum, type Printed } from "./reader";

/** TAP calls a result line a test point: `not ok 2 - adds`. */
const POINT = /^(not )?ok(?: (\d+))?( -)?(?: (.*))?$/;
const PLAN = /^1\.\.(\d+)(?: *#.*)?$/;
const DIRECTIVE = /(?:^| )# *(?:skip\w*|todo)\b/i;

/** One program's TAP. A check may print several. */
class Stream {
  readonly outline = new Outline();
  hasVersion = false;
  isPlanLast = false;
  bailOut?: string;
  /** tape names a test in a comment, and its points are the assertions. */
  group?: string;
  readonly skippedGroups: TestResult[] = [];

  get count(): number {
    return this.outline.top.entries.length;
  }

  get plan(): number | undefined {
    return this.outline.top.plan;
  }

  /** A log line may begin with "ok" or be a range, so neither points nor a plan are TAP by themselves. */
  get isTap(): boolean {
    if (this.hasVersion || this.plan === 0) return true;
    const hasBailedOut = this.bailOut !== undefined;
    if (this.plan === undefined) return hasBailedOut && this.count > 0;
    return hasBailedOut || this.count > 0;
  }

  get expectsPoint(): boolean {
    return this.plan === undefined ? this.hasVersion : this.count < this.plan;
  }

  planProblem(): string | undefined {
    if (this.plan === undefined) return "its tests stopped before the end";
    const wrong = this.outline.levels.find(({ plan, entries }) => plan !== undefined && plan !== entries.length);
    return wrong && `it planned ${wrong.plan ?? 0} tests and ran ${wrong.entries.length}`;
  }
}

function resultOf(isOk: boolean, description: string): TestResult {
  const end = description.search(/(?:^| )# *(?:skip|todo|time=)| \{$/i);
  const name = (end < 0 ? description : description.slice(0, end)).replace(/\\([\\#])/g, "$1").trim();
  if (DIRECTIVE.test(description)) return { name, status: "skipped" };
  return { name, status: isOk ? "passed" : "failed" };
}

const unquoted = (value: string): string => value.replace(/^(['"])(.*)\1$/, "$2");

/** Reads the YAML block that begins at `start` into the entry, and returns the index of its last line. */
function readDetails(lines: string[], start: number, entry: TestNode): number {
  const indent = lines[start]?.indexOf("---") ?? 0;
  for (let index = start + 1; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const depth = line.search(/\S/);
    if (depth >= 0 && depth < indent) return index - 1;
    if (depth === indent && line.trim() === "...") return index;
    const [, key, value = ""] = /^(\w+): (.+)$/.exec(line.trim()) ?? [];
    if (key === "type" && depth === indent) entry.isSuite = value === "'suite'";
    if (entry.status !== "failed") continue;
    if (key === "error" || key === "message")
      entry.message ??= /^[|>]/.test(value) ? messageAt(lines, index + 1) : unquoted(value);
    if (key === "location" || key === "at") {
      const [, file, number] = /^(?:[^(]*\()?(.+):(\d+):\d+\)?$/.exec(unquoted(value)) ?? [];
      Object.assign(entry, placeOf(file, number));
    }
  }
  return lines.length;
}

function streamsIn(lines: string[]): Stream[] {
  let stream = new Stream();
  const streams = [stream];
  const begin = (): Stream => {
    streams.push(new Stream());
    return streams.at(-1) as Stream;
  };
  for (let index = 0; index < lines.length; index++) {
    const line = (lines[index] ?? "").trim();
    const indent = lines[index]?.search(/\S/) ?? 0;
    const point = POINT.exec(line);
    const plan = PLAN.exec(line);
    // After its last line, a stream may be followed by another that has no version line.
    const isOver = stream.isPlanLast || stream.plan === 0;
    if (/^TAP version \d+$/.test(line) && indent === 0) {
      stream = begin();
      stream.hasVersion = true;
    } else if (plan) {
      if (indent === 0 && stream.plan !== undefined) stream = begin();
      stream.outline.at(indent).plan = Number(plan[1]);
      if (indent === 0) stream.isPlanLast = stream.count > 0;
    } else if (point) {
      const [, not, number, dash, description = ""] = point;
      if (!number && !dash && !stream.expectsPoint) continue;
      if (isOver || (number === "1" && indent === 0 && stream.count === stream.plan)) stream = begin();
      const result = resultOf(!not, description);
      const level = stream.outline.at(indent);
      // bats adds the time with --timing.
      const name = dash ? result.name : fullTestName(stream.group, result.name.replace(/ in \d+ms$/, ""));
      const entry = stream.outline.add(indent, {
        ...result,
        ...(!dash && stream.group && { isAssertion: true }),
        name: name || level.nextName || "(no name)",
      });
      level.nextName = undefined;
      if (lines[index + 1]?.trim() === "---") index = readDetails(lines, index + 1, entry);
    } else if (line === "}") {
      // Vitest prints a suite's result first, and its tests in braces.
      const parent = stream.outline.at(indent).entries.at(-1);
      if (parent?.children.length === 0 && stream.hasVersion) parent.children = stream.outline.closeBelow(indent);
    } else if (line.startsWith("Bail out!")) {
      stream.bailOut ??= line.slice("Bail out!".length).trim();
    } else if (line.startsWith("# Subtest: ")) {
      if (isOver) stream = begin();
      stream.outline.at(indent).nextName = line.slice("# Subtest: ".length);
    } else if (line.startsWith("# ") && indent === 0 && stream.hasVersion && !isOver) {
      if (line.startsWith("# SKIP "))
        stream.skippedGroups.push({ name: line.slice("# SKIP ".length), status: "skipped" });
      else stream.group = line.slice(2);
    }
  }
  const isAllTap = lines.every((line) => line === "" || line.startsWith("#") || PLAN.test(line));
  return streams.filter(({ isTap, plan }) => isTap || (isAllTap && plan !== undefined));
}

/** Any TAP: node:test, tape, node-tap, bats, Perl, and the TAP reporters of others. */
export function readTap({ lines, text, isPartial }: Printed): Tally | undefined {
  const streams = streamsIn(lines);
  const hasTotals = /^# tests \d+$/m.test(text) && /^# pass +\d+$/m.test(text);
  if (streams.length === 0 && !hasTotals) return undefined;
  const isNode = hasTotals && /^# duration_ms /m.test(text);
  const tests = streams.flatMap((stream) => [...testsIn(stream.outline.top.entries), ...stream.skippedGroups]);
  const planProblem = streams.map((stream) => stream.planProblem()).find(Boolean);
  const bailOut = streams.find((stream) => stream.bailOut !== undefined)?.bailOut;
  const failedInTotal = sum(text, /^# (?:fail|cancelled) +(\d+)$/gm);
  const tally = {
    tests,
    passed: countOf(tests, "passed"),
    failed: countOf(tests, "failed"),
    countsFilesAsTests: isNode,
  };
  if (bailOut !== undefined) return { ...tally, broken: true, problem: `it bailed out${bailOut && `: ${bailOut}`}` };
  if (streams.length > 0 && !planProblem) return { ...tally, allNamed: true };
  // `| tail` cuts off the start, and with it any proof that the plan was missed.
  const mayBeCut = isPartial && streams.every((stream) => stream.count === 0 || stream.isPlanLast);
  if (hasTotals && (isPartial || isNode || streams.length === 0))
    return { ...tally, passed: sum(text, /^# pass +(\d+)$/gm), failed: Math.max(failedInTotal, tally.failed) };
  if (mayBeCut || /^\[\d+ bytes left out\]$/m.test(text)) return tests.length > 0 ? tally : undefined;
  return { ...tally, broken: true, problem: planProblem };
}

/** With -v, prove also prints the TAP, which is then what counts. */
export function readProve({ text }: Printed): Tally | undefined {
  if (!/^Files=\d+, Tests=\d+, /m.test(text) || /^1\.\.\d+/m.test(text)) return undefined;
  const failed = sum(text, /Tests: \d+ Failed: (\d+)\)$/gm);
  return {
    passed: sum(text, /^Files=\d+, Tests=(\d+)/gm) - failed,
    failed,
    tests: [],
    broken: /^ {2}Parse errors: |^Bailout called/m.test(text),
    ...(/^Result: FAIL$/m.test(text) && { problem: "prove says that it failed" }),
  };
}

/** bats prints no TAP with `--pretty`. */
export function readBats({ text }: Printed): Tally | undefined {
  const [, tests, failures, skipped = 0] =
    /^(\d+) tests?, (\d+) failures?(?:, (\d+) skipped)?(?: in \d+ seconds?)?$/m.exec(text) ?? [];
  if (tests === undefined) return undefined;
  return { passed: Number(tests) - Number(failures) - Number(skipped), failed: Number(failures), tests: [] };
}
