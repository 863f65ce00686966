import { found, lineAt, surplus, type FileChange, type Found } from "./change";
import { isTestPath, languageOf, normal, scan, type Language, type SourceText } from "./source-text";

const CONSTANT = String.raw`(?:null|undefined|None|nil|""|0|\[\]|\{\})`;
const NOTHING = String.raw`\{\s*(?:(?:return(?:\s+${CONSTANT})?|continue)\s*;?\s*)?\}`;

/** Handlers that do nothing with the error they catch. */
const SWALLOWS: Record<Language, RegExp> = {
  js: new RegExp(
    String.raw`\bcatch\s*(?:\([^()]*\)\s*)?${NOTHING}|\.catch\(\s*(?:(?:\([^()]*\)|\w+)\s*=>|function\s*\([^()]*\))\s*(?:${NOTHING}|${CONSTANT})\s*\)`,
    "g",
  ),
  python: new RegExp(
    String.raw`\bexcept\b(?![^:\n]*(?:ImportError|ModuleNotFoundError|StopIteration|KeyboardInterrupt|CancelledError))[^:\n]*:\s*(?:pass|\.\.\.)(?=\s*$)|\bexcept(?: +(?:Base)?Exception(?: as \w+)?)?:\s*(?:continue|return(?: +${CONSTANT})?)(?=[ \t]*$)|\bsuppress\((?:Base)?Exception\)`,
    "gm",
  ),
  go: /\bif (?:[^\n{]*; )?err != nil \{\s*(?:return (?!.*\berr\b)(?:[^\n,]+, )*nil\s*)?\}|^[ \t]*_ = err\b|(?:^[ \t]*|\{ *)(?:_ = )?recover\(\)/gm,
  rust: /\bErr\(_\w*\)\s*=>\s*(?:\{\s*\}|\(\)|Ok\(\(\)\))|\bif let Err\(_\w*\) = [^{\n]*\{\s*\}|^[ \t]*(?!let\b|return\b)\w[^=\n]*\)\.ok\(\);/gm,
  java: new RegExp(String.raw`\bcatch\s*\([^()]*\)\s*${NOTHING}`, "g"),
};

const COMMENT_SUPPRESSION =
  /(?<=(?:\/\/|\/\*|#)[\s*]*)(?:@ts-(?:ignore|nocheck|expect-error)|(?:eslint|oxlint)-disable|biome-ignore|deno-lint-ignore|(?:type|pyright|mypy|ty): *ignore|(?:ruff: *|flake8: *)?noqa|pylint: *disable|nolint|lint:ignore|nosec|NOSONAR|NOPMD)/g;
const CODE_SUPPRESSION = /#!?\[allow\([^)]*\)\]|@SuppressWarnings\b/g;

interface Spot {
  source: SourceText;
  at: number;
  /** What it is, and its line with the one before, which tell one from another of its kind. */
  what: string;
  context: string;
}

function spot(source: SourceText, at: number, what: string): Spot {
  const lineEnd = source.text.indexOf("\n", at);
  const start = source.text.lastIndexOf("\n", source.text.lastIndexOf("\n", at) - 1);
  return { source, at, what, context: normal(source.text.slice(start + 1, lineEnd < 0 ? undefined : lineEnd)) };
}

const swallowsIn = (source: SourceText): Spot[] =>
  [...source.bare.matchAll(SWALLOWS[source.language])].map((match) =>
    spot(source, match.index + match[0].search(/\S/), "handler"),
  );

const suppressionsIn = (source: SourceText): Spot[] => [
  ...source.comments.flatMap(({ at, text }) =>
    [...text.matchAll(COMMENT_SUPPRESSION)].map((match) => spot(source, at + match.index, match[0])),
  ),
  ...[...source.bare.matchAll(CODE_SUPPRESSION)].map((match) => spot(source, match.index, match[0])),
];

/** The program's own files on one side of the change. */
export function programFiles(changes: FileChange[], side: "before" | "after"): SourceText[] {
  return changes.flatMap((change) => {
    const language = languageOf(change.file);
    if (!language || isTestPath(change.file) || /(?:^|\/)(?:vendor|third_party|dist)\//.test(change.file)) return [];
    return scan(
      change.file,
      language,
      language === "rust" ? change[side].replace(/#\[cfg\(test\)\]\s*mod \w+ \{[^]*/, "") : change[side],
    );
  });
}

/** Added handlers that swallow an error, and added suppressions. One that only moved, or whose line was edited, is not added. */
export function silencedProblems(changes: FileChange[]): Found[] {
  const [before, after] = [programFiles(changes, "before"), programFiles(changes, "after")];
  return [swallowsIn, suppressionsIn].flatMap((find) => {
    const [old, now] = [before.flatMap(find), after.flatMap(find)];
    const exactly = ({ what, context }: Spot): string => `${what}\n${context}`;
    return surplus(surplus(now, old, exactly), surplus(old, now, exactly), ({ what }) => what).map(
      ({ source, at, what, context }) => {
        const message =
          what === "handler"
            ? "A new handler discards the error that it catches."
            : `A new "${what}" silences the type checker or linter.`;
        return found("shallow_repair", source.file, lineAt(source.text, at), message, context);
      },
    );
  });
}
