import { anyOf } from "../common/text";
import type { Field } from "./model";

/** What a heading or key can name: a field, or a wrapper around fields. */
export type Topic = Field | "scope" | "metadata";

/** A key that describes one criterion or one failed attempt, such as the `check:` under a box. */
export type Attribute = "text" | "check" | "checked" | "testType" | "change" | "result" | "evidence";

/**
 * The one synonym table, for headings and keys of both syntaxes. Letter case, accents, spacing and punctuation are ignored.
 * Marks after a name:
 *   `*`  a heading may go on after it: "Constraints from the brief"
 *   `?`  a plainer name for the same field wins over it
 *   `!`  it negates its items, so it is shown with them: "Do not touch: the schema"
 *   `=`  it counts only in YAML and JSON
 *   `^`  it is a key, never a heading
 *   `%`  it names only a top-level section of the file
 *   `~`  it is read as the field, but never written over
 * Plurals and qualifiers need no row: see `qualified-names.ts`.
 */
const TOPICS: Record<Topic, string> = {
  id: "task id, id, task?",
  title: "title, task name, task title, name=?",
  description: `description, task description, overview?, summary=?, 描述, описание, descrição, açıklama, توضیحات,
    describe the bug%, problem statement%, summary%, introduction%, why%, about%, what this is%, 概要%, 概述%, 简介%, 개요%, обзор%, resumen%,
    descripción%, visão geral%, résumé%, überblick%, beschreibung%`,
  goal: `goal, goals, approved goal, objective, objectives, task goal, project goal, current task?, deliverable?,
    original request?, story%, user story%, intent%, expected behavior%, expected behaviour%, mission?, purpose?, 目标, 目標, 任务目标, 当前任务?, 目的, ゴール, 목표, цель, цель задачи, задача?,
    objetivo, objectif, ziel, 最终目标, hedef, amaç, هدف`,
  constraints: `constraints*, constraint, hard constraints*, guardrails*, cautions, precautions, non-functional constraints, rules%, hard rules, ground rules, boundaries, invariants, non-goals*!, non-goal!,
    do not touch*!, don't touch*!, do not change*!, do not!, out of scope*!, 已批准边界, 已确认边界, 边界, 约束*, 約束*, 制約*,
    限制, 非目标!, not in scope*!, won't do!, 不做!, fuera de alcance!, fora do escopo!, hors périmètre!, ограничения*, restrições*, restricciones*, contraintes*, einschränkungen*, 关键约束*, 제약*,
    kısıtlar*, محدودیت ها*`,
  criteria: `acceptance criteria*, acceptance criterion, acceptance, acceptance tests, acceptance checklist, acceptance gate,
    acceptance scenarios*, functional requirements, non-functional requirements,
    success criteria*, done conditions*, done criteria*, done when, completion criteria*, exit criteria*,
    definition of done*, dod, criteria, test cases=?, 验收标准*, 驗收標準*, 验收条件*, 完成标准*, 完成条件*, 完了条件*, 완료 조건,
    критерии успеха*, критерии готовности*, критерии приемки*, критерии приёмки*, critérios de aceitação*,
    critérios de aceite*, criterios de aceptación*, critères d'acceptation*, akzeptanzkriterien*, 验证标准*, 校验点, 验收点,
    受け入れ条件*, 受け入れ基準*, 인수 조건, kabul kriterleri*, معیارهای قبولی*, معیارهای پذیرش*`,
  steps: "steps=, subtasks=, checklist=, todo=, todos=",
  verification: `verification, validation, verification commands, validation commands, test commands, test command,
    how to verify, verify, 验证, 驗證, 验证命令, 検証, проверка, verificação, validação, verificación`,
  scope: "scope, in scope, 范围, 範圍, область, escopo, alcance",
  allow: "allow, allowed, allowed paths, allowed files",
  forbid: "forbid, forbidden, deny, forbidden paths, forbidden files",
  inputs: "inputs",
  plan: "from plan^",
  testFiles: "test files^",
  junit: "junit^",
  kind: "kind^, task kind^",
  proof: "proof^, proofs^, proof required^, require proof^",
  stopWhen: `stop when*, stop if, stop conditions*, stop condition, stopping conditions*, kill criteria*, kill criterion*, hard stops,
    停止条件*, 停止條件*, условия остановки*, condições de parada*, condiciones de parada*`,
  maxAttempts: "max attempts, maximum attempts, attempt limit",
  failedAttempts: `failed attempts*, failed attempt, failed approaches*, failed fixes*, errors encountered*, dead ends*,
    what didn't work*, what did not work*, what failed, tried and failed*, already tried*, what was tried%,
    what we tried%, what I tried%, things tried%, 失败尝试*, 遇到的错误, 失败的尝试*, 失敗嘗試*, неудачные попытки*,
    attempts%, fehlgeschlagene versuche*, tentatives échouées*, tentativas falhas*, intentos fallidos*`,
  status: `status, task status, state?, 状态, 狀態, 状態, ステータス, 상태, статус, состояние?, estado, situação, statut,
    current phase?~, 当前阶段?~, durum, وضعیت`,
  nextStep: `next step*, next steps*, next action*, next actions*, next task, next priorities, next priority, next, next up, up next, what's next, resume instructions?, 下一步*,
    次のステップ, 다음 단계, следующий шаг*, следующие шаги*, próxima ação*, próximo passo*, próximos passos*,
    siguiente paso*, próximos pasos*, prochaine étape*, nächster schritt*, 다음 작업, sonraki adım*, sonraki adımlar*,
    kalan adımlar?, remaining steps?, resume hint?, گام بعدی*`,
  blockers: "blockers*, blocker, blocked by, blocked on, 阻塞*, блокеры*, bloqueios*, bloqueos*, blokaj*, engeller*",
  completion: "completion record",
  priority: "priority, 优先级, приоритет, prioridade",
  tags: "tags, labels",
  assignee: "assignee, assignees, assigned to, owner?",
  workUnit: "work unit, milestone=?",
  dependsOn: "depends on, dependencies=",
  metadata: "metadata, meta, task info",
};

