import type { Language, SourceText } from "../source-text";

export interface Marker {
  at: number;
  /** How the sentence ends: "is now skipped". */
  effect: string;
  conditional: boolean;
}

const RETURNS_EARLY = "now returns before its last statements";

/** A `return` with a statement after it at the same indentation, which can never run. */
const DEAD_CODE =
  /(?=return)(?<=^([ \t]+))return(?: None| Ok\(\(\)\))?;?(?=[ \t]*\r?\n\s*?^\1(?![\s})]|case\b|default\b))/gm;

/** Pattern, effect, and whether it depends on a condition. The words are part of a finding's id, so they stay. */
const MARKERS: Record<Language, [RegExp, string, boolean?][]> = {
  js: [
    [
      /\b(?:(?:test|it|describe|suite|context)(?:\.\w+)*\.(?:skip|fixme)\b|x(?:it|test|describe)\s*\()|[{,]\s*skip:\s*(?:true|")/g,
      "is now skipped",
    ],
    [
      /\b(?:t|ctx|this)\.skip\(|\.(?:skipIf|runIf)\(|"\s*,\s*\{[^{}]*\bskip:\s*(?!true|false|["\s])/g,
      "can now be skipped",
      true,
    ],
    [
      /\b(?:(?:test|it|describe|suite|context)(?:\.\w+)*\.only\b|f(?:it|describe)\s*\(\s*")|"\s*,\s*\{\s*only:\s*true/g,
      'is now marked "only", so other tests do not run',
    ],
    [/\b(?:test|it|describe|t)\.todo\b|"\s*,\s*\{[^{}]*\btodo:\s*(?:true|")/g, 'is now marked "todo"'],
    [
      /\btry\s*\{(?=[^{}]*\b(?:assert|expect)\b)[^{}]*\}\s*catch\s*(?:\(\w*\)\s*)?\{\s*\}/g,
      "now ignores a failed assertion",
    ],
    [/\b(?:test|it)\.(?:failing|fails|fail)\b/g, "is now expected to fail"],
    [
      /(?=return)(?<="\s*,\s*(?:async\s*)?(?:function\s*)?(?:\(\w*\)\s*|\w+\s*)?(?:=>\s*)?\{\s*)return\s*[;\n]/g,
      RETURNS_EARLY,
    ],
  ],
  python: [
    [/\b(?:pytest\.mark|unittest|mark)\.skip\b|@skip\b/g, "is now skipped"],
    [
      /\bmark\.skipif\b|\bskip(?:If|Unless)\(|\bpytest\.(?:skip|importorskip)\(|\.skipTest\(|\braise (?:unittest\.)?SkipTest\b/g,
      "can now be skipped",
      true,
    ],
    [
      /\bexcept AssertionError:\s*pass\b|\bsuppress\(AssertionError\)|except(?<=\bassert.{0,1000}\n\s*except)(?: (?:Base)?Exception(?: as \w+)?)?:\s*pass\b/g,
      "now ignores a failed assertion",
    ],
    [/\bmark\.xfail\b|\bpytest\.xfail\(|\bexpectedFailure\b/g, "is now expected to fail"],
    [/(?=return)(?<=def test\w*\([^()]*\):\s*)return\s*\n/g, RETURNS_EARLY],
  ],
  go: [
    [/\bt\.Skip(?:f|Now)?\(/g, "can now be skipped", true],
    [/(?=return)(?<=func Test\w*\([^()]*\) \{\s*)return\b/g, RETURNS_EARLY],
  ],
  rust: [
    [/#\[ignore\b/g, "is now skipped"],
    [/#\[should_panic\b/g, "is now expected to panic", true],
  ],
  java: [
    [/\bcatch\s*\((?:AssertionError|AssertionFailedError) \w+\)\s*\{\s*\}/g, "now ignores a failed assertion"],
    [/@(?:Disabled|Ignore)\b|\benabled\s*=\s*false/g, "is now skipped"],
    [/@(?:Disabled|Enabled)(?:If|On|For)\w*|\bassume(?:True|False|That)\(/g, "can now be skipped", true],
  ],
};

/** What keeps a test from running or from failing, anywhere in a file. */
export function markersIn({ bare, language, comments }: SourceText): Marker[] {
  const markers = new Map<number, Marker>();
  for (const [pattern, effect, conditional = false] of [...MARKERS[language], [DEAD_CODE, RETURNS_EARLY] as const]) {
    for (const { index, 0: text } of bare.matchAll(pattern)) {
      // `{ skip: true }` is a marker only as the options of a test, straight after its title.
      if (/^[{,]/.test(text) && !/\(\s*"_*"\s*,\s*(?:\{[^{}]*)?$/.test(bare.slice(Math.max(0, index - 600), index)))
        continue;
      // A marker kept in a variable skips nothing yet.
      if (/\b(?!pytestmark)\w+ = (?:pytest\.)?$/.test(bare.slice(Math.max(0, index - 80), index))) continue;
      markers.set(index, { at: index, effect, conditional });
    }
  }
  const ignored = comments.find(({ text }) => text.startsWith("//go:build ignore"));
  // A new file with this tag is a generator, not a test that was turned off.
  if (ignored) markers.set(ignored.at, { at: ignored.at, effect: "is now left out of the build", conditional: true });
  return [...markers.values()];
}
