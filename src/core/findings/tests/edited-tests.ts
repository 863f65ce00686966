import { countEach } from "../../common/collections";
import { isSettings } from "../../proof/test-split";
import { found, plainChange, type FileChange, type Found } from "../change";
import { codeEdits, type CodeEdit } from "../hunks";
import { judgesTheCode, normalize } from "../source-text";
import { successors, testsOfSide } from "./switched-off";
import { codeOf } from "./test-files";

const IMPORT = /^(?:import|from|use)|require\(/;

/** A new test often needs one more name on an old import. */
const onlyImportsMore = (line: string, { added }: CodeEdit): boolean =>
  IMPORT.test(line) && (line.match(/\w+/g) ?? []).every((word) => added.join().includes(word));

/** The first line of each file at which a test that stays has other code. */
function rewrittenTests(changes: FileChange[]): Map<string, number> {
  const testsOf = (side: "before" | "after") => changes.flatMap((change) => testsOfSide(change, side));
  const lines = new Map<string, number>();
  for (const [old, now] of [...successors(testsOf("before"), testsOf("after"))].reverse()) {
    const isSame = old.suite || normalize(codeOf(old)) === normalize(codeOf(now));
    if (!isSame) lines.set(now.source.file, now.source.lineAt(now.start));
  }
  return lines;
}

/**
 * The files among `testChanges` in which what was there has changed, each at its first such line. Adding, moving or
 * reformatting a test is no edit. Any change to a runner's settings or to a check's script is one.
 */
export function editedTests(testChanges: FileChange[]): Found[] {
  const changes = testChanges.map(plainChange);
  const rewritten = rewrittenTests(changes);
  const edits = new Map(changes.map((change) => [change, codeEdits(change)]));
  const arrived = countEach([...edits.values()].flat().flatMap(({ added }) => added));
  const takeMoved = (line: string): boolean => {
    const left = arrived.get(line) ?? 0;
    arrived.set(line, left - 1);
    return left > 0;
  };
  const losesLine = (edit: CodeEdit): boolean =>
    edit.removed.filter((line) => /\w/.test(line) && !takeMoved(line) && !onlyImportsMore(line, edit)).length > 0;
  const lineOf = (change: FileChange): number | undefined => {
    const { file, status, before, after } = change;
    const own = edits.get(change) ?? [];
    // It is too large to read, or no text.
    if (status !== "added" && before + after === "" && (change.unread ?? status === "modified")) return 1;
    if (file.endsWith(".rs") && !judgesTheCode(file)) return rewritten.get(file);
    const decidesWhatRuns = isSettings(file) || (!judgesTheCode(file) && status !== "added");
    return (decidesWhatRuns ? own[0] : own.find(losesLine))?.line ?? rewritten.get(file);
  };
  return changes.flatMap((change) => {
    const { file, status, id } = change;
    const line = lineOf(change);
    if (line === undefined) return [];
    const message = `${file} judges the work, and was ${status === "modified" ? "edited" : status}.`;
    return { ...found("weakened_test", file, line, message, `edited ${id}`), inList: { title: "Edited", name: file } };
  });
}
