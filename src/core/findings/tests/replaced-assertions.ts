import { memoize } from "../../common/collections";
import { clip } from "../../common/text";
import { isExact, isLiteral, subjectOf, type Weakening } from "./assertion-changes";
import type { Assertion, Test } from "./model";

const withoutStrings = (text: string): string => text.replace(/(?<!\\)"(?:[^"\\]|\\.)*"/g, '""');

const ASKS_FOR_TYPE = [
  /(?:^|[(, !])typeof|instanceof|\bArray\.isArray\(|\bNumber\.is\w+\(|\.constructor\b/,
  /\b(?:isinstance|issubclass|callable|hasattr|type)\(|\.__(?:name|class|doc)__/,
  /\b(?:toBe|assert|is|assertIs)(?:InstanceOf|Instance|TypeOf)\(|\.to\.be\.an?\(|\bexpect\.any(?:thing)?\(/,
  /\b(?:IsType|Implements|TypeOf|getClass)\(|\b(?:size_of|type_name)(?:_of)?(?:_val)?(?:\(|::)/,
];
const ASKS_IF_THERE = [
  /\.(?:toBeDefined|toBeTruthy|not\.toBeNull|not\.toBeUndefined|isNotNull|is_some|is_ok)\(\)\)?$|isnotNone$/,
  /\b(?:NotNil|assertNotNull|assertIsNotNone|doesNotThrow|assertDoesNotThrow|NotPanics)\(|!==?(?:undefined|null)\)$/,
  /^(?:t\.)?(?:assert|assert\.ok|ok|truthy)\(\w+\)$|^assert \w+(?:==nil)?$/,
];

const namesIn = memoize(({ operands }: Assertion) => [
  ...new Set(
    withoutStrings(operands.filter((operand) => !isLiteral(operand)).join()).match(/(?<![\w$])[A-Za-z_$][\w$]*/g),
  ),
]);

/** It holds for almost any value of the right kind. */
const isShallow = memoize((assertion: Assertion): boolean => {
  const text = withoutStrings(assertion.text);
  // Normalising joins `assert a in b` into what looks like one name.
  if (assertion.operands.length > 1 && /^assert \w+$/.test(text) && !text.endsWith("isnotNone")) return false;
  return [...ASKS_FOR_TYPE, ...ASKS_IF_THERE].some((pattern) => pattern.test(text));
});

const isSolid = (assertion: Assertion): boolean => assertion.counts && !isShallow(assertion);

const wordsOf = memoize(({ source, start, end }: Test) => new Set(source.bare.slice(start, end).match(/\w+/g)));
const callsIn = (code: string): string[] => withoutStrings(code).match(/(?<![\w$])[A-Za-z_$][\w$]*(?= ?\()/g) ?? [];
const callsOf = memoize(({ source, start, end }: Test) => new Set(callsIn(source.bare.slice(start, end))));

/** `add` and `2,3` of `add(2,3)`, if the subject is one call with nothing but literals. */
function plainCall(assertion: Assertion): { callee: string; input: string } | undefined {
  const [, callee, input] = /^([\w.:]+)\((.+)\)$/.exec(subjectOf(assertion)) ?? [];
  return callee && input && isLiteral(input) && isExact(assertion) ? { callee, input } : undefined;
}

const literalsIn = (input: string): string[] => input.match(/"[^"]*"|[\w.-]+/g) ?? [];

function calleeAndSize(assertion: Assertion): string[] {
  const call = plainCall(assertion);
  return call ? [`${call.callee} ${literalsIn(call.input).length}`] : [];
}

const show = (assertion: Assertion): string => clip(subjectOf(assertion), 50);

/**
 * Ways in which a new assertion takes the place of an old one without checking what that did. They apply only where
 * the count of assertions has not fallen, which is reported as such.
 */
export function replacements(old: Test, now: Test, fresh: Assertion[]): Weakening[] {
  const solid = fresh.filter(isSolid);
  const subjects = new Set(solid.map(subjectOf));
  const wasDropped = (lost: Assertion): boolean =>
    lost.counts && subjectOf(lost) !== "" && !isShallow(lost) && !subjects.has(subjectOf(lost));
  const uncalled = (lost: Assertion): string[] =>
    wasDropped(lost) ? callsIn(subjectOf(lost)).filter((name) => !callsOf(now).has(name)) : [];
  const had = new Set(old.assertions.map(({ text }) => text));
  const callsSomethingNew = [...callsOf(now)].some(
    (name) => !callsOf(old).has(name) && !/^(?:assert|expect|to[A-Z])/.test(name),
  );
  // A rewrite may add a check of the type beside its other assertions. It takes a place only if those are too few.
  const countSolid = ({ assertions }: Test): number => assertions.filter(isSolid).length;
  let unfilled = countSolid(old) - countSolid(now);
  const ways: Weakening[] = [
    {
      oldKeys: (lost) => (wasDropped(lost) && unfilled-- > 0 ? ["any"] : []),
      newKeys: (added) => (added.counts && isShallow(added) ? ["any"] : []),
      sentence: (test, lost) =>
        `An assertion on ${show(lost)} in the ${test} was replaced by one that only checks a type, or that something is there.`,
    },
    {
      oldKeys: (lost) => {
        const names = uncalled(lost);
        return names.length > 0 && !callsSomethingNew ? [...names, "any"] : names;
      },
      newKeys: (added) => {
        const readsNoResult = had.has(added.text) || namesIn(added).every((name) => !wordsOf(old).has(name));
        return added.counts ? [...namesIn(added), ...(readsNoResult ? ["any"] : [])] : [];
      },
      sentence: (test, lost) => `The ${test} no longer checks ${show(lost)}, and no longer makes that call.`,
    },
  ];
  const otherInput: Weakening = {
    oldKeys: (lost) => (wasDropped(lost) ? calleeAndSize(lost) : []),
    newKeys: calleeAndSize,
    sentence: (test, lost, added) => `The ${test} now checks ${show(added)} in place of ${show(lost)}.`,
  };
  return old.name === now.name ? [...ways, otherInput] : ways;
}
