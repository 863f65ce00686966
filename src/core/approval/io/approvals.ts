import type { CodeState } from "../../code/code-state";
import { findBase } from "../../code/io/base";
import type { Codebase, Diff } from "../../code/io/codebase";
import { settingsOf } from "../../code/io/git";
import { ignoreRules, localExcludes } from "../../code/io/ignored-files";
import { commitsSinceTaskBegan, type UnreviewedCommit } from "../../code/io/task-start";
import { TaskError } from "../../common/errors";
import { acceptedIn } from "../../findings/accepted";
import type { FileChange, Found } from "../../findings/change";
import type { Histories } from "../../history/io/histories";
import type { TaskHistory } from "../../history/task-history";
import { proofWarnings } from "../../proof/wording";
import type { Mask } from "../../secrets/mask";
import { creationOf } from "../../task/io/creation";
import type { TaskFile } from "../../task/io/task-file";
import { identityOf } from "../../task/model";
import { readTask } from "../../task/read";
import { reasonText } from "../../verdict/reasons";
import { checkWarnings, hiddenFilesWarning, unreviewedCommits } from "../../verdict/wording";
import { commandsOf, definitionDigest, definitionOf, type Definition, type Difference } from "../definition";
import { newApproval } from "../own-edit";

/** The tests that an approval would keep in place of the earlier ones. */
export interface TestsToApprove {
  changes: FileChange[];
  /** The findings about those changes, which that approval accepts. */
  findings: Found[];
}

/** A definition as it was put before a person. */
export interface Proposal {
  identity: string;
  definition: Definition;
  /** How it differs from the approved one, if there is one. */
  differences: Difference[];
  /** What the person should know before they rely on it. */
  warnings: string[];
  /** Which files count as tests. Null with no command, or outside git. */
  testFiles: { whole: string[]; partly: string[] } | null;
  testsToApprove: TestsToApprove | null;
}

const UNREVIEWED_KEPT = 200;

const CHANGED_ON_SHOW = "changed while you were reading it, so nothing was approved. Review it again.";

