import { clip } from "../common/text";
import { code, plain, reportSection, reportText, resultRow, RESULTS_HEAD } from "../review/report";
import type { Mask } from "../secrets/mask";
import { fullName } from "../verdict/wording";
import type { Remark } from "./plan";
import { checksOfPlan, type CiTask } from "./results";
import {
  branchNotes,
  byWeight,
  headline,
  remarksOf,
  remarkText,
  SKIP_LABELS,
  taskTitle,
  WEIGHT_LABELS,
  type CiOutcome,
} from "./wording";

const MAX_LIST_LINES = 100;
/** GitHub shows no summary at all if it is over 1 MiB. */
const MAX_CHARACTERS = 300_000;

const limited = (lines: string[]): string[] =>
  lines.length > MAX_LIST_LINES
    ? [...lines.slice(0, MAX_LIST_LINES), "", `And ${lines.length - MAX_LIST_LINES} more.`]
    : lines;

function taskParts(task: CiTask, mask: Mask): string[] {
  const { snapshot, skip, version, remarks } = task;
  const text = (words: string): string => plain(clip(mask(words), 1000));
  const remarkLine = (remark: Remark): string =>
    `- ${code(`${remark.file}:${remark.line}`)}: ${text(remarkText(remark))}`;
  const rows = (snapshot ? checksOfPlan(task, snapshot) : []).map(({ command, result, criterion }) =>
    resultRow(criterion ? `${criterion.number}. ${text(fullName(criterion))}` : "Other check", mask(command), result),
  );
  return [
    `### ${text(taskTitle(task))}`,
    `${code(version.path)}${skip ? ` was not run. ${SKIP_LABELS[skip]}.` : ""}`,
    ...(rows.length > 0 ? [[...RESULTS_HEAD, ...limited(rows)].join("\n")] : []),
    ...byWeight(remarks).flatMap(([weight, own]) => [
      `**${WEIGHT_LABELS[weight]}**`,
      limited(own.map(remarkLine)).join("\n"),
    ]),
  ];
}

/** The Markdown report. */
export function ciReport(outcome: CiOutcome, mask: Mask): string {
  const isQuiet = ({ skip, remarks }: CiTask): boolean => skip === "untouched" && remarks.length === 0;
  const quiet = outcome.tasks
    .filter(isQuiet)
    .map((task) => `- ${code(task.version.path)}: ${plain(mask(taskTitle(task)))}`);
  const report = reportText([
    `## Task State: ${headline(outcome)}`,
    `Compared with ${code(outcome.base.slice(0, 8))}, whose tests stand for the approved ones.`,
    ...branchNotes(outcome).map(plain),
    ...outcome.tasks.flatMap((task) => (isQuiet(task) ? [] : taskParts(task, mask))),
    ...reportSection("Open tasks that this branch does not change, and that were not run", limited(quiet)),
  ]);
  if (report.length <= MAX_CHARACTERS) return report;
  return `${report.slice(0, report.lastIndexOf("\n", MAX_CHARACTERS))}\n\nThis is cut short. The job's log has the rest.\n`;
}

// GitHub's workflow commands. The runner reads them from a step's output, one a line.

/** GitHub shows only the first few of each level. */
const MAX_PER_WEIGHT = 50;

const percentEncoded = (text: string, marks: RegExp): string => text.replace(marks, encodeURIComponent);

/** One line, whatever the texts hold. */
export function annotation(level: "error" | "warning", message: string, properties: Record<string, string>): string {
  const pairs = Object.entries(properties).map(([key, value]) => `${key}=${percentEncoded(value, /[%\r\n:,]/g)}`);
  return `::${level} ${pairs.join(",")}::${percentEncoded(clip(message, 2000), /[%\r\n]/g)}`;
}

/** What turns the job red is an error, and the rest a warning. */
export function annotationsOf(outcome: CiOutcome, mask: Mask): string[] {
  return byWeight(remarksOf(outcome)).flatMap(([weight, remarks]) => {
    const level = weight === "note" || (weight === "review" && outcome.isReviewed) ? "warning" : "error";
    return remarks.slice(0, MAX_PER_WEIGHT).map((remark) =>
      annotation(level, mask(remarkText(remark)), {
        file: remark.file,
        line: String(remark.line),
        title: WEIGHT_LABELS[weight],
      }),
    );
  });
}
