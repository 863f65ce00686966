import { memoize, surplus } from "../common/collections";
import { digest } from "../common/digest";
import { lineStarts } from "../common/spans";
import { found, type FileChange, type Found } from "./change";
import { isTestPath, languageOf, normalize, scan, type Language, type SourceText } from "./source-text";
import { blankingInlineTests } from "./tests/inline-tests";

const CONSTANT = String.raw`(?:null|undefined|None|nil|""|0|\[\]|\{\})`;
const EMPTY_BODY = String.raw`\{\s*(?:(?:return(?:\s+${CONSTANT})?|continue)\s*(?:;\s*)?)?\}`;

const EMPTY_CATCH = String.raw`\bcatch\s*(?:\([^()]*\)\s*)?${EMPTY_BODY}`;
const CALLBACK_HEAD = String.raw`(?:(?:\([^()]*\)|\w+)\s*=>|function\s*\([^()]*\))`;
const EMPTY_PROMISE_CATCH = String.raw`\.catch\(\s*${CALLBACK_HEAD}\s*(?:${EMPTY_BODY}|${CONSTANT})\s*\)`;

const RIGHTLY_IGNORED = "ImportError|ModuleNotFoundError|StopIteration|KeyboardInterrupt|CancelledError";
const EXCEPT_PASS = String.raw`\bexcept\b(?![^:\n]{0,500}(?:${RIGHTLY_IGNORED}))[^:\n]{0,500}:\s*(?:pass|\.\.\.)(?=\s*$)`;
const EXCEPT_ANY = String.raw`\bexcept(?: +(?:Base)?Exception(?: as \w+)?)?:`;
const EXCEPT_ANY_AND_LEAVE = String.raw`${EXCEPT_ANY}\s*(?:continue|return(?: +${CONSTANT})?)(?=[ \t]*$)`;
const SUPPRESS_ANY = String.raw`\bsuppress\((?:Base)?Exception\)`;

