import { TaskError } from "../common/errors";
import type { BoxField } from "./model";

/** A criterion or a step, by its number from 1. */
export interface ItemNumber {
  field: BoxField;
  number: number;
}

export const nounOf = ({ field }: ItemNumber): string => (field === "steps" ? "step" : "criterion");

export const nameOf = (item: ItemNumber): string => `${nounOf(item)} ${item.number}`;

/** The item that the options of a command or a tool name, if they name one. */
export function itemIn({ criterion, step }: { criterion?: number; step?: number }): ItemNumber | undefined {
  if (criterion !== undefined && step !== undefined) throw new TaskError("Give a criterion or a step, not both.");
  if (step !== undefined) return { field: "steps", number: step };
  return criterion === undefined ? undefined : { field: "criteria", number: criterion };
}