const ATTRIBUTES: Record<Attribute, string> = {
  text: "text, criterion, title, description, name",
  check: "check, command, cmd",
  checked: "checked, done, completed, passes",
  testType: "test type",
  change: "change, approach, tried, what was tried, attempted, 尝试, попытка",
  result: "result, outcome, why it failed, why failed, reason, 结果, 結果, результат, resultado",
  evidence: "evidence, 证据, доказательство, evidência",
};

/** A word that does not change what a name means. */
const QUALIFIER = new RegExp(
  anyOf(
    /^(?:current|active|overall|known|external|open|main|primary|explicit|immediate|exact|recommended|key|the) /,
    /^(?:текущ(?:ий|ая|ее) |当前|當前|現在の|既知の)/,
    / (?:atual|actual)$/, // "estado actual"
    /(?<=^next )\w+ (?=(?:step|action)s?$)/, // "next exact step"
  ),
);

export interface Meaning {
  topic: Topic;
  /** Lower wins when several names give one field. */
  rank: number;
  negates: boolean;
  recordOnly: boolean;
  keyOnly: boolean;
  sectionOnly: boolean;
  readOnly: boolean;
  /** False when the name is only part of a longer heading. */
  exact: boolean;
}

const NOT_WORDS = /[^\p{L}\p{N}]+/gu;

const squeeze = (name: string): string => name.toLowerCase().normalize("NFD").replace(NOT_WORDS, "");
const names = (row: string): string[] => row.split(",").map((name) => name.trimStart());

