import path from "node:path";
import { hasSameItems } from "../../common/collections";
import { decisionsFolder, HISTORY, realPath, relativePath } from "../../common/io/paths";
import { EVIDENCE_FOLDER } from "../../common/our-files";
import type { Task } from "../../task/model";
import { isApproval, isRun, type Decision, type Evidence } from "../events";
import { decisionLine, evidenceLine } from "../format";
import { decisionsHere, evidenceHere, isSameTask } from "../other-worktrees";
import type { Stamp } from "../stamp";
import { Journal, type UnreadableLine } from "./journal";
import type { TaskCopies, TaskCopy } from "./task-copies";

const byOrder = (a: Stamp, b: Stamp): number => a.order - b.order;

const eventKey = ({ kind, order, at }: Evidence): string => `${kind} ${order} ${at}`;

/** Only approved checks run, so a checkout with runs and no approval goes by another's. */
const followsApproval = (decisions: Decision[], evidence: Evidence[]): boolean =>
  !decisions.some(isApproval) && evidence.some(isRun);

/** Another worktree's journal, whose events say where they are from. */
class OtherJournal<Event extends Stamp> {
  private last: { of?: unknown; events: Event[] } = { events: [] };

  constructor(
    private readonly journal: { all(): Event[] },
    private readonly elsewhere: string,
  ) {}

  all(): Event[] {
    const events = this.journal.all();
    if (events.length === 0) return events;
    if (this.last.of !== events)
      this.last = { of: events, events: events.map((event) => ({ ...event, elsewhere: this.elsewhere })) };
    return this.last.events;
  }
}

/** What the other worktrees have stored about one task. */
export class SharedHistory {
  private readonly decided = new Map<string, OtherJournal<Decision | UnreadableLine>>();
  private readonly recorded = new Map<string, OtherJournal<Evidence>>();
  private lastView?: { task: Task; all: Decision[]; here: Decision[] };

  /** `key` is that of this checkout's journals. */
  constructor(
    private readonly file: string,
    private readonly key: string,
    private readonly copies: TaskCopies,
    private readonly own: { decisions(): Decision[]; evidence(): Evidence[] },
  ) {}

  get isUsed(): boolean {
    return this.copies.all().some((copy) => this.decisionsOf(copy).length > 0 || this.evidenceOf(copy).length > 0);
  }

  /** All decisions that hold for `task`, with this checkout's own. With no task, none is left out. */
  decisions(task: Task | undefined): Decision[] {
    const own = this.own.decisions();
    const theirs = this.copiesOf(task).flatMap((copy) => this.decisionsOf(copy));
    if (theirs.length === 0) return own;
    const all = [...own, ...theirs].sort(byOrder);
    if (!task) return all;
    const { lastView } = this;
    if (lastView?.task === task && hasSameItems(lastView.all, all)) return lastView.here;
    this.lastView = { task, all, here: decisionsHere(all, task) };
    return this.lastView.here;
  }

  /** The other worktrees' decisions, with the lines that cannot be read. */
  decisionLines(task: Task | undefined): (Decision | UnreadableLine)[] {
    return this.copiesOf(task).flatMap((copy) => this.decisionLinesOf(copy));
  }

  /** The evidence that is not among this checkout's own. */
  evidence(task: Task): Evidence[] {
    const { earlierHome } = this.copies;
    const ownCopy = earlierHome ? this.journalIn(earlierHome, this.key).all() : [];
    const all = [...this.copiesOf(task).flatMap((copy) => this.evidenceOf(copy)), ...ownCopy];
    if (all.length === 0) return all;
    const seen = new Set(this.own.evidence().map(eventKey));
    const theirs: Evidence[] = [];
    for (const event of all) {
      const key = eventKey(event);
      if (!seen.has(key)) theirs.push(event);
      seen.add(key);
    }
    return evidenceHere(theirs.sort(byOrder), task);
  }

  /** The other copies of the task file that have been worked on. */
  filesInUse(task: Task): string[] {
    const copies = this.copiesOf(task);
    return copies.filter((copy) => this.evidenceOf(copy).length > 0).map(({ file }) => file);
  }

  /** The twins that hold this very task. */
  private copiesOf(task: Task | undefined): TaskCopy[] {
    const copies = this.copies.all();
    if (!task || task.id || copies.length === 0) return copies;
    const own = this.own.decisions();
    const same = copies.filter((copy) => isSameTask(task, this.decisionsOf(copy)));
    // Rewriting the task must be no way out of an approval that has been followed.
    if (same.length === 0 && followsApproval(own, this.own.evidence())) return copies;
    if (same.length === 0 && !isSameTask(task, own)) return [];
    return [...same, ...copies.filter((copy) => followsApproval(this.decisionsOf(copy), this.evidenceOf(copy)))];
  }

  private keyOf({ pathKey }: TaskCopy): string {
    return pathKey + this.key.slice(this.key.lastIndexOf("-"));
  }

  private decisionsOf(copy: TaskCopy): Decision[] {
    return this.decisionLinesOf(copy).filter((entry) => entry.kind !== "gap");
  }

  private decisionLinesOf(copy: TaskCopy): (Decision | UnreadableLine)[] {
    const key = this.keyOf(copy);
    // The two files are links to one.
    if (key === this.key) return [];
    const journal =
      this.decided.get(key) ??
      new OtherJournal(
        new Journal<Decision>([path.join(decisionsFolder(), `${key}.jsonl`)], decisionLine),
        copy.pathKey,
      );
    this.decided.set(key, journal);
    return journal.all();
  }

  private evidenceOf(copy: TaskCopy): Evidence[] {
    const key = this.keyOf(copy);
    return copy.homes.flatMap((folder) => this.journalIn(folder, key).all());
  }

  private journalIn(folder: string, key: string): OtherJournal<Evidence> {
    const known = this.recorded.get(folder);
    if (known) return known;
    const elsewhere = relativePath(realPath(path.dirname(this.file)), folder);
    const file = path.join(folder, EVIDENCE_FOLDER, HISTORY, `${key}.jsonl`);
    const journal = new OtherJournal<Evidence>(new Journal([file], evidenceLine), elsewhere);
    this.recorded.set(folder, journal);
    return journal;
  }
}
