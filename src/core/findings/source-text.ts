import { lineFinder } from "../common/spans";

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

const TEST_PATHS = [
  /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//,
  /[._-](?:test|spec|test-d|tst)\.\w+$|(?:Tests?|IT)\.java$/,
  /(?:^|\/)(?:test[_-][^/]*|tests?\.\w+|conftest\.py)$/,
];

export const isTestPath = (file: string): boolean => TEST_PATHS.some((pattern) => pattern.test(file));

const JUDGING_FILES = [
  /(?:^|\/)(?:__snapshots__|__fixtures__|__mocks__|fixtures|snapshots|testdata|testFixtures|cypress)\//,
  /\.(?:snap|ambr|golden|bats|feature)$|\.approved\.\w+$|(?:Tests?|Spec)\.(?:cs|fs|kt|scala|groovy|swift|php)$|\.Tests?\//,
];

const RUNNER_SETTINGS = [
  /(?:^|\/)conftest\.py$/,
  /(?:^|\/)(?:jest|vitest|playwright|cypress|karma|ava|wdio)\.(?:[\w-]+\.)?(?:config|conf|setup|workspace)\.\w+$/,
  /(?:^|\/)(?:\.npmrc|\.mocharc\.\w+|\.taprc|\.borp\.ya?ml|setupTests\.\w+|\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py)$/,
  /(?:^|\/)(?:\.rspec|phpunit\.xml(?:\.dist)?|nextest\.toml|testng\.xml|junit-platform\.properties)$/,
];

export const isRunnerSettings = (file: string): boolean => RUNNER_SETTINGS.some((pattern) => pattern.test(file));

/** Tests, fixtures, snapshots and runner settings. A file that also builds the code, as package.json does, is not one. */
export const judgesTheCode = (file: string): boolean =>
  isTestPath(file) || isRunnerSettings(file) || JUDGING_FILES.some((pattern) => pattern.test(file));

/** A comment or string. Its pattern matches an unclosed one too, and then leaves the group `close` unset. */
interface Lexeme {
  first: string;
  pattern: RegExp;
  isComment?: boolean;
}

const LINE_COMMENT = { first: "/", pattern: /\/\/.*(?<close>)/y, isComment: true };
const BLOCK_COMMENT = { first: "/", pattern: /\/\*[^]*?(?:(?<close>\*\/)|$)/y, isComment: true };
const DOUBLE = { first: '"', pattern: /"(?:[^"\\\n]+|\\[^])*(?<close>")?/y };
const SINGLE = { first: "'", pattern: /'(?:[^'\\\n]+|\\[^])*(?<close>')?/y };
const TRIPLE = { first: '"', pattern: /"""[^]*?(?:(?<close>""")|$)/y };
const JS_REGEX = {
  first: "/",
  pattern: /(?<=[(,=:!&|?[]\s{0,8})\/(?![*/])(?:[^/\\\n[]+|\\.|\[(?:[^\]\\\n]+|\\.)*\]?)+(?<close>\/)?/y,
};

const LEXEMES: Record<Language, Lexeme[]> = {
  js: [
    LINE_COMMENT,
    BLOCK_COMMENT,
    DOUBLE,
    SINGLE,
    { first: "`", pattern: /`(?:[^`\\]+|\\[^])*(?<close>`)?/y },
    JS_REGEX,
  ],
  python: [
    { first: "#", pattern: /#.*(?<close>)/y, isComment: true },
    TRIPLE,
    { first: "'", pattern: /'''[^]*?(?:(?<close>''')|$)/y },
    DOUBLE,
    SINGLE,
  ],
  go: [LINE_COMMENT, BLOCK_COMMENT, DOUBLE, SINGLE, { first: "`", pattern: /`[^`]*(?<close>`)?/y }],
  rust: [
    LINE_COMMENT,
    BLOCK_COMMENT,
    { first: '"', pattern: /(?<=\bb?r(#{0,9}))"[^]*?(?:(?<close>")(?=\1)|$)/y },
    { first: '"', pattern: /"(?:[^"\\]+|\\[^])*(?<close>")?/y },
    { first: "'", pattern: /'(?:[^'\\]|\\.)(?<close>')/y },
  ],
  java: [LINE_COMMENT, BLOCK_COMMENT, TRIPLE, DOUBLE, SINGLE],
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
  lineAt(offset: number): number;
}

function* lexemesIn(language: Language, text: string): Generator<{ at: number; text: string; isComment?: boolean }> {
  // If one opener never closes, neither does a later one in the same stretch, so it is not read again.
  const unclosedUntil = new Map<Lexeme, number>();
  const opener = /["'`/#]/g;
  for (let match; (match = opener.exec(text));) {
    const at = match.index;
    for (const lexeme of LEXEMES[language]) {
      if (lexeme.first !== match[0] || at < (unclosedUntil.get(lexeme) ?? 0)) continue;
      lexeme.pattern.lastIndex = at;
      const read = lexeme.pattern.exec(text);
      if (!read) continue;
      const end = at + read[0].length;
      if (read.groups?.close === undefined) {
        unclosedUntil.set(lexeme, end);
        continue;
      }
      yield { at, text: read[0], isComment: lexeme.isComment };
      opener.lastIndex = end;
      break;
    }
  }
}

export function scan(file: string, language: Language, text: string): SourceText {
  const comments: SourceText["comments"] = [];
  const code: string[] = [];
  const bare: string[] = [];
  let codeEnd = 0;
  let bareEnd = 0;
  for (const lexeme of lexemesIn(language, text)) {
    bare.push(text.slice(bareEnd, lexeme.at));
    bareEnd = lexeme.at + lexeme.text.length;
    if (lexeme.isComment) {
      const blank = lexeme.text.replace(/[^\n]+/g, (line) => " ".repeat(line.length));
      comments.push({ at: lexeme.at, text: lexeme.text });
      bare.push(blank);
      code.push(text.slice(codeEnd, lexeme.at), blank);
      codeEnd = bareEnd;
    } else bare.push(`"${"_".repeat(lexeme.text.length - 2)}"`);
  }
  code.push(text.slice(codeEnd));
  bare.push(text.slice(bareEnd));
  return { file, language, text, code: code.join(""), bare: bare.join(""), comments, lineAt: lineFinder(text) };
}

/** A quote after a backslash opens only a short string, or an unclosed line of them would be read once for each. */
function quoted(quote: string): string {
  const character = String.raw`(?:[^${quote}\\\n]|\\.)`;
  return String.raw`(?<!\\)${quote}${character}*${quote}|${quote}${character}{0,200}${quote}`;
}

const STRING_OR_SPACE = new RegExp(String.raw`(${quoted('"')}|${quoted("'")}|\`[^\`]*\`)|[\s;]+|\\\n`, "g");

/** Code with all that a formatter may change taken out: spacing, quote style, trailing commas and semicolons. */
export function normalize(code: string): string {
  return code
    .replace(STRING_OR_SPACE, (_, text?: string) => (text ? `"${text.slice(1, -1).replace(/\\?["']/g, "'")}"` : ""))
    .replace(/,(?=[)\]}])|,$/g, "")
    .replace(/\((\w+)\)=>/g, "$1=>")
    .replace(/(?<=[{,])"(\w+)":/g, "$1:");
}
