import path from "node:path";
import { commandsOf, type Contract } from "../../approval/contract";
import { contractStatusOf } from "../../approval/status";
import { unseenNotice } from "../../approval/wording";
import { unknownCodeState, type CodeState } from "../../code/code-state";
import { isAgentSettings } from "../../code/io/agent-setup";
import { gitFailure, type Codebase, type Diff } from "../../code/io/codebase";
import { envFilesOf } from "../../code/io/ignored-files";
import { differingFiles, fingerprintOf } from "../../code/tree";
import { TaskError } from "../../common/errors";
import { gitRoot } from "../../common/io/paths";
import type { FileChange } from "../../findings/change";
import type { Drift } from "../../findings/findings";
import { ownDrift, workBefore } from "../../findings/io/own-work";
import { unreviewedIn } from "../../history/decisions";
import { isApproval, pinsOf, type TaskEvent } from "../../history/events";
import type { Store } from "../../history/io/store";
import type { Stores } from "../../history/io/stores";
import type { TaskLock } from "../../history/io/task-lock";
import { isOlderCopy } from "../../history/other-worktrees";
import { lastLoop } from "../../loop/history";
import { unreviewedNotice } from "../../review/report";
import type { Problem, Task } from "../../task/model";
import type { Reading } from "../../task/read";
import { endingOf, fingerprintAt, judgeAsEnded } from "../ended";
import { judge } from "../judge";
import type { Snapshot } from "../snapshot";

export interface SnapshotOptions {
  /** From a caller that watches the code and counts its changes. Git is asked once for each count. */
  codeVersion?: number;
  /** Look at the repository even for a plain checklist. */
  withChanges?: boolean;
  /** For `verify`: measure from this commit, and believe these runs only. */
  base?: string;
  onlyRuns?: Set<number>;
  /** Judge even a finished task on the code as it is now, as after running its checks again. */
  ofPresentCode?: boolean;
}

type TaskAsRead = Pick<Reading, "task" | "problems" | "list">;

interface Observation {
  state: CodeState;
  diff?: Diff;
  /** The diff's, without what earlier tasks left. */
  drift?: Drift;
  changedTests?: Set<string>;
  /** How the tests differ from the pinned ones, where proof is required. */
  testChanges?: FileChange[];
  /** Remembers which files differ from an earlier fingerprint. */
  changedSince: Map<string, string[] | undefined>;
  /** Remembers the fingerprint of the content alone. */
  ofContent?: string;
}

const NEWER_HISTORY = "Part of this task's history was written by a newer Task State, and is not shown.";
const DISPLACED =
  "The task that was approved in this file is no longer in it, and has not ended. Restore the approved task to bring it back.";

const FINISHED_THERE =
  "It was finished in another worktree. Its results and changes are those of the code there, which is here only once you merge it.";
const OLDER_COPY =
  "Nobody changed the task here: a newer version was approved in another worktree. Merge or restore to get it.";

const borrowedNotice = (file: string): string =>
  `This worktree lacks the task file, so the task and its logs are in ${path.dirname(file)}. Commit the file to have it on this branch.`;

const openTagNotice = (tag: string): string =>
  `The tag "${tag}" is approved and has not ended. Nothing here says anything about it.`;

/** Another worktree's run leaves this one's code alone, unless it has shown a file to be mere output. */
const mayChangeObservation = (event: TaskEvent): boolean =>
  event.kind === "run"
    ? !event.elsewhere || event.generated.length > 0
    : event.kind === "base" || event.kind === "approve";

const inputProblems = (task: Task, unmatched: string[]): Problem[] =>
  unmatched.map((glob) => ({
    line: task.inputs.find(({ text }) => text === glob)?.line ?? 1,
    message: `The input "${glob}" matches no file. Until it does, the checks have to run again after a change to any file.`,
    severity: "warning",
  }));

