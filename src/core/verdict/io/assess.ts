import fs from "node:fs";
import path from "node:path";
import { commandsOf } from "../../approval/definition";
import { readAnewNotice } from "../../approval/wording";
import { unknownCodeState, type CodeState } from "../../code/code-state";
import { smallText } from "../../code/io/changes";
import { gitFailure, type Codebase } from "../../code/io/codebase";
import { envFilesOf } from "../../code/io/ignored-files";
import { TaskError } from "../../common/errors";
import { gitRoot } from "../../common/io/paths";
import type { PresentTests } from "../../findings/accepted";
import type { EndOfTask, TaskEvent } from "../../history/events";
import { timeOfLastFinish } from "../../history/io/finished-work";
import type { Histories } from "../../history/io/histories";
import type { TaskLock } from "../../history/io/task-lock";
import { isOlderCopy } from "../../history/other-worktrees";
import type { TaskHistory } from "../../history/task-history";
import { lastLoop } from "../../loop/history";
import { referenceOf } from "../../proof/proof";
import { unreviewedNotice } from "../../review/report";
import type { Mask } from "../../secrets/mask";
import type { TaskFile } from "../../task/io/task-file";
import type { Problem, Task } from "../../task/model";
import { recordTime } from "../../task/status";
import { fingerprintAt, judgeAsEnded } from "../ended";
import { judge } from "../judge";
import { isLooping, type Judgement, type Snapshot } from "../snapshot";
import { allowedFor } from "../verdict";
import { LOST_TEXT_NOTICE, toSecond } from "../wording";
import { JudgedCode } from "./judged-code";

export interface AssessOptions {
  /** From a caller that watches the code and counts its changes. Git is asked once for each count. */
  codeVersion?: number;
  /** Look at the repository even for a plain checklist or a past task. */
  withChanges?: boolean;
  /** For `verify`: measure from this commit, and believe these runs only. */
  base?: string;
  onlyRuns?: Set<number>;
  /** Judge even a finished task on the code as it is now, as after running its checks again. */
  ofPresentCode?: boolean;
}

export interface Assessment {
  snapshot: Snapshot;
  code: JudgedCode;
}

interface Judged {
  judgement: Judgement;
  code: JudgedCode;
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
const bearsOnCode = (event: TaskEvent): boolean =>
  event.kind === "run"
    ? !event.elsewhere || event.generated.length > 0
    : event.kind === "base" || event.kind === "approve";

const inputProblems = (task: Task, unmatched: string[]): Problem[] =>
  unmatched.map((glob) => ({
    line: task.inputs.find(({ text }) => text === glob)?.line ?? 1,
    message: `The input "${glob}" matches no file. Until it does, the checks have to run again after a change to any file.`,
    severity: "warning",
  }));

/** Gathers what the judge needs, for one task file. It runs no check and creates nothing in the project. */
export class Assessor {
  private last?: { key: string; code: JudgedCode; lastFinish?: number };

  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly lock: TaskLock,
    private readonly mask: Mask,
  ) {}

  /** The verdict, what is next and what is allowed, with the code that they are about. */
  async assess(options: AssessOptions = {}, hasLostText = false): Promise<Assessment> {
    const { file, histories, codebase } = this;
    const { task, problems, list } = file.require();
    const history = histories.of(task);
    const { ended } = history.status;
    const wasFinishedHere = ended?.how === "finish" && !ended.elsewhere;
    const isAsEnded = file.isArchived || (wasFinishedHere && !options.ofPresentCode && !options.onlyRuns);
    const { judgement, code } = await (isAsEnded
      ? this.asEnded(history, problems, options)
      : this.asItIs(history, problems, options));
    // A loop may have gone on while git was asked.
    const journals = histories.journalsOf(task);
    const loop = lastLoop(histories.of(task).events, codebase.worktree, () => journals.running.isLooping);
    const snapshot = {
      ...judgement,
      notices: hasLostText ? [LOST_TEXT_NOTICE, ...judgement.notices] : judgement.notices,
      loop,
      listFormat: list?.format ?? null,
      folder: codebase.folder,
      holder: judgement.ended ? null : this.lock.holder(task),
      isAdoptable: !file.isArchived && histories.isAdoptable(task),
      can: allowedFor(judgement, isLooping({ loop }), hasLostText),
    };
    return { snapshot, code };
  }