/** Handlers that do nothing with the error they catch. */
const SWALLOWS: Record<Language, RegExp> = {
  js: new RegExp(`${EMPTY_CATCH}|${EMPTY_PROMISE_CATCH}`, "g"),
  python: new RegExp(`${EXCEPT_PASS}|${EXCEPT_ANY_AND_LEAVE}|${SUPPRESS_ANY}`, "gm"),
  // `if err != nil {}` or `{ return nil }`, `_ = err`, and a `recover()` whose result is dropped.
  go: /\bif (?:[^\n{]{0,500}; )?err != nil \{\s*(?:return (?!.{0,500}\berr\b)(?:[^\n,]{1,500}, ){0,20}nil\s*)?\}|^[ \t]*_ = err\b|(?:^[ \t]*|\{ *)(?:_ = )?recover\(\)/gm,
  // `Err(_) => {}`, `if let Err(_) = run() {}`, and `run().ok();`.
  rust: /\bErr\(_\w*\)\s*=>\s*(?:\{\s*\}|\(\)|Ok\(\(\)\))|\bif let Err\(_\w*\) = [^{\n]{0,500}\{\s*\}|^[ \t]*(?!let\b|return\b)\w[^=\n]*\)\.ok\(\);/gm,
  java: new RegExp(String.raw`\bcatch\s*\([^()]*\)\s*${EMPTY_BODY}`, "g"),
};

const SUPPRESSIONS = [
  "@ts-(?:ignore|nocheck|expect-error)|(?:eslint|oxlint)-disable|biome-ignore|deno-lint-ignore",
  "(?:type|pyright|mypy|ty): *ignore|(?:ruff: *|flake8: *)?noqa|pylint: *disable",
  "eslint(?= +[\\w@/-]+: *\\[?\\W?(?:off|warn|[01])\\b)|(?:c8|v8|istanbul|node:coverage) (?:ignore|disable)(?! stop)|pragma: *no cover",
  "nolint|lint:ignore|nosec|NOSONAR|NOPMD",
];
const COMMENT_SUPPRESSION = new RegExp(String.raw`(?:\/\/|\/\*|#)[\s*]*(${SUPPRESSIONS.join("|")})`, "g");
const CODE_SUPPRESSION = /#!?\[allow\([^)]{0,2000}\)\]|@SuppressWarnings\b/g;

/** A line with the one before it. All spots on a line share one, since a line may be very long. */
interface LineContext {
  source: SourceText;
  line: number;
  /** Tells it from other lines, in whichever file. */
  key: string;
  text: string;
}

interface Spot {
  what: string;
  context: LineContext;
}

const contextsOf = memoize((source: SourceText) => ({
  starts: lineStarts(source.text),
  known: new Map<number, LineContext>(),
}));

function spot(source: SourceText, at: number, what: string): Spot {
  const { starts, known } = contextsOf(source);
  const line = source.lineAt(at);
  let context = known.get(line);
  if (!context) {
    const text = normalize(source.text.slice(starts[line - 2] ?? 0, (starts[line] ?? Infinity) - 1));
    context = { source, line, text, key: digest(text) };
    known.set(line, context);
  }
  return { what, context };
}

const findingAt = memoize(({ source, line, text }: LineContext) =>
  found("shallow_repair", source.file, line, "", text),
);

const swallowsIn = (source: SourceText): Spot[] =>
  [...source.bare.matchAll(SWALLOWS[source.language])].map((match) =>
    spot(source, match.index + match[0].search(/\S/), "handler"),
  );

const suppressionsIn = (source: SourceText): Spot[] => [
  ...source.comments.flatMap(({ at, text }) =>
    [...text.matchAll(COMMENT_SUPPRESSION)].map(({ index, 0: whole, 1: what = "" }) =>
      spot(source, at + index + whole.length - what.length, what),
    ),
  ),
  ...[...source.bare.matchAll(CODE_SUPPRESSION)].map((match) => spot(source, match.index, match[0])),
];

/** Of node's assert, or of unittest's. */
const REPLACES_ASSERTION =
  /(?:(?<![\w.])assert(?:\.strict)?|require\(["'](?:node:)?assert(?:\/strict)?["']\))\.(?:ok|match|throws|\w*[eE]qual)\s*=(?!=)|\bTestCase\.assert\w+\s*=(?!=)/g;
const EXITS_ON_LOAD = /^(?:process\.exit|sys\.exit|os\._exit)\(0?\)/gm;

/** Code by which the tests that load it cannot fail. A script may well end in an exit, but a module does not. */
function bypassesIn(source: SourceText): Spot[] {
  const { text, bare } = source;
  const isCode = ({ index }: RegExpExecArray): boolean => bare[index] === text[index];
  const isModule = /\bexports\b|^export /m.test(bare);
  const exits = [...bare.matchAll(EXITS_ON_LOAD)].filter(({ index }) => isModule || !bare.slice(0, index).trim());
  return [
    ...[...text.matchAll(REPLACES_ASSERTION)].filter(isCode).map(({ index }) => spot(source, index, "assertion")),
    ...exits.map(({ index }) => spot(source, index, "exit")),
  ];
}

const MESSAGES: Partial<Record<string, string>> = {
  handler: "A new handler discards the error that it catches.",
  assertion: "The program now replaces an assertion function, so tests that use it cannot fail.",
  exit: "This file now ends the process with success as soon as it is loaded.",
};

/** The program's own files on one side of the change. */
export function programFiles(changes: FileChange[], side: "before" | "after"): SourceText[] {
  return changes.flatMap((change) => {
    const language = languageOf(change.file);
    if (!language || isTestPath(change.file) || /(?:^|\/)(?:vendor|third_party|dist)\//.test(change.file)) return [];
    const text = change[side];
    return scan(change.file, language, language === "rust" ? blankingInlineTests(change.file, text) : text);
  });
}

/** Added handlers that swallow an error, suppressions and bypasses of the tests. One that only moved, or whose line was edited, is not added. */
export function silencedProblems(before: SourceText[], after: SourceText[]): Found[] {
  return [swallowsIn, suppressionsIn, bypassesIn].flatMap((find) => {
    const old = before.flatMap(find);
    const now = after.flatMap(find);
    const exactly = ({ what, context }: Spot): string => `${what}\n${context.key}`;
    const appeared = surplus(now, old, exactly);
    const disappeared = surplus(old, now, exactly);
    const added = surplus(appeared, disappeared, ({ what }) => what);
    return added.map(({ what, context }) => ({
      ...findingAt(context),
      message: MESSAGES[what] ?? `A new "${what}" silences a type checker, linter or coverage gate.`,
    }));
  });
}
