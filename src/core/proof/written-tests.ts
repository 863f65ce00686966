// Where a runner does not name its passing tests, their files are all there is to show that they exist.
import { testsIn, type Test } from "../findings/tests/test-files";

/** `testsIn` names no Python class, so that is the last one above an indented test. */
function namesInPython({ name, source, start }: Test): string[] {
  const classes = /^[ \t]/.test(source.bare.slice(start))
    ? [...source.bare.slice(0, start).matchAll(/^class +(\w+)/gm)]
    : [];
  return [source.file.replace(/\.py$/, ""), classes.at(-1)?.[1] ?? [], name].flat();
}

export interface WrittenTest {
  /** With its file and suites. */
  name: string;
  assertions: number;
}

/** The tests of a file that nothing marks as skipped. */
export function writtenTests(file: string, text: string | undefined): WrittenTest[] {
  const all = testsIn(file, text ?? "");
  return all.flatMap((test) => {
    if (test.suite || !test.name) return [];
    const around = all.filter(({ start, end }) => start <= test.start && test.end <= end);
    if (around.some(({ markers }) => markers.length > 0)) return [];
    const parts =
      test.source.language === "python" ? namesInPython(test) : [file, ...around.flatMap(({ name }) => name || [])];
    return { name: parts.join(" > "), assertions: test.assertions.length };
  });
}
