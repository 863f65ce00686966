// An install can lead from one checkout of a repository to another's code. A result would then be about that code.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Tree } from "../../code/tree";
import { environment } from "../../common/io/caller";
import { isInside, namesIn, realPath, relativePath, textOf, upward } from "../../common/io/paths";
import type { ScriptStep } from "../../findings/scripts/expansion";
import { checkoutsOf, mainCheckoutOf } from "../../history/io/worktrees";
import { codeSpan } from "../../task/commands";
import type { Exit } from "../results/outcome";
import { RUNNERS } from "../runners/table";
import { isPackageManager } from "../shell/package-scripts";
import { expansionOf, programOfStep, runCheck, type CheckRunOptions } from "./run-check";

/** Programs that load no package of Node's. Any other may. */
const WITHOUT_NODE =
  /^(?:[ef]?grep|rg|test|\[\[?|!|diff|cmp|jq|git|wc|find|sed|awk|cmake|ruby|php|python[\d.]*|py|ruff|mypy)$/;

const mayLoadNode = (program: string): boolean =>
  !WITHOUT_NODE.test(program) &&
  !RUNNERS.some(({ withoutNode, commands }) => withoutNode && commands?.some((each) => each.split(" ")[0] === program));

const installs = (step: ScriptStep): boolean =>
  isPackageManager(programOfStep(step)) && /^(?:|i|ci|install)$/.test(step.words[1] ?? "");

/** Lists the files that Python has loaded, as it exits. It then stands aside for any module of the same name. */
const pythonWitness = (list: string): string => `"""Tells Task State which checkout's code was loaded."""
import atexit
import os
import sys


def note_modules(sys=sys, os=os):
    files = []
    for module in list(sys.modules.values()):
        try:
            files.append(os.fsencode(os.path.abspath(object.__getattribute__(module, "__dict__")["__file__"])))
        except Exception:
            pass
    try:
        with open(${JSON.stringify(list)}, "ab") as listing:
            listing.write(b"\\n".join(files + [b""]))
    except EnvironmentError:
        pass


atexit.register(note_modules)
here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
this = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = this
`;

/** The links among the packages of a `node_modules` folder, and the names of all of them. */
function packagesIn(modules: string): { name: string; isLink: boolean }[] {
  const names = namesIn(modules).flatMap((name) =>
    name.startsWith("@") ? namesIn(path.join(modules, name)).map((inner) => `${name}/${inner}`) : name,
  );
  const isLink = (name: string): boolean =>
    Boolean(fs.lstatSync(path.join(modules, name), { throwIfNoEntry: false })?.isSymbolicLink());
  return names.map((name) => ({ name, isLink: isLink(name) }));
}

class Checkout {
  constructor(
    private readonly root: string,
    private readonly tree: Tree,
    private readonly all: string[],
  ) {}

  /** Why a file will not do, if it is another checkout's version of one that this checkout has too. */
  objectionTo(file: string): string | undefined {
    const real = realPath(file);
    const [owner = this.root] = this.all.filter((each) => isInside(each, real)).sort((a, b) => b.length - a.length);
    const name = relativePath(owner, real);
    if (owner === this.root || !this.tree.files.has(name)) return undefined;
    const whose =
      owner === mainCheckoutOf(this.root) ? "the main checkout" : `the worktree ${codeSpan(path.basename(owner))}`;
    const loaded = codeSpan(name.replace(/\/package\.json$/, ""));
    return `this checkout loads ${loaded} from ${whose}, so install the project's packages here`;
  }

  /** Node looks for a package in each `node_modules` upwards, and so also in the checkout around this one. */
  linkedPackage(): string | undefined {
    const manifests = [...this.tree.files.keys()].filter((file) => path.posix.basename(file) === "package.json");
    const inside = new Set([this.root, ...manifests.map((file) => path.join(this.root, file, ".."))]);
    const installedHere = new Set<string>();
    for (const folder of [...inside, ...upward(this.root).slice(1)]) {
      const modules = path.join(folder, "node_modules");
      for (const { name, isLink } of packagesIn(modules)) {
        const isReached = inside.has(folder) || !installedHere.has(name);
        const objection = isLink && isReached && this.objectionTo(path.join(modules, name, "package.json"));
        if (objection) return objection;
        installedHere.add(name);
      }
    }
    return undefined;
  }
}

/** Which of several packages Python takes depends on how it is started, so the run itself has to tell. */
async function runWatchingPython(
  command: string,
  folder: string,
  options: CheckRunOptions,
): Promise<{ exit: Exit | undefined; loaded: string[] }> {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "taskstate-imports-"));
  try {
    const list = path.join(scratch, "loaded");
    fs.writeFileSync(path.join(scratch, "sitecustomize.py"), pythonWitness(list));
    const own = { ...environment(), ...options.env }.PYTHONPATH;
    const env = { ...options.env, PYTHONPATH: [scratch, own].filter(Boolean).join(path.delimiter) };
    const exit = await runCheck(command, folder, { ...options, env });
    return { exit, loaded: [...new Set(textOf(list)?.split("\n"))].filter(Boolean) };
  } finally {
    await fs.promises.rm(scratch, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}

/** As `runCheck`, but a check that would judge another checkout's code could not run. */
export async function runOnOwnCode(
  command: string,
  folder: string,
  git: { root: string; tree: Tree } | undefined,
  options: CheckRunOptions,
): Promise<Exit | undefined> {
  const all = git ? checkoutsOf(git.root) : [];
  if (!git || all.length < 2) return runCheck(command, folder, options);
  const checkout = new Checkout(git.root, git.tree, all);
  const refused = (exit: Exit, setupProblem: string): Exit => {
    const line = `[Task State] Could not run: ${setupProblem}.\n`;
    options.onOutput?.(line);
    return { ...exit, output: exit.output + line, setupProblem };
  };

  const { steps, places } = expansionOf(command, folder);
  // A package's script may hand over to the workspaces, where it is not followed.
  const mayUseNode =
    places.some(({ file }) => file.endsWith("package.json")) || steps.some((step) => mayLoadNode(programOfStep(step)));
  const installsFirst = steps.some(installs);
  const before = mayUseNode && !installsFirst ? checkout.linkedPackage() : undefined;
  if (before) return refused({ code: 1, timedOut: false, output: "" }, before);

  const hasPython = [...git.tree.files.keys()].some((file) => file.endsWith(".py"));
  const { exit, loaded } = hasPython
    ? await runWatchingPython(command, folder, options)
    : { exit: await runCheck(command, folder, options), loaded: [] };
  const after = installsFirst ? checkout.linkedPackage() : undefined;
  const problem = after ?? loaded.map((file) => checkout.objectionTo(file)).find(Boolean);
  return exit && problem ? refused(exit, problem) : exit;
}
