import fs from "node:fs";
import { upward } from "../../../core";
import { ACTS, actsOf, mayWrite, nameDigest, pathDigest, type Act } from "./acts";
import { Conversation } from "./conversation";

/** The clock that dates files runs a little behind the one that dates calls. */
const CLOCK_SLACK_MS = 15;

/** A conversation that was killed never reports that its last call ended. */
const LONGEST_CALL_OF_OTHERS_MS = 10 * 60_000;

/** A call that may have written files, and until when. */
type WritingCall = Act & { until: number };

/** The hook event that shows that this tool call has finished. Undefined if it may still be running. */
function endOf(act: Act, later: Act[], reportsEnds: boolean): Act | undefined {
  if (act.kind === "background") return later.find(({ kind }) => kind === "stop");
  const sameCall = later.find(({ id }) => id === act.id);
  if (sameCall?.kind === "end") return sameCall;
  // Where an agent does not say when a command ends, it has ended by the next call.
  return later.find(({ kind }) => kind !== "stop" || reportsEnds || act.kind === "edit");
}

const writingCallsOf = (acts: Act[], reportsEnds: boolean): WritingCall[] =>
  acts.flatMap((act, index) =>
    mayWrite(act) ? { ...act, until: endOf(act, acts.slice(index + 1), reportsEnds)?.at ?? Infinity } : [],
  );

const wasRunningAt = ({ at, until }: WritingCall, time: number): boolean =>
  at - CLOCK_SLACK_MS <= time && time <= until;

function changeTimeOf(file: string): number | undefined {
  try {
    // Not the modification time, which `mv` and `cp -p` keep. Calls are dated in whole milliseconds.
    return Math.floor(fs.lstatSync(file).ctimeMs);
  } catch {
    return undefined;
  }
}

/** Tells a conversation's own changes from those of other conversations and of people. */
export class Authorship {
  private readonly own: WritingCall[];
  private others?: WritingCall[];

  /** Calls before `since` were for an earlier task. */
  constructor(
    private readonly conversation: Conversation,
    private readonly root: string,
    since: number,
    reportsEnds: boolean,
  ) {
    this.own = writingCallsOf(actsOf(conversation), reportsEnds).filter(({ at }) => at >= since);
  }

  get mayHaveWritten(): boolean {
    return this.own.length > 0;
  }

  get ranCommands(): boolean {
    return this.own.some(({ kind }) => kind !== "edit");
  }

  /**
   * Whether this conversation changed the file: it edited it, or the file last changed while one of its commands ran.
   * If another conversation's call named the file at that time, and our command did not, the change is theirs.
   */
  changed(file: string): boolean {
    const digests = [pathDigest(file), nameDigest(this.root, file)];
    const namesIt = ({ names = [] }: WritingCall): boolean => digests.some((digest) => names.includes(digest));
    if (this.own.some((call) => call.kind === "edit" && namesIt(call))) return true;
    const commands = this.own.filter(({ kind }) => kind !== "edit");
    const fileTime = changeTimeOf(file);
    if (fileTime === undefined && commands.some(namesIt)) return true;
    // A file that is gone has no time, but its folder has that of the last entry to come or go.
    const time = fileTime ?? upward(file).map(changeTimeOf).find(Boolean) ?? 0;
    const running = commands.filter((call) => wasRunningAt(call, time));
    if (running.length === 0) return false;
    return running.some(namesIt) || !this.ofOthers().some((call) => wasRunningAt(call, time) && namesIt(call));
  }

  private ofOthers(): WritingCall[] {
    const earliest = (this.own[0]?.at ?? 0) - LONGEST_CALL_OF_OTHERS_MS;
    return (this.others ??= Conversation.all()
      .filter(({ name, marks }) => name !== this.conversation.name && marks.timeOf(ACTS) >= earliest)
      .flatMap((other) => writingCallsOf(actsOf(other), true))
      .filter(({ at }) => at >= earliest)
      .map((call) => ({ ...call, until: Math.min(call.until, call.at + LONGEST_CALL_OF_OTHERS_MS) })));
  }
}
