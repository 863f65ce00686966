import path from "node:path";
import { contractDigest, contractOf } from "../judge/contract";
import type { Snapshot } from "../judge/snapshot";
import { differenceText } from "../present/contract-text";
import { criterionNotes } from "../present/proof";
import { reasonText } from "../present/reasons";
import { clip } from "../task/text";
import { resolveTask } from "../workspace/places";
import { TaskService } from "../workspace/service";
import { objectionTo } from "./guard";
import type { HookCall } from "./hook";
import { PROTOCOLS, type Answer } from "./protocols";
import { conversationMarks, firedMarks, forgetOldConversations, type Marks } from "./marks";

const MAX_BLOCKS = 2;

const hasActed = (marks: Marks): boolean => marks.get("acted") !== undefined;

async function brief(service: TaskService, call: HookCall, marks: Marks): Promise<Answer> {
  if (call.occasion === "start") {
    if (!call.continues) forgetOldConversations();
    marks.set("task", service.file);
    const { contract } = service.contractStatus();
    // Compaction must not make the conversation's own changes look old.
    if (!hasActed(marks)) {
      marks.claim("code", await service.fingerprint());
      marks.claim("contract", contractDigest(contractOf(service.task())));
    }
    marks.claim("approved", String(contract !== "unapproved"));
    if (Object.values(PROTOCOLS[call.agent].events).includes("turn")) marks.set("injected");
  }
  return { action: "inject", text: await service.prompt(call.cwd, { hasTools: true }) };
}

/** What the conversation itself changed. A person may be editing beside an agent that only reads. */
async function changedBy(
  service: TaskService,
  call: HookCall,
  marks: Marks,
): Promise<{ code: boolean; contract: boolean }> {
  const toolHookWorks = firedMarks(call.agent, call.cwd).get("beforeTool") !== undefined;
  const code = marks.get("code");
  const contract = marks.get("contract");
  if (!hasActed(marks) && (toolHookWorks || code === undefined)) return { code: false, contract: false };
  // A task that was drafted during the conversation had no start to measure from, so its approval stands in.
  const { effectiveContract } = service.contractStatus();
  return {
    code: (code ?? service.fingerprintAtApproval()) !== (await service.fingerprint()),
    contract: (contract ?? contractDigest(effectiveContract)) !== contractDigest(contractOf(service.task())),
  };
}

function whatIsMissing(snapshot: Snapshot, changed: { code: boolean; contract: boolean }): string[] | undefined {
  const bullets = (lines: string[]): string[] => lines.slice(0, 10).map((line) => `- ${clip(line, 300)}`);
  if (snapshot.next.action === "review_contract" && changed.contract) {
    return [
      "The task has changed since the user approved it:",
      ...bullets(snapshot.differences.map(differenceText)),
      "If you changed it, put it back as it was approved. If the user changed it or asked you to, leave it and say that it needs their approval.",
    ];
  }
  if (snapshot.next.actor !== "agent" || !changed.code) return undefined;
  return [
    "The task is not done:",
    ...bullets([
      ...snapshot.reasons.map(reasonText),
      ...criterionNotes(snapshot.criteria.filter(({ state }) => state === "failed")),
      ...snapshot.findings.map(({ file, message }) => `${file}: ${message}`),
    ]),
    "Run the checks with task_run and report the exact result. If you cannot get there, record what failed with task_attempt and stop to ask the user with task_note.",
  ];
}

const wasApproved = (file: string): boolean => new TaskService(file).lifecycle.restorable;

/** The one policy behind every agent's hooks. */
export async function answerHook(call: HookCall): Promise<Answer | undefined> {
  const file = call.file ?? (await resolveTask(call.cwd, wasApproved));
  const service = file ? new TaskService(file, { from: call.cwd }) : undefined;
  const reading = service?.read();
  if (!service || !reading) return undefined;
  const injects = call.occasion !== "beforeTool" && call.occasion !== "stop";
  if (reading.error) {
    const text = `${path.basename(service.file)} cannot be read. Line ${reading.error.line}: ${reading.error.message} Tell the user.`;
    return call.occasion === "start" ? { action: "inject", text } : undefined;
  }
  const { ended, contract } = service.contractStatus();
  if (ended) return undefined;
  const marks = conversationMarks(call.agent, call.session, call.cwd);
  if (injects) return brief(service, call, marks);
  if (call.occasion === "beforeTool") {
    const objection = objectionTo(service, call);
    return objection ? { action: "deny", text: service.mask(objection) } : undefined;
  }
  if (call.interrupted) return undefined;
  const wasDisplaced = contract === "unapproved" && marks.get("approved") === "true" && service.lifecycle.restorable;
  if (contract === "unapproved" && !wasDisplaced) return undefined;
  const changed = await changedBy(service, call, marks);
  const missing = wasDisplaced
    ? (changed.code || changed.contract) && [
        "The approved task was renamed or replaced in its file. Put its title and id back, or tell the user why.",
      ]
    : whatIsMissing(await service.snapshot(), changed);
  // The agents' own loop guards are missing or reset by a tool call, so the count is ours.
  const mayBlock =
    missing && Array.from({ length: MAX_BLOCKS }, (_, index) => `block-${index}`).some((name) => marks.claim(name));
  return mayBlock ? { action: "block", text: service.mask(missing.join("\n")) } : undefined;
}
