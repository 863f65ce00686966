import type { NewItem } from "../entries";
import type { BoxField, Field, ListField } from "../model";

export type Edit =
  | { kind: "tick"; field: BoxField; indexes: number[]; checked: boolean }
  | { kind: "setCheck"; field: "criteria"; index: number; command: string | null }
  | { kind: "setTests"; field: "criteria"; index: number; tests: string[] }
  | { kind: "setGuard"; field: "criteria"; index: number; guard: boolean }
  /** The text is a verification's command, one glob, or what a failed attempt changed. */
  | { kind: "reword"; field: ListField; index: number; text: string }
  | { kind: "setResult"; field: "failedAttempts"; index: number; result: string | null }
  /** Afterwards the box is at index `to`, and the boxes nested under it follow. */
  | { kind: "move"; field: BoxField; index: number; to: number }
  /** With `isRewording` the writer had the whole old text before them, so none of it is kept as notes. */
  | {
      kind: "setText";
      field: "id" | "title" | "goal" | "status" | "nextStep" | "maxAttempts" | "proof" | "kind";
      text: string;
      isRewording?: boolean;
    }
  /** `ownSection` starts an acceptance section in a file whose boxes were the criteria until now. */
  | { kind: "add"; field: ListField; item: NewItem; before?: number; ownSection?: boolean }
  | { kind: "remove"; field: Field; index: number };
