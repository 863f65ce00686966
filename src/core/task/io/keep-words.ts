import type { EvidenceFolder } from "../../history/io/evidence-folder";
import type { Task } from "../model";
import type { Reading } from "../read";
import type { TaskFile } from "./task-file";

/** A status such as "active" or "in progress", which holds nobody's thoughts. */
const PLAIN_STATUS = /^[^\p{L}\d]{0,4}(?:(?:in|on|to|not|needs) )?[\p{L}_-]+\.?$/iu;

function losesWords(before: Task, after: Task): boolean {
  const lost = (field: "status" | "nextStep"): string | undefined => {
    const old = before[field]?.text;
    return old && !after[field]?.text.includes(old) ? old : undefined;
  };
  const status = lost("status");
  return lost("nextStep") !== undefined || (status !== undefined && !PLAIN_STATUS.test(status));
}

/** Edits the task file. If that replaces what someone wrote as the status or next step, the file is copied aside first. */
export async function updateKeepingWords(
  file: TaskFile,
  folder: EvidenceFolder,
  change: (reading: Reading) => Reading,
): Promise<{ task: Task; text: string; copy: string | undefined }> {
  let copy: string | undefined;
  const { task, text } = await file.update((reading) => {
    const after = change(reading);
    if (losesWords(reading.task, after.task)) copy = folder.keepCopy("replaced", reading.text);
    return after;
  });
  return { task, text, copy };
}
