import { countEach } from "../../common/collections";
import { isSettings } from "../../proof/test-split";
import { found, plainChange, type FileChange, type Found } from "../change";
import { codeEdits, type CodeEdit } from "../hunks";
import { judgesTheCode, normalize } from "../source-text";
import { successors, testsOfSide } from "./switched-off";
import { codeOf, type Test } from "./test-files";

const IMPORT = /^(?:import|from|use)|require\(/;

/** A new test often needs one more name on an old import. */
const onlyImportsMore = (line: string, { added }: CodeEdit): boolean =>
  IMPORT.test(line) && (line.match(/\w+/g) ?? []).every((word) => added.join().includes(word));

const linesOf = (test: Test): string[] => codeOf(test).split("\n").map(normalize);

/** The old tests that stay with other code, and the lines of those that `switchedOffTests` answers for. */
function compareTests(changes: FileChange[]): { rewritten: Test[]; switchedOff: string[] } {
  const testsOf = (side: "before" | "after") => changes.flatMap((change) => testsOfSide(change, side));
  const before = testsOf("before");
  const pairs = successors(before, testsOf("after"));
  const rewritten: Test[] = [];
  const switchedOff: Test[] = [];
  for (const old of before.filter(({ suite }) => !suite)) {
    const now = pairs.get(old);
    if (!now || now.markers.length > old.markers.length) switchedOff.push(old);
    else if (normalize(codeOf(old)) !== normalize(codeOf(now))) rewritten.push(now);
  }
  return { rewritten, switchedOff: switchedOff.flatMap(linesOf) };
}

/**
 * The files among `testChanges` in which what was there has changed, each at its first such line. Adding, moving or
 * reformatting a test is no edit. Any change to a runner's settings or to a check's script is one. What others did, in
 * `changesOfBase`, is not the task's.
 */
export function editedTests(testChanges: FileChange[], changesOfBase: FileChange[] = []): Found[] {
  const changes = testChanges.map(plainChange);
  const ofOthers = changesOfBase.map(plainChange);
  const { rewritten: all, switchedOff } = compareTests(changes);
  const byOthers = new Set(compareTests(ofOthers).rewritten.map(codeOf));
  const ownRewrites = all.filter((test) => !byOthers.has(codeOf(test))).reverse();
  const rewritten = new Map(ownRewrites.map(({ source, start }) => [source.file, source.lineAt(start)]));
  const edits = new Map(changes.map((change) => [change, codeEdits(change)]));
  const accountedFor = countEach([
    ...[...edits.values()].flat().flatMap(({ added }) => added),
    ...ofOthers.flatMap(codeEdits).flatMap(({ removed }) => removed),
    ...switchedOff,
  ]);
  const isAccountedFor = (line: string): boolean => {
    const left = accountedFor.get(line) ?? 0;
    accountedFor.set(line, left - 1);
    return left > 0;
  };
  const losesLine = (edit: CodeEdit): boolean =>
    edit.removed.filter((line) => /\w/.test(line) && !isAccountedFor(line) && !onlyImportsMore(line, edit)).length > 0;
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
    const message = `${file} was ${status === "modified" ? "edited" : status}.`;
    return { ...found("weakened_test", file, line, message, `edited ${id}`), inList: { title: "Edited", name: file } };
  });
}
