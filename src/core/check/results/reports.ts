// Loaded only when a run leaves a report, because of the XML library.
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import * as z from "zod/mini";
import { placeOf } from "../runners/reader";
import { fullTestName, tallyOf, type Report, type Tally, type TestResult } from "./test-result";

export interface ReportFile extends Pick<Report, "source" | "isOld"> {
  /** What a message calls it. */
  name: string;
  text?: string;
  /** Why there is no text, as in "is too large". */
  unreadable?: string;
}

const childrenOf = (element: XmlElement, ...names: string[]): XmlElement[] =>
  element.children.filter((child): child is XmlElement => child instanceof XmlElement && names.includes(child.name));

const firstLine = (text: string): string => text.trimStart().slice(0, 1000).split("\n", 1).join("");

function resultOf(testcase: XmlElement, name: string): TestResult {
  const { status, file, line } = testcase.attributes;
  const [failure] = childrenOf(testcase, "failure", "error");
  const [skipped] = childrenOf(testcase, "skipped");
  const place = placeOf(file, line);
  // A case may have both marks. node:test's failing to-do counts as skipped, and pytest's skipped test whose teardown
  // fails counts as failed.
  if ((failure && skipped?.attributes.type !== "todo") || status === "fail") {
    const message = firstLine(failure?.attributes.message || failure?.text || "");
    return { name, status: "failed", ...place, ...(message && { message }) };
  }
  return { name, status: skipped || status === "notrun" || status === "disabled" ? "skipped" : "passed", ...place };
}

/** As it is, or as a reference such as `&#27;`. */
const CONTROL_CHARACTER = /[^\P{Cc}\n\r\t]|&#(?:x0*1?[0-9a-f]|0*[12]?\d|0*3[01]);/giu;
const ESCAPED_NEWLINE = /^&#(?:x0*a|0*10);$/i;

function readJunit(text: string): Tally {
  // Runners copy colour codes into their reports, and XML allows no such character.
  const legal = text.replace(CONTROL_CHARACTER, (found) => (ESCAPED_NEWLINE.test(found) ? found : " "));
  const { root } = parseXml(legal.trimStart(), { ignoreUndefinedEntities: true });
  if (root?.name !== "testsuites" && root?.name !== "testsuite") throw new Error("It has no test suite.");
  const isNode = text.includes("<!-- duration_ms ");
  // These two nest their suites, and their class names are of no use.
  const namesBySuite = isNode || root.attributes.name === "bun test";
  const tests: TestResult[] = [];
  let broken = false as boolean;
  const visit = (suite: XmlElement, path: string): void => {
    broken ||= childrenOf(suite, "error").length > 0;
    for (const child of childrenOf(suite, "testsuite", "testcase")) {
      const { name = "", classname = "" } = child.attributes;
      if (child.name === "testsuite") {
        visit(child, fullTestName(path, name));
        continue;
      }
      const parent = namesBySuite || !classname ? path : classname;
      const own = name.replaceAll(" › ", " > ");
      const test = resultOf(child, fullTestName(parent === name ? "" : parent.replace(/^\.\//, ""), own));
      if (test.message === "collection failure") broken = true;
      else tests.push(test);
    }
  };
  visit(root, "");
  const tally = tallyOf(tests);
  // An empty suite is written as a passing case.
  if (isNode && text.includes("<!-- pass 0 -->")) tally.passed = 0;
  // Only node's totals show that a test failed after its subtests had passed.
  if (isNode && /<!-- (?:fail|cancelled) [1-9]/.test(text)) tally.failed ||= 1;
  return { ...tally, countsFilesAsTests: isNode, broken, ...(broken && { problem: "a test file did not load" }) };
}

const jestTest = z.object({
  ancestorTitles: z.array(z.string()),
  title: z.string(),
  status: z.string(),
  failureMessages: z.nullish(z.array(z.string())),
});
const jestReport = z.object({
  testResults: z.array(z.object({ name: z.string(), status: z.string(), assertionResults: z.array(jestTest) })),
});

/** Jest writes JUnit only with another package, so its own JSON is taken too. Vitest's has the same form. */
function readJestJson(text: string): Tally {
  const { testResults } = jestReport.parse(JSON.parse(text));
  const tests = testResults.flatMap(({ name: file, assertionResults }) =>
    assertionResults.map(({ ancestorTitles, title, status, failureMessages }): TestResult => {
      const test = { name: fullTestName(file, ...ancestorTitles, title), file };
      if (status === "failed") return { ...test, status, message: firstLine(failureMessages?.[0] ?? "") };
      return { ...test, status: status === "passed" ? status : "skipped" };
    }),
  );
  const broken = testResults.some(
    ({ status, assertionResults }) => status === "failed" && assertionResults.length === 0,
  );
  return { ...tallyOf(tests), broken, ...(broken && { problem: "a test file did not load" }) };
}

function readReport({ name, text = "", unreadable, ...origin }: ReportFile): Report {
  const refused = (why: string): Report => ({
    ...tallyOf([]),
    ...origin,
    allNamed: false,
    unreadable: `the report ${name} ${why}`,
  });
  if (unreadable) return refused(unreadable);
  if (text.trim() === "") return refused("is empty");
  const isJson = text.trimStart().startsWith("{");
  try {
    return { ...(isJson ? readJestJson(text) : readJunit(text)), ...origin };
  } catch {
    return refused(isJson ? "is not JSON as Jest writes it" : "is not valid JUnit XML");
  }
}

/** The reports that a runner printed in place of its usual output. */
function printedReports(output: string): string[] {
  const reports: string[] = [];
  const lines = output.split("\n");
  let start = 0;
  let end: string | undefined;
  for (const [index, line] of lines.entries()) {
    if (/^\{"num(?:Total|Failed)TestSuites":/.test(line)) reports.push(line);
    const root = end ? undefined : /^<(testsuites?)[ >]/.exec(line)?.[1];
    if (root) {
      start = index;
      end = `</${root}>`;
    }
    if (end && line.endsWith(end)) {
      reports.push(lines.slice(start, index + 1).join("\n"));
      end = undefined;
    }
  }
  return reports.slice(0, 100);
}

/** Reads the files that a run wrote, and the reports in its output. */
export function readReports(files: ReportFile[], output: string): Report[] {
  const printed = printedReports(output).map((text) => readReport({ name: "in the output", source: "output", text }));
  return [...files.map(readReport), ...printed];
}
