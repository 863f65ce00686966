import { countEach, groupBy, memoize } from "../../common/collections";
import { spanFinder } from "../../common/spans";
import { isTestPath, type Language } from "../source-text";
import { isTrivial } from "./assertion-changes";
import { inlineTestsIn } from "./inline-tests";
import type { Assertion, BracketedSource, Helper, Test, TestFile } from "./model";

const JS_FUNCTION = String.raw`(?:async *)?(?:function\b|\([^()]{0,300}\)(?:: *[\w<>]+)? *=>|\w+ *=>)`;

const DEFINITIONS: Record<Language, RegExp[]> = {
  js: [
    /(?<![(,=:?>&|]\s{0,40}(?:async )?|return (?:async )?)\bfunction[ *]+(?<name>\w+)/dg,
    new RegExp(String.raw`\b(?:const +|let +|var +|exports\.)(?<name>\w+) *= *(?=${JS_FUNCTION})`, "dg"),
    /^[ \t]+(?<method>(?:static |async )*)(?!(?:if|for|while|switch|catch|function)\b)(?<name>\w+)(?= ?\([^()]{0,300}\) \{)/dgm,
  ],
  python: [/^[ \t]*(?:async +)?def +(?!test)(?<name>\w+)/dgm],
  go: [/^func (?<method>\([^()]{0,200}\) )?(?<name>\w+)/dgm],
  rust: [/\bfn +(?<name>\w+)/dg, /\bmacro_rules! +(?<name>\w+)/dg],
  java: [/\b(?:void|(?:private|static) [\w<>[\]]+) +(?<name>\w+)(?= *\()/dg],
};

const FALSE_CONDITION = /\b(?:if|while) *\(? *(?:false|False|0) *(?:\) *|(?=[:{]))/g;
const HOOK_NAME = /^(?:set_?up|tear_?down|before|after|pytest_|__)|^(?:Test|Benchmark|Example|Fuzz|main$|init$)/i;
const DECORATED = /@(?!staticmethod|classmethod)[^\n]*\n[^\n]*$|^\s*\)\n[^\n]*$/m;

function endOfBody({ bare, brackets, language }: BracketedSource, from: number, isExpression: boolean): number {
  if (language === "python") return brackets.endOfIndented(from);
  if (isExpression) return brackets.endOf(brackets.skipSpace(from), ";\n");
  const stop = brackets.endOf(from, "{;");
  return bare[stop] === "{" ? brackets.closeOf(stop) : stop;
}

/** The helpers of a file, in its order. */
export function helpersIn(source: BracketedSource, testAt: (at: number) => Test | undefined): Helper[] {
  const { bare, language, file } = source;
  const helpers: Helper[] = [];
  const add = (name: string, nameAt: number, end: number, isHook: boolean): void => {
    source.budget.spend(end - nameAt);
    const loops = /\b(?:for|while|forEach|each)\b/.test(bare.slice(nameAt, end));
    helpers.push({ name, nameAt, start: nameAt, end, isHook, loops, assertions: [] });
  };
  // Beside inline tests, the other functions are the program.
  const inlineAt = language === "rust" && !isTestPath(file) ? spanFinder(inlineTestsIn(source)) : undefined;
  for (const match of DEFINITIONS[language].flatMap((pattern) => [...bare.matchAll(pattern)])) {
    const { name = "", method } = match.groups ?? {};
    const at = match.indices?.groups?.name?.[0] ?? 0;
    const test = testAt(at);
    if (test?.name === name || (inlineAt && !inlineAt(at))) continue;
    const isLocalMethod = test?.suite === false && /^\w+\((?:self|cls)\b/.test(bare.slice(at, at + 100));
    const linesBefore = bare.slice(Math.max(0, at - 200), at).split("\n");
    const isDecorated = DECORATED.test(linesBefore.slice(-2).join("\n"));
    const isHook = method !== undefined || isLocalMethod || isDecorated || HOOK_NAME.test(name);
    add(name, at, endOfBody(source, match.index + match[0].length, match[0].includes("=")), isHook);
  }
  for (const { index, 0: head } of bare.matchAll(FALSE_CONDITION)) {
    const from = index + head.length;
    if (language !== "python" || /(?:^|\n)[ \t]*$/.test(bare.slice(Math.max(0, index - 80), index)))
      add("", index, endOfBody(source, from, bare[from] !== "{"), false);
  }
  return helpers.sort((a, b) => a.start - b.start);
}

const MAX_CALL_DEPTH = 4;

/** Which helpers the tests on one side of a change reach, going by names. */
export class Helpers {
  private readonly byName: Map<string, Helper[]>;
  private readonly calls = new Map<Helper, string[]>();
  private readonly reached = new Set<string>();
  private readonly weights = new Map<string, number>();

  constructor(files: TestFile[]) {
    const all = files.flatMap(({ helpers }) => helpers);
    this.byName = groupBy(all, ({ name }) => name);
    if (all.length === 0) return;
    for (const file of files) this.noteCalls(file);
    const reach = (helper: Helper): void => this.calls.get(helper)?.forEach((name) => this.reached.add(name));
    all.filter(({ isHook }) => isHook).forEach(reach);
    for (const name of this.reached) this.byName.get(name)?.forEach(reach);
  }

  /** Whether it stands where nothing calls it. */
  isUnreached({ helper }: Assertion): boolean {
    return helper !== undefined && !helper.isHook && !this.reached.has(helper.name);
  }

  /** How often a test names each helper. */
  readonly calledBy = memoize(({ source, start, end }: Test) =>
    countEach((source.bare.slice(start, end).match(/\w+/g) ?? []).filter((word) => this.byName.has(word))),
  );

  /** How many assertions one call of a helper makes. One in a loop may stand for any number. */
  weightOf(name: string, depth = MAX_CALL_DEPTH): number {
    const key = `${depth} ${name}`;
    let weight = this.weights.get(key);
    if (weight !== undefined) return weight;
    weight = 0;
    for (const helper of depth > 0 ? (this.byName.get(name) ?? []) : []) {
      let own = helper.assertions.filter((assertion) => !isTrivial(assertion)).length;
      for (const other of this.calls.get(helper) ?? []) if (other !== name) own += this.weightOf(other, depth - 1);
      weight = Math.max(weight, helper.loops ? own * 1000 : own);
    }
    this.weights.set(key, weight);
    return weight;
  }

  private noteCalls({ source: { bare }, tests, helpers }: TestFile): void {
    const testAt = spanFinder(tests);
    const helperAt = spanFinder(helpers);
    for (const { index, 0: word } of bare.matchAll(/\w+/g)) {
      if (!this.byName.has(word)) continue;
      const helper = helperAt(index);
      const test = testAt(index);
      if (helper?.nameAt === index) continue;
      const isInTest = test?.suite === false && test.start > (helper?.start ?? -1);
      if (helper && !isInTest) {
        if (!this.calls.has(helper)) this.calls.set(helper, []);
        this.calls.get(helper)?.push(word);
        continue;
      }
      // Outside tests a name may merely be imported or exported.
      const end = index + word.length;
      if (isInTest || bare[index - 1] === "(" || /^ ?[()]/.test(bare.slice(end, end + 2))) this.reached.add(word);
    }
  }
}

/** How many more assertions a test now makes through helpers that have grown. */
export function gainedThroughHelpers(old: Test, now: Test, before: Helpers, after: Helpers): number {
  let gained = 0;
  for (const [name, calls] of after.calledBy(now)) {
    const had = before.weightOf(name);
    const has = after.weightOf(name);
    if (has > had) gained += Math.max(0, calls * has - (before.calledBy(old).get(name) ?? 0) * had);
  }
  return gained;
}
