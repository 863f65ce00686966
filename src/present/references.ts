// GitHub acts on references and mentions after it has read the Markdown, so no escape stops it. Only code does.

/** The address of an issue or a pull request, `owner/repo#7`, `#7` or `GH-7`. Each part is bounded, as the text is not. */
const ISSUE = String.raw`https?://[\w.:/-]{1,200}?/(?:issues|pull|merge_requests)/\d+|(?:[\w.-]{1,100}/[\w.-]{1,100})?#\d+|(?<![\p{L}\d])GH-\d+`;
const MENTION = String.raw`(?<![\p{L}\d])@[\w-]+(?:/[\w-]+)?`;

const REFERENCE = new RegExp(`(${ISSUE}|${MENTION})`, "iu");
const CLOSING = new RegExp(String.raw`(?<=^|[.!?] )(?:fix(?:e[sd])?|(?:close|resolve)[sd]?):? +(?:${ISSUE})`, "gimu");

/** A text in pieces that close no issue and call nobody: each reference as code, and the rest as prose. */
export const inertPieces = (
  text: string,
  asProse: (text: string) => string,
  asCode: (text: string) => string,
): string[] => text.split(REFERENCE).map((piece, index) => (index % 2 === 0 ? asProse(piece) : asCode(piece)));

/** The sentences that begin as "Fixes #7" does, up to their reference. */
export const closingPhrases = (text: string): string[] => text.match(CLOSING) ?? [];