/** Gathers what the judge needs. It runs no check and writes nothing. */
export class Snapshots {
  private last?: Observation & { key: string; codeVersion: number | undefined };

  /** `isArchived` is for the copy of an ended task, whose own file may hold another by now. */
  constructor(
    private readonly file: string,
    private readonly stores: Stores,
    private readonly codebase: Codebase,
    private readonly lock: TaskLock,
    private readonly isArchived: boolean,
  ) {}

  /** The code as the last snapshot saw it. */
  get lastObservation(): Observation | undefined {
    return this.last;
  }

  async take(reading: TaskAsRead, options: SnapshotOptions = {}): Promise<Snapshot> {
    const snapshot = await this.judged(reading, options);
    const isAdoptable = !this.isArchived && this.stores.isAdoptable(reading.task);
    const store = this.stores.of(reading.task);
    return {
      ...snapshot,
      loop: lastLoop(store.events(), this.codebase.worktree, () => store.running.isLooping),
      listFormat: reading.list?.format ?? null,
      folder: this.codebase.folder,
      holder: snapshot.ended ? null : this.lock.holder(reading.task),
      isAdoptable,
    };
  }

  private async judged({ task, problems, list }: TaskAsRead, options: SnapshotOptions): Promise<Snapshot> {
    const store = this.stores.of(task);
    const events = store.events();
    // A new title or id makes a new task, which must not be a silent way out of an approved one.
    const displacesTask = !events.some(isApproval) && this.stores.displacedBy({ list }) !== undefined;
    const { checklist, contract, effectiveContract, ended } = contractStatusOf(task, events, displacesTask);
    const isSigned = ended?.how === "finish" && !ended.elsewhere;
    const isAsEnded = this.isArchived || (isSigned && !options.ofPresentCode && !options.onlyRuns);
    if (isAsEnded) return this.asEnded({ task, problems }, events, options);
    // What has changed since is not the work of a task that ended elsewhere.
    const withChanges = !ended?.elsewhere && (!checklist || Boolean(options.withChanges));
    // A plain checklist costs no git process, unless a confirmation has to be dated.
    const needsCode = withChanges || events.some(({ kind }) => kind === "confirm");
    const seen: Observation = needsCode
      ? await this.observe(store, effectiveContract, events, { ...options, withChanges })
      : { state: unknownCodeState(), changedSince: new Map() };
    const { state, diff } = seen;

    const notices = checklist ? [] : [...state.notices, ...(diff?.notices ?? [])];
    if (options.base === undefined) notices.push(...unreviewedNotice(unreviewedIn(events)));
    if (store.hasNewerLines) notices.push(NEWER_HISTORY);
    notices.push(...unseenNotice(events.findLast(isApproval)?.earlierReading, task));
    if (contract === "changed" && isOlderCopy(task, events)) notices.push(OLDER_COPY);
    if (this.codebase.worktree && gitRoot(path.dirname(this.file))) notices.push(borrowedNotice(this.file));
    if (displacesTask) notices.push(DISPLACED);
    notices.push(...this.stores.openTagsBeside(list).map(openTagNotice));
    return judge({
      file: this.file,
      taskPath: state.git ? this.codebase.taskPathIn(state.git.root) : path.basename(this.file),
      task,
      problems: [...problems, ...inputProblems(task, state.unmatchedInputs)],
      events,
      code: {
        fingerprint: state.fingerprint,
        tracked: state.tracked,
        worktree: this.codebase.worktree,
        envFiles: checklist ? undefined : envFilesOf(this.codebase.folder),
        isOfContent: (fingerprint) =>
          state.contents.size > 0 && fingerprint === (seen.ofContent ??= fingerprintOf(state.contents)),
        hasContentOf: (fingerprint) => this.changedSince(seen, fingerprint)?.length === 0,
        changedSince: (fingerprint) => this.changedSince(seen, fingerprint) ?? [],
      },
      repository: diff?.repository ?? null,
      drift: seen.drift ?? null,
      changedTests: seen.changedTests,
      unpinnedTests: contract === "unapproved" ? [] : (seen.testChanges ?? []).map(({ file }) => file),
      displacesTask,
      lastLostDecision: store.lastLostDecision,
      notices,
      onlyRuns: options.onlyRuns,
      ownBase: options.base !== undefined,
    });
  }

