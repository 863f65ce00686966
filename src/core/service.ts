import fs from "node:fs";
import path from "node:path";
import { differencesFromBase, type BaseTask } from "./approval/against-base";
import { commandsOf, definitionOf, type Difference } from "./approval/definition";
import { Approvals } from "./approval/io/approvals";
import { LastGood } from "./approval/io/last-good";
import { Restoring } from "./approval/io/restoring";
import { approvedTask } from "./approval/meaning";
import { attemptPatches, attemptsInCopies } from "./attempts/io/for-prompt";
import { testCommandsIn } from "./check/io/suggested-checks";
import { printable } from "./check/io/capture";
import { Checks } from "./check/io/checks";
import { mergeBaseWith } from "./code/io/base";
import { Codebase } from "./code/io/codebase";
import { TaskError } from "./common/errors";
import { workingFolder } from "./common/io/caller";
import { keptFolderOf, projectFolderOf, realPath, relativePath } from "./common/io/paths";
import { Histories } from "./history/io/histories";
import { TaskLock } from "./history/io/task-lock";
import { workFolderOf } from "./history/io/worktrees";
import { TaskHistory } from "./history/task-history";
import { momentsOf, type Moment } from "./history/timeline";
import { Looping } from "./loop/io/looping";
import { SecondOpinions } from "./opinion/io/second-opinions";
import { markIfDone } from "./project/io/done-marks";
import { homeOfCopy } from "./project/io/find-tasks";
import { Taking } from "./project/io/taking";
import { checksPrompt } from "./prompt/draft-prompt";
import type { Access } from "./prompt/options";
import { endedElsewherePrompt, restartPrompt } from "./prompt/prompt";
import { Proving, setBoxesByProof } from "./proof/io/proving";
import { pullRequestDescription } from "./review/description";
import { Decisions } from "./review/io/decisions";
import { Ending } from "./review/io/ending";
import { TestRestoring } from "./review/io/test-restoring";
import { ProjectSecrets } from "./secrets/io/project-secrets";
import type { Mask } from "./secrets/mask";
import { splitNotes } from "./task/import/lists/notes";
import { Editing } from "./task/io/editing";
import { Lifecycle } from "./task/io/lifecycle";
import { numberOf, Progress, type ItemRef } from "./task/io/progress";
import { notesFiles, TaskFile, type UnsavedBuffer } from "./task/io/task-file";
import { identityOf, type Task } from "./task/model";
import type { Reading } from "./task/read";
import { Assessor, type Assessment, type AssessOptions } from "./verdict/io/assess";
import type { Holder, Snapshot } from "./verdict/snapshot";

export interface ServiceOptions {
  /** The caller's working folder. In a worktree, the task is about that worktree's code. */
  from?: string;
  /** Where the checks run, for a file that is a copy of a task. */
  folder?: string;
  unsaved?: () => UnsavedBuffer | undefined;
  /** False in the editor's Restricted Mode. */
  trusted?: () => boolean;
}

/** A task as it was approved. */
export interface OpenTask {
  name: string;
  task: Task;
  text: string;
  /** False if the file is gone or broken, or holds another task. */
  isInFile: boolean;
}

/** The one service behind the panel, the CLI and the agents, for one task file. */
export class TaskService {
  readonly file: string;
  /** Where the task was worked on. It differs from `file` for the archived copy of a past task. */
  readonly home: string;
  /** Where the checks run. */
  readonly folder: string;
  readonly mask: Mask;
  readonly progress: Progress;
  readonly checks: Checks;
  readonly proving: Proving;
  readonly opinions: SecondOpinions;
  readonly approvals: Approvals;
  readonly decisions: Decisions;
  readonly editing: Editing;
  readonly ending: Ending;
  readonly lifecycle: Lifecycle;
  readonly restoring: Restoring;
  readonly testRestoring: TestRestoring;
  readonly taking: Taking;
  readonly looping: Looping;
  private readonly lock: TaskLock;
  private readonly taskFile: TaskFile;
  private readonly histories: Histories;
  private readonly lastGood: LastGood;
  private readonly codebase: Codebase;
  private readonly assessor: Assessor;

