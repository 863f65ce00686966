import type { Codebase } from "../../code/io/codebase";
import { messageOf, TaskError } from "../../common/errors";
import { listed } from "../../common/text";
import type { FileChange } from "../../findings/change";
import type { Histories } from "../../history/io/histories";
import type { AgentWork } from "../../loop/events";
import { endingOf, type Turn } from "../../loop/io/agent-turn";
import type { AgentCommand } from "../../loop/io/agents";
import { doubtText } from "../../proof/doubts";
import { InDoubt, Interrupted } from "../../proof/io/extra-runs";
import type { ProofOptions, Proving } from "../../proof/io/proving";
import { withSecretsOf, type Mask } from "../../secrets/mask";
import type { Task } from "../../task/model";
import type { Assessor } from "../../verdict/io/assess";
import { canHaveOpinion } from "../../verdict/verdict";
import { neededAmong, onlyAdds } from "../added-tests";
import type { Opinion, Settlement } from "../events";
import { unsettledIn } from "../opinions";
import { opinionRequest } from "../request";
import { turnInCopy } from "./agent-in-copy";
import { noOpinion, passesNow, tryTests, type Outcome } from "./trial";

export interface OpinionOptions {
  minutes: number;
  costLeft?: number;
  /** The agent gets their variables, their signal and `onOutput` too. */
  checks: ProofOptions;
  onStep(text: string): void;
}

/** Time for our own runs, after the agent's. */
const LAST_STEPS_MS = 60 * 60_000;

const STOPPED = "It was stopped.";

const MISHAPS: Record<Exclude<AgentWork["outcome"], "finished">, string> = {
  not_started: "The agent could not start.",
  failed: "The agent failed.",
  timed_out: "The agent ran out of time.",
  rate_limited: "The agent hit a rate limit.",
  stopped: STOPPED,
};

function mishapOf(turn: Turn, hasChanged: boolean): string | undefined {
  const { outcome, lastWords } = endingOf(turn, hasChanged);
  if (outcome === "finished") return undefined;
  const isExplained = lastWords && outcome !== "stopped" && outcome !== "timed_out";
  return `${MISHAPS[outcome]}${isExplained ? ` It said: ${lastWords}` : ""}`;
}

const namesOf = (changes: FileChange[]): string => listed(changes.map(({ file }) => file));

function whyNotTried(tests: FileChange[], others: FileChange[]): string | undefined {
  if (tests.length === 0) return others.length > 0 ? "It added no test that could be kept." : undefined;
  const needed = neededAmong(others, tests);
  return needed.length > 0 ? `Its test needs ${listed(needed)}, which could not be kept with it.` : undefined;
}

/** Having a second agent look for a test that fails. Only a person starts that. */
export class SecondOpinions {
  constructor(
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly assessor: Assessor,
    private readonly proving: Proving,
    private readonly mask: Mask,
  ) {}

  /** The request, also for pasting into a chat. It throws if the work is not ready for one. */
  async request(): Promise<string> {
    return this.mask(opinionRequest((await this.subject()).request));
  }

