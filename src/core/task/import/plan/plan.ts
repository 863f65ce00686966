// Makes a new task of a plan or a spec. The task file's reader finds its parts, and this picks among them.
import { TaskError } from "../../../common/errors";
import { anyOf } from "../../../common/text";
import { mentionedCommands } from "../../commands";
import { kindIn, kindOfTitle } from "../../kinds";
import { boxOf } from "../../markdown/find-box";
import { decode } from "../../markdown/inline";
import { isRequirement, labelOf } from "../../markdown/labels";
import { ancestors, descendants, isLeadIn, outline, type Block } from "../../markdown/outline";
import { isAboutTesting, isAside, isStepHeading, plainWork, sectionsOver } from "../../markdown/plan-sections";
import { constraintText, reflow, type Box } from "../../model";
import type { NewCriterion, NewStep, NewTask } from "../../new-task";
import { saysDone } from "../../progress-words";
import { readTask, type Reading } from "../../read";
import { frontMatter } from "../../record/locate";
import { Source } from "../../source";
import { asGoal } from "../issue/issue";
import { checksIn, commandsOfPlan, couldBeCheck, runsTests, type PlanCommand } from "./commands";
import type { SpecRole } from "./formats";

export interface PlanFile {
  name: string;
  text: string;
  /** Its part in a spec's folder. */
  role?: SpecRole;
}

interface Parsed extends PlanFile {
  reading: Reading;
  root: Block;
  /** By their first line, counted from 1. */
  blocks: Map<number, Block>;
  commands: PlanCommand[];
}

function parsed(file: PlanFile): Parsed {
  const reading = readTask(file.text);
  if (reading.error) throw new TaskError(`${file.name}, line ${reading.error.line}: ${reading.error.message}`);
  const source = new Source(file.text);
  const root = outline(source, frontMatter(source).lines);
  const blocks = new Map(descendants(root).map((block) => [block.line + 1, block]));
  return { ...file, reading, root, blocks, commands: commandsOfPlan(source, root) };
}

/** One line, without the bold that plans put around their keywords. */
const plain = (text: string): string =>
  reflow(
    text
      .replace(/\n- (?=\W*(?:when|then|and|but)\b)/gi, " ")
      .replace(/(?<!:)\n- /g, "; ")
      .replaceAll("\n- ", " "),
  ).replace(/(`[^`]*`)|(?<![\w/])\*\*(?=\S)|(?<=[^\s/])\*\*(?![\w/])/g, "$1");

const FORMAT_NAME = anyOf(
  /(?:implementation|execution|exec) ?plan/,
  /feature specification|(?:bugfix )?requirements document|design document/,
);
const FORMAT_IN_TITLE = new RegExp(
  `^(?:${FORMAT_NAME}|plan|tasks|change|proposal|requirements)(?:\\s*[:–—]\\s*| - |$)|[\\s:–—-]*\\b${FORMAT_NAME}$`,
  "gi",
);

/** A spec's file is often called only "Requirements", in whatever language. */
function titleOf({ reading, role, root }: Parsed): string {
  const typed = plain(reading.task.title?.text ?? "");
  const title = typed.replace(FORMAT_IN_TITLE, "");
  const isOwn = root.children.some(({ kind, level }) => kind === "heading" && level === 1);
  return !role || (isOwn && (title !== typed || title.split(" ").length > 2)) ? title : "";
}

const STATES_OUTCOME = /(?<=^|\. )(?:After this|This \w+ \w+s)\b.*/;
const STATES_TODAY = /^(?:right now|today|currently|at present|before this)\b/i;

/** What the file itself says the work is for. A phase's own goal, or a list of goals, is not that. */
function goalOf({ reading: { chosen }, blocks, role }: Parsed): string | undefined {
  const candidates = [...chosen.goal, ...chosen.description].flatMap(({ text, line, local }) => {
    const block = blocks.get(line);
    const [section] = block ? sectionsOver(block) : [];
    const isOnlyGuessed = block !== undefined && !section && !labelOf(block);
    // "Why" starts with what is wrong today, so a part of it says the opposite of the aim.
    const isLongWhy = /^why\W*$/i.test(section?.raw ?? "") && asGoal(text) !== text;
    if (local || isLongWhy || (isOnlyGuessed && role !== "wanted")) return [];
    const lines = text.split("\n").slice(0, /^\W*as an?\b/i.test(text) ? 3 : 1);
    // A sentence that leads into a list says nothing without it.
    return plain(lines.join(" ")).replace(/(?<=\.) [^.]*:$/, "");
  });
  const paragraph = candidates.find((text) => /^[^-$[].*[^:]$/.test(text));
  if (paragraph && STATES_TODAY.test(paragraph)) {
    const paragraphs = [...chosen.goal, ...chosen.description].flatMap(({ text }) => text.split(/\n\s*\n/));
    const [outcome] = paragraphs.flatMap((text) => /(?<=^|\. )After this\b.*/.exec(plain(text)) ?? []);
    return outcome && asGoal(outcome);
  }
  if (!paragraph || asGoal(paragraph) === paragraph) return paragraph;
  return asGoal(STATES_OUTCOME.exec(paragraph)?.[0] ?? paragraph);
}

function boxesOf({ reading, root, blocks, role }: Parsed): { criteria: Box[]; steps: Box[] } {
  const { criteria, steps } = reading.task;
  const isInAside = ({ line }: Box): boolean => {
    const block = blocks.get(line);
    return block !== undefined && ancestors(block).some(isAside);
  };
  const isOver = (box: Box): boolean => /^cancel/i.test(box.mark ?? "") || (box.checked && isInAside(box));
  if (role === "tasks") return { criteria: [], steps: [...criteria, ...steps] };
  const all = (reading.boxesAreCriteria ? criteria : steps).filter((box) => !isOver(box));
  // Beside Cursor's todos, which stand in the front matter, a table of states is a roadmap.
  const hasTodos = all.some(({ line }) => line < (root.children[0]?.line ?? 0));
  const others = all.filter(({ line }) => !(hasTodos && blocks.get(line)?.row));
  const isCriterion = ({ line }: Box): boolean => {
    const block = blocks.get(line);
    return block !== undefined && isAboutTesting(block);
  };
  return {
    criteria: [...(reading.boxesAreCriteria ? [] : criteria), ...others.filter(isCriterion)],
    steps: others.filter((box) => !isCriterion(box)),
  };
}

const ONLY_PASSING =
  /\b(?:run|all|full|the|a|test|tests|suite|lint\w*|build|type ?check\w*|pass\w*|succe\w+|complet\w+|exits?|code|0|with|without|no|new|errors?|warnings?|failures?|regressions?|nothing|else|breaks?|broken?|clean\w*|green|existing|still|must|should|continues?|to|is|are|and|that|ensure|verify|confirm)\b/gi;

/**
 * A criterion that names one command is judged by it. A command that need not fail first proves only that it passes, so
 * it is the check only where the criterion asks for no more.
 */
function criterion(text: string): NewCriterion {
  const [check] = checksIn(text);
  if (!check || mentionedCommands(text).some((command) => command !== check)) return { text };
  if (runsTests(check) && !/\b(?:existing|still|regress\w*|nothing|unchanged|continues?)\b/i.test(text))
    return { text, check };
  const rest = text.replace(/`[^`]*`/g, "").replace(ONLY_PASSING, "");
  return /\p{L}/u.test(rest) ? { text } : { text, check, guard: true };
}

