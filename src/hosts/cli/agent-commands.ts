import { createRequire } from "node:module";
import { Argument, Option, type Command } from "commander";
import {
  gitProblem,
  gitRoot,
  installLauncher,
  launcherProblem,
  projectRoot,
  stateHome,
  TaskService,
  toSecond,
  workingFolder,
} from "../../core";
import { applyPlan, planConnect, planDisconnect, planText } from "../connect/connect";
import { ADVICE, connections } from "../connect/status";
import { hooksAreOff, taskOfLoop } from "../hooks/conversation/conversation";
import { AGENTS, PROTOCOLS, type Agent } from "../hooks/protocols";
import type * as Server from "../mcp/server";
import { consent } from "./ask";
import { addLoopCommand } from "./loop";
import { fileOption, shownPath, taskInUse, timeoutOption } from "./options";
import { addSecondOpinionCommand } from "./second-opinion";
import { paint, printJson, say, write } from "./terminal";

const agentArgument = (): Argument => new Argument("<agent>").choices(AGENTS);

async function doctor({ json }: { json?: boolean }, command: Command): Promise<void> {
  const file = await taskInUse(command);
  const service = file ? new TaskService(file) : undefined;
  const reading = service?.read();
  const status = reading && !reading.error ? service?.history().status : undefined;
  const approvalState = status?.ended ? "ended" : (status?.approvalState ?? "unreadable");
  const agents = connections(projectRoot(workingFolder()));
  const ofLauncher = agents.length > 0 ? await launcherProblem() : undefined;
  if (ofLauncher) for (const { problems } of agents) problems.unshift(ofLauncher);
  const root = gitRoot(workingFolder());
  const inGit = root !== undefined;
  const ofGit = root && (await gitProblem(root));
  if (json)
    return printJson({
      version: 1,
      file: file ? shownPath(file) : null,
      contract: file ? approvalState : null,
      git: inGit,
      gitProblem: ofGit ?? null,
      home: stateHome(),
      hooksOff: hooksAreOff(),
      agents,
    });
  say(`Task: ${file ? `${shownPath(file)} (${approvalState})` : "none, so the hooks say nothing"}`);
  if (ofGit) say(`Git: cannot read this repository, so no pass counts. ${ofGit}`);
  else say(`Git: ${inGit ? "a repository" : "no repository, so changes are not reviewed"}`);
  say(`Decisions: ${stateHome()}`);
  if (hooksAreOff()) say("TASKSTATE_HOOKS is off, so the hooks leave an agent that is started from here alone.");
  if (agents.length === 0) say(`\nNo agent is connected. Run "taskstate connect" with one of: ${AGENTS.join(", ")}.`);
  for (const { name, hooks, problems, advice } of agents) {
    write(`\n${paint("bold", name)}: connected`);
    for (const { event, firedAt } of hooks)
      say(`  ${event}: ${firedAt ? `last fired ${toSecond(firedAt)}` : "never fired"}`);
    for (const problem of problems) write(paint("red", `  ${problem}`));
    if (hooks.every(({ firedAt }) => !firedAt)) say(`  ${advice}`);
  }
}

export function addAgentCommands(program: Command): void {
  program.commandsGroup("Agents:");
  addLoopCommand(program);
  addSecondOpinionCommand(program);
  for (const [name, description, plan] of [
    ["connect", "add the hooks, the MCP server and a pointer to an agent's project files", planConnect],
    ["disconnect", "take out what connect added", planDisconnect],
  ] as const) {
    program
      .command(name)
      .description(description)
      .addArgument(agentArgument())
      .option("-y, --yes", "do not ask")
      .action(async (agent: Agent, options: { yes?: boolean }) => {
        const root = projectRoot(workingFolder());
        const rewrites = plan(agent, root);
        if (rewrites.length > 0) {
          say(planText(rewrites));
          await consent(`Write these changes in ${root}?`, options);
        }
        if (name === "connect") installLauncher(__dirname);
        await applyPlan(agent, root, rewrites);
        const already = rewrites.length > 0 ? "" : " already";
        const advice = name === "connect" ? ` ${ADVICE[agent]}` : "";
        say(`${PROTOCOLS[agent].name} is ${name}ed${already}.${advice}`);
      });
  }

  program
    .command("doctor")
    .description("show what is connected, and when each hook last fired")
    .option("--json", "print JSON")
    .action(doctor);

  program
    .command("mcp")
    .description("serve the task to an agent over stdio")
    .addOption(timeoutOption())
    .addOption(new Option("--picked <path>", "the task that the editor shows").hideHelp())
    .action(async ({ timeout, picked }: { timeout: number; picked?: string }, command: Command) => {
      // A bundle of its own, since the SDK takes longer to load than most commands take to run.
      const { serveMcp } = createRequire(__filename)("./cli-mcp.js") as typeof Server;
      await serveMcp(workingFolder(), {
        file: fileOption(command) ?? taskOfLoop(workingFolder()),
        picked,
        timeoutSeconds: timeout,
      });
    });

  // Listed for --help. It is answered before any option is parsed.
  program
    .command("hook")
    .description("answer an agent's hook, given its JSON on standard input; always exits 0")
    .addArgument(agentArgument());
}
