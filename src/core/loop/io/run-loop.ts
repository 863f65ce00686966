import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../common/errors";
import { environment } from "../../common/io/caller";
import { LOOP_VARIABLE, projectRoot, relativePath } from "../../common/io/paths";
import type { JudgedOpinion } from "../../opinion/opinions";
import { openDisputes } from "../../opinion/disputes";
import { outcomeText } from "../../opinion/wording";
import { installLauncher, launcherCommand, launcherFile } from "../../prompt/io/launcher";
import type { ProofOptions } from "../../proof/io/proving";
import { withSecretsOf, type Mask } from "../../secrets/mask";
import type { TaskService } from "../../service";
import type { Snapshot } from "../../verdict/snapshot";
import { canHaveOpinion } from "../../verdict/verdict";
import type { AgentWork, Limits, LoopEnd } from "../events";
import type { Loop } from "../history";
import { costLeft, hasChanged, hidesCost, isCounted, nextMove, retryTime, type Move } from "../next-move";
import { roundResult, ticksOf } from "../round-result";
import { roundLine, STOP_LABELS, timeSpan } from "../wording";
import { endingOf, runTurn, type Turn, type TurnOptions } from "./agent-turn";
import type { AgentCommand } from "./agents";
import type { OpenLoop } from "./looping";

const FILES_NAMED = 20;
const MOST_OPINIONS = 2;

export interface LoopOptions {
  agent: AgentCommand;
  /** The agent that is asked for a second opinion once the work passes. */
  secondOpinion?: AgentCommand;
  limits: Limits;
  /** The folder of the CLI's bundles, from which the agent gets its `taskstate`. */
  dist: string;
  /** For the checks. The agent gets its variables and `onOutput` too. Its signal stops the loop, and may give the cause. */
  checks: ProofOptions;
  /** A line that says what the loop does now. */
  onStep(text: string): void;
}

type Ending = Pick<LoopEnd, "stopped" | "cause">;

function workOf(turn: Turn, changed: string[], ticked: number): AgentWork {
  return {
    ...endingOf(turn, changed.length + ticked > 0),
    exitCode: turn.exitCode,
    durationMs: turn.durationMs,
    usage: turn.transcript.usage,
    log: null,
    changed: changed.slice(0, FILES_NAMED),
    changedCount: changed.length,
    ticked,
    restored: null,
  };
}

/** Carries out the moves that `nextMove` gives. */
class Driver {
  private readonly startedMs = Date.now();
  private readonly opinions: JudgedOpinion[] = [];
  private readonly timeUp: AbortSignal;
  private readonly signal: AbortSignal;

  constructor(
    private readonly service: TaskService,
    private readonly loop: OpenLoop,
    private readonly options: LoopOptions,
    private readonly mask: Mask,
  ) {
    const { limits, checks } = options;
    this.timeUp = AbortSignal.timeout(Math.ceil(limits.minutes * 60_000));
    this.signal = AbortSignal.any([this.timeUp, loop.lockBroken, ...(checks.signal ? [checks.signal] : [])]);
  }

  async run(): Promise<Ending> {
    const { startedMs, signal } = this;
    let snapshot = await this.check();
    while (snapshot) {
      const { limits, rounds } = this.loop.soFar();
      const soFar = { limits, rounds, startedMs, nowMs: Date.now(), opinions: this.opinions };
      const move = nextMove(snapshot, soFar);
      const agent = this.options.secondOpinion;
      if (agent && move.kind === "stop" && this.wantsOpinion(snapshot) && costLeft(soFar) > 0) {
        snapshot = await this.askOpinion(agent, costLeft(soFar));
        continue;
      }
      if (move.kind === "stop") return { stopped: move.stopped, cause: this.causeOf(move) };
      if (signal.aborted) break;
      snapshot = move.kind === "wait" ? await this.wait(move.until) : await this.round(move, snapshot);
    }
    if (this.loop.lockBroken.aborted) return { stopped: "cancelled", cause: "It was stopped from elsewhere." };
    if (this.timeUp.aborted) return { stopped: "time", cause: null };
    return { stopped: "cancelled", cause: typeof signal.reason === "string" ? signal.reason : null };
  }

  /** Only work that a person could finish is worth one, and the same code is not looked at twice. */
  private wantsOpinion(snapshot: Snapshot): boolean {
    const hasOne = snapshot.opinions.some(({ isOfThisCode, mishap }) => isOfThisCode && !mishap);
    const mayAsk = this.opinions.length < MOST_OPINIONS && !this.opinions.at(-1)?.mishap && !this.signal.aborted;
    return mayAsk && !hasOne && snapshot.finishable && canHaveOpinion(snapshot) && openDisputes(snapshot).length === 0;
  }

  private async askOpinion(agent: AgentCommand, costLeft: number): Promise<Snapshot | undefined> {
    const { service, signal, options } = this;
    const onStep = (text: string): void => options.onStep(text);
    const checks = { ...options.checks, signal };
    await service.opinions.ask(agent, { minutes: options.limits.roundMinutes, costLeft, checks, onStep });
    const snapshot = await service.snapshot();
    const opinion = snapshot.opinions.at(-1);
    if (!opinion) return undefined;
    this.opinions.push(opinion);
    onStep(outcomeText(opinion));
    return signal.aborted ? undefined : snapshot;
  }