  constructor(file: string, { from, folder, unsaved, trusted = () => true }: ServiceOptions = {}) {
    this.file = path.resolve(workingFolder(), file);
    const home = homeOfCopy(this.file) ?? this.file;
    this.home = home;
    this.folder = folder ?? (from ? workFolderOf(home, from) : projectFolderOf(home));
    const histories = new Histories(home, trusted);
    const lastGood = new LastGood(home, histories);
    const codebase = new Codebase(home, this.folder, trusted);
    const lock = new TaskLock(codebase);
    const taskFile = new TaskFile(this.file, {
      unsaved,
      isArchived: this.isArchived,
      onSaved: (reading) => lastGood.see(reading, { isOwnEdit: true }),
      onActivity: () => {
        lock.renew();
        this.seeSavedFile(this.read());
      },
    });
    const { mask, maskNotes } = new ProjectSecrets([this.folder, path.dirname(home)]);
    const assessor = new Assessor(taskFile, histories, codebase, lock, mask);
    this.mask = mask;
    this.histories = histories;
    this.lastGood = lastGood;
    this.codebase = codebase;
    this.lock = lock;
    this.taskFile = taskFile;
    this.assessor = assessor;
    this.progress = new Progress(taskFile, histories, codebase, maskNotes);
    this.checks = new Checks(taskFile, histories, codebase, this.mask);
    this.proving = new Proving(
      this.checks,
      histories,
      codebase,
      this.mask,
      () => setBoxesByProof(taskFile, assessor),
      (task, options) => this.opinions.settle(task, options),
    );
    this.opinions = new SecondOpinions(histories, codebase, assessor, this.proving, mask);
    this.approvals = new Approvals(taskFile, histories, codebase, this.mask);
    this.decisions = new Decisions(taskFile, histories, codebase, assessor, this.progress, this.mask);
    this.editing = new Editing(taskFile, histories, codebase, this.progress, maskNotes);
    this.ending = new Ending(taskFile, histories, codebase, assessor, this.decisions, lock, maskNotes);
    this.taking = new Taking(taskFile, histories, lock);
    this.lifecycle = new Lifecycle(taskFile, histories, codebase);
    this.restoring = new Restoring(taskFile, histories, codebase, lastGood);
    this.testRestoring = new TestRestoring(histories, assessor);
    this.looping = new Looping(taskFile, histories, codebase, lock, this.restoring);
  }

  get isArchived(): boolean {
    return this.home !== this.file;
  }

  /** The file is the main checkout's, and the code that of a worktree which lacks the file. */
  get isBorrowed(): boolean {
    return this.codebase.worktree !== "";
  }

  /** Who has taken the task, without asking git. */
  get holder(): Holder | null {
    const reading = this.read();
    return reading ? this.lock.holder(reading.task) : null;
  }

  /** The copies of the file that other worktrees have worked on. */
  otherCopies(): string[] {
    const task = this.task();
    return this.histories.journalsOf(task).otherCopies(task);
  }

  /** Undefined if there is no such file. */
  read(): Reading | undefined {
    return this.taskFile.read();
  }

  /** The task, or an error that says why there is none. */
  task(): Task {
    return this.taskFile.require().task;
  }

  /** What the file would say if it had this text. */
  readingOf(text: string): Reading {
    return this.taskFile.parse(text);
  }

  /** A line past the end of another tool's list is one of our notes on it. */
  placeInNotes(line: number): { file: string; line: number } | undefined {
    const { file, notes } = splitNotes(this.isArchived ? "" : (this.read()?.text ?? ""));
    const own = line - file.split("\n").length - 1;
    return notes && own > 0 ? { file: notesFiles(this.file, notes.name).inProject, line: own } : undefined;
  }

  /** How the task stands, without asking git. */
  history(): TaskHistory {
    return this.histories.of(this.task());
  }

  /** The file on disk, whatever an editor holds. Undefined if it is gone or is no text. */
  savedText(): string | undefined {
    return this.taskFile.savedText();
  }

  /** How the definition in another version of the file differs from the approved one. */
  differencesOf(text: string): Difference[] {
    return new TaskHistory(this.readingOf(text).task, this.history().events).status.differences;
  }

  /**
   * Saves in the state folder what only the project has, since `git clean` may come at any time. Returns whether the
   * task file has lost text that a restore would bring back.
   */
  keep(): boolean {
    if (this.isArchived) return false;
    const reading = this.read();
    this.histories.keep(reading?.error ? undefined : reading?.task);
    return this.seeSavedFile(reading);
  }

  private seeSavedFile(reading: Reading | undefined): boolean {
    return reading !== undefined && !this.taskFile.isUnsaved && this.lastGood.see(reading);
  }

  /** Puts back what was deleted from `.taskstate`, before its paths are shown. Judging never needs this. */
  bringBack(): void {
    this.histories.bringBack();
  }

  /** Reads and judges. It runs no check and creates nothing in the project. */
  async assess(options?: AssessOptions): Promise<Assessment> {
    const assessment = await this.assessor.assess(options, this.keep());
    markIfDone(assessment.snapshot);
    return assessment;
  }

  async snapshot(options?: AssessOptions): Promise<Snapshot> {
    return (await this.assess(options)).snapshot;
  }

