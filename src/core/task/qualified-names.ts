// Names that the table has no row for, since they are a plural or have a word more: "Objectifs", "Risk boundaries".
import { NAMES, wordsOf, type Meaning, type Topic } from "./synonyms";

// Patterns here use character ranges, not \p{…}, which takes a millisecond to compile at every start of the CLI.

const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/).map((word) => stem(word)));

/** Takes the ending off a plural, or off a case in Russian. Both sides of a comparison go through it. */
function stem(word: string): string {
  return word
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/(?<=\D{3})(?:e?s|e|[аеиоуыьюя]+)$/, "");
}

/** These never change what a name means, on either side of it. */
const PLAIN_WORDS =
  wordSet(`plan method approach strategy procedure steps checklist commands statement list final general
  overall project feature task session work our my important de du la le del do da principal geral generale общий план способ
  方法 方式 计划 步骤 清单 总体 整体 项目 任务 主要 核心 本次 プロジェクト 프로젝트 проекта proyecto projeto projet`);

/** With one of these, a name is about the past, the opposite, or a thing in the product. */
const CHANGES_MEANING =
  wordSet(`no non not anti previous prior old former past last earlier resolved removed stretch future
  secondary later phase sprint step add remove fix implement update git http exit build test ci code legend value
  bar page api field column table matrix enum database db sql key unique 非 无 已`);

/** Any other word may stand before these. A wrong guess costs a line in the panel, and never a command. */
const TAKES_ANY_WORD = new Set<Topic>(["goal", "status", "constraints", "stopWhen", "blockers", "failedAttempts"]);
const TAKES_PLAIN_WORDS = new Set<Topic>([...TAKES_ANY_WORD, "description", "criteria", "nextStep", "verification"]);

/** Below every name in the table. */
const GUESSED_RANK = 3;
const MOST_OTHER_WORDS = 2;

const CHINESE = /[\u3400-\u9fff]/;
const CHINESE_WORD = /[\u3400-\u9fff]{1,2}|[^\u3400-\u9fff]+/g;

/** Chinese has no spaces, and most of its words have two characters. */
const partsOf = (name: string): string[] =>
  wordsOf(name)
    .split(" ")
    .flatMap((word) => (CHINESE.test(word) ? (word.match(CHINESE_WORD) ?? []) : word));

let byStems: Map<string, Meaning & { name: string }> | undefined;

function namesByStems(): NonNullable<typeof byStems> {
  const usable = NAMES.filter(
    ({ topic, rank, recordOnly, sectionOnly }) =>
      sectionOnly || (TAKES_PLAIN_WORDS.has(topic) && (rank === 0 || topic === "description") && !recordOnly),
  );
  return new Map(usable.map((meaning) => [partsOf(meaning.name).map(stem).join(""), meaning]));
}

function fits(meaning: Meaning & { name: string }, typed: string[], before: string[], after: string[]): boolean {
  const others = [...before, ...after];
  // "Validations" lists the rules of a form, whose names in backticks must not become commands.
  if (meaning.topic === "verification" && typed.join("") !== partsOf(meaning.name).join("")) return false;
  if (others.every((word) => PLAIN_WORDS.has(word))) return true;
  const isPhrase = typed.length > 1 && (meaning.topic === "criteria" || meaning.topic === "nextStep");
  const isUnmistakable = !meaning.sectionOnly && (TAKES_ANY_WORD.has(meaning.topic) || isPhrase);
  return isUnmistakable && after.length === 0 && !others.some((word) => CHANGES_MEANING.has(word) || /\d/.test(word));
}

/** The meaning of a short name that holds one from the table. The longest one wins. */
export function qualifiedMeaning(name: string): Meaning | undefined {
  const typed = partsOf(name);
  const stems = typed.map(stem);
  byStems ??= namesByStems();
  for (let others = 0; others <= MOST_OTHER_WORDS && others < stems.length; others++) {
    for (let from = others; from >= 0; from--) {
      const to = from + stems.length - others;
      const meaning = byStems.get(stems.slice(from, to).join(""));
      if (meaning && fits(meaning, typed.slice(from, to), stems.slice(0, from), stems.slice(to)))
        return { ...meaning, rank: GUESSED_RANK, exact: false, readOnly: meaning.topic === "status" };
    }
  }
  return undefined;
}
