import { clip } from "../../task/text";
import { found, lineAt, type FileChange, type Found } from "./change";
import { programFiles } from "./shallow-repairs";
import { isTestPath, languageOf, scan, type SourceText } from "./source-text";
import { testsIn } from "./test-files";

const LITERAL = String.raw`"_+"|(?<![\w.])\d+(?:\.\d+)?(?![\w.])`;
const BRANCH = new RegExp(
  String.raw`(?:\b(?:if|elif)\b[^\n]*?(?:===?|\.(?:equals|includes|contains|startsWith|startswith)\()\s*|\bcase\s+|===?\s*(?=(?:${LITERAL})\s*\?))(${LITERAL})|\b(?:if|elif)\b[\s(]*(${LITERAL})\s*(?:===?|\.equals\(| in )|^[ \t]*("_+")\s*=>`,
  "dgm",
);

export interface Branch {
  source: SourceText;
  at: number;
  /** The literal without its quotes. */
  value: string;
  /** A literal that the branch returns at once. */
  returns?: string;
}

const unquote = (literal: string): string => (/^\d/.test(literal) ? literal : literal.slice(1, -1));

/** Keywords, flags and status codes are what programs rightly branch on; a test's data looks different. */
const looksLikeData = (value: string): boolean =>
  /^[\d.]+$/.test(value)
    ? value.length > 3 && !/^(?:10+|1024|65535)$/.test(value)
    : /\w[ ,@]+\w|^\p{Lu}\p{Ll}+$/u.test(value);

/** Added branches on a literal that the changed program files did not hold before. */
export function newBranches(changes: FileChange[]): Branch[] {
  const before = programFiles(changes, "before");
  return programFiles(changes, "after").flatMap((source) =>
    [...source.bare.matchAll(BRANCH)].flatMap((match) => {
      const [at, end] = match.indices?.slice(1).find(Boolean) ?? [0, 0];
      const value = unquote(source.code.slice(at, end));
      const result = new RegExp(String.raw`^[^\n]*?(?:\s*\breturn|\?|=>)\s+(${LITERAL})`, "d").exec(
        source.bare.slice(end, end + 300),
      )?.indices?.[1];
      const returns = result && unquote(source.code.slice(end + result[0], end + result[1]));
      const known = before.some(({ code }) => [...literalsIn(code, value)].length > 0);
      return !known &&
        !value.includes("\n") &&
        (looksLikeData(value) || (returns && returns.length > 1 && value.length > 1))
        ? { source, at, value, returns }
        : [];
    }),
  );
}

function literalsIn(code: string, value: string): Iterable<RegExpExecArray> {
  const escaped = value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return code.matchAll(
    new RegExp(/^[\d.]+$/.test(value) ? String.raw`(?<![\w."'])${escaped}(?![\w."'])` : `["'\`]${escaped}["'\`]`, "g"),
  );
}

/** Whether a test passes the value in, rather than naming itself by it or only expecting it back. */
function feeds(test: SourceText, { value, returns }: Branch): boolean {
  const tests = testsIn(test);
  const operands = tests.flatMap(({ assertions }) => assertions.flatMap(({ operands }) => operands));
  const expected = operands.filter((operand) => operand === value || operand === `"${value}"`).length;
  const titles = tests.filter(({ name }) => name === value).length;
  const uses = [...literalsIn(test.code, value)].length - expected - titles;
  return uses > 0 && (looksLikeData(value) || [...literalsIn(test.code, returns ?? "")].length > 0);
}

/** `candidates` are the files that mention one of the branches' literals. */
export function specialCases(branches: Branch[], candidates: { file: string; text: string }[]): Found[] {
  const tests = candidates.flatMap(({ file, text }) => {
    const language = languageOf(file);
    const own = isTestPath(file) ? text : language === "rust" ? /#\[cfg\(test\)\][^]*/.exec(text)?.[0] : undefined;
    return language && own ? scan(file, language, own) : [];
  });
  return branches.flatMap((branch) => {
    const { source, at, value } = branch;
    const test = tests.find((candidate) => candidate.language === source.language && feeds(candidate, branch));
    return test
      ? found(
          "shallow_repair",
          source.file,
          lineAt(source.text, at),
          `A new branch singles out "${clip(value, 60)}", a value that ${test.file} feeds in.`,
          value,
        )
      : [];
  });
}
