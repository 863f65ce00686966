// The panel bundles this file, so it imports no library.
import { count } from "../common/text";

export interface PlanOffer {
  /** A file, or a spec's folder. */
  file: string;
  title: string;
  /** Its path in the project, or the agent that it was kept from. */
  place: string;
  isKept: boolean;
  changedAt: string;
  steps: number;
  stepsDone: number;
}

export function planDetail({ isKept, place, steps, stepsDone }: PlanOffer): string {
  const progress = stepsDone > 0 ? `${stepsDone} of ${steps} steps done` : count(steps, "step");
  return [isKept && place, steps > 0 && progress].filter(Boolean).join(", ") || "no steps";
}
