import path from "node:path";
import type { Decision, Draft } from "../judge/events";
import { attemptsOf, judge, contractStatusOf } from "../judge/judge";
import { maskerFor } from "../present/secrets";
import type { Snapshot } from "../judge/snapshot";
import { applyEdit, type Edit } from "../task/edit";
import { messageOf } from "../task/errors";
import { identityOf, type Task } from "../task/model";
import type { Reading } from "../task/read";
import { unknownCodeState, Codebase, UNTRACKED, type Diff, type CodeState } from "./code/codebase";
import { lastApprovalAt, Store } from "./store/store";
import { storeKey } from "./store/keys";
import { TaskFile, type UnsavedBuffer } from "./files/task-file";
import { differingFiles } from "./code/working-tree";

export interface TaskOptions {
  unsaved?: () => UnsavedBuffer | undefined;
  /** False in the editor's Restricted Mode. Even `git status` can run a repository's own programs. */
  trusted?: () => boolean;
}

export interface SnapshotOptions {
  /** From a caller that watches the code and counts its changes. Git is asked once for each count. */
  codeVersion?: number;
  /** CodeState at the repository even for a plain checklist. */
  withChanges?: boolean;
  /** For `verify`: measure from this commit, and believe these runs only. */
  base?: string;
  onlyRuns?: Set<number>;
}

export interface Observed {
  look: CodeState;
  diff?: Diff;
  /** Remembers which files differ from an earlier fingerprint. */
  changed: Map<string, string[]>;
}

/** A task's file, history and code: what the service's parts share. */
export class TaskContext {
  readonly file: TaskFile;
  readonly folder: string;
  readonly codebase: Codebase;
  readonly mask = maskerFor(process.env);
  readonly trusted: () => boolean;
  private store?: Store;
  private observed?: Observed & { key: string };

  constructor(file: string, options: TaskOptions) {
    this.file = new TaskFile(file, options.unsaved);
    this.folder = path.dirname(file);
    this.codebase = new Codebase(file);
    this.trusted = options.trusted ?? (() => true);
  }

  /** Another task at the same path, after a branch switch for example, gets a store of its own. */
  storeOf(task: Task): Store {
    if (this.store?.key !== storeKey(this.file.path, identityOf(task)))
      this.store = new Store(this.file.path, identityOf(task));
    return this.store;
  }

  standing(task: Task): ReturnType<typeof contractStatusOf> {
    return contractStatusOf(task, this.storeOf(task).decisions.all());
  }

  look(task: Task): Promise<CodeState> {
    if (!this.trusted())
      return Promise.resolve(
        unknownCodeState("In Restricted Mode no check runs, and git is not asked whether results are fresh."),
      );
    return this.codebase.look(this.standing(task).effectiveContract.inputs);
  }

  async diff(task: Task, look: CodeState, base?: string): Promise<Diff | undefined> {
    return this.codebase.diff(
      look,
      this.standing(task).effectiveContract,
      this.storeOf(task).decisions.all(),
      base ? { commit: base } : undefined,
    );
  }

  /** Edits the file. If `overwritten` finds notes that the edit would replace, the file is copied aside first. */
  editKeeping(overwritten: (task: Task) => boolean, edits: (reading: Reading) => Edit[]): Promise<Reading> {
    return this.file.update((reading) => {
      const after = edits(reading).reduce(applyEdit, reading);
      if (overwritten(reading.task)) this.storeOf(reading.task).keepCopy("replaced", reading.text);
      return after;
    });
  }

  decide(task: Task, decision: Draft<Decision>): void {
    this.storeOf(task).decisions.append(decision);
    this.tally(task);
  }

  /** Counts the attempts, and leaves the mark by which the edit hook knows that they are used up. */
  tally(task: Task): ReturnType<typeof attemptsOf> {
    const store = this.storeOf(task);
    const { effectiveContract, ended } = this.standing(task);
    const tally = attemptsOf(effectiveContract, store.evidence.all(), store.decisions.all());
    store.markCeiling(tally.attempts.exhausted && !ended);
    return tally;
  }

  async snapshot({ task, problems }: Reading, options: SnapshotOptions = {}): Promise<Snapshot> {
    const store = this.storeOf(task);
    const [evidence, decisions] = [store.evidence.all(), store.decisions.all()];
    const { checklist, contract } = contractStatusOf(task, decisions);
    // A plain checklist costs no git process, unless a confirmation has to be dated.
    const needsCode = !checklist || options.withChanges || decisions.some(({ kind }) => kind === "confirm");
    const { look, diff, changed } = needsCode
      ? await this.observe(task, !checklist || Boolean(options.withChanges), options)
      : { look: unknownCodeState(), changed: new Map<string, string[]>() };
    const changedSince = (fingerprint: string): string[] => {
      const then = changed.has(fingerprint) || !look.git ? undefined : store.manifest(fingerprint);
      if (then) changed.set(fingerprint, differingFiles(then, look.inputs).slice(0, 50));
      return changed.get(fingerprint) ?? [];
    };
    const newer =
      store.evidence.newer + store.decisions.newer > 0
        ? ["Part of this task's history was written by a newer Task State, and is not shown."]
        : [];
    // A new title or id makes a new task, which must not be a silent way out of an approved one.
    const displaced =
      contract === "unapproved" && lastApprovalAt(this.file.path)
        ? ["A task with another id or title was approved in this file and has not ended. Restore brings it back."]
        : [];
    return judge({
      file: this.file.path,
      task,
      problems,
      evidence,
      decisions,
      code: { fingerprint: look.fingerprint, tracked: look.tracked, changedSince },
      repository: diff?.repository ?? null,
      drift: diff?.drift ?? null,
      notices: [...(checklist ? [] : [...look.notices, ...(diff?.notices ?? [])]), ...newer, ...displaced],
      onlyRuns: options.onlyRuns,
      ownBase: options.base !== undefined,
    });
  }

  /** The last look at the code, if a snapshot took one. */
  get lastObserved(): Observed | undefined {
    return this.observed;
  }

  private async observe(task: Task, withDiff: boolean, { codeVersion, base }: SnapshotOptions): Promise<Observed> {
    const { allow, forbid, inputs } = this.standing(task).effectiveContract;
    const store = this.storeOf(task);
    const moves = store.decisions.all().filter(({ kind }) => kind === "base" || kind === "approve").length;
    const key = JSON.stringify([
      codeVersion,
      store.key,
      allow,
      forbid,
      inputs,
      moves,
      store.evidence.all().length,
      withDiff,
      base,
      this.trusted(),
    ]);
    if (codeVersion !== undefined && this.observed?.key === key) return this.observed;
    let look = this.codebase.root ? await this.look(task) : UNTRACKED;
    let diff;
    try {
      diff = withDiff ? await this.diff(task, look, base) : undefined;
    } catch (error) {
      // Without the diff there could be findings that nobody sees, so nothing may count as proven.
      look = unknownCodeState(
        `Git could not give the changes, so no result counts as fresh: ${messageOf(error).trim().split("\n")[0] ?? ""}`,
      );
    }
    this.observed = { key, look, diff, changed: new Map() };
    return this.observed;
  }
}