  /** Whatever comes of it is recorded. */
  async ask(agent: AgentCommand, options: OpinionOptions): Promise<void> {
    const { task, project, request, fingerprint, head, testFiles } = await this.subject();
    const { checks, minutes, costLeft = Infinity } = options;
    const { env, signal = new AbortController().signal } = checks;
    const mask = withSecretsOf(env, this.mask);
    const journals = this.histories.journalsOf(task);
    const timeoutMs = minutes * 60_000;
    const mark = journals.running.start(Date.now() + timeoutMs + LAST_STEPS_MS);
    try {
      options.onStep(`${agent.name} is looking for a test that fails`);
      const onOutput = (text: string): void => checks.onOutput?.(text);
      const prompt = mask(opinionRequest({ ...request, mayRun: agent.mayRun }));
      const { turn, edits } = await turnInCopy(project, agent, prompt, {
        timeoutMs,
        costLeft,
        signal,
        env,
        mask,
        onOutput,
      });
      const tests = edits.filter(
        (change) => testFiles.roleOf(change.file) === "test" && testFiles.isToTest(change) && onlyAdds(change),
      );
      const others = edits.filter((change) => !tests.includes(change));
      const mishap = mishapOf(turn, edits.length > 0) ?? whyNotTried(tests, others);
      if (!mishap && tests.length > 0) options.onStep("Running the checks with its test");
      const { log, usage } = turn.transcript;
      journals.record<Opinion>(task, {
        kind: "opinion",
        agent: agent.name,
        worktree: this.codebase.worktree,
        fingerprint,
        head,
        durationMs: turn.durationMs,
        usage,
        log: log ? this.histories.folder.saveAgentLog(log) : null,
        ...(mishap ? noOpinion(mishap) : await this.outcomeOf(task, tests, fingerprint, checks)),
        remark: others.length > 0 ? `Its changes to ${namesOf(others)} are no added tests, and were left out.` : null,
      });
    } finally {
      mark.remove();
    }
  }

  /** After the checks have passed: closes each dispute whose test now passes too. */
  async settle(task: Task, options: ProofOptions): Promise<void> {
    const history = this.histories.of(task);
    const { worktree } = this.codebase;
    const open = unsettledIn(history.events, worktree);
    if (open.length === 0) return;
    await this.proving
      .withExtraRuns(task, options, async ({ runs, fingerprint }) => {
        for (const { order, dispute } of open.filter((opinion) => opinion.fingerprint !== fingerprint))
          if (await passesNow(runs, history, dispute))
            this.histories.journalsOf(task).record<Settlement>(task, { kind: "settlement", opinion: order, worktree });
      })
      .catch((error: unknown) => options.onWarning?.(`The disputed test was not run. ${causeOf(error, options)}`));
  }

  private async outcomeOf(task: Task, tests: FileChange[], seen: string, options: ProofOptions): Promise<Outcome> {
    if (tests.length === 0) return { dispute: null, mishap: null };
    return this.proving
      .withExtraRuns(task, options, (lent) => {
        if (lent.fingerprint !== seen) throw new Interrupted();
        return tryTests(lent, this.histories.of(task), tests, withSecretsOf(options.env, this.mask));
      })
      .catch((error: unknown) => noOpinion(this.mask(causeOf(error, options))));
  }

  private async subject() {
    const { codebase } = this;
    if (!codebase.isTrusted()) throw new TaskError("An agent does not run in Restricted Mode.", "needs_person");
    const { snapshot, code } = await this.assessor.assess({ withChanges: true });
    const { task, definition, repository } = snapshot;
    const { git, fingerprint } = code.state;
    const testFiles = codebase.testFiles(code.state, definition);
    if (!canHaveOpinion(snapshot) || !git || !testFiles || !code.diff || !repository?.base)
      throw new TaskError(
        "A second opinion needs an approved, open task in a git repository, with changes whose checks all pass.",
        "work_open",
      );
    const { base, head } = repository;
    const isTest = ({ file }: FileChange): number => Number(testFiles.roleOf(file) === "test");
    const changes = code.diff.changes.toSorted((a, b) => isTest(a) - isTest(b));
    const project = { ...git, base, taskPath: codebase.taskPathIn(git.root) };
    const request = { definition, changes, base, folder: codebase.folderIn(git.root) };
    return { task, project, request, fingerprint, head, testFiles };
  }
}

function causeOf(error: unknown, { signal }: ProofOptions): string {
  if (error instanceof InDoubt)
    return `It is not known how its test does, since ${doubtText(error.doubt, error.detail)}`;
  if (!(error instanceof Interrupted)) return messageOf(error);
  return signal?.aborted ? STOPPED : "The code was edited meanwhile.";
}
