import path from "node:path";
import { shellWord } from "../agents/connect/cli-command";
import type { Round } from "../judge/loop/events";
import type { Loop } from "../judge/loop/history";
import type { Snapshot } from "../judge/snapshot";
import { activityOf, adviceOn, editsTakenOut, endingText, roundLine, spentText } from "../present/loop";
import { agentLogPath } from "../present/evidence-paths";
import { toSecond } from "../present/wording";
import { reflow } from "../task/model";
import { count } from "../task/text";
import { shownPath } from "./options";
import { oneLine, paint } from "./output";

const dim = (text: string): string => paint("dim", `  ${reflow(text)}`);

function roundLines(round: Round, isLast: boolean): string[] {
  const { work, result } = round;
  const line = oneLine(roundLine(round));
  if (!work) return [line];
  return [
    line,
    ...(result?.failure ? [dim(result.failure.text)] : []),
    ...(isLast && work.lastWords ? [dim(`Its last words: ${work.lastWords}`)] : []),
    ...(work.restored?.copy ? [dim(`The edited task is in ${work.restored.copy}`)] : []),
    dim(spentText(work.durationMs, work.usage) + (work.log ? `; log ${agentLogPath(work.log)}` : "")),
  ];
}

function headline(loop: Loop): string {
  if (loop.stopped) return endingText(loop);
  const { text, until } = activityOf(loop);
  return until ? `${text} ${toSecond(until)}` : text;
}

function offerOfEdit(loop: Loop, { file }: Snapshot): string[] {
  const copy = editsTakenOut(loop).at(-1)?.copy;
  const shown = copy && shellWord(shownPath(path.resolve(path.dirname(file), copy)));
  return shown ? [oneLine(`If the edit was yours, bring it back with: taskstate restore --from ${shown}`)] : [];
}

/** The last `most` rounds, and how the loop stands. */
export function loopLines(loop: Loop, snapshot: Snapshot | undefined, most = 10): string[] {
  const rounds = loop.rounds.filter(({ work }) => work ?? loop.stopped);
  const earlier = rounds.length - most;
  const advice = loop.isLatest ? adviceOn(loop, snapshot) : undefined;
  return [
    ...(earlier > 0 ? [paint("dim", `${count(earlier, "earlier round")}: see "taskstate log"`)] : []),
    ...rounds.slice(-most).flatMap((round) => roundLines(round, round === rounds.at(-1))),
    paint("bold", reflow(headline(loop))),
    ...(advice ? [advice] : []),
    ...(snapshot?.contract === "approved" && loop.isLatest ? offerOfEdit(loop, snapshot) : []),
  ];
}
