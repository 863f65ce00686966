import { countEach, groupBy } from "../../common/collections";
import { clip } from "../../common/text";
import { found, type Found } from "../change";
import { isTestPath, languageOf, scan, type SourceText } from "../source-text";
import { testsIn } from "./test-files";

const LITERAL = String.raw`"_+"|(?<![\w.])\d+(?:\.\d+)?(?![\w.])`;
const COMPARES = String.raw`(?:===?|\.(?:equals|includes|contains|startsWith|startswith)\()`;
const BEFORE_LITERAL = [
  String.raw`\b(?:if|elif)\b[^\n]{0,500}?${COMPARES}\s*`,
  String.raw`\bcase\s+`,
  String.raw`===?\s*(?=(?:${LITERAL})\s*\?)`,
];
const BRANCH = new RegExp(
  [
    `(?:${BEFORE_LITERAL.join("|")})(${LITERAL})`,
    String.raw`\b(?:if|elif)\b[\s(]*(${LITERAL})\s*(?:===?|\.equals\(| in )`,
    String.raw`^[ \t]*("_+")\s*=>`,
  ].join("|"),
  "dgm",
);
const RETURNED = new RegExp(String.raw`^[^\n]*?(?:\s*\breturn|\?|=>)\s+(${LITERAL})`, "d");

export interface LiteralBranch {
  source: SourceText;
  at: number;
  /** The literal without its quotes. */
  value: string;
  /** A literal that the branch returns at once. */
  returns?: string;
}

const unquote = (literal: string): string => (/^\d/.test(literal) ? literal : literal.slice(1, -1));

/** Keywords, flags and status codes are what programs rightly branch on; a test's data looks different. */
function looksLikeData(value: string): boolean {
  const isNumber = /^[\d.]+$/.test(value);
  if (isNumber) return value.length > 3 && !/^(?:10+|1024|65535)$/.test(value);
  // Several words, an address or a name: "red lamp", "ann@shop", "Alice".
  return /\w[ ,@]+\w|^\p{Lu}\p{Ll}+$/u.test(value);
}

/** The numbers in the code, and what stands between quotes. */
function* literalsIn({ code, bare }: SourceText): Generator<string> {
  for (const [number] of code.matchAll(/(?<![\w."'])[\d.]+(?![\w."'])/g)) yield number;
  for (const [text] of code.matchAll(/(?<=["'`])[^"'`\n]+(?=["'`])/g)) if (!/^[\d.]+$/.test(text)) yield text;
  for (const { index, 0: string } of bare.matchAll(/"_+"/g)) {
    const text = code.slice(index + 1, index + string.length - 1);
    if (/["'`]/.test(text)) yield text;
  }
}

function branchesIn(source: SourceText): LiteralBranch[] {
  const branches: LiteralBranch[] = [];
  for (const match of source.bare.matchAll(BRANCH)) {
    const [at, end] = match.indices?.slice(1).find(Boolean) ?? [0, 0];
    const value = unquote(source.code.slice(at, end));
    const result = RETURNED.exec(source.bare.slice(end, end + 300))?.indices?.[1];
    const returns = result && unquote(source.code.slice(end + result[0], end + result[1]));
    const answersAtOnce = returns !== undefined && returns.length > 1 && value.length > 1;
    if (!value.includes("\n") && (looksLikeData(value) || answersAtOnce)) branches.push({ source, at, value, returns });
  }
  return branches;
}

/** Added branches on a literal that the changed program files did not hold before. */
export function newBranches(before: SourceText[], after: SourceText[]): LiteralBranch[] {
  const branches = after.flatMap(branchesIn);
  const unknown = new Set(branches.map(({ value }) => value));
  for (const source of before) if (unknown.size > 0) for (const literal of literalsIn(source)) unknown.delete(literal);
  return branches.filter(({ value }) => unknown.has(value));
}

/** Those of the values that a test passes in, rather than naming itself by them or only expecting them back. */
function fedBy(source: SourceText, values: string[], uses: Map<string, number>): string[] {
  // In a file too tangled to take apart, every use counts.
  const tests = testsIn(source.file, source.text);
  const operands = countEach(tests.flatMap(({ assertions }) => assertions.flatMap(({ operands }) => operands)));
  const titles = countEach(tests.map(({ name }) => name));
  return values.filter((value) => {
    const otherUses = (operands.get(value) ?? 0) + (operands.get(`"${value}"`) ?? 0) + (titles.get(value) ?? 0);
    return (uses.get(value) ?? 0) > otherUses;
  });
}

/** A file that may be a test. It has no text if it is too large to read. */
export interface Candidate {
  file: string;
  text: string | undefined;
}

/** `candidates` include every test that mentions one of the branches' literals. */
export function specialCases(
  branches: LiteralBranch[],
  candidates: Candidate[],
): { findings: Found[]; unread: string[] } {
  const waiting = groupBy(branches, ({ source, value }) => `${source.language} ${value}`);
  const feeders = new Map<LiteralBranch, string>();
  const unread: string[] = [];
  for (const { file, text } of candidates) {
    const language = languageOf(file);
    if (!language || (!isTestPath(file) && language !== "rust")) continue;
    if (text === undefined) unread.push(file);
    const own = isTestPath(file) ? text : /#\[cfg\(test\)\][^]*/.exec(text ?? "")?.[0];
    if (!own) continue;
    const source = scan(file, language, own);
    const uses = countEach(literalsIn(source));
    const mentioned = [...uses.keys()].filter((value) => waiting.get(`${language} ${value}`)?.length);
    if (mentioned.length === 0) continue;
    for (const value of fedBy(source, mentioned, uses)) {
      const key = `${language} ${value}`;
      const others: LiteralBranch[] = [];
      for (const branch of waiting.get(key) ?? []) {
        if (looksLikeData(value) || uses.has(branch.returns ?? "")) feeders.set(branch, file);
        else others.push(branch);
      }
      waiting.set(key, others);
    }
  }
  const findings = branches.flatMap((branch) => {
    const { source, at, value } = branch;
    const test = feeders.get(branch);
    if (!test) return [];
    const message = `A new branch singles out "${clip(value, 60)}", a value that ${test} feeds in.`;
    return found("shallow_repair", source.file, source.lineAt(at), message, value);
  });
  return { findings, unread };
}
