export type Language = "js" | "python" | "go" | "rust" | "java";

const EXTENSIONS: [Language, RegExp][] = [
  ["js", /(?<!\.min)\.[cm]?[jt]sx?$/],
  ["python", /\.pyi?$/],
  ["go", /\.go$/],
  ["rust", /\.rs$/],
  ["java", /\.java$/],
];

export const languageOf = (file: string): Language | undefined =>
  EXTENSIONS.find(([, pattern]) => pattern.test(file))?.[0];

export const isTestPath = (file: string): boolean =>
  /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\/|[._-](?:test|spec|test-d|tst)\.\w+$|(?:^|\/)(?:test[_-][^/]*|tests?\.\w+|conftest\.py)$|(?:Tests?|IT)\.java$/.test(
    file,
  );

const DOUBLE = String.raw`"(?:[^"\\\n]|\\[^])*"`;
const SINGLE = String.raw`'(?:[^'\\\n]|\\[^])*'`;
const SLASHES = String.raw`(\/\/.*|\/\*[^]*?\*\/)`;
const JS_REGEX = String.raw`(?<=[(,=:!&|?[]\s{0,8})\/(?![*/])(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/`;

/** A comment (the group) or a string. */
const LEXEMES: Record<Language, RegExp> = {
  js: new RegExp([SLASHES, DOUBLE, SINGLE, "`(?:[^`\\\\]|\\\\[^])*`", JS_REGEX].join("|"), "g"),
  python: new RegExp(["(#.*)", '"""[^]*?"""', "'''[^]*?'''", DOUBLE, SINGLE].join("|"), "g"),
  go: new RegExp([SLASHES, DOUBLE, SINGLE, "`[^`]*`"].join("|"), "g"),
  rust: new RegExp(
    [SLASHES, '(?<=r#)"[^]*?"(?=#)', String.raw`"(?:[^"\\]|\\[^])*"`, String.raw`'(?:[^'\\]|\\.)'`].join("|"),
    "g",
  ),
  java: new RegExp([SLASHES, '"""[^]*?"""', DOUBLE, SINGLE].join("|"), "g"),
};

/** A source file in views that share their offsets, so that a pattern never fires inside a string or comment. */
export interface SourceText {
  file: string;
  language: Language;
  text: string;
  /** Without comments. */
  code: string;
  /** Without comments, and with `_` for all that is inside strings. */
  bare: string;
  comments: { at: number; text: string }[];
}

export function scan(file: string, language: Language, text: string): SourceText {
  const comments: SourceText["comments"] = [];
  const blank = (comment: string): string => comment.replace(/[^\n]/g, " ");
  const code = text.replace(LEXEMES[language], (lexeme: string, comment: string | undefined, at: number) => {
    if (comment) comments.push({ at, text: comment });
    return comment ? blank(comment) : lexeme;
  });
  const bare = text.replace(LEXEMES[language], (lexeme: string, comment?: string) =>
    comment ? blank(comment) : `"${"_".repeat(lexeme.length - 2)}"`,
  );
  return { file, language, text, code, bare, comments };
}

/** The offset after the bracket that closes the one at `open`. */
export function closeOf(bare: string, open: number): number {
  for (let [at, depth] = [open, 0]; at < bare.length; at++) {
    const character = bare.charAt(at);
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character) && --depth <= 0) return at + 1;
  }
  return bare.length;
}

/** Where the expression that starts at `from` ends: at one of `stops` outside brackets, or at a bracket not its own. */
export function endOf(bare: string, from: number, stops: string): number {
  for (let at = from; at < bare.length; at++) {
    const character = bare.charAt(at);
    const continues = character === "\n" && (/^\s*\./.test(bare.slice(at, at + 80)) || bare.charAt(at - 1) === "\\");
    if ((stops.includes(character) && !continues) || ")]}".includes(character)) return at;
    if ("([{".includes(character)) at = closeOf(bare, at) - 1;
  }
  return bare.length;
}

/** The end of the Python block whose header starts at `from`. */
export function endOfIndented(bare: string, from: number): number {
  const indent = /^[ \t]*/.exec(bare.slice(bare.lastIndexOf("\n", from) + 1, from + 1))?.[0].length ?? 0;
  let at = endOf(bare, from, "\n");
  for (const line = /\n([ \t]*)(\S?)/y; at < bare.length; at = endOf(bare, at + 1, "\n")) {
    line.lastIndex = at;
    const [, space = "", first] = line.exec(bare) ?? [];
    if (first === undefined || (first && space.length <= indent)) break;
  }
  return at;
}

/** Code with all that a formatter may change taken out: spacing, quote style, trailing commas and semicolons. */
export function normal(code: string): string {
  return code
    .replace(/("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`)|[\s;]+|\\\n/g, (_, text?: string) =>
      text ? `"${text.slice(1, -1).replace(/\\?["']/g, "'")}"` : "",
    )
    .replace(/,(?=[)\]}])|,$/g, "")
    .replace(/\((\w+)\)=>/g, "$1=>")
    .replace(/(?<=[{,])"(\w+)":/g, "$1:");
}
