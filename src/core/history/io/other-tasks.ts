// Open tasks in one folder share its code, so the test of one fails "without the change" of another too.
import path from "node:path";
import { decisionsFolder, HISTORY } from "../../common/io/paths";
import { isProof, startsOrEnds } from "../events";
import { decisionLine, evidenceLine } from "../format";
import type { EvidencePlaces } from "./evidence-places";
import { Journal } from "./journal";
import { partsOfKey } from "./keys";

/** The tests by which the open tasks beside the one with this key were proven. */
export function evidenceOfOtherTasks(places: EvidencePlaces, key: string): string[] {
  const own = partsOfKey(key);
  // A task that was moved, or that another has replaced in its file, is not beside it.
  const isOther = (name: string): boolean => {
    const { ofPath, ofTask } = partsOfKey(name);
    return ofPath !== own.ofPath && ofTask !== own.ofTask;
  };
  const isOpen = (name: string): boolean =>
    new Journal([path.join(decisionsFolder(), name)], decisionLine).all().findLast(startsOrEnds)?.kind === "approve";
  const baselines = places
    .namesIn(HISTORY)
    .filter((name) => isOther(name) && isOpen(name))
    .flatMap((name) => new Journal(places.both(HISTORY, name), evidenceLine).all().filter(isProof))
    .flatMap((proof) => proof.baselines);
  return baselines.flatMap(({ result, evidence }) => (result === "fails" ? (evidence ?? []) : []));
}
