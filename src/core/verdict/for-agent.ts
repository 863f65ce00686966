// What an agent is told of results, in the prompt, after a run and by a hook. Each says a thing once.
import { groupBy } from "../common/collections";
import { clip, listed, numberRanges, sentence } from "../common/text";
import type { Finding } from "../findings/finding";
import type { Run } from "../history/events";
import { patchPath } from "../history/evidence-paths";
import { disputeText, openDisputes } from "../opinion/disputes";
import { quotedNames } from "../proof/doubts";
import {
  failedBeforeNote,
  failuresOf,
  ownTestsText,
  placeText,
  proofLines,
  withoutEarlyFindings,
} from "../proof/wording";
import { reflow } from "../task/model";
import { reasonText } from "./reasons";
import type { JudgedCriterion, Snapshot } from "./snapshot";
import { findingText, progressOf, runLine, verdictLabel } from "./wording";

/** To an agent, "you" would be the agent itself. */
export const forAgent = (text: string): string =>
  text.replace(/^Needs you/, "Needs the user").replace(/\byou approved/, "the user approved");

/** The failures of a run, those with one cause on one line. A single one is shown with its output. */
export function failureLines({ failures, failing, excerpt, broken }: Run): string[] {
  const explained = failures.filter(({ message }) => message);
  const unexplained = (shown: string): string[] => {
    const names = failures
      .map(({ name }) => name)
      .filter((name) => !shown.includes(name.split(/ > |::/).at(-1) ?? name));
    const uncounted = Math.max(0, (failing ?? 0) - failures.length);
    return names.length > 0
      ? [`Also failing: ${quotedNames([...names, ...Array<string>(uncounted).fill("")], Math.min(5, names.length))}`]
      : [];
  };
  const lines =
    broken || explained.length < 2
      ? excerpt.split("\n").filter(Boolean)
      : [...groupBy(explained, ({ message }) => message ?? "")].map(([message, tests]) => {
          const place = tests[0] && placeText(tests[0]);
          return `✖ ${listed(tests.map(({ name }) => clip(name, 160)))}: ${reflow(message)}${place ? ` (${place})` : ""}`;
        });
  const named = new Set(explained.length < 2 || broken ? [] : explained.map(({ name }) => name));
  return [...lines, ...unexplained([...lines, ...named].join("\n"))];
}

/** Which of a criterion's own tests fail, or what its proof showed. The approved tests have their finding. */
export function notesOn(criterion: JudgedCriterion): string[] {
  const { state, ownTests, proof } = criterion;
  if (ownTests && (state === "failed" || state === "open")) {
    const names = failuresOf(criterion).map(({ name }) => name);
    return [names.length > 0 ? `Failing: ${quotedNames(names)}.` : `${sentence(ownTestsText(ownTests))}.`];
  }
  const ofBaseline = proof && {
    ...proof,
    approvedTests: { ...proof.approvedTests, result: "pass" as const, doubt: null },
  };
  return proofLines({ ...criterion, proof: ofBaseline }).map(({ holds, text, explanation }) =>
    holds || !explanation ? text : `${text} ${explanation}`,
  );
}

/** Each line with the criteria that have it: "Criteria 1 to 4: …". */
export function byCriteria(lines: { number: number; line: string }[]): string[] {
  return [...groupBy(lines, ({ line }) => line)].map(
    ([line, all]) =>
      `${all.length > 1 ? "Criteria" : "Criterion"} ${numberRanges(all.map(({ number }) => number))}: ${line}`,
  );
}

export const criterionNotes = (criteria: JudgedCriterion[]): string[] =>
  byCriteria(criteria.flatMap((each) => notesOn(each).map((line) => ({ number: each.number, line }))));

/** Without those that only repeat what is said of a criterion. A dispute is told by itself. */
export function findingsToTell(judged: Snapshot): Finding[] {
  const { findings, criteria } = withoutEarlyFindings(judged);
  const explained = new Set(
    criteria.flatMap(({ proof }) => (proof?.baseline && proof.baseline.result !== "fails" ? [proof.baseline.run] : [])),
  );
  const isSaid = ({ kind, run, message }: Finding): boolean =>
    kind === "unproven" && explained.has(run) && /^(?:The check of|It is not known whether) /.test(message);
  return findings.filter((finding) => !isSaid(finding) && finding.kind !== "disputed");
}

