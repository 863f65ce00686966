import { planOf } from "../../judge/attempts/notes";
import { contractDigest, contractOf, type Contract, type Difference } from "../../judge/contract";
import { isApproval } from "../../judge/events";
import { reasonText } from "../../present/reasons";
import { checkWarnings, unreviewedCommits } from "../../present/wording";
import { TaskError } from "../../task/errors";
import { identityOf, type Task } from "../../task/model";
import { readTask } from "../../task/read";
import { findBase } from "../code/base";
import type { Codebase } from "../code/codebase";
import { commitsSinceTaskBegan } from "../code/task-start";
import { creationOf } from "../files/creation";
import type { TaskFile } from "../files/task-file";
import type { Stores } from "../store/stores";

/** A contract as it was put before a person. */
export interface Proposal {
  identity: string;
  contract: Contract;
  /** How it differs from the approved one, if there is one. */
  differences: Difference[];
  /** What the person should know before they rely on it. */
  warnings: string[];
}

/** Putting a contract before a person, and storing their yes. Hosts never offer this to agents. */
export class Approvals {
  constructor(
    private readonly file: TaskFile,
    private readonly stores: Stores,
    private readonly codebase: Codebase,
  ) {}

  async proposal(): Promise<Proposal> {
    const { task, problems } = this.file.require();
    const { differences } = this.stores.contractStatus(task);
    const warnings = [...checkWarnings(problems), ...(await this.warningsAboutBase(task))];
    return { identity: identityOf(task), contract: contractOf(task), differences, warnings };
  }

  /** Stores exactly what was shown, or nothing. */
  async approve({ identity, contract }: Proposal): Promise<void> {
    const { codebase } = this;
    if (!codebase.isTrusted()) throw new TaskError("A contract cannot be approved in Restricted Mode.", "needs_person");
    const { task, text } = this.file.require();
    if (identityOf(task) !== identity || contractDigest(contractOf(task)) !== contractDigest(contract)) {
      throw new TaskError(
        "The contract changed while it was on show, so it was not approved. Review it again.",
        "needs_person",
      );
    }
    const store = this.stores.of(task);
    const state = await codebase.state(contract, store.events());
    const isFirst = !store.decisions().some(isApproval);
    const diff = isFirst ? await codebase.diff(state, contract, store.decisions()) : undefined;
    const { files = [], findings = [], hunks = [] } = diff?.drift ?? {};
    store.recordNotes(task, null);
    store.decide(task, {
      kind: "approve",
      contract,
      source: text,
      head: state.git?.tree.head ?? null,
      fingerprint: state.fingerprint,
      program: codebase.version(state, contract).program,
      preexisting: [...files, ...findings, ...hunks].map(({ id }) => id),
      plan: planOf(task),
      attemptsWritten: task.failedAttempts.length,
      pinned: codebase.pin(state, contract, diff),
    });
  }

  /** On the default branch the first approval sets the base, so work that was committed before it is never reviewed. */
  private async warningsAboutBase(task: Task): Promise<string[]> {
    const { codebase } = this;
    const store = this.stores.of(task);
    if (store.decisions().some((decision) => isApproval(decision) || decision.kind === "base")) return [];
    const { git } = await codebase.state(contractOf(task), store.events());
    if (!git) return [];
    const taskPath = codebase.taskPathIn(git.root);
    const base = await findBase(git.root, git.tree, [], taskPath);
    if (base.tooShort) return [reasonText({ code: "short_history" })];
    const isThisTask = (text: string): boolean => identityOf(readTask(text).task) === identityOf(task);
    const firstEvent = store.events().find(({ at }) => at)?.at;
    const knownAt = creationOf(this.file.path, task) ?? (firstEvent ? new Date(firstEvent) : undefined);
    return unreviewedCommits(await commitsSinceTaskBegan(git.root, taskPath, base, isThisTask, knownAt));
  }
}
