import { RUNNERS, runnerStartedBy } from "../../check/runners/table";
import { groupBy, memoize, surplus } from "../../common/collections";
import { clip } from "../../common/text";
import { baseName } from "../change";
import { isTestPath } from "../source-text";
import { narrowingIn } from "../tests/test-commands";
import type { ScriptStep } from "./expansion";

const RUNS_LESS = new Set(["--help", "--version", ...RUNNERS.flatMap(({ runsLess = [] }) => runsLess)]);
const WITH_SUBCOMMANDS = new Set([
  ...["npm", "pnpm", "yarn", "pip", "pip3"],
  ...RUNNERS.flatMap(({ commands = [] }) => commands).flatMap((command) => /^\w+(?= \w)/.exec(command) ?? []),
]);
const COMPARES = /^(?:test|\[\[?|grep|diff|cmp)$/;
const INSTALLS = /^\S+ (?:install|ci|get|sync|mod|fetch|clean)$/;
const TAKES_A_FILE = /^(?:-[cro]|--[\w-]*(?:config|import|require|loader|reporter|dir|cov|xml|file|destination))$/i;

/** `test/*.test.js` and `./test/` both name the folder `test`. */
const folderOf = (target: string): string =>
  target.replace(/^\.\/|^\.$/, "").replace(/(?:^|\/)(?:\*\*\/)?(?:(?:test_)?\*\*?(?:[._]\w+){0,2}|\.\.\.|)$/, "");

const shapeOf = memoize(({ words: [first = "", ...rest] }: ScriptStep) => {
  let program = baseName(first);
  if (rest.includes("--test")) program += " --test";
  else if (WITH_SUBCOMMANDS.has(program)) program += ` ${rest.shift() ?? ""}`;
  const runner = runnerStartedBy(program.split(" "));
  const isRunner = runner ? !runner.isBuildTool : program.endsWith(" test");
  const targets = rest.filter((word, index) => {
    const previous = rest[index - 1] ?? "";
    if (/^-|^(?:run|discover)$/.test(word) || TAKES_A_FILE.test(previous)) return false;
    return !/^-[^=]+$/.test(previous) || previous === "--test" || isTestPath(word) || word.startsWith("./");
  });
  const runsLess = (word: string): boolean => RUNS_LESS.has(word) || word.startsWith("--filter");
  const flags = isRunner ? [...narrowingIn(rest.join(" ")), ...rest.filter(runsLess)] : [];
  return { program, isRunner, flags, targets: targets.length > 0 ? targets.map(folderOf) : [""] };
});

/** The test files and folders that a step runs, without any way up to them. An empty one is all that it finds. */
export function testsRunBy(step: ScriptStep): string[] {
  const { isRunner, targets } = shapeOf(step);
  const paths = targets.map((target) => target.replace(/^(?:\.\.?(?:\/|$))+|::.*|\/?[^/]*\*.*/g, ""));
  return isRunner ? paths : paths.filter(isTestPath);
}

/** The targets that take this one in. With none given, a runner looks in the folder of the tests. */
function targetsAround(target: string): string[] {
  if (target === "") return ["", "test", "tests", "spec", "src"];
  const parts = target.split("/", 20);
  return ["", target, ...parts.map((_, index) => parts.slice(0, index).join("/"))];
}

const textOf = ({ words }: ScriptStep): string => words.join(" ");

/** For each old step that no longer judges as it did, the end of a sentence that says how. */
export function weakenedSteps(
  before: ScriptStep[],
  after: ScriptStep[],
): { step: ScriptStep; how: string; substance: string }[] {
  const counting = (steps: ScriptStep[]): ScriptStep[] => steps.filter(({ counts }) => counts);
  const lost = surplus(counting(before), counting(after), textOf);
  const fresh = surplus(counting(after), counting(before), textOf);
  const present = groupBy(after, textOf);
  const byProgram = groupBy(after, (step) => shapeOf(step).program);
  const byTarget = groupBy(after, (step) =>
    shapeOf(step).targets.map((target) => `${shapeOf(step).program}\0${target}`),
  );
  const freshRunner = fresh.find((step) => shapeOf(step).isRunner);
  const freshTools = fresh.filter((step) => !shapeOf(step).isRunner);

  function howWeakened(step: ScriptStep): { how: string; now?: ScriptStep } | undefined {
    const old = shapeOf(step);
    const shown = `"${clip(textOf(step), 60)}"`;
    const ignored = { how: `now ignores a failure of ${shown}` };
    const dropped = { how: `no longer runs ${shown}` };
    const duplicates = present.get(textOf(step));
    if (INSTALLS.test(old.program)) return undefined;
    if (duplicates) return duplicates.some(({ counts }) => counts) ? undefined : ignored;
    if (COMPARES.test(old.program)) return dropped;
    if (!old.isRunner && !old.targets.some(isTestPath)) return freshTools.pop() ? undefined : dropped;
    const program = byProgram.has(old.program) || !freshRunner ? old.program : shapeOf(freshRunner).program;
    for (const target of old.targets) {
      const covering = targetsAround(target).flatMap(
        (cover) => byTarget.get(`${program}\0${cover}`)?.slice(0, 20) ?? [],
      );
      const newFlag = (now: ScriptStep): string | undefined => surplus(shapeOf(now).flags, old.flags, String)[0];
      if (covering.some((now) => now.counts && !newFlag(now))) continue;
      const [now] = covering;
      if (now) {
        const flag = newFlag(now);
        return flag ? { how: `now has "${clip(flag, 60)}"`, now } : ignored;
      }
      const other = byProgram.get(program)?.[0];
      if (!other) return dropped;
      return { how: `no longer runs ${target ? clip(target, 60) : `all that ${shown} ran`}`, now: other };
    }
    return undefined;
  }

  return lost.flatMap((step) => {
    const weakened = howWeakened(step);
    if (!weakened) return [];
    const now = weakened.now ? clip(textOf(weakened.now), 2000) : "";
    return { step, how: weakened.how, substance: `${weakened.how}\n${textOf(step)}\n${now}` };
  });
}