  private async asItIs(history: TaskHistory, problems: Problem[], options: AssessOptions): Promise<Judged> {
    const { file, histories, codebase } = this;
    const { task, events, status } = history;
    const awaitedBranch = await codebase.awaitedBranch(history);
    // What has changed since is not the work of a task that ended elsewhere, or that is another branch's.
    const withChanges =
      !status.ended?.elsewhere && !awaitedBranch && (!status.checklist || Boolean(options.withChanges));
    // A plain checklist costs no git process, unless a confirmation has to be dated.
    const needsCode = withChanges || events.some(({ kind }) => kind === "confirm");
    const code = needsCode
      ? await this.codeOf(history, { ...options, withChanges })
      : new JudgedCode(unknownCodeState());
    const { state, diff } = code;
    const judgement = judge({
      file: file.path,
      taskPath: state.git ? codebase.taskPathIn(state.git.root) : path.basename(file.path),
      history,
      problems: [...problems, ...inputProblems(task, state.unmatchedInputs)],
      code: {
        fingerprint: state.fingerprint,
        tracked: state.tracked,
        worktree: codebase.worktree,
        envFiles: status.checklist ? undefined : envFilesOf(codebase.folder),
        isOfContent: (fingerprint) => code.isOfContent(fingerprint),
        hasContentOf: (fingerprint) => code.changedSince(fingerprint, histories.folder)?.length === 0,
        changedSince: (fingerprint) => code.changedSince(fingerprint, histories.folder) ?? [],
        textOf: (name) => this.mask((state.git && smallText(state.git.root, name)) ?? ""),
      },
      repository: diff?.repository ?? null,
      diffReading: diff?.diffReading ?? null,
      proofBasis: referenceOf(history.definition, diff, options.base !== undefined).basis,
      sharesChanges: !codebase.otherTasksIn(diff, history).next().done,
      hasNewTests: code.hasNewTests,
      changedTests: code.changedTests,
      editedTests: history.approval && code.editedTests,
      editedTestFiles: history.approval && code.editedTestFiles,
      presentTests: this.presentTests(history, state),
      commits: diff?.commits,
      awaitedBranch,
      unapprovedTests:
        history.approval && history.definition.requiresProof ? (code.testChanges ?? []).map(({ file }) => file) : [],
      notices: this.noticesOn(history, code, options),
      onlyRuns: options.onlyRuns,
      ownBase: options.base !== undefined,
    });
    return { judgement, code };
  }

  private presentTests({ events, definition }: TaskHistory, state: CodeState): PresentTests | undefined {
    const root = state.git?.root;
    if (!root || !events.some((event) => event.kind === "accept" && event.isOfOldRules)) return undefined;
    return {
      version: this.codebase.version(state, definition).tests,
      writtenAt: (file) => fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? Infinity,
    };
  }

  private noticesOn(history: TaskHistory, { state, diff }: JudgedCode, { base }: AssessOptions): string[] {
    const { task, status, context, commandsReadAnew } = history;
    const file = this.file.path;
    const notices = status.checklist ? [] : [...state.notices, ...(diff?.notices ?? [])];
    if (base === undefined) notices.push(...unreviewedNotice(history.unreviewed));
    if (context.hasNewerLines) notices.push(NEWER_HISTORY);
    if (commandsReadAnew.length > 0) notices.push(readAnewNotice(commandsReadAnew));
    if (status.approvalState === "changed" && isOlderCopy(history)) notices.push(OLDER_COPY);
    if (this.codebase.worktree && gitRoot(path.dirname(file))) notices.push(borrowedNotice(file));
    if (context.displacesTask) notices.push(DISPLACED);
    return [...notices, ...this.histories.openTagsBeside(task).map(openTagNotice)];
  }