  private async asEnded(
    reading: Pick<Reading, "task" | "problems">,
    events: TaskEvent[],
    options: SnapshotOptions,
  ): Promise<Snapshot> {
    const { task, problems } = reading;
    const { file, codebase } = this;
    const ending = endingOf(task, events);
    if (!ending) throw new TaskError("No person is on record as having finished or cancelled this task.");
    const taskPath = codebase.taskPathIn(codebase.root ?? codebase.folder);
    const snapshot = judgeAsEnded(
      { file, taskPath, task, problems, events, notices: ending.elsewhere && ending.signed ? [FINISHED_THERE] : [] },
      ending,
      codebase.root ?? codebase.folder,
    );
    if (ending.signed || this.isArchived) return snapshot;
    // Format 1 kept no changes with an ending. Git still has them until the code moves on.
    const { repository, changes, accepted } = await this.take(reading, { ...options, ofPresentCode: true });
    const isSameCode = this.last?.state.fingerprint === fingerprintAt(ending, events);
    return isSameCode ? { ...snapshot, repository, changes, accepted } : snapshot;
  }

  /** Undefined if it is not known. A stored list may be of the content alone, and then differs in more than was edited. */
  private changedSince({ state, changedSince }: Observation, fingerprint: string): string[] | undefined {
    const { inputs, contents } = state;
    const then =
      changedSince.has(fingerprint) || inputs.size === 0 ? undefined : this.stores.folder.fileList(fingerprint);
    if (then) {
      const isEdited = (file: string): boolean =>
        then.get(file) !== contents.get(file) && (inputs.has(file) || !isAgentSettings(file));
      changedSince.set(fingerprint, differingFiles(then, inputs).filter(isEdited).slice(0, 50));
    }
    return changedSince.get(fingerprint);
  }

  private async observe(
    store: Store,
    contract: Contract,
    events: TaskEvent[],
    { codeVersion, withChanges, base }: SnapshotOptions,
  ): Promise<Observation> {
    const { codebase } = this;
    const eventCount = events.filter(mayChangeObservation).length;
    const scope = [
      contract.allow,
      contract.forbid,
      contract.inputs,
      contract.testFiles,
      contract.requiresProof,
      commandsOf(contract),
    ];
    const key = JSON.stringify([store.key, scope, eventCount, withChanges, base, codebase.isTrusted()]);
    const last = this.last?.key === key ? this.last : undefined;
    if (last && codeVersion !== undefined && last.codeVersion === codeVersion) return last;
    let state = await codebase.state(contract, events);
    let diff;
    try {
      if (withChanges)
        diff = await codebase.diff(state, contract, store.decisions(), base ? { commit: base } : undefined);
    } catch (error) {
      // Without the diff there could be findings that nobody sees, so nothing may count as proven.
      state = gitFailure("give the changes", error);
    }
    this.last = { key, codeVersion, state, diff, changedSince: new Map() };
    if (!diff || !state.git) return this.last;

    const present = state.git.tree.files;
    const drift = base ? diff.drift : ownDrift(diff.drift, workBefore(store.decisions(), diff, present), present);
    const testFiles = codebase.testFiles(state, contract);
    const changedTests = new Set(
      drift.files.map(({ file }) => file).filter((file) => testFiles?.roleOf(file) === "test"),
    );
    const pins = pinsOf(events)?.files ?? [];
    const testChanges = contract.requiresProof ? testFiles?.changesSince(pins, diff.changes) : undefined;
    this.last = { ...this.last, drift, changedTests, testChanges };
    return this.last;
  }
}
