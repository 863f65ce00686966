import path from "node:path";
import { messageOf, TaskError } from "../../../task/errors";
import { namesIn, realPath } from "../../files/paths";
import { explained } from "../../files/safe-write";
import type { Tree } from "../working-tree";
import { changesToInstalledCopies, compiledBeside } from "./derived-files";
import { ensureFolder, Pacer, remove } from "./disk";
import { environmentFor } from "./environment";
import { ExtraPlanner, findExtras, type Extra } from "./extras";
import { mirror } from "./mirror";
import { OwnRepository } from "./own-repository";
import { Plan } from "./plan";
import { pythonEnvironment } from "./python";
import { Relocation } from "./relocation";
import { applyChanges, readReplacements, type Replacement } from "./replacements";
import { clearAbandonedSlots, takeSlot, type Slot } from "./slots";
import { addSources } from "./sources";
import { redirectLinkedCommands, outsideDependencies } from "./surroundings";

export type { Replacement };

const MOST_SUSPICIONS = 10;

function plainError(error: unknown): TaskError {
  const plain = explained(error, "make", "a copy of the project");
  return plain instanceof TaskError
    ? plain
    : new TaskError(`Could not make a copy of the project: ${messageOf(error)}`);
}

/** Waits for all, so that nothing is still writing when a failure is reported. */
async function both<One, Other>(one: Promise<One>, other: Promise<Other>): Promise<[One, Other]> {
  await Promise.allSettled([one, other]);
  return [await one, await other];
}

/** A copy of the project outside it, in which checks can run on other code than today's. */
export class ScratchCopy {
  /** The copy's counterpart of the project's root. */
  readonly root: string;
  /** Git-ignored folders of build output that the project has, from the root. */
  readonly buildOutputs: string[];
  /** Added to the environment of a command that runs in the copy. Valid after `become`. */
  readonly env: NodeJS.ProcessEnv = {};
  /** Plain phrases for each way still known by which the copy may reach the real project's code. */
  readonly suspicions: string[] = [];
  /** Ignored files and folders that are too large to copy. Valid after `become`. */
  readonly leftOut: string[] = [];
  private isClosed = false;

  private constructor(
    private readonly project: string,
    private readonly tree: Tree,
    private readonly base: string,
    private readonly extras: Extra[],
    private readonly slot: Slot,
    private readonly inherited: NodeJS.ProcessEnv,
  ) {
    this.root = path.join(slot.folder, "copy", path.basename(project) || "project");
    this.buildOutputs = extras.flatMap(({ file, role }) => (role === "output" ? file : [])).sort();
  }

  /**
   * Takes a copy for this checkout, for this process alone, and clears away abandoned ones. `base` is the commit whose
   * modes and submodules apply to `{ id }` files. `inherited` is the environment of a check in the project itself.
   */
  static async open(root: string, tree: Tree, base: string, inherited = process.env): Promise<ScratchCopy> {
    let slot: Slot | undefined;
    try {
      const project = realPath(path.resolve(root));
      slot = takeSlot(project);
      await clearAbandonedSlots();
      return new ScratchCopy(project, tree, base, await findExtras(project, tree, new Pacer()), slot, inherited);
    } catch (error) {
      slot?.release();
      throw plainError(error);
    }
  }

  /** Makes the copy hold today's files with these replacements, and nothing that an earlier run left or changed. */
  async become(
    replacements: Map<string, Replacement>,
    { withBuildOutputs, signal }: { withBuildOutputs: boolean; signal?: AbortSignal },
  ): Promise<void> {
    if (this.isClosed) throw new Error("The copy of the project is closed.");
    try {
      signal?.throwIfAborted();
      this.slot.renew();
      await this.update(replacements, withBuildOutputs, new Pacer(signal));
      signal?.throwIfAborted();
    } catch (error) {
      signal?.throwIfAborted();
      throw plainError(error);
    }
  }

  /** Frees the copy for the next user. It stays on disk, so that the next `open` is quick. */
  close(): Promise<void> {
    this.isClosed = true;
    this.slot.release();
    return Promise.resolve();
  }

  private inSlot(name: string): string {
    return path.join(this.slot.folder, name);
  }

  private async update(replacements: Map<string, Replacement>, withOutputs: boolean, pacer: Pacer): Promise<void> {
    const { project, tree, base } = this;
    const plan = new Plan(project, this.root);
    const relocation = new Relocation();
    relocation.add(project, this.root);
    const outside = outsideDependencies(project, this.slot.folder, relocation, this.inherited);
    for (const { real, copy } of outside) relocation.add(real, copy);
    await this.clearSurroundings(outside, pacer);

    const extras = new ExtraPlanner(plan, relocation, withOutputs, pacer);
    const planToday = async (): Promise<void> => {
      await addSources(plan, tree, relocation, pacer);
      for (const extra of this.extras) await extras.add(extra);
    };
    const context = { tree, base, relocation, signal: pacer.signal };
    const [changes] = await both(readReplacements(plan, replacements, context), planToday());
    applyChanges(plan, new Map([...changes, ...changesToInstalledCopies(plan, changes)]));

    const repository = new OwnRepository(plan, tree, this.inSlot("index.ledger"), pacer);
    const [suspicions] = await both(
      mirror(plan, this.inSlot("copy.ledger"), relocation, pacer),
      repository.commit((file) => tree.files.has(file) || changes.has(file)),
    );
    await repository.finish();
    for (const folder of outside) {
      await new ExtraPlanner(folder, relocation, false, pacer).add({ file: "", role: "dependency" });
      suspicions.push(...(await mirror(folder, `${folder.copy}.ledger`, relocation, pacer)));
    }

    const known = [...suspicions, ...compiledBeside(plan, changes)].sort();
    this.suspicions.splice(0, Infinity, ...known.slice(0, MOST_SUSPICIONS));
    this.leftOut.splice(0, Infinity, ...extras.leftOut);
    for (const name of Object.keys(this.env)) Reflect.deleteProperty(this.env, name);
    Object.assign(this.env, await this.environment(relocation, pacer));
  }

  /** Removes what a run wrote beside the copy, and copies of outside dependencies that are out of use. */
  private async clearSurroundings(outside: Plan[], pacer: Pacer): Promise<void> {
    const parent = path.dirname(this.root);
    await ensureFolder(parent, pacer);
    const beside = namesIn(parent).map((name) => path.join(parent, name));
    const inUse = [this.root, ...outside.map(({ copy }) => copy)];
    for (const folder of [...beside, this.inSlot("venv"), this.inSlot("node_modules")])
      if (!inUse.includes(folder)) await remove(folder, pacer);
    await ensureFolder(this.root, pacer);
  }

  private async environment(relocation: Relocation, pacer: Pacer): Promise<NodeJS.ProcessEnv> {
    const { inherited } = this;
    const env = environmentFor(this.project, this.inSlot("cargo"), relocation, inherited);
    const bin = this.inSlot("bin");
    const hasLinkedCommands =
      process.platform !== "win32" && (await redirectLinkedCommands(this.project, bin, relocation, inherited, pacer));
    if (hasLinkedCommands) env.PATH = [bin, env.PATH ?? inherited.PATH].join(path.delimiter);
    const folders = { real: this.project, copy: this.root };
    const python = { PYTHONPATH: env.PYTHONPATH ?? inherited.PYTHONPATH, PYTHONUSERBASE: inherited.PYTHONUSERBASE };
    return { ...env, ...(await pythonEnvironment(this.inSlot("python"), folders, python, pacer)) };
  }
}
