// A test of a new function fails on the old code even if it only imports it. So it is also run with that function emptied.
import type { SyntaxNode, Tree } from "@lezer/common";
import { plainText } from "../findings/change";
import { languageOf, scan, type Language } from "../findings/source-text";
import { inlineTestsIn } from "../findings/tests/inline-tests";
import type { Splice } from "../task/model";
import { applySplices } from "../task/source";
import { firstStatementOf, isDocstring, SYNTAXES, type Answer, type TextOf } from "./syntax";

/** A named function, or a variable at the top of a file. */
interface Part {
  name: string;
  /** With the names of what it stands in. */
  key: string;
  /** A function's body, or a variable's whole statement. */
  node: SyntaxNode;
  text: string;
  /** What stands between a function's name and its body. Undefined for a variable. */
  signature?: string;
}

const NAMES = ["PropertyDefinition", "PrivatePropertyDefinition", "VariableDefinition", "FieldName", "DefName"].concat([
  "BoundIdentifier",
  "Definition",
  "VariableName",
]);
const BODIES = ["Block", "Body"];
const HOLDERS = /^(?:Class(?:Declaration|Definition|Expression)|ImplItem|(?:Interface|Enum)Declaration)$/;
const NOT_IMPLEMENTED = /^(?:todo!|unimplemented!|(?:throw|raise|panic)\b.*(?:implemented|todo))/is;

const DOES_NOTHING = /^(?:pass|\.\.\.|return(?: (?:None|nil|null|undefined))?)?;?$/;

/** It is empty already. A test that expects just that would notice any other body. */
function isStub(body: SyntaxNode, textOf: TextOf): boolean {
  const first = textOf(BODIES.includes(body.name) ? firstStatementOf(body) : body).trim();
  return NOT_IMPLEMENTED.test(first) || DOES_NOTHING.test(first);
}

const childNamed = (node: SyntaxNode, names: string[]): SyntaxNode | undefined =>
  names.flatMap((name) => node.getChild(name) ?? [])[0];

/** A function that is a value has the name of what it is given to. A callback has none. */
function nameOf(node: SyntaxNode, textOf: TextOf): string {
  if (node.name !== "ArrowFunction" && node.name !== "FunctionExpression")
    return textOf(childNamed(node, NAMES)) || (node.parent?.name === "ExportDeclaration" ? "default" : "");
  const before = node.prevSibling;
  if (before?.name === "default") return "default";
  if (before?.name !== "Equals" && before?.name !== ":") return "";
  const target = before.prevSibling?.name === "TypeAnnotation" ? before.prevSibling.prevSibling : before.prevSibling;
  return node.parent?.name === "ConditionalExpression" ? "" : textOf(target).replace(/^(?:module\.)?exports\./, "");
}

