import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startWatchdog, type Watchdog } from "../../../check/io/kill";
import type { Tree } from "../../../code/tree";
import { messageOf, TaskError } from "../../../common/errors";
import { realPath } from "../../../common/io/paths";
import { explained } from "../../../common/io/safe-write";
import { Contents, type CopyEntry } from "./contents";
import { changesToInstalledCopies, compiledBeside, installedCopies } from "./derived-files";
import { Pacer, remove } from "./disk";
import { environmentFor } from "./environment";
import { Relocation } from "./relocation";
import { readReplacements, type OtherContent } from "./replacements";
import { lendHistory } from "./repository";
import { makeOwnFolder } from "./temporary-folders";
import { Writer } from "./writer";

export interface CopyOptions {
  /** The commit whose modes and submodules apply to replacements. */
  base: string;
  /** The environment of a check in the project itself. */
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

export interface CheckToCopy {
  command: string;
  /** Where it runs, from the root. */
  folder: string;
}

/** A check as it has to be run in the copy. */
export interface CheckInCopy {
  command: string;
  /** Its full path. */
  folder: string;
  /** Added to the check's environment. */
  env: NodeJS.ProcessEnv;
}

const plainError = (error: unknown): TaskError =>
  new TaskError(messageOf(explained(error, "make", "a copy of the project")));

/** A copy of the project for one proof, in which checks can run on other code than today's. */
export class ProjectCopy {
  /** Plain phrases for each way by which the last run may have reached today's code. */
  suspicions: string[] = [];
  private readonly contents: Contents;
  private readonly writer: Writer;
  private readonly watchdog?: Watchdog;
  private lastPrepared = 0;
  /** What only replaced files lead to, and was left out. A run on today's code would not show that it is missing. */
  private lacking?: string;

  private constructor(
    private readonly tree: Tree,
    private readonly relocation: Relocation,
    private readonly options: CopyOptions,
  ) {
    const pacer = new Pacer(options.signal);
    this.contents = new Contents(tree, relocation, pacer);
    this.writer = new Writer(this.contents, tree, relocation, pacer);
    this.watchdog = startWatchdog(randomUUID(), [relocation.folder]);
  }

  /** Whoever gets the copy has to `remove` it. */
  static async open(root: string, tree: Tree, options: CopyOptions): Promise<ProjectCopy> {
    let copy: ProjectCopy | undefined;
    try {
      const project = realPath(path.resolve(root));
      copy = new ProjectCopy(tree, new Relocation(project, makeOwnFolder(project), options.env), options);
      await copy.contents.addProject();
      return copy;
    } catch (error) {
      await copy?.remove();
      throw plainError(error);
    }
  }

  /** Git-ignored folders of build output that the project has, from the root. */
  get buildOutputs(): string[] {
    return this.contents.buildOutputs.toSorted();
  }

  /** A phrase for each file or folder that the copy lacks. */
  get leftOut(): string[] {
    return [...new Set(this.contents.leftOut)];
  }

  /** Makes the copy hold today's files with these replacements, and nothing that an earlier run left or changed. */
  async prepare(
    check: CheckToCopy,
    replacements: Map<string, OtherContent>,
    withBuildOutputs: boolean,
  ): Promise<CheckInCopy> {
    try {
      return await this.write(check, replacements, withBuildOutputs);
    } catch (error) {
      throw plainError(error);
    } finally {
      this.lastPrepared = Date.now();
    }
  }

  /** It never rejects. What a virus scanner holds on to is removed at a later start. */
  async remove(): Promise<void> {
    await remove(this.relocation.folder).catch(() => undefined);
    this.watchdog?.dismiss();
  }

  private async write(
    check: CheckToCopy,
    replacements: Map<string, OtherContent>,
    withOutputs: boolean,
  ): Promise<CheckInCopy> {
    const { tree, relocation, contents, writer, options } = this;
    const { project } = relocation;
    const isWanted = ({ role }: CopyEntry): boolean => withOutputs || role !== "output";
    const changes = await readReplacements(project, replacements, { ...options, nested: tree.nested });
    await writer.clean(isWanted);
    // Some tools compare dates in whole seconds, and would take two versions from one second for the same.
    const nextSecond = (Math.floor(this.lastPrepared / 1000) + 1) * 1000;
    await sleep(Math.max(0, Math.min(nextSecond + 20 - Date.now(), 1020)), undefined, { signal: options.signal });
    await writer.fill(isWanted);

    const folder = path.join(project, check.folder);
    const entries = [...contents.entries.values()];
    const leftOutToday = contents.leftOut.length;
    for (const [file, change] of changes) await writer.replace(path.join(project, file), change);
    for (const [file, change] of changesToInstalledCopies(project, tree.files, entries, changes))
      await writer.replace(file, change);
    await contents.addOutside();
    this.lacking ??= contents.leftOut[leftOutToday];
    if (this.lacking && changes.size > 0) throw new TaskError(this.lacking);
    const command = relocation.rewrite(check.command, { folder, isSettings: false });
    const env = environmentFor(relocation, folder, options.env);
    await writer.fill(isWanted);

    const rewritten = [...writer.rewritten];
    const changed = new Set([...changes.keys(), ...rewritten.flatMap(({ name }) => name ?? [])]);
    await lendHistory(project, relocation.counterpart(project), tree, [...changed]);
    // The task's folder may itself be new.
    fs.mkdirSync(relocation.counterpart(folder), { recursive: true });
    this.suspicions = [...installedCopies(rewritten), ...compiledBeside(project, entries, [...changes.keys()])].sort();
    return { command, folder: relocation.counterpart(folder), env };
  }
}
