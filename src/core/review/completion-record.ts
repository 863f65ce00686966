import { listed } from "../common/text";
import { proofLines } from "../proof/wording";
import { codeSpan } from "../task/commands";
import { reflow } from "../task/model";
import type { Snapshot } from "../verdict/snapshot";
import { duration, observationText, placeOfFinding, runResult, toSecond } from "../verdict/wording";
import { UNREVIEWED } from "./report";

const FILES_NAMED = 200;

function changedFilesText({ repository, changes, unreviewed }: Snapshot): string {
  if (!repository) return "not tracked, outside git";
  const changed = (wasBefore: boolean): string[] =>
    changes.flatMap(({ file, preexisting }) => (preexisting === wasBefore ? file : []));
  const group = (files: string[], note = ""): string[] =>
    files.length > 0 ? [listed(files.map(codeSpan), FILES_NAMED) + note] : [];
  const groups = [
    ...group(changed(false)),
    ...group(changed(true), " (changed before the task was approved)"),
    ...group(unreviewed, ` (${UNREVIEWED})`),
  ];
  // Work that was committed before the task was written cannot be told from any other.
  return groups.join("; ") || `none${repository.base ? ` since commit ${repository.base.slice(0, 8)}` : ""}`;
}

const RECORD_LINES = [
  /^Finished (?:again )?at \d/,
  /^Changed files: /,
  /^`.*` exited \d+(?::.*)? at \d/s,
  /^Proof of criterion \d/,
  /^Accepted by a person: /,
  /^Confirmed by a person: criteri/,
  /^Seen for criterion \d/,
];

/** Whether a line of the completion record is one that finishing writes, and not a person's note. */
export const isRecordLine = (line: string): boolean => RECORD_LINES.some((pattern) => pattern.test(line));

/** What finishing writes into the task file. */
export function completionRecord(snapshot: Snapshot, at: string, isAgain: boolean): string[] {
  const runs = new Set([...snapshot.criteria, ...snapshot.verification].flatMap(({ run }) => run ?? []));
  const byPerson = snapshot.criteria.filter(({ check }) => !check).map(({ number }) => number);
  const when = `at ${toSecond(at)}${snapshot.hasCommands ? "" : ", no checks run"}`;
  return [
    isAgain ? `Finished again ${when}. The lines above are of an earlier finish` : `Finished ${when}`,
    `Changed files: ${changedFilesText(snapshot)}`,
    ...[...runs].map(
      (run) => `${codeSpan(run.command)} ${runResult(run)} at ${toSecond(run.at)} in ${duration(run.durationMs)}`,
    ),
    ...snapshot.criteria.flatMap((criterion) => {
      const { number, isProven } = criterion;
      const lines = proofLines(criterion);
      const wasAccepted = snapshot.definition.requiresProof && isProven && lines.some(({ holds }) => !holds);
      const words = [...lines.map(({ text }) => text), ...(wasAccepted ? ["A person accepted this."] : [])];
      return lines.length > 0 ? `Proof of criterion ${number}: ${reflow(words.join(" "))}` : [];
    }),
    ...snapshot.accepted.map(
      (finding) => `Accepted by a person: ${codeSpan(reflow(`${placeOfFinding(finding)} ${finding.message}`))}`,
    ),
    ...(byPerson.length > 0
      ? [`Confirmed by a person: ${byPerson.length === 1 ? "criterion" : "criteria"} ${byPerson.join(", ")}`]
      : []),
    ...snapshot.observations.map((each) => `Seen for criterion ${each.criterion}: ${reflow(observationText(each))}`),
  ];
}
