// Where a runner does not name its passing tests, their files are all there is to show that they exist.
import { withinBudget } from "../findings/budget";
import { languageOf, scan } from "../findings/source-text";
import type { Test } from "../findings/tests/model";
import { readTests } from "../findings/tests/test-files";

/** `readTests` gives a Python class no name of its own. */
const nameOf = ({ name, suite, source, start, end }: Test): string =>
  (suite && name && source.language === "python" && /\bclass +(\w+)/.exec(source.bare.slice(start, end))?.[1]) || name;

export interface WrittenTest {
  /** With its file and suites. */
  name: string;
  assertions: number;
}

/** The tests of a file that nothing marks as skipped. */
export function writtenTests(file: string, text: string | undefined): WrittenTest[] {
  const language = languageOf(file);
  const all = (language && text && withinBudget(() => readTests(scan(file, language, text)).tests)) || [];
  return all.flatMap((test) => {
    if (test.suite || !test.name) return [];
    const around = all.filter(({ start, end }) => start <= test.start && test.end <= end);
    if (around.some(({ markers }) => markers.length > 0)) return [];
    const name = [file.replace(/\.py$/, ""), ...around.flatMap((each) => nameOf(each) || [])].join(" > ");
    return { name, assertions: test.assertions.length };
  });
}