  /** The files behind the fingerprint with the ids of their content, by their paths from `root`. */
  async codeFiles(): Promise<{ root: string; ids: Map<string, string>; fingerprint: string }> {
    const { git, inputs, fingerprint } = await this.codebase.state(this.history());
    return { root: git?.root ?? this.folder, ids: inputs, fingerprint };
  }

  /** What was approved at this path and has not ended, and a number that changes with each approval or ending there. */
  openTasks(): { tasks: OpenTask[]; lastDecision: number } {
    const { histories } = this;
    const present = this.taskFile.task;
    const inFile = present && histories.of(present).approval;
    const tasks = histories.openApprovals(present).map((approval) => {
      const task = approvedTask(approval);
      return { name: identityOf(task), task, text: approval.source, isInFile: approval.order === inFile?.order };
    });
    return { tasks, lastDecision: histories.lastStartsOrEnds(present)[0]?.order ?? 0 };
  }

  /** The restart prompt, for an agent that works in `folder`. It is about the whole task, or `only` one item. */
  async prompt(folder: string, access: Access, only?: ItemRef): Promise<string> {
    return this.promptFrom(await this.snapshot({ withChanges: true }), folder, access, only);
  }

  /** For an agent in `folder`, which is to give checks to the criteria that have none. */
  checksPrompt(folder: string): string {
    return this.mask(checksPrompt(this.task(), relativePath(folder, this.file), testCommandsIn(this.folder)[0]));
  }

  promptFrom(snapshot: Snapshot, folder: string, access: Access, only?: ItemRef): string {
    if (snapshot.ended?.elsewhere)
      return this.mask(printable(endedElsewherePrompt(snapshot, relativePath(folder, this.file))));
    this.bringBack();
    const evidenceHome = this.histories.folder.places.home;
    const failedAttempts = [...attemptsInCopies(this.otherCopies(), snapshot), ...snapshot.failedAttempts];
    return restartPrompt(
      { ...snapshot, failedAttempts },
      {
        file: relativePath(folder, this.file),
        evidenceHome: relativePath(folder, evidenceHome),
        // A terminal gets three bytes for each control character, and the limit has to count those.
        mask: (text) => this.mask(printable(text)),
        access,
        patches: attemptPatches(evidenceHome, snapshot.failedAttempts, this.histories.of(snapshot.task).runs),
        only: only && numberOf(snapshot.task, only),
      },
    );
  }

  /** A run's log or patch, which may be in another worktree. `pathOf` gives its place in the folder that has it. */
  evidenceFile(run: number, pathOf: (run: number, home: string) => string): string {
    const event = this.history().events.findLast((each) => "id" in each && each.id === run);
    this.bringBack();
    if (!event?.elsewhere) return path.resolve(this.histories.folder.places.home, pathOf(run, ""));
    const there = path.resolve(realPath(path.dirname(this.home)), event.elsewhere);
    // The state folder still has the logs of a worktree that was removed.
    return path.resolve(fs.existsSync(there) ? there : keptFolderOf(there), pathOf(run, ""));
  }

  /** Keeps a picture that a person pasted, and returns its name. */
  keepPicture(bytes: Buffer, ending: string): string {
    return this.histories.folder.keepPicture(bytes, ending);
  }

  /** The last `limit` runs and decisions, oldest first. */
  timeline(limit?: number): Moment[] {
    const history = this.history();
    const ending = this.isArchived ? history.ending : undefined;
    return momentsOf((ending ? history.until(ending) : history).events, limit);
  }

  /** Markdown for a pull request, from what is recorded. */
  async description(): Promise<string> {
    const snapshot = await this.snapshot({ withChanges: true });
    const isFinished = snapshot.ended?.how === "finish" && !snapshot.ended.elsewhere && !this.isArchived;
    const present = isFinished ? await this.snapshot({ withChanges: true, ofPresentCode: true }) : undefined;
    return this.mask(pullRequestDescription(snapshot, present));
  }

  /** The merge-base with a ref, and how the task differs from the one that its file held there. */
  async compareWith(ref: string): Promise<BaseTask> {
    const { root } = this.codebase;
    if (!root)
      throw new TaskError("This folder is not a git repository, so there is no commit to measure changes from.");
    const commit = await mergeBaseWith(root, ref);
    const text = await this.codebase.taskTextAt(commit);
    const then = text === undefined ? undefined : this.readingOf(text);
    if (!then || then.error) return { ref, commit, commands: [], differences: [] };
    // The ending may have been decided here, and never committed.
    const endedHere =
      this.histories.journalsOf(then.task) !== this.histories.journalsOf(this.task()) &&
      this.histories.of(then.task).status.ended;
    const differences = endedHere ? [] : differencesFromBase(then.task, this.task());
    return { ref, commit, commands: commandsOf(definitionOf(then.task)), differences };
  }
}
