// The words and signs with which a list says how far an item is: in brackets, in a Status column, or as a JSON value.

const DONE_SIGNS = "✅✔✓☑√🟢";
const OPEN_SIGNS = "❌⬜☐⏳🔄🚧🟡🔴⏸⚠🔲◻○✗✘";

const DONE_WORDS = `done|completed?|finished|pass(?:ed|es|ing)?|verified|implemented|shipped|merged|fixed|resolved|closed|met|ok|yes|true|
  已完成|完成|通过|完了|완료|готово|выполнено|сделано|conclu[ií]d[oa]|feito|hecho|completad[oa]|terminad[oa]|terminé|fait|erledigt|fertig`;
const OPEN_WORDS = `open|to[ _-]?do|pending|not[ _-](?:yet[ _-])?(?:started|done|met|run|implemented)|in[ _-](?:progress|review)|wip|doing|active|blocked|
  planned|backlog|fail(?:ed|s|ing)?|partial(?:ly)?|incomplete|review|deferred|no|false|
  未完成|未开始|待开始|进行中|進行中|待办|未着手|в работе|не начато|pendente|pendiente|em andamento|à faire|en cours|offen`;

const unwrapped = (words: string): string => words.replace(/\|\s+/g, "|");

/** A sign, a word, or both. It captures a done sign, an open word and a done word. */
const STATE = new RegExp(
  `^(?:([${DONE_SIGNS}])|[${OPEN_SIGNS}])?\uFE0F? *(?:(?:(${unwrapped(OPEN_WORDS)})|(${unwrapped(DONE_WORDS)}))(?![\\p{L}\\p{N}_-]))?`,
  "iu",
);

const DONE_SIGN_AT_EDGE = new RegExp(`^[${DONE_SIGNS}]\uFE0F? +| +[${DONE_SIGNS}]\uFE0F?$`, "gu");

/** Agents put a ✅ beside what they have done, which does not change what it asks for. */
export const withoutDoneSign = (text: string): string => text.replace(DONE_SIGN_AT_EDGE, "");

/** Whether a heading is marked as done: "Phase 1 ✅", or "Phase 1 (complete)". */
export const saysDone = (heading: string): boolean =>
  withoutDoneSign(heading) !== heading || /(?:\(|[-–—✅] )(?:done|completed?)\)?$/iu.test(heading);

const RESERVATION = /^[\s,;:(*_–—-]*(?:except|but|apart from|other than|mostly|partly|partially|unless)\b/i;

export interface StateWords {
  /** As it was typed, such as "✅ Done". */
  text: string;
  isDone: boolean;
}

/** The sign or word that a text starts with. Where there are both, the word decides. "Done except…" is neither. */
export function stateAtStart(text: string): StateWords | undefined {
  const [whole = "", doneSign, openWord, doneWord] = STATE.exec(text) ?? [];
  const isDone = doneWord !== undefined || (doneSign !== undefined && openWord === undefined);
  if (isDone && RESERVATION.test(text.slice(whole.length))) return undefined;
  return whole.trim() ? { text: whole.trimEnd(), isDone } : undefined;
}

const USUAL_WORDS = { open: "pending", done: "done" };
const USUAL_SIGNS = { open: "⬜", done: "✅" };

/** Open and done, as they are usually paired. */
const PAIRS = [
  USUAL_WORDS,
  { open: "open", done: "done" },
  { open: "todo", done: "done" },
  { open: "pending", done: "complete" },
  { open: "pending", done: "completed" },
  { open: "failing", done: "passing" },
  { open: "fail", done: "pass" },
  { open: "failed", done: "passed" },
  { open: "false", done: "true" },
  { open: "no", done: "yes" },
  USUAL_SIGNS,
];

/** These say more than "not done", so an untick does not borrow them from another item. */
const IS_UNDER_WAY =
  /progress|review|wip|doing|active|blocked|partial|deferred|[🔄🚧🟡⏸⚠]|[进進]行中|работе|andamento|cours/iu;

/** How to spell a tick or an untick of `own`, in a list whose other items say `others`. */
export function spellingFor(isDone: boolean, own: string, others: string[]): string {
  const usual = others.flatMap((other) => stateAtStart(other) ?? []).filter((state) => state.isDone === isDone);
  const borrowed = usual.find(({ text }) => isDone || !IS_UNDER_WAY.test(text));
  if (borrowed) return borrowed.text;
  const isSign = own !== "" && !/\p{L}/u.test(own);
  const ownPair = PAIRS.find(({ open, done }) => (isDone ? open : done) === own.toLowerCase());
  const pair = ownPair ?? (isSign ? USUAL_SIGNS : USUAL_WORDS);
  const word = isDone ? pair.done : pair.open;
  if (/^\p{Lu}{2}/u.test(own)) return word.toUpperCase();
  return /^\P{L}*\p{Ll}/u.test(own) ? word : word.charAt(0).toUpperCase() + word.slice(1);
}
