// What proof has to know of each language. The parsers are large, so this file is loaded only for a proof.
import type { SyntaxNode, Tree } from "@lezer/common";
import { parser as go } from "@lezer/go";
import { parser as java } from "@lezer/java";
import { parser as javascript } from "@lezer/javascript";
import { parser as python } from "@lezer/python";
import { parser as rust } from "@lezer/rust";
import type { Language } from "../findings/source-text";
import type { Splice } from "../task/model";

/** What an emptied function gives. A test that expects nil, false or 0 notices only "something". */
export type Answer = "nothing" | "something";

export type TextOf = (node: SyntaxNode | null | undefined) => string;

export interface Body {
  node: SyntaxNode;
  textOf: TextOf;
  /** The whole file. */
  text: string;
  file: string;
}

interface Syntax {
  parse(text: string, file: string): Tree;
  functions: string[];
  /** What stands at the top of a file and gives a name a value. */
  variables: string[];
  /**
   * Makes a function do nothing. It returns early and keeps its statements, since a compiler would refuse the
   * imports and parameters that an empty body leaves unused.
   */
  empty(body: Body, answer: Answer): Splice | undefined;
}

const childrenOf = (node: SyntaxNode | null): SyntaxNode[] => {
  const children = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
};

const afterBrace = ({ from }: SyntaxNode, text: string): Splice => ({ start: from + 1, end: from + 1, text });
const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/.test(file);

function emptyInJavaScript({ node: body, textOf, file }: Body, answer: Answer): Splice | undefined {
  const plain = answer === "nothing" ? "undefined" : "1";
  const value = isTypeScript(file) ? `(${plain} as never)` : plain;
  if (body.name !== "Block")
    return { start: body.from, end: body.to, text: `Date.now() ? ${value} : (${textOf(body)})` };
  if (/\bsuper\(/.test(textOf(body))) return undefined;
  const givesNoValue = Boolean(body.parent?.getChild("set")) || /^(?:\w+ )?constructor\b/.test(textOf(body.parent));
  return afterBrace(body, ` if (Date.now()) return${givesNoValue ? "" : ` ${value}`};`);
}

export const isDocstring = (node: SyntaxNode): boolean =>
  node.name === "ExpressionStatement" && node.firstChild?.name === "String" && !node.firstChild.nextSibling;

/** The first thing that a function does. */
export const firstStatementOf = (body: SyntaxNode): SyntaxNode | undefined =>
  childrenOf(body).find((child) => /^[A-Z]/.test(child.name) && !child.name.endsWith("Comment") && !isDocstring(child));

function emptyInPython({ node: body, text }: Body, answer: Answer): Splice | undefined {
  const statement = firstStatementOf(body);
  if (!statement) return undefined;
  const before = text.slice(text.lastIndexOf("\n", statement.from - 1) + 1, statement.from);
  // A generator may return no value.
  const early = answer === "nothing" || /\byield\b/.test(text.slice(body.from, body.to)) ? "return" : "return 1";
  const line = before.trim() ? `${early}; ` : `${early}  # type: ignore\n${before}`;
  return { start: statement.from, end: statement.from, text: line };
}

const SOMETHING_IN_GO: [RegExp, string][] = [
  [/^bool$/, "true"],
  [/^string$/, '"1"'],
  [/^(?:u?int\d*|float\d+|byte|rune|time\.Duration)$/, "1"],
  [/^error$/, "struct{ error }{}"],
  [/^\[\].*/s, "make($&, 1)"],
  [/^\*(.*)/s, "new($1)"],
];

function valueInGo(type: string, answer: Answer): string {
  const known = answer === "something" && SOMETHING_IN_GO.find(([pattern]) => pattern.test(type));
  return known ? type.replace(...known) : `*new(${type})`;
}

function emptyInGo({ node: body, textOf }: Body, answer: Answer): Splice {
  const last = body.prevSibling;
  const afterName = childrenOf(body.parent).filter(({ name }) => name === "Parameters" || name === "FieldName");
  const lists = afterName.length - afterName.findIndex(({ name }) => name === "FieldName") - 1;
  let results = last ? [last] : [];
  if (last?.name === "Parameters") results = lists > 1 ? last.getChildren("Parameter") : [];
  // Several names may share a type, as in `(a, b int)`.
  const types = results.flatMap((result) => {
    if (result.name !== "Parameter") return textOf(result);
    return Array<string>(result.getChildren("DefName").length || 1).fill(textOf(result.lastChild));
  });
  const values = types.map((type) => valueInGo(type, answer));
  return afterBrace(
    body,
    `\n\tif true {\n\t\t${`return ${values.join(", ")}`.trim()}\n\t}${/^\{\r?\n/.test(textOf(body)) ? "" : ";"}`,
  );
}

function emptyInJava({ node: body, textOf }: Body, answer: Answer): Splice {
  const primitive = textOf(body.parent?.getChild("PrimitiveType"));
  let value = ` ${primitive === "boolean" ? answer === "something" : Number(answer === "something")}`;
  if (!primitive) value = body.parent?.getChild("void") ? "" : " null";
  return afterBrace(body, ` if (true) return${value};`);
}

export const SYNTAXES: Record<Language, Syntax> = {
  js: {
    parse(text, file) {
      const dialects = [isTypeScript(file) && "ts", !/\.[cm]?ts$/.test(file) && "jsx"].filter(Boolean);
      return javascript.configure({ dialect: dialects.join(" ") }).parse(text);
    },
    functions: ["FunctionDeclaration", "MethodDeclaration", "FunctionExpression", "ArrowFunction", "Property"],
    variables: ["VariableDeclaration"],
    empty: emptyInJavaScript,
  },
  python: {
    parse: (text) => python.parse(text),
    functions: ["FunctionDefinition"],
    variables: ["AssignStatement"],
    empty: emptyInPython,
  },
  go: {
    parse: (text) => go.parse(text),
    functions: ["FunctionDecl", "MethodDecl"],
    variables: ["ConstSpec", "VarSpec"],
    empty: emptyInGo,
  },
  rust: {
    parse: (text) => rust.parse(text),
    functions: ["FunctionItem"],
    variables: ["ConstItem", "StaticItem"],
    // Not every type has an empty value.
    empty: ({ node }) => afterBrace(node, " if true { unimplemented!() }"),
  },
  java: {
    parse: (text) => java.parse(text),
    functions: ["MethodDeclaration"],
    variables: ["FieldDeclaration"],
    empty: emptyInJava,
  },
};
