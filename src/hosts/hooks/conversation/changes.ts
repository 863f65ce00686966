import path from "node:path";
import { definitionDigest, definitionOf, projectRoot, tagFilesOf, type TaskService } from "../../../core";
import type { HookCall } from "../hook";
import { firedMarks } from "../marks";
import { actsOf, mayWrite } from "./acts";
import { Authorship } from "./authorship";
import type { Conversation } from "./conversation";

/** Enough of a content's id to see that it changed. */
const shortId = (id: string): string => id.slice(0, 10);

/** Notes the code and the definition as the conversation found them. Compaction must not make its changes look old. */
export async function noteStart(service: TaskService, conversation: Conversation): Promise<void> {
  const { marks } = conversation;
  if (marks.get("contract") !== undefined || actsOf(conversation).some(mayWrite)) return;
  const { ids } = await service.codeFiles();
  const { gzipSync } = await import("node:zlib");
  const listing = JSON.stringify([...ids].map(([file, id]) => [file, shortId(id)]));
  marks.set("files", gzipSync(listing, { level: 1 }).toString("base64"));
  marks.set("contract", definitionDigest(definitionOf(service.task())));
}

async function filesAtStart({ marks }: Conversation): Promise<Map<string, string> | undefined> {
  const packed = marks.get("files");
  if (!packed) return undefined;
  const { gunzipSync } = await import("node:zlib");
  return new Map(JSON.parse(gunzipSync(Buffer.from(packed, "base64")).toString()) as [string, string][]);
}

/** What a conversation itself changed. Other conversations and people may be at work beside it. */
export class OwnChanges {
  private readonly conversation: Conversation;
  /** Undefined where the hook before a tool never fired, so that every change since the start has to count. */
  private readonly authorship: Authorship | undefined;

  constructor({ agent, cwd, conversation }: HookCall) {
    this.conversation = conversation;
    const fired = firedMarks(agent, cwd);
    const since = Number(conversation.marks.get("since") ?? 0);
    const seesTools = fired.get("beforeTool") !== undefined || actsOf(conversation).some(mayWrite);
    if (seesTools || conversation.marks.get("files") === undefined)
      this.authorship = new Authorship(conversation, projectRoot(cwd), since, fired.get("afterTool") !== undefined);
  }

  async changedCode(service: TaskService): Promise<boolean> {
    const { authorship } = this;
    if (authorship && !authorship.mayHaveWritten) return false;
    const { root, ids, fingerprint } = await service.codeFiles();
    const isOwn = (file: string): boolean => authorship?.changed(path.join(root, file)) ?? true;
    const before = await filesAtStart(this.conversation);
    // A task that was drafted during the conversation had no start to measure from, so its approval stands in.
    if (!before) return service.history().firstApproval?.fingerprint !== fingerprint && [...ids.keys()].some(isOwn);
    const differs = (file: string): boolean => (before.get(file) ?? "") !== shortId(ids.get(file) ?? "");
    return [...new Set([...ids.keys(), ...before.keys()])].filter(differs).some(isOwn);
  }

  changedDefinition(service: TaskService): boolean {
    const before = this.conversation.marks.get("contract") ?? definitionDigest(service.history().definition);
    return before !== definitionDigest(definitionOf(service.task())) && this.changedTaskFile(service.file);
  }

  /** The task's file, or one that says which of its tags is in use. */
  changedTaskFile(file: string): boolean {
    const { authorship } = this;
    if (!authorship) return true;
    // A tick writes the file again, which hides when a command wrote it.
    if (authorship.ranCommands && this.conversation.marks.get("engaged") !== undefined) return true;
    return [file, ...tagFilesOf(file)].some((each) => authorship.changed(each));
  }
}
