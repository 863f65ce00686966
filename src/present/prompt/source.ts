import type { Snapshot } from "../../judge/snapshot";
import type { MaskedTexts } from "./layout";
import type { PromptOptions } from "./options";
import type { Plan, PlanItem } from "./plan";

/** What every part of a prompt is written from. It is worked out once, however often the prompt is composed. */
export interface PromptSource extends PromptOptions {
  snapshot: Snapshot;
  plan: Plan;
  /** The one item to work on. */
  chosen: PlanItem | undefined;
  texts: MaskedTexts;
}