export const ABOUT_FINDINGS =
  "The user decides on these in the review, and a criterion may count only after that. Go on. Undo any that the task does not need, and say why in a note for the rest.";

const LINES_OF_A_KIND = 12;

/** How the task stands after a run. */
export function standingLines(snapshot: Snapshot): string[] {
  const { reasons, attempts, criteria, verification, checklist } = snapshot;
  const progress = progressOf(snapshot).label;
  if (checklist) return [`This is a plain checklist, so no check is run: ${progress}.`];
  const used = attempts.max !== null && attempts.used > 0 ? `, ${attempts.used} of ${attempts.max} attempts used` : "";
  const bullets = (lines: string[]): string[] => [
    ...lines.slice(0, LINES_OF_A_KIND).map((line) => `- ${clip(forAgent(reflow(line)), 600)}`),
    ...(lines.length > LINES_OF_A_KIND ? [`- and ${lines.length - LINES_OF_A_KIND} more`] : []),
  ];
  const unproven = criteria.filter(({ isProven }) => !isProven);
  const findings = findingsToTell(snapshot);
  return [
    `${forAgent(verdictLabel({ ...snapshot, ended: null }))} (${progress}${used})`,
    ...bullets(reasons.filter(({ code }) => code !== "findings").map(reasonText)),
    ...bullets(
      openDisputes(snapshot).map(({ dispute }) => `${disputeText(dispute)} Its patch is ${patchPath(dispute.run)}.`),
    ),
    ...bullets(criterionNotes(unproven)),
    ...bullets([...new Set([...criteria, ...verification].flatMap(failedBeforeNote))]),
    ...(findings.length > 0 ? [`Findings. ${ABOUT_FINDINGS}`, ...bullets(findings.map(findingText))] : []),
  ];
}

const LINES_OF_RUNS = 45;

/** What came of the checks. All that they printed is in their logs. */
function runLines(runs: Run[], evidenceHome: string): string[] {
  const failed = runs.filter(({ outcome }) => outcome !== "passed");
  const passed = runs.filter((run) => !failed.includes(run));
  const head = (run: Run): string => `$ ${clip(reflow(run.command), 200)}: ${runLine(run, evidenceHome)}`;
  const said = new Set<string>();
  const lines = failed.flatMap((run) => {
    const own = failureLines(run);
    const isRepeat = said.has(own.join("\n"));
    said.add(own.join("\n"));
    return [head(run), ...(isRepeat ? [] : own.map((line) => `  ${line}`))];
  });
  return [
    ...(passed.length > 5 ? [`${passed.length} checks passed.`] : passed.map(head)),
    ...lines.slice(0, LINES_OF_RUNS),
    ...(lines.length > LINES_OF_RUNS ? [`The rest is left out. In all, ${failed.length} checks did not pass.`] : []),
  ];
}

/** The one sentence on who moves next, where the reasons do not say it. */
function whatIsNext({ next, verdict, findings }: Snapshot): string[] {
  if (next.actor === "agent" || next.actor === "nobody") return [];
  const isForReview = verdict === "done" || next.action === "confirm" || next.action === "review_findings";
  if (!isForReview) return ["Only the user can move the task on. Stop, and tell them what you need."];
  return [
    `${findings.length > 0 ? "After that, nothing" : "Nothing"} is left for you: the user reviews the work and finishes the task.`,
  ];
}

/** All that an agent gets from a run. `evidenceHome` leads from its folder to the logs. */
export function reportForAgent(runs: Run[], snapshot: Snapshot | undefined, evidenceHome: string): string {
  const standing = snapshot ? [...standingLines(snapshot), ...whatIsNext(snapshot)] : [];
  return [runLines(runs, evidenceHome), standing]
    .map((lines) => lines.join("\n"))
    .filter(Boolean)
    .join("\n\n");
}
