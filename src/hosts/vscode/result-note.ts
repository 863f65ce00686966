import type { ProvenResult } from "../../core/verdict/snapshot";

/** What the panel says below a state, short enough for one line of CodeLens or the Testing view. */
export function resultNote({ run, state, isCurrent, proof }: ProvenResult): string | undefined {
  if (run && !isCurrent && state !== "stale") return "the code has changed since";
  return proof?.baseline?.result === "fails" ? "fails without the change" : undefined;
}
