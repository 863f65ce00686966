import MarkdownIt, { type Token } from "markdown-it";
import { h, type ComponentChild, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { clip, literalMarks } from "../../src/core/common/text";
import { Link } from "./controls";

const RULES = ["backticks", "emphasis", "strikethrough", "link", "autolink", "linkify"];

/** Text without any of these reads the same with no parser, which is slow to set up. */
const MAY_HAVE_MARKUP = /[`*_~[<\r\0]|:\/\/|mailto:/i;

let parser: InstanceType<typeof MarkdownIt> | undefined;

function tokensOf(text: string): Token[] {
  if (!parser) {
    parser = new MarkdownIt("zero", { linkify: true }).enable(RULES);
    parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
    parser.inline.ruler.before("emphasis", "literal_marks", literalMarks);
  }
  return parser.parseInline(text, {})[0]?.children ?? [];
}

const SHOWN_LENGTH = 4000;

/** The host decides what a relative link may open. No scheme but http(s) is a link at all. */
const isOpenable = (href: string): boolean => /^https?:\/\//i.test(href) || !/^(?:[a-z][\w+.-]*:|\/\/|#|$)/i.test(href);

/** Consumes tokens up to the end of the present element. Text only ever becomes text nodes. */
function nodesOf(tokens: Iterator<Token, undefined>): ComponentChild[] {
  const nodes: ComponentChild[] = [];
  for (let token = tokens.next().value; token && token.nesting >= 0; token = tokens.next().value) {
    const href = String(token.attrGet("href") ?? "");
    if (token.nesting === 0) nodes.push(token.type === "code_inline" ? <code>{token.content}</code> : token.content);
    else if (token.type !== "link_open") nodes.push(h(token.tag, null, nodesOf(tokens)));
    else if (!isOpenable(href)) nodes.push(nodesOf(tokens));
    else nodes.push(<Link action={{ name: "openLink", argument: href }}>{nodesOf(tokens)}</Link>);
  }
  return nodes;
}

/** Users' text, with inline code, emphasis and links. */
export function Text({ children }: { children: string }): VNode {
  return useMemo(() => {
    const text = clip(children, SHOWN_LENGTH);
    return <span class="text">{MAY_HAVE_MARKUP.test(text) ? nodesOf(tokensOf(text).values()) : text}</span>;
  }, [children]);
}
