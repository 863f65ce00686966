import { memoize } from "../../common/collections";
import { clip } from "../../common/text";
import type { Budget } from "../budget";
import type { MatchQueue } from "./match-queue";
import type { Assertion } from "./model";

const PARTS_OF_LITERALS = new RegExp(
  [
    /[rb]?(?<!\\)"(?:[^"\\]|\\.)*"|\b\d[\w.]*|\b\w+:/,
    /\b(?:true|false|null|undefined|none|nil|some|ok)\b/,
    /vec!|\[\]\w+|\.to_string\(\)|(?:pytest\.)?approx(?=\()|\b(?:abs|rel)=/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

export const isLiteral = (operand: string): boolean =>
  /^\/.*\/[a-z]*$/.test(operand) || !/[a-z_$]/i.test(operand.replace(PARTS_OF_LITERALS, ""));

/** Whether it cannot fail, as `assert.equal(1, 1)` or `assert(x || true)` cannot. */
export function isTrivial({ text, operands }: Assertion): boolean {
  const [left = "", right] = operands;
  if (/^[\w.]*fail\w*\(/i.test(text)) return false;
  return (
    operands.every(isLiteral) ||
    left === right ||
    /(?:\|\|true|orTrue)\)?$|^assert (?:True|1)or/.test(text) ||
    /&&false$|^assert false&&/.test(text)
  );
}

/** What it checks: `add(1,2)` of `assert.equal(add(1, 2), 3)`. */
export const subjectOf = memoize(({ operands }: Assertion) => operands.filter((operand) => !isLiteral(operand)).join());
const literalsOf = ({ operands }: Assertion): string => operands.filter(isLiteral).join(", ");

/** The order of an object's keys is no part of its value. */
const sortedValuesOf = memoize((assertion: Assertion) =>
  literalsOf(assertion).replace(/\{\w+:[^{}[\]]*\}/g, (object) =>
    object
      .slice(1, -1)
      .split(/,(?=\w+:)/)
      .sort()
      .join(),
  ),
);

/** A negative spelling and its positive one, in normalised text. */
const OPPOSITES: [RegExp, string][] = [
  [/\.not\./, "."],
  [/^([\w.!]+\()!/, "$1"],
  [/^(assert )(?:not|!)/, "$1"],
  [/False(?=\()/, "True"],
  [/Falsy(?=\()/, "Truthy"],
  [/doesNotThrow/, "throws"],
  [/doesNotReject/, "rejects"],
  [/doesNotMatch/, "match"],
  [/^([\w.]+?)No(?:t|(?=Error))(?=[A-Z])/, "$1"],
  [/\.is_err\(/, ".is_ok("],
  [/\.is_none\(/, ".is_some("],
  [/^(assert .*?is)not(?=None)/, "$1"],
];

const positivesOf = ({ text }: Assertion): string[] =>
  OPPOSITES.filter(([negative]) => negative.test(text)).map(([negative, positive]) => text.replace(negative, positive));

const isNegative = ({ text }: Assertion): boolean =>
  /\.not\.|[nN]ot[A-Z]\w{0,80}\(|assert_ne|!=/.test(text.replace(/"[^"]*"/g, ""));

const comparisonKey = ({ text, operands }: Assertion, negative: boolean): string =>
  `${String(negative)} ${text.slice(0, 7)} ${operands.join()}`;

const EXISTS = /\.(?:toBeDefined|toBeTruthy|not\.toBeNull|not\.toBeUndefined|isNotNull)\(\)$|isnotNone$/;
const IS_TRUTHY = /^assert(?:\.ok|\.NotNil|NotNull|True)?\(|\.assert(?:IsNotNone|True)\(|^assert /;
const RANGE = /(?:Greater|Less)\w{0,80}\(|expect\.any(?:thing)?\(/;
const isWeak = (text: string): boolean => EXISTS.test(text) || IS_TRUTHY.test(text);

export const isExact = (assertion: Assertion): boolean =>
  assertion.counts &&
  assertion.operands.length > 1 &&
  !/^(?:true|false|none|nil|null|undefined)$/i.test(literalsOf(assertion)) &&
  !isWeak(assertion.text.replace(/^assert /, "")) &&
  !RANGE.test(assertion.text);

/** The subjects that an assertion checks only for being there, or for lying in a range. */
function looseSubjects(now: Assertion): string[] {
  const { text, operands } = now;
  const onlyExists =
    isWeak(text) &&
    /^(?:|None)$/.test(literalsOf(now)) &&
    operands.filter((operand) => operand !== "None").length === 1;
  return [
    ...(onlyExists ? [subjectOf(now)] : []),
    ...(RANGE.test(text) ? operands : []),
    ...operands.flatMap((operand) => /^(.+?)[<>]=?-?\d/.exec(operand)?.[1] ?? []),
  ].filter(Boolean);
}

/** `expect(f).toThrow(` of `expect(f).toThrow("why")`. */
const throwingCall = ({ text }: Assertion): string[] => /^.*\.toThrow\w{0,80}\(/s.exec(text)?.slice(0, 1) ?? [];

/**
 * One way in which a new assertion can be a weaker form of an old one. The two are paired if they share a key, which
 * saves comparing each with all the others. The key "any" pairs whichever two have it.
 */
export interface Weakening {
  oldKeys: (old: Assertion) => string[];
  newKeys: (now: Assertion) => string[];
  holds?: (old: Assertion, now: Assertion) => boolean;
  sentence(test: string, old: Assertion, now: Assertion): string;
}

const subjectAndSize = (assertion: Assertion): string[] =>
  subjectOf(assertion) && assertion.operands.length > 1 ? [`${assertion.operands.length} ${subjectOf(assertion)}`] : [];

/** The first that holds names the change. */
export const WEAKENINGS: Weakening[] = [
  {
    oldKeys: (old) => (old.counts && !isTrivial(old) ? ["any"] : []),
    newKeys: (now) => (now.counts && isTrivial(now) ? ["any"] : []),
    sentence: (test) => `An assertion in the ${test} was replaced by one that is always true.`,
  },
  {
    oldKeys: subjectAndSize,
    newKeys: subjectAndSize,
    holds: (old, now) => sortedValuesOf(old) !== sortedValuesOf(now),
    sentence: (test, old, now) =>
      `An expected value in the ${test} changed from ${clip(literalsOf(old), 50)} to ${clip(literalsOf(now), 50)}.`,
  },
  {
    oldKeys: (old) => [
      ...positivesOf(old).map((text) => `is ${text}`),
      `denies ${old.text}`,
      ...(old.operands.length > 1 ? [comparisonKey(old, !isNegative(old))] : []),
    ],
    newKeys: (now) => [
      `is ${now.text}`,
      ...positivesOf(now).map((text) => `denies ${text}`),
      comparisonKey(now, isNegative(now)),
    ],
    sentence: (test) => `An assertion in the ${test} now says the opposite.`,
  },
  {
    oldKeys: (old) => (isExact(old) ? [subjectOf(old), ...throwingCall(old)] : []),
    newKeys: (now) => {
      const takesAnyError = /\.toThrow\w{0,80}\(\)$/.test(now.text);
      return now.counts ? [...looseSubjects(now), ...(takesAnyError ? throwingCall(now) : [])] : [];
    },
    sentence: (test) => `An assertion in the ${test} no longer compares with an exact value.`,
  },
];

/** If one of the `fresh` assertions is a weaker form of one that is gone, takes it out and says how. */
export function weakerForm(
  old: Assertion,
  fresh: MatchQueue<Assertion>,
  weakenings: Weakening[],
  budget: Budget,
): { now: Assertion; weakening: Weakening } | undefined {
  if (fresh.isEmpty) return undefined;
  for (const weakening of weakenings) {
    const { oldKeys, newKeys, holds } = weakening;
    const now = fresh.take(newKeys, oldKeys(old), holds && { budget, fits: (candidate) => holds(old, candidate) });
    if (now) return { now, weakening };
  }
  return undefined;
}
