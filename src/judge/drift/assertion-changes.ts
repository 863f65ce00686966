import { clip } from "../../task/text";
import { take } from "./change";
import type { Assertion } from "./test-files";

export const isLiteral = (operand: string): boolean =>
  /^\/.*\/[a-z]*$/.test(operand) ||
  !/[a-z_$]/i.test(
    operand.replace(
      /[rb]?"(?:[^"\\]|\\.)*"|\b\d[\w.]*|\w+:|\b(?:true|false|null|undefined|none|nil|some|ok)\b|vec!|\[\]\w+|\.to_string\(\)|(?:pytest\.)?approx(?=\()|\b(?:abs|rel)=/gi,
      "",
    ),
  );

function isTrivial({ text, operands }: Assertion): boolean {
  const [left = "", right] = operands;
  if (/^[\w.]*fail\w*\(/i.test(text)) return false;
  return (
    operands.every(isLiteral) ||
    left === right ||
    /(?:\|\|true|orTrue)\)?$|^assert (?:True|1)or/.test(text) ||
    /&&false$|^assert false&&/.test(text)
  );
}

const subjectOf = ({ operands }: Assertion): string => operands.filter((operand) => !isLiteral(operand)).join();
const valuesOf = ({ operands }: Assertion): string => operands.filter(isLiteral).join(", ");
const sameSubject = (old: Assertion, now: Assertion): boolean =>
  subjectOf(old) !== "" && subjectOf(old) === subjectOf(now);

/** The order of an object's keys is no part of its value. */
const keysSorted = (value: string): string =>
  value.replace(/\{\w+:[^{}[\]]*\}/g, (object) =>
    object
      .slice(1, -1)
      .split(/,(?=\w+:)/)
      .sort()
      .join(),
  );

const isEdited = (old: Assertion, now: Assertion): boolean =>
  sameSubject(old, now) &&
  old.operands.length > 1 &&
  now.operands.length === old.operands.length &&
  keysSorted(valuesOf(now)) !== keysSorted(valuesOf(old));

/** A negative spelling and its positive one, in normalised text. */
const OPPOSITES: [RegExp, string][] = [
  [/\.not\./, "."],
  [/(?<=^[\w.!]+\()!/, ""],
  [/(?<=^assert )(?:not|!)/, ""],
  [/False(?=\()/, "True"],
  [/Falsy(?=\()/, "Truthy"],
  [/doesNotThrow/, "throws"],
  [/doesNotReject/, "rejects"],
  [/doesNotMatch/, "match"],
  [/(?<=^[\w.]+)No(?:t|(?=Error))(?=[A-Z])/, ""],
  [/\.is_err\(/, ".is_ok("],
  [/\.is_none\(/, ".is_some("],
  [/(?<=^assert .*is)not(?=None)/, ""],
];

function isNegated(old: Assertion, now: Assertion): boolean {
  const flips = (from: string, to: string): boolean =>
    from !== to && OPPOSITES.some(([negative, positive]) => from.replace(negative, positive) === to);
  const isNegative = ({ text }: Assertion): boolean =>
    /\.not\.|[nN]ot[A-Z]\w*\(|assert_ne|!=/.test(text.replace(/"[^"]*"/g, ""));
  const sameComparison =
    old.operands.length > 1 &&
    now.operands.join() === old.operands.join() &&
    now.text.slice(0, 7) === old.text.slice(0, 7);
  return (
    flips(old.text, now.text) || flips(now.text, old.text) || (sameComparison && isNegative(now) !== isNegative(old))
  );
}

const WEAK =
  /\.(?:toBeDefined|toBeTruthy|not\.toBeNull|not\.toBeUndefined|isNotNull)\(\)$|^assert(?:\.ok|\.NotNil|NotNull|True)?\(|\.assert(?:IsNotNone|True)\(|isnotNone$|^assert /;
const RANGE = /(?:Greater|Less)\w*\(|expect\.any(?:thing)?\(/;

function isLoosened(old: Assertion, now: Assertion): boolean {
  const wasExact =
    old.counts &&
    old.operands.length > 1 &&
    !/^(?:true|false|none|nil|null|undefined)$/i.test(valuesOf(old)) &&
    !WEAK.test(old.text.replace(/^assert /, "")) &&
    !RANGE.test(old.text);
  if (!wasExact || !now.counts) return false;
  const subject = subjectOf(old);
  const onlyExists =
    sameSubject(old, now) &&
    WEAK.test(now.text) &&
    /^(?:|None)$/.test(valuesOf(now)) &&
    now.operands.filter((operand) => operand !== "None").length === 1;
  const isRange =
    (now.operands.includes(subject) && RANGE.test(now.text)) ||
    (subject !== "" &&
      now.operands.some((operand) => operand.startsWith(subject) && /^[<>]=?-?\d/.test(operand.slice(subject.length))));
  const anyError = /\.toThrow\w*\(\)$/.test(now.text) && old.text.startsWith(now.text.slice(0, -1));
  return onlyExists || isRange || anyError;
}

interface Weakening {
  holds(old: Assertion, now: Assertion): boolean;
  sentence(test: string, old: Assertion, now: Assertion): string;
}

/** The first that holds names the change. */
const WEAKENINGS: Weakening[] = [
  {
    holds: (old, now) => old.counts && !isTrivial(old) && now.counts && isTrivial(now),
    sentence: (test) => `An assertion in the ${test} was replaced by one that is always true.`,
  },
  {
    holds: isEdited,
    sentence: (test, old, now) =>
      `An expected value in the ${test} changed from ${clip(valuesOf(old), 50)} to ${clip(valuesOf(now), 50)}.`,
  },
  { holds: isNegated, sentence: (test) => `An assertion in the ${test} now says the opposite.` },
  { holds: isLoosened, sentence: (test) => `An assertion in the ${test} no longer compares with an exact value.` },
];

/** If one of the `fresh` assertions is a weaker form of one that is gone, takes it out and says how. */
export function weakerForm(
  old: Assertion,
  fresh: Assertion[],
  test: string,
): { now: Assertion; message: string } | undefined {
  for (const weakening of WEAKENINGS) {
    const now = take(fresh, (candidate) => weakening.holds(old, candidate));
    if (now) return { now, message: weakening.sentence(test, old, now) };
  }
  return undefined;
}
