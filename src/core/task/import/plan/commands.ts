// The commands of a plan that could be checks. Each is offered as the plan wrote it.
import { anyOf } from "../../../common/text";
import { codeSpans, shellLines } from "../../commands";
import { boxOf } from "../../markdown/find-box";
import { decode } from "../../markdown/inline";
import { labelOf } from "../../markdown/labels";
import { ancestors, descendants, type Block } from "../../markdown/outline";
import { isAboutTesting, isAside, sectionsOver } from "../../markdown/plan-sections";
import { fenceLines } from "../../markdown/prose";
import type { NewTask } from "../../new-task";
import type { Source } from "../../source";
import { startsWithProgram } from "../../unrun-commands";

const TESTS = anyOf(/tests?|specs?|e2e|pytest|unittest|vitest|jest|mocha|rspec|phpunit|ctest|nextest|tox|nox|bats/);
const OTHER_CHECKS = anyOf(
  /\w*lint|\w*check|tsc|build|compile|vet|clippy|verify|validate|analy[sz]e/,
  /mypy|pyright|ruff|flake8|rubocop|phpstan/,
);
const word = (names: string): RegExp => new RegExp(`(?<![a-z])(?:${names})(?![a-z])`);
const [RUNS_TESTS, CHECKS] = [word(TESTS), word(`${TESTS}|${OTHER_CHECKS}`)];
const AS_SUBCOMMAND = new RegExp(
  `^(?:cd \\S+ && )?(?:[\\w./-]+ (?:run )?(?:test|build|check|lint|validate)[\\w:-]*|\\S+/${TESTS}|xcodebuild)(?: |$)`,
);

/** In `gofmt a_test.go`, only a file is called a test. A script's name does count. */
const withoutFiles = (command: string): string =>
  command.replace(/(?<!(?:^|&& )(?:(?:ba)?sh |node |python3? |cd )?)(?<= )\S*[./]\S*/g, "");

/** It changes something, never ends, or has a blank to fill in. */
const NO_CHECK = new RegExp(
  anyOf(
    /(?:^|[;&] +)(?:git|rm|mv|cp|mkdir|touch|chmod|sudo|docker|curl|grep|rg|cat|open|echo) /,
    /(?<=[ :])(?:dev|serve|start|preview|watch|deploy|publish|release|install|i|add|create|init|migrate|push|seed|fix|ui)(?![\w./-])/,
    / --?(?:fix|write|watch\w*|ui|headed|debug|update-?snapshots?|u)(?: |$)|fmt -w\b/,
    /<[\w-][^<>]*>|\{\{|…|(?<!\/)\.\.\.|\n/,
  ),
);

export const couldBeCheck = (command: string): boolean =>
  (startsWithProgram(command) || AS_SUBCOMMAND.test(command)) &&
  CHECKS.test(withoutFiles(command)) &&
  !NO_CHECK.test(command);

export const runsTests = (command: string): boolean => RUNS_TESTS.test(command);

/** "pytest" by itself, in a sentence, is as often the tool's name. */
export const checksIn = (text: string): string[] =>
  /\b(?:never|avoid|don't|do not)\b(?! (?:fail|break|regress|change))/i.test(text)
    ? []
    : codeSpans(text).filter(
        (code) =>
          couldBeCheck(code) &&
          (code.includes(" ") || /^\W*(?:run|verify)\b/i.test(text) || text.replace(/^\W+/, "").startsWith(code)),
      );

export interface PlanCommand {
  command: string;
  block: Block;
  /** The plan has it run before the code is written. */
  isToFail: boolean;
}

const EXPECTED = /(?:^|[\s*_])expected(?: \w+)?[*_]*:(.*)/is;

function expectsFailure(expected: string): boolean {
  const words = expected.replace(/\b(?:no|0|zero|without)(?: \w+){0,2} (?:fail\w*|errors?)/gi, "");
  const [first = ""] = /\bpass|\bsucce|\bgreen\b|fail|error|\bred\b/i.exec(words) ?? [];
  return /^(?:fail|error|red)/i.test(first);
}

function commandsIn(source: Source, block: Block): string[] {
  if (block.row) return block.row.cells.flatMap(checksIn);
  if (block.fence)
    return shellLines(block.fence.language || "sh", fenceLines(source, block))
      .map(({ command }) => command.replace(/\s+# .*$/, ""))
      .filter(couldBeCheck);
  // Codex indents its commands, and fences none.
  const isIndented = block.kind === "text" && block.level >= 4 && !block.raw.includes("`");
  if (isIndented)
    return block.raw.split("\n").flatMap((line) => [line.trim().replace(/^\$ /, "")].filter(couldBeCheck));
  return checksIn(decode(block.raw).replace(EXPECTED, ""));
}

function isAskedFor(block: Block): boolean {
  if (ancestors(block).some(isAside)) return false;
  const isOfChecks = (section: Block): boolean =>
    labelOf(section)?.topic === "verification" || /\b(?:verif\w+|validat\w+|concrete steps)\b/i.test(section.raw);
  const isOrder =
    /^\W*run\b/i.test(block.raw) || /\b(?:run|verify|ensure|confirm|pass(?:es)?)\b/i.test(boxOf(block)?.text ?? "");
  return isOrder || isAboutTesting(block) || [block, ...sectionsOver(block)].some(isOfChecks);
}

/** Those with an expected result, and those that a step or a section on verification asks for. */
export function commandsOfPlan(source: Source, root: Block): PlanCommand[] {
  const blocks = descendants(root);
  return blocks.flatMap((block, index) => {
    const next = blocks[index + 1];
    const below = next && /^\W*expected/i.test(next.raw) ? next.raw : "";
    const expected = EXPECTED.exec(block.fence ? below : `${block.raw}\n${below}`)?.[1];
    if (block.kind === "heading" || (expected === undefined && !isAskedFor(block))) return [];
    const isToFail = expected !== undefined && expectsFailure(expected);
    return commandsIn(source, block).map((command) => ({ command, block, isToFail }));
  });
}

/**
 * The commands of a plan or an issue, with the project's own tests if it runs none. `ofGoal` is the one to judge it by if it
 * has no criteria: that which runs the most tests, as far as its length tells.
 */
export function checksOf(
  { criteria = [], verification = [] }: Partial<NewTask>,
  testCommand?: string,
): { commands: string[]; ofGoal?: string } {
  const hasTests = [...verification, ...criteria.flatMap(({ check }) => check ?? [])].some(runsTests);
  const commands = hasTests || !testCommand ? verification : [...verification, testCommand];
  return { commands, ofGoal: commands.filter(runsTests).sort((a, b) => a.length - b.length)[0] ?? testCommand };
}