export const NAMES = (Object.entries(TOPICS) as [Topic, string][]).flatMap(([topic, row]) =>
  names(row).map((name): Meaning & { name: string } => ({
    name,
    topic,
    rank: name.includes("?") ? 2 : 0,
    negates: name.includes("!"),
    recordOnly: name.includes("="),
    keyOnly: name.includes("^"),
    sectionOnly: name.includes("%"),
    readOnly: name.includes("~"),
    exact: true,
  })),
);
const meanings = new Map<string, Meaning>(
  NAMES.filter(({ sectionOnly }) => !sectionOnly).map((meaning) => [squeeze(meaning.name), meaning]),
);
const openEnded = new Set(NAMES.flatMap(({ name }) => (name.includes("*") ? squeeze(name) : [])));
const attributes = new Map(
  (Object.entries(ATTRIBUTES) as [Attribute, string][]).flatMap(([attribute, row]) =>
    names(row).map((name) => [squeeze(name), attribute] as const),
  ),
);

/** Lower-case words, without numbering, emoji or a note in brackets. */
export function wordsOf(label: string): string {
  const start = label.slice(0, 200);
  const rest = start.slice(1);
  // The pattern is slow to compile, and most labels have no capital inside.
  const spaced = rest === rest.toLowerCase() ? start : start.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return spaced
    .toLowerCase()
    .replace(/[(（][^)）]*[)）]/g, " ")
    .replace(NOT_WORDS, " ")
    .replace(/^(?:[\d ]+|[一二三四五六七八九十]+ |[ivx]+ )/, "")
    .trim();
}

function firstMeaning(label: string, lookUp: (name: string) => Meaning | undefined): Meaning | undefined {
  for (let name = wordsOf(label); ; name = name.replace(QUALIFIER, "")) {
    const meaning = lookUp(name);
    if (meaning || !QUALIFIER.test(name)) return meaning;
  }
}

export const attributeOf = (key: string): Attribute | undefined => attributes.get(squeeze(key));

/** Keys that go with a check. Beside a criterion that has none, they are notes. */
export type CheckOption = "tests" | "guard";

export function checkOptionOf(key: string): CheckOption | undefined {
  const name = squeeze(key);
  if (name === "guard") return name;
  return name === "tests" || name === "test" ? "tests" : undefined;
}

/** Other tools put these beside a command. To pass over one in silence would make a check look stricter than it is. */
export const isUnreadCheckKey = (key: string): boolean =>
  /^(?:expect(?:s|ed)?(?:output|result|exitcode|exit|stdout)?|assert|stdout|exitcode|cwd|env|timeout)$/.test(
    squeeze(key),
  );

export const recordKeyMeaning = (key: string): Meaning | undefined =>
  firstMeaning(key, (name) => meanings.get(squeeze(name)));

export function keyMeaning(key: string): Meaning | undefined {
  const meaning = recordKeyMeaning(key);
  return meaning?.recordOnly ? undefined : meaning;
}

function leadingMeaning(name: string): Meaning | undefined {
  // Chinese and Japanese put no spaces between words.
  const parts = name.split(/ |(?<=[\u3400-\u9fff])/).slice(0, 8);
  const lead = parts.map((_, index) => parts.slice(0, index + 1).join("")).findLast((name) => openEnded.has(name));
  return lead ? meanings.get(lead) : undefined;
}

/** Headings are read more loosely than keys: with a suffix, or as one half of "Goal and acceptance criteria". */
export function headingMeaning(heading: string): Meaning | undefined {
  const exact = keyMeaning(heading);
  if (exact) return exact.keyOnly ? undefined : exact;
  // A heading in another script may give its English name in brackets.
  const gloss = /^[^a-z(]{1,100}\(([a-z ]+)\)\W*$/i.exec(heading)?.[1] ?? [];
  const parts = heading
    .slice(0, 200)
    .split(/\s(?:and|и|e|y|und|et|[-–—])\s|[&/+与和・]/i)
    .concat(gloss);
  const found = parts
    .flatMap((part) => keyMeaning(part) ?? firstMeaning(part, leadingMeaning) ?? [])
    .filter(({ keyOnly }) => !keyOnly);
  // "In scope / out of scope" holds both, so it negates nothing.
  const first = ["criteria", ...(found.some(({ negates }) => negates) ? ["scope"] : [])];
  const meaning = found.find(({ topic }) => first.includes(topic)) ?? found.find(({ topic }) => topic !== "id");
  return meaning && { ...meaning, rank: meaning.rank + 1, exact: false };
}