function statedCriteria(file: Parsed): NewCriterion[] {
  const ofBoxes = boxesOf(file).criteria.flatMap(({ text, details, line }) => {
    const over = file.blocks.get(line)?.parent;
    const name = /^\W*(?:scenario[^:]{0,5}|AC[- #]*\d+): *(.+?)[*:]*$/i.exec(over?.raw ?? "")?.[1];
    const words = plain([text, ...details.map((detail) => `- ${detail.replace(/^- /, "")}`)].join("\n"));
    const check = file.reading.task.criteria.find((each) => each.line === line)?.check;
    // "`npm run dev`" or "Commit: after the tests pass", among the criteria, says how to get there.
    const isSetup =
      (/^`[^`]+`$/.test(words) && checksIn(words).length === 0) ||
      /^(?:tests to write|implementation|commit):/i.test(words);
    const named = name && over?.kind !== "item" ? `${plain(name)}: ${words}` : words;
    if (check) return { text: named, check: check.command, guard: check.guard };
    return isSetup ? [] : criterion(named);
  });
  const withoutScenarios = descendants(file.root).filter((block) => isRequirement(block) && !labelOf(block));
  return [
    ...ofBoxes,
    ...withoutScenarios.map(({ raw, parent }) => ({ text: plain(`${parent?.raw.replace(/ .*/, "") ?? ""} ${raw}`) })),
  ];
}

/** A task whose test first fails and then passes is a criterion, with that check. Those beside it are work too, with none. */
function testedTasks({ commands, root }: Parsed): NewCriterion[] {
  const isTask = (block: Block): boolean => isStepHeading(block) && !block.children.some(isOwnTask);
  const isOwnTask = (block: Block): boolean => isStepHeading(block) && /^\W*task/i.test(block.raw);
  const tasks = descendants(root).filter((block) => isTask(block) && !ancestors(block).some(isTask));
  const criteria = tasks.map((task) => {
    const own = commands.filter(({ block }) => ancestors(block).includes(task));
    const failing = own.filter(({ isToFail }) => isToFail).map(({ command }) => command);
    const passing = own
      .filter(({ isToFail, command }) => !isToFail && runsTests(command))
      .map(({ command }) => command);
    const check = passing.find((command) => failing.includes(command)) ?? passing[0];
    return { text: plain(decode(task.raw)), ...(failing.length > 0 && check && { check }) };
  });
  return criteria.some(({ check }) => check) ? criteria : [];
}

const isOfVerification = (block: Block): boolean =>
  sectionsOver(block).some(
    (section) => !isLeadIn(section) && labelOf(section)?.topic === "verification" && section.level === 2,
  );

const isOnlyCommands = (text: string): boolean =>
  /^(?:\W*(?:run|and|then)\b)*[\s\W]*$/i.test(text.replace(/`[^`]*`/g, ""));

/** The items with no box, each with those under it as one line. */
function plainItems(root: Block, isWanted: (block: Block) => boolean): { block: Block; text: string }[] {
  return descendants(root)
    .filter((block) => block.kind === "item" && !boxOf(block) && block.parent?.kind !== "item" && isWanted(block))
    .map((block) => {
      const items = [block, ...descendants(block).filter(({ kind }) => kind === "item")];
      return { block, text: plain(items.map(({ raw }) => decode(raw)).join("\n- ")) };
    });
}

/** What a section on verification lists, where the plan has no criteria. A command by itself is only a check. */
const verificationItems = ({ root }: Parsed): NewCriterion[] =>
  plainItems(root, isOfVerification).flatMap(({ text }) => (isOnlyCommands(text) ? [] : criterion(text)));

/** A list under "Testing" mixes tests to write with remarks on how. That is work, and too loose to be criteria. */
function testingSteps({ root }: Parsed): (NewStep & { line: number })[] {
  const isWork = (block: Block): boolean =>
    isAboutTesting(block) &&
    !isOfVerification(block) &&
    sectionsOver(block).every((over) => !labelOf(over) && !/^\W*(?:not|no|un)\W*(?:test|cover)/i.test(over.raw));
  const isCheck = (text: string): boolean => isOnlyCommands(text) && checksIn(text).length > 0;
  return plainItems(root, isWork)
    .filter(({ text }) => !isCheck(text))
    .map(({ block, text }) => {
      const group = decode(ancestors(block).find(({ kind }) => kind === "heading")?.raw ?? "").replace(/:$/, "");
      return { text, checked: saysDone(text), depth: 0, group, line: block.line + 1 };
    });
}

function stepsOf(file: Parsed): NewStep[] {
  const asStep = (block: Block) => ({
    text: decode(block.raw),
    checked: saysDone(block.raw),
    depth: 0,
    line: block.line + 1,
  });
  const boxes = boxesOf(file).steps;
  // Beside tasks that have boxes, one with none is work too.
  const hasBoxes = (block: Block): boolean => descendants(block).some(boxOf);
  const bare = descendants(file.root).filter(
    (block) =>
      isStepHeading(block) &&
      block.children.length > 0 &&
      !hasBoxes(block) &&
      !boxes.some(({ line }) => line === block.line + 1) &&
      block.parent?.children.some((other) => isStepHeading(other) && hasBoxes(other)),
  );
  const steps: (NewStep & { line: number })[] =
    boxes.length > 0 ? [...boxes, ...bare.map(asStep)] : plainWork(file.root).map(asStep);
  const isNew = ({ line }: { line: number }): boolean => steps.every((step) => step.line !== line);
  return [...steps.sort((a, b) => a.line - b.line), ...testingSteps(file).filter(isNew)].map(
    ({ text, checked, depth, group }) => ({
      text: plain(text),
      checked,
      depth,
      ...(group && { group: plain(group) }),
    }),
  );
}

const unique = <Item>(items: Item[], keyOf: (item: Item) => string): Item[] => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];

/** `name` stands in for a title, where no file has one that says something. */
export function taskFromPlan(given: PlanFile[], name: string): NewTask {
  const files = given.map(parsed);
  const having = (...roles: (SpecRole | undefined)[]): Parsed[] => files.filter(({ role }) => roles.includes(role));
  const title = having(undefined, "wanted", "tasks").map(titleOf).find(Boolean) ?? name;
  const stated = having(undefined, "wanted").flatMap(statedCriteria);
  const criteria =
    stated.length > 0 ? stated : files.flatMap((file) => [...testedTasks(file), ...verificationItems(file)]);
  const withSteps = having("tasks").length > 0 ? having("tasks") : files;
  const commands = [
    ...[...withSteps, ...having("wanted")].flatMap((file) =>
      file.commands.filter(({ isToFail }) => !isToFail).map(({ command }) => command),
    ),
    ...files.flatMap(({ reading }) => reading.task.verification.map(({ text }) => text).filter(couldBeCheck)),
  ];
  const constraints = files.flatMap(({ reading }) =>
    reading.task.constraints.map((each) => plain(constraintText(each))),
  );
  const goal = having(undefined, "wanted", "design").map(goalOf).find(Boolean) ?? title;
  return {
    title,
    goal,
    kind:
      files.map(({ reading }) => kindIn(reading.task.kind?.text ?? "")).find(Boolean) ??
      kindOfTitle(title) ??
      kindOfTitle(goal),
    constraints: unique(constraints, String),
    criteria: unique(criteria, ({ text }) => text),
    steps: withSteps.flatMap(stepsOf),
    verification: unique(commands, String).filter((command) => !criteria.some(({ check }) => check === command)),
  };
}