  private causeOf({ stopped }: Extract<Move, { kind: "stop" }>): string | null {
    const { rounds } = this.loop.soFar();
    const retry = stopped === "time" ? retryTime(rounds) : undefined;
    if (retry)
      return `It hit a rate limit, and the wait of ${timeSpan(retry - Date.now())} would end after the time limit.`;
    if (stopped === "cost" && rounds.some(hidesCost)) return "A round reported no cost, so the budget cannot be kept.";
    const opinion = this.opinions.at(-1);
    if (opinion?.mishap) return `${STOP_LABELS[stopped]} ${outcomeText(opinion)}`;
    const { ifIdle } = this.options.agent;
    if (stopped === "no_change" && ifIdle && !rounds.some(hasChanged)) return `${STOP_LABELS.no_change} ${ifIdle}`;
    const work = rounds.at(-1)?.work;
    return stopped === "agent_failed" && work?.outcome === "not_started" ? "It could not start." : null;
  }

  /** Runs every check, whatever the agent has run. Resolves to undefined if the loop was stopped meanwhile. */
  private async check(): Promise<Snapshot | undefined> {
    const { service, signal } = this;
    const commands = signal.aborted ? [] : service.checks.commandsFor();
    if (commands.length > 0) await service.proving.run(commands, { ...this.options.checks, signal });
    return signal.aborted ? undefined : service.snapshot();
  }

  private async wait(until: number): Promise<Snapshot | undefined> {
    this.options.onStep(`Waiting ${timeSpan(until - Date.now())} for the rate limit to end`);
    await sleep(until - Date.now() + 1, undefined, { signal: this.signal }).catch(() => undefined);
    return this.signal.aborted ? undefined : this.service.snapshot();
  }

  private async round(move: Extract<Move, { kind: "round" }>, before: Snapshot): Promise<Snapshot | undefined> {
    const { service, loop, options, signal, mask } = this;
    const { number, findingsGiven, timeoutMs, costLeft } = move;
    const round = { kind: "round", number, findingsGiven, work: null, result: null } as const;
    const aftermath = await loop.beforeTurn();
    loop.record(round);
    options.onStep(`Round ${number} of ${options.limits.rounds}`);
    const { env } = options.checks;
    const onOutput = (text: string): void => options.checks.onOutput?.(text);
    const turn = await takeTurn(service, before, options.agent, { timeoutMs, costLeft, signal, env, mask, onOutput });

    const changed = await aftermath.changedFiles();
    let ticked = 0;
    let restored: AgentWork["restored"] = null;
    let work: AgentWork;
    try {
      const repair = await aftermath.repair();
      ticked = Math.max(0, ticksOf(service.task()) - ticksOf(before.task));
      if (repair) restored = { copy: repair.copy ? relativePath(path.dirname(service.file), repair.copy) : null };
    } finally {
      // The turn is recorded even if the task could not be put back.
      const { log } = turn.transcript;
      work = { ...workOf(turn, changed, ticked), log: log ? loop.saveLog(log) : null, restored };
      loop.record({ ...round, work });
    }

    const hasRun = work.outcome !== "not_started" && isCounted({ work });
    if (!hasRun) return service.snapshot();
    const after = await this.check();
    const result = after ? roundResult(before, after) : null;
    if (result) loop.record({ ...round, work, result });
    options.onStep(roundLine({ number, work, result }));
    return after;
  }
}

/** Runs an agent, round after round, until the judge or a limit says stop. */
export async function runLoop(service: TaskService, options: LoopOptions): Promise<Loop> {
  const { agent, limits } = options;
  const mask = withSecretsOf(options.checks.env, service.mask);
  installLauncher(options.dist);
  const loop = await service.looping.begin({ agent: agent.name, command: mask(agent.command), limits });
  try {
    const ending = await new Driver(service, loop, options, mask)
      .run()
      .catch((error: unknown): Ending => ({ stopped: "needs_person", cause: mask(messageOf(error)) }));
    loop.record({ kind: "loop_end", ...ending });
    return loop.soFar();
  } finally {
    loop.close();
  }
}

/** A turn in the project, on the restart prompt. */
function takeTurn(service: TaskService, snapshot: Snapshot, agent: AgentCommand, options: TurnOptions): Promise<Turn> {
  const cwd = projectRoot(service.folder);
  const command = agent.keepsPath ? "taskstate" : launcherCommand();
  const prompt = service.promptFrom(snapshot, cwd, { command, isInLoop: true, mayRun: agent.mayRun });
  const searchPath = [path.dirname(launcherFile()), options.env?.PATH ?? environment().PATH].join(path.delimiter);
  const env = { ...options.env, PATH: searchPath, [LOOP_VARIABLE]: service.file };
  return runTurn(agent, { cwd, env, prompt }, options);
}
