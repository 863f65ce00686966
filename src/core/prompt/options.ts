import type { Mask } from "../secrets/mask";
import type { ItemNumber } from "../task/item-number";
import type { Snapshot } from "../verdict/snapshot";
import type { MaskedTexts } from "./layout";
import type { Plan, PlanItem } from "./plan";

/** How an agent reaches Task State. With neither, it can only edit the task file. */
export interface Access {
  hasTools?: boolean;
  /** All that comes before `run` or `tick` in the agent's shell, such as `taskstate --file plan.md`. */
  command?: string;
  /** Nobody asked for the prompt: a hook adds it to a conversation that may be about something else. */
  isUnasked?: boolean;
  /** A loop started the agent. Nobody reads along, and findings go to the agent first. */
  isInLoop?: boolean;
  /** What the loop has allowed it to run. */
  mayRun?: string;
}

/** A plain checklist is kept by editing its file. Another tool's list has no place for an attempt or a note. */
export const needsAccess = ({ checklist, listFormat }: Snapshot): boolean => !checklist || listFormat !== null;

/** What is stored of a failing run's code. */
export interface StoredPatch {
  /** The start of its patch. It is empty where only the patch's name is needed. */
  text: string;
  /** The start of the last patch of other code. */
  previous: string;
  /** Its changes in order, and whether the run before lacked each. That run has no patch to compare with if it passed. */
  hunks: { file: string; isNew: boolean }[];
}

export interface PromptOptions {
  /** The task file as the agent should name it. */
  file: string;
  /** From the agent's folder to the one that holds `.taskstate`. Empty if they are the same. */
  evidenceHome?: string;
  mask: Mask;
  access?: Access;
  /** By the number of the run. A patch that is gone has no entry. */
  patches?: Map<number, StoredPatch>;
  /** The one item to work on. */
  only?: ItemNumber;
}

/** What every part of a prompt is written from. It is worked out once, however often the prompt is composed. */
export interface PromptSource extends PromptOptions {
  snapshot: Snapshot;
  plan: Plan;
  /** The one item to work on. */
  chosen: PlanItem | undefined;
  texts: MaskedTexts;
}