function partsOf(language: Language, tree: Tree, text: string): Part[] {
  const { functions, variables } = SYNTAXES[language];
  const textOf: TextOf = (node) => (node ? text.slice(node.from, node.to) : "");
  const parts: Part[] = [];
  const visit = (node: SyntaxNode, path: string, isInFunction: boolean): void => {
    const isFunction = functions.includes(node.name);
    const body = node.name === "ArrowFunction" ? node.lastChild : isFunction && childNamed(node, BODIES);
    let inner = path;
    if (body) {
      const name = nameOf(node, textOf);
      const receiver =
        node.name === "MethodDecl" ? (/\w+(?=\W*$)/.exec(textOf(node.getChild("Parameters")))?.[0] ?? "") : "";
      const signature = text.slice(node.from, body.from).replace(/\s+/g, "");
      if (name) inner = `${path}${receiver}.${name} `;
      if (name) parts.push({ name, key: inner, node: body, text: textOf(body), signature });
    } else if (HOLDERS.test(node.name)) {
      inner = `${path}${textOf(childNamed(node, [...NAMES, "TypeIdentifier"]))} `;
    } else if (!isInFunction && variables.includes(node.name)) {
      const name = /^[^=]*/.exec(textOf(node))?.[0].trim() ?? "";
      const isImport = /\brequire\(/.test(textOf(node));
      if (!isImport) parts.push({ name, key: `${path}= ${name}`, node, text: textOf(node) });
    }
    for (let child = node.firstChild; child; child = child.nextSibling)
      visit(child, inner, isInFunction || Boolean(body));
  };
  visit(tree.topNode, "", false);
  return parts;
}

function withSplices(text: string, splices: Splice[]): string {
  const outermost: Splice[] = [];
  for (const splice of splices.toSorted((one, other) => one.start - other.start || other.end - one.end)) {
    // What lies inside a part that was replaced is gone with it.
    if (splice.start >= (outermost.at(-1)?.end ?? 0)) outermost.push(splice);
  }
  return applySplices(text, outermost);
}

function withoutComments(file: string, language: Language, text: string): string {
  const splices: Splice[] = [];
  SYNTAXES[language].parse(text, file).iterate({
    enter({ name, node, from, to }) {
      const isComment = name.endsWith("Comment") || (language === "python" && isDocstring(node));
      // The spaces in a string count.
      const isString = /String|JSXText|RegExp|TextBlock/.test(name);
      if (isComment || isString)
        splices.push({ start: from, end: to, text: isComment ? "" : JSON.stringify(text.slice(from, to).split(" ")) });
      return !isComment && !isString;
    },
  });
  return withSplices(text, splices)
    .split("\n")
    .flatMap((line) => line.replace(/(?<=\S)[ \t]+/g, " ").trimEnd() || [])
    .join("\n");
}

export function differsOnlyInComments(file: string, before: string, after: string): boolean {
  const language = languageOf(file);
  if (!language) return false;
  return withoutComments(file, language, plainText(before)) === withoutComments(file, language, plainText(after));
}

function errorsIn(tree: Tree): number {
  let errors = 0;
  tree.iterate({ enter: ({ type }) => void (errors += Number(type.isError)) });
  return errors;
}

export interface NewCode {
  /** The functions that the change adds. */
  names: string[];
  /** The file with those emptied. */
  emptied: string;
  /** The same with another answer from those, and with each changed function and variable as it was before. */
  reverted: string;
}

export function newCodeIn(file: string, earlierText: string, text: string): NewCode {
  const language = languageOf(file);
  if (!language) return { names: [], emptied: text, reverted: text };
  const syntax = SYNTAXES[language];
  const textOf: TextOf = (node) => (node ? text.slice(node.from, node.to) : "");
  const tree = syntax.parse(text, file);
  const tests = language === "rust" ? inlineTestsIn(scan(file, language, text)) : [];
  const parts = partsOf(language, tree, text).filter(
    ({ node }) => !tests.some(({ start, end }) => start <= node.from && node.to <= end),
  );
  const earlier = partsOf(language, syntax.parse(earlierText, file), earlierText);
  const namesakesOf = ({ key }: Part): Part[] => earlier.filter((other) => other.key === key);
  const emptying =
    (answer: Answer) =>
    ({ node }: Part): Splice | never[] =>
      (isStub(node, textOf) ? undefined : syntax.empty({ node, textOf, text, file }, answer)) ?? [];
  const added = parts.filter((part) => part.signature !== undefined && namesakesOf(part).length === 0);

  const reverting = (part: Part): Splice | never[] => {
    const namesakes = namesakesOf(part);
    if (namesakes.length === 0 || namesakes.some((other) => plainText(other.text) === plainText(part.text))) return [];
    const old = namesakes.find(({ signature }) => signature === part.signature);
    // An old body may not fit new parameters, and an old list of exports lacks the new names.
    if (!old) return emptying("nothing")(part);
    if (part.signature === undefined && added.some(({ name }) => part.text.includes(name))) return [];
    return { start: part.node.from, end: part.node.to, text: old.text };
  };
  const ifSound = (splices: Splice[]): string => {
    const edited = withSplices(text, splices);
    return edited === text || errorsIn(syntax.parse(edited, file)) > errorsIn(tree) ? text : edited;
  };
  const isOutermost = ({ node }: Part): boolean =>
    !added.some((other) => other.node.from < node.from && node.to <= other.node.to);
  return {
    names: added.filter(isOutermost).map(({ name }) => (/^(?:default|module\.exports)$/.test(name) ? file : name)),
    emptied: ifSound(added.flatMap(emptying("nothing"))),
    reverted: ifSound([...added.flatMap(emptying("something")), ...parts.flatMap(reverting)]),
  };
}
