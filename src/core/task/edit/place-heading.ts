import { refusal, TaskError } from "../../common/errors";
import type { Reading } from "../read";
import { applySplices } from "../source";

/** A heading as someone saw it, and what they say it is. */
export interface Placement {
  title: string;
  line: number;
  field: "goal" | "criteria";
}

/** Says what a heading is in a comment after it, which the rendered file does not show and every reader of it gets. */
export function placeHeading(reading: Reading, { title, line, field }: Placement): Reading {
  const namesakes = reading.task.extras.filter((extra) => extra.isUnplaced && extra.title === title);
  const heading = namesakes.find((extra) => extra.line === line) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
  if (!heading) throw new TaskError("That heading has changed in the task file since you saw it. Nothing was written.");
  const after = reading.reread(applySplices(reading.text, reading.body?.nameHeading?.(heading.line, field) ?? []));
  const linesOf = ({ chosen }: Reading): number[] => chosen[field].map((entry) => entry.line);
  const known = new Set(linesOf(reading));
  if (!after.error && linesOf(after).some((each) => each > heading.line && !known.has(each))) return after;
  const wanted = field === "goal" ? "the goal" : "criteria";
  throw refusal(`What stands under "${title}" cannot be read as ${wanted}.`, "Edit the file by hand.");
}
