import type { Approval } from "../history/events";
import type { EarlierReading } from "../task/as-approved";
import { reflow, type Task } from "../task/model";
import { readTask } from "../task/read";
import { comparable, CONTRACT_LISTS, contractOf, type Contract } from "./contract";

function earlierReadingOf(approved: Contract, today: Contract, proofLine: string): EarlierReading {
  const unseen: EarlierReading["unseen"] = [];
  for (const field of CONTRACT_LISTS) {
    const known = new Set(comparable(approved, field));
    for (const text of comparable(today, field)) if (!known.has(text)) unseen.push({ field, text });
  }
  if (today.goal && reflow(today.goal) !== reflow(approved.goal ?? ""))
    unseen.push({ field: "goal", text: today.goal });
  if (today.requiresProof && !approved.requiresProof) unseen.push({ field: "proof", text: proofLine });
  if (today.maxAttempts && !approved.maxAttempts)
    unseen.push({ field: "maxAttempts", text: String(today.maxAttempts) });

  const before = new Map(approved.criteria.map((criterion) => [reflow(criterion.text), criterion]));
  for (const { text, check, tests, guard } of today.criteria) {
    const old = before.get(reflow(text));
    if (!old) unseen.push({ field: "criteria", text });
    else if (check && !old.check) unseen.push({ field: "check", text });
    else if (tests.length > old.tests.length) unseen.push({ field: "tests", text });
    if (old && guard && !old.guard) unseen.push({ field: "guard", text });
  }
  const now = new Set(today.criteria.map(({ text }) => reflow(text)));
  return { unseen, criteria: [...before.keys()].filter((text) => !now.has(text)) };
}

/** What lets a contract that an earlier release read from `source` stay approved under today's reader. */
export function acrossReaders(
  approved: Contract,
  source: string,
): Pick<Approval, "earlierReading" | "asReadToday"> & { task: Task } {
  const whole = readTask(source).task;
  const earlier = earlierReadingOf(approved, contractOf(whole), whole.proof?.text ?? "");
  if (earlier.unseen.length + earlier.criteria.length === 0) return { task: whole, asReadToday: contractOf(whole) };
  const { task } = readTask(source, { earlier });
  return { task, earlierReading: earlier, asReadToday: contractOf(task) };
}