  private async asEnded(history: TaskHistory, problems: Problem[], options: AssessOptions): Promise<Judged> {
    const { file, codebase } = this;
    const { ending } = history;
    if (!ending) throw new TaskError("No person is on record as having finished or cancelled this task.");
    const root = codebase.root ?? codebase.folder;
    const isMerged = Boolean(ending.elsewhere) && (await this.isMerged(history, ending, options));
    const notices = ending.elsewhere && ending.signed && !isMerged ? [FINISHED_THERE] : [];
    const input = { file: file.path, taskPath: codebase.taskPathIn(root), history, problems, notices };
    const judgement = judgeAsEnded(input, ending, root);
    if (isMerged && judgement.ended) judgement.ended = { how: judgement.ended.how, at: judgement.ended.at };
    const none = new JudgedCode(unknownCodeState());
    if (ending.signed?.tracked && !ending.elsewhere && (options.withChanges === true || !file.isArchived)) {
      const now = await this.codeOf(history, { ...options, withChanges: false });
      const { fingerprint } = ending.signed;
      const isSame = !now.state.git || now.state.fingerprint === fingerprint || now.isOfContent(fingerprint);
      const changedSinceFinish = isSame ? null : (now.changedSince(fingerprint, this.histories.folder) ?? []);
      return { judgement: { ...judgement, changedSinceFinish }, code: none };
    }
    if (ending.signed || file.isArchived) return { judgement, code: none };
    // Format 1 kept no changes with an ending. Git still has them until the code moves on.
    const present = await this.asItIs(history, problems, options);
    const { repository, changes, accepted } = present.judgement;
    const isSameCode = present.code.state.fingerprint === fingerprintAt(ending, history.events);
    return { ...present, judgement: isSameCode ? { ...judgement, repository, changes, accepted } : judgement };
  }

  /** Whether work that was finished in another worktree is here: its very code, or a commit with the record of its finish. */
  private async isMerged(history: TaskHistory, { signed }: EndOfTask, options: AssessOptions): Promise<boolean> {
    if (!signed?.tracked) return false;
    const record = history.task.completion.map(({ text }) => recordTime(text)).findLast(Boolean);
    const isOfThisWork = record !== undefined && record >= toSecond(history.approval?.at ?? "");
    if (isOfThisWork && (await this.codebase.taskTextAt("HEAD"))?.includes(record)) return true;
    return (await this.codeOf(history, { ...options, withChanges: false })).state.fingerprint === signed.fingerprint;
  }

  /** Git is asked once for each `codeVersion`, unless something else has changed that bears on the answer. */
  private async codeOf(history: TaskHistory, { codeVersion, withChanges, base }: AssessOptions): Promise<JudgedCode> {
    const { allow, forbid, inputs, testFiles, requiresProof } = history.definition;
    const key = JSON.stringify([
      this.histories.journalsOf(history.task).key,
      [allow, forbid, inputs, testFiles, requiresProof, commandsOf(history.definition)],
      history.events.filter(bearsOnCode).length,
      [codeVersion, withChanges, base, this.codebase.isTrusted()],
    ]);
    const lastFinishIn = ({ diff }: JudgedCode): number | undefined => diff && timeOfLastFinish(diff.repository);
    const { last } = this;
    if (codeVersion !== undefined && last?.key === key && last.lastFinish === lastFinishIn(last.code)) return last.code;
    const state = await this.codebase.state(history);
    const code = withChanges ? await this.withChanges(state, history, base) : new JudgedCode(state);
    // A failure of git may pass, so it is not kept.
    if (code.state.git ?? !code.state.tracked) this.last = { key, code, lastFinish: lastFinishIn(code) };
    return code;
  }

  private async withChanges(state: CodeState, history: TaskHistory, base: string | undefined): Promise<JudgedCode> {
    const { codebase } = this;
    let diff;
    try {
      diff = await codebase.diff(state, history, { from: base });
    } catch (error) {
      // Without the diff there could be findings that nobody sees, so nothing may count as proven.
      return new JudgedCode(gitFailure("give the changes", error));
    }
    if (!diff || !state.git) return new JudgedCode(state);
    const { definition } = history;
    const { approvedFiles } = referenceOf(definition, diff, base !== undefined);
    return new JudgedCode(state, diff, { definition, testFiles: codebase.testFiles(state, definition), approvedFiles });
  }
}
