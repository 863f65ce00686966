// The panel bundles this file, so it imports no library.
import { clip } from "../common/text";
import { reflow } from "../task/model";
import type { Dispute } from "./events";

export function disputeText({ criterion, failures }: Dispute): string {
  const [{ name, message } = { name: "", message: null }] = failures;
  const more = failures.length > 1 ? `, with ${failures.length - 1} more` : "";
  const about = criterion ? ` of criterion ${criterion}` : "";
  const why = message ? `: ${clip(reflow(message), 200).replace(/\.$/, "")}` : "";
  return `A second opinion's test${about} fails, "${clip(name, 160)}"${more}${why}.`;
}

/** The opinions whose finding nobody has accepted. */
export function openDisputes<Opinion extends { dispute: Dispute | null; finding: string | null }>(state: {
  opinions: Opinion[];
  findings: { id: string }[];
}): (Opinion & { dispute: Dispute })[] {
  return state.opinions.flatMap((opinion) =>
    opinion.dispute && state.findings.some(({ id }) => id === opinion.finding)
      ? { ...opinion, dispute: opinion.dispute }
      : [],
  );
}
