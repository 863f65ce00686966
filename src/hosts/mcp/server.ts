import path from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod/mini";
import { version } from "../../../package.json";
import {
  EXTRA_RUN_LABELS,
  HANDED_BACK,
  itemIn,
  messageOf,
  projectRoot,
  ProjectSecrets,
  projectTasks,
  relativePath,
  reportForAgent,
  summarise,
  TaskError,
  TaskService,
  tasksOfMainCheckout,
  type ExtraRun,
} from "../../core";
import { ServerCallers, type CallTarget } from "../hooks/conversation/callers";
import { limitMessages } from "./message-limit";
import { release, take } from "./take";

/** Clients give up on a silent call, so a long check reports this often. */
const HEARTBEAT_MS = 10_000;

const described = <T extends z.ZodMiniType>(schema: T, description: string): T => schema.check(z.describe(description));
const itemNumber = z.number().check(z.gte(1), z.multipleOf(1));

export interface ServerOptions {
  /** The task of every call. */
  file?: string;
  /** The task of a conversation that has none of its own. */
  picked?: string;
  timeoutSeconds: number;
}

const textReply = (text: string) => ({ content: [{ type: "text" as const, text }] });

/** Serves the task over stdio. No tool makes a person's decision or touches the definition. */
export async function serveMcp(home: string, { file: given, picked, timeoutSeconds }: ServerOptions): Promise<void> {
  const server = new McpServer({ name: "taskstate", version });
  const callers = new ServerCallers(home, picked);
  const replyOnTarget = async (tool: string, meta: unknown, act: (target: CallTarget) => Promise<string>) => {
    try {
      const target = await callers.targetOf(tool, meta);
      return textReply(new ProjectSecrets([target.folder]).mask(await act({ ...target, file: given ?? target.file })));
    } catch (error) {
      return { ...textReply(messageOf(error)), isError: true };
    }
  };
  /** Acts on the task of the conversation that calls. `folder` is the one that it works in. */
  const replyOnTask = (tool: string, meta: unknown, act: (service: TaskService, folder: string) => Promise<string>) =>
    replyOnTarget(tool, meta, async (target) => {
      const { file, folder } = target;
      if (!file)
        throw new TaskError(
          "There is no task file here, or none was picked. Ask the user, or take one with task_take.",
        );
      const service = new TaskService(file, { from: folder });
      const text = await act(service, folder);
      if (given || service.holder || !(await callers.differsFromPick(target))) return text;
      return `${text}\nThis was for ${relativePath(folder, file)}, which this conversation keeps. For another task, the user starts a new conversation.`;
    });
  const readOnly = { readOnlyHint: true };
  const onlyAdds = { destructiveHint: false, openWorldHint: false };

  server.registerTool(
    "task_read",
    {
      description:
        "Read the task: goal, constraints, open criteria and steps, changes, failed attempts not to retry, and the next step. Call it first, and after compaction.",
      inputSchema: {
        criterion: z.optional(
          described(itemNumber, "Read only this criterion, with all its details, to work on it alone."),
        ),
        step: z.optional(described(itemNumber, "The same for a step.")),
      },
      annotations: readOnly,
    },
    (numbers, { _meta }) =>
      replyOnTask("task_read", _meta, (service, folder) => service.prompt(folder, { hasTools: true }, itemIn(numbers))),
  );

  server.registerTool(
    "task_run",
    {
      description:
        "Run the approved checks, record the results and prove them. Only this makes a pass count. Use it for work that you believe in: a failure counts as an attempt.",
      inputSchema: {
        criteria: z.optional(described(z.array(itemNumber), "Criterion numbers. Omit to run everything.")),
      },
    },
    ({ criteria }, { signal, sendNotification, _meta }) =>
      replyOnTask("task_run", _meta, async (service, folder) => {
        const commands = service.checks.commandsFor(criteria);
        let progress = 0;
        let message = "";
        const progressToken = _meta?.progressToken;
        const report = (): void => {
          if (progressToken !== undefined)
            sendNotification({
              method: "notifications/progress",
              params: { progressToken, progress: ++progress, message },
            }).catch(() => undefined);
        };
        const onStart = (label: string, queue: string[]): void => {
          message = `${commands.length - queue.length + 1} of ${commands.length}: ${label}`;
          report();
        };
        const onExtraStart = (purpose: ExtraRun["purpose"], command: string): void => {
          message = service.mask(`${EXTRA_RUN_LABELS[purpose]}: ${command}`);
          report();
        };
        const warnings: string[] = [];
        const heartbeat = setInterval(report, HEARTBEAT_MS);
        try {
          const runs = await service.proving.run(commands, {
            signal,
            timeoutSeconds,
            onStart,
            onExtraStart,
            onWarning: (text) => warnings.push(text),
          });
          const evidenceHome = relativePath(folder, path.dirname(service.home));
          const snapshot = await service.snapshot({ ofPresentCode: true });
          return [...warnings, reportForAgent(runs, snapshot, evidenceHome)].join("\n\n");
        } finally {
          clearInterval(heartbeat);
        }
      }),
  );

  server.registerTool(
    "task_claim",
    {
      description:
        "Tick a criterion as met or a step as done, or untick it. A tick is not proof: a check or a person has to back it.",
      inputSchema: {
        criterion: z.optional(itemNumber),
        step: z.optional(described(itemNumber, "A step's number, in place of criterion.")),
        tests: z.optional(
          described(z.array(z.string()), "Parts of the names of this criterion's own tests, with * for anything."),
        ),
        met: z.optional(described(z.boolean(), "False takes the tick back.")),
      },
      annotations: onlyAdds,
    },
    ({ met = true, tests = [], ...numbers }, { _meta }) =>
      replyOnTask("task_claim", _meta, async (service) => {
        const item = itemIn(numbers);
        if (!item) throw new TaskError("Give the number of a criterion or of a step.");
        if (tests.length > 0) await service.progress.nameTests(item, tests);
        await service.progress.tick(item, met);
        const kind = item.field === "steps" ? "Step" : "Criterion";
        const done = `${kind} ${item.number} is ${met ? "ticked" : "unticked"}.`;
        return tests.length > 0 ? `${done} Its tests are named, and task_run proves it.` : done;
      }),
  );

  server.registerTool(
    "task_attempt",
    {
      description: "Record a fix that failed, so that nobody tries it again. The last failing run is linked to it.",
      inputSchema: {
        change: described(z.string(), "What you tried."),
        result: z.optional(described(z.string(), "What came of it.")),
      },
      annotations: onlyAdds,
    },
    ({ change, result }, { _meta }) =>
      replyOnTask("task_attempt", _meta, (service) =>
        service.progress.recordAttempt(change, result).then(() => "Recorded."),
      ),
  );

  server.registerTool(
    "task_note",
    {
      description:
        "Leave a note for the next agent and the reviewer, update the status or the next step, or stop to ask the user.",
      inputSchema: {
        text: z.optional(described(z.string(), "What you learned or decided, and why.")),
        status: z.optional(z.string()),
        next: z.optional(described(z.string(), "The one next step.")),
        handBack: z.optional(described(z.string(), "Your question, or why only a person can go on.")),
      },
      annotations: onlyAdds,
    },
    (note, { _meta }) =>
      replyOnTask("task_note", _meta, async (service, folder) => {
        const copy = await service.progress.note(note);
        const kept = copy ? ` What it replaced is in ${relativePath(folder, copy)}` : "";
        return `${note.handBack ? HANDED_BACK : "Noted."}${kept}`;
      }),
  );

  server.registerTool(
    "task_list",
    { description: "List the project's tasks. The other tools act on the one marked *.", annotations: readOnly },
    ({ _meta }) =>
      replyOnTarget("task_list", _meta, async ({ file: inUse, folder }) => {
        const files = [...new Set([...(await projectTasks(folder, inUse)), ...(await tasksOfMainCheckout(folder))])];
        const { tasks } = await summarise(
          files,
          [projectRoot(folder)],
          (file) => new TaskService(file, { from: folder }),
        );
        const lines = tasks.map(({ file, title, label, heldBy, waitsOn, problems }) =>
          [
            `${file === path.resolve(inUse ?? "") ? "*" : "-"} ${relativePath(folder, file)}: ${title} (${label})`,
            heldBy && `held by ${heldBy}`,
            waitsOn.length > 0 && `waits on ${waitsOn.join(", ")}`,
            ...problems,
          ]
            .filter(Boolean)
            .join("; "),
        );
        return lines.join("\n") || "There is no task here.";
      }),
  );

  server.registerTool(
    "task_take",
    {
      description:
        "Lock a task so that no other agent takes it, and read it. The other tools then act on that task. Use it when asked to pick up work.",
      inputSchema: {
        as: described(z.string(), "Your name. Each agent needs its own."),
        task: z.optional(described(z.string(), "Its id or file. Omit for the most urgent one that is free.")),
        release: z.optional(described(z.boolean(), "True frees what you hold.")),
      },
      annotations: onlyAdds,
    },
    (request, { _meta }) =>
      replyOnTarget("task_take", _meta, async (target) => {
        const { folder } = target;
        if (request.release) return release(request, folder, given);
        const service = await take(request, folder, given);
        callers.takeUp(service.file, target);
        return `You hold ${relativePath(folder, service.file)}.\n\n${await service.prompt(folder, { hasTools: true })}`;
      }),
  );

  // Exiting is what stops a running check's processes.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(0));
  const input = process.stdin.pipe(limitMessages((refusal) => process.stdout.write(refusal)));
  input.on("end", () => void server.close());
  await server.connect(new StdioServerTransport(input));
}