/** Putting a definition before a person, and storing their yes. Hosts never offer this to agents. */
export class Approvals {
  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly mask: Mask,
  ) {}

  /** The first approval pins the tests. A later one does so only with `pinTests`. */
  async proposal({ pinTests = false } = {}): Promise<Proposal> {
    const { codebase } = this;
    const { task, problems } = this.file.require();
    const definition = definitionOf(task);
    const history = this.histories.of(task);
    if (pinTests && history.commandsReadAnew.length > 0)
      throw new TaskError("Approve the task first, then its tests.", "needs_person");
    const state = await codebase.state(history, definition);
    if (pinTests && !state.git)
      throw new TaskError(
        "This folder is not a git repository, so its tests cannot be approved. Approve the task without them.",
      );
    const startsProof = definition.requiresProof && commandsOf(definition).length > 0 && !history.approval;
    const diff = pinTests || startsProof ? await codebase.diff(state, history, { definition }) : undefined;
    const changedCode = diff && startsProof ? this.changedCode(state, definition, diff) : [];
    return {
      identity: identityOf(task),
      definition,
      differences: history.status.differences,
      warnings: [
        ...checkWarnings(problems),
        ...proofWarnings(changedCode),
        ...(await this.warningsAboutBase(history, state)),
        ...(pinTests ? [] : hiddenFilesWarning(state.git?.tree.unignored ?? [])),
      ],
      testFiles: commandsOf(definition).length > 0 ? (codebase.testFiles(state, definition)?.list() ?? null) : null,
      testsToApprove: diff && pinTests ? this.testsToApproveIn(history, state, diff) : null,
    };
  }

  /** Stores exactly what was shown, or nothing. Only `ci`, on its own copy of a task, has other `terms`. */
  async approve(
    { identity, definition, testsToApprove }: Pick<Proposal, "identity" | "definition" | "testsToApprove">,
    terms?: Definition,
  ): Promise<void> {
    const { codebase } = this;
    if (!codebase.isTrusted())
      throw new TaskError("A task cannot be approved in Restricted Mode. Trust this folder first.", "needs_person");
    const reading = this.file.require();
    const { task } = reading;
    if (identityOf(task) !== identity || definitionDigest(definitionOf(task)) !== definitionDigest(definition))
      throw new TaskError(`The task ${CHANGED_ON_SHOW}`, "needs_person");
    const history = this.histories.of(task);
    const state = await codebase.state(history, definition);
    const isFirst = !history.approval;
    const diff = isFirst || testsToApprove ? await codebase.diff(state, history, { definition }) : undefined;
    const idsOf = ({ changes }: TestsToApprove): string => changes.map(({ id }) => id).join();
    if (testsToApprove && (!diff || idsOf(this.testsToApproveIn(history, state, diff)) !== idsOf(testsToApprove)))
      throw new TaskError(`A test ${CHANGED_ON_SHOW}`, "needs_person");

    const atStart = isFirst ? diff : undefined;
    const version = codebase.version(state, definition);
    const commits = atStart ? await this.commitsBehind(history, state, atStart.repository.base) : [];
    const unreviewed = [...new Set(commits.flatMap(({ files }) => files))].sort().slice(0, UNREVIEWED_KEPT);
    const journals = this.histories.journalsOf(task);
    journals.recordNotes(task, null);
    journals.decide(task, {
      ...newApproval(reading, state, version, atStart?.diffReading),
      ...(terms && { contract: terms, source: "" }),
      tests: diff ? version.tests : null,
      pinned: (diff && codebase.testFiles(state, definition)?.keep(diff.repository.base, diff.changes)) ?? null,
      earlierWork: atStart?.othersWork ?? [],
      excludes:
        (testsToApprove && history.approval?.excludes) ??
        (state.git && (await localExcludes(state.git.root, await settingsOf(state.git.root)))),
      ignoreRules:
        (testsToApprove && history.approval?.ignoreRules) ?? (state.git && ignoreRules(state.git.root, state.git.tree)),
      unreviewed: unreviewed.length > 0 ? unreviewed : undefined,
    });
    for (const { id, file, message } of testsToApprove?.findings ?? [])
      journals.decide(task, { kind: "accept", finding: id, message: this.mask(`${file}: ${message}`) });
  }

  private changedCode(state: CodeState, definition: Definition, { changes }: Diff): string[] {
    const testFiles = this.codebase.testFiles(state, definition);
    return changes.map(({ file }) => file).filter((file) => testFiles?.roleOf(file) !== "test");
  }

  private testsToApproveIn(history: TaskHistory, state: CodeState, diff: Diff): TestsToApprove {
    const testFiles = this.codebase.testFiles(state, definitionOf(history.task));
    const isAccepted = acceptedIn(history, undefined);
    const changes = testFiles?.changesSince(diff.approvedFiles, diff.changes) ?? [];
    const files = new Set(changes.map(({ file }) => file));
    const findings = diff.diffReading.findings.filter(
      (finding) => finding.kind === "weakened_test" && files.has(finding.file) && !isAccepted(finding),
    );
    return { changes, findings };
  }

  /** On the default branch the first approval sets the base, so work that was committed before it is never reviewed. */
  private async warningsAboutBase(history: TaskHistory, state: CodeState): Promise<string[]> {
    const { git } = state;
    if (!git || history.approval || history.chosenBase) return [];
    const base = await findBase(git.root, git.tree, history, this.codebase.taskPathIn(git.root));
    if (base.tooShort) return [reasonText({ code: "short_history" })];
    return unreviewedCommits(await this.commitsBehind(history, state, base.commit));
  }

  private async commitsBehind(
    { task, events }: TaskHistory,
    { git }: CodeState,
    commit: string | null,
  ): Promise<UnreviewedCommit[]> {
    if (!git) return [];
    const taskPath = this.codebase.taskPathIn(git.root);
    const isThisTask = (text: string): boolean => identityOf(readTask(text).task) === identityOf(task);
    const firstEvent = events.find(({ at }) => at)?.at;
    const knownAt = creationOf(this.file.path, task) ?? (firstEvent ? new Date(firstEvent) : undefined);
    return commitsSinceTaskBegan(git.root, taskPath, { commit }, isThisTask, knownAt);
  }
}
