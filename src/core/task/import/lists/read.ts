import type { Part } from "../../entries";
import { Unreadable } from "../../limits";
import type { Problem } from "../../model";
import type { Mapping } from "../../record/nodes";
import { parseJson } from "../../record/parse";
import { RecordPart } from "../../record/read";
import { Source } from "../../source";
import { FILE_KEYS, LIST_FORMATS } from "./formats";
import { pairsNamed, valueUnder } from "./items";
import { findList, UNKNOWN_SHAPE } from "./locate";
import { NOTES_VERSION, splitNotes, withNotes, type Surroundings } from "./notes";
import { ListPart } from "./part";
import type { ListLayout } from "./restore";

/** Which tool's list a task is. */
export interface ListInfo {
  format: string;
  /** The file's other lists, each of which is a task of its own. */
  otherTags: string[];
  isNamedByTag: boolean;
  layout: ListLayout;
}

/** A key that opens a list in any spelling: `"userStories": [` or `"user_stories": [`. */
const LIST_KEY = new RegExp(
  `"(?:${LIST_FORMATS.flatMap(({ listKeys }) => listKeys.filter(Boolean))
    .map((key) => key.replace(/[A-Z]/g, "[ _-]?$&"))
    .join("|")})"\\s*:\\s*\\[`,
  "i",
);

function isStrictJson(text: string): boolean {
  try {
    JSON.parse(text.replace(/^\uFEFF/, ""));
    return true;
  } catch {
    return false;
  }
}

/** Markdown may start with a bracket too: `[ ] Buy milk`, or a link. */
function mayBeList(file: string): boolean {
  const text = file.replace(/^(?:\s*\/\/.*)+/, "");
  if (/^\s*\{\s*(?:"|\/[/*])/.test(text)) return LIST_KEY.test(text);
  return /^\s*\[\s*\{/.test(text) || (/^\s*\[/.test(text) && isStrictJson(text));
}

/** A list that was pasted from a chat, with its fence or a title. Its own tool cannot read it either. */
export function wrappedList({ text }: Source): Problem | undefined {
  const inner = /^\s*(?:#.*\s+)?(?:```\w*\s+)?([[{][^]*[\]}])\s*(?:```\s*)?$/.exec(text)?.[1];
  if (!inner || !isStrictJson(inner) || !findList(parseJson(new Source(inner), 0, inner.length), () => undefined))
    return undefined;
  const message = "This is another tool's list, with a title or a code fence around it. Remove that, and it is read.";
  return { line: 1, message, severity: "warning" };
}

function parseNotes(source: Source, from: number): Mapping {
  const fault = (cause: string): Unreadable => new Unreadable(`Its notes in .taskstate/notes cannot be read. ${cause}`);
  let root;
  try {
    root = parseJson(source, from + Number(source.text[from] === "\uFEFF"), source.text.length);
  } catch (error) {
    throw error instanceof Unreadable ? fault(error.message) : error;
  }
  if (root.kind !== "mapping") throw fault("They are not one JSON object.");
  if (Number(valueUnder(root, "v")) > NOTES_VERSION) throw fault("A newer Task State wrote them.");
  return root;
}

/** Reads the list of another tool, with our notes on it. Gives undefined for any other file. */
export function readList(
  given: Source,
  around?: Surroundings,
): { source: Source; parts: Part[]; notes: Part; list: ListInfo } | undefined {
  const { file, notes: kept } = splitNotes(given.text);
  if (!mayBeList(file)) return undefined;
  const root = parseJson(given, given.start(0), file.length);
  const found = findList(root, ({ tags }) => kept?.name ?? (tags && around?.setting(tags.file, tags.key)));
  if (!found && root.kind === "sequence") throw new Unreadable(UNKNOWN_SHAPE);
  if (!found) return undefined;

  const { format, tag, listPairs } = found;
  // A list from before there were tags becomes the usual one.
  const name = tag?.name ?? format.tags?.usual ?? valueUnder(root, ...FILE_KEYS.id);
  const text = kept ? given.text : withNotes(file, name, around?.notes(name));
  const source = kept ? given : new Source(text);
  const notesRoot = parseNotes(source, text.length - (splitNotes(text).notes?.text.length ?? 0));
  const notes = new RecordPart(source, notesRoot, true, [], pairsNamed(notesRoot, ["v", "checks"]));
  const list = new ListPart(source, root, found, { root: notesRoot, part: notes });
  if (format.tags) list.nameAfterTag(name);
  if (!isStrictJson(file))
    list.problems.push({
      line: 1,
      message: "This JSON has a comment or a trailing comma, which its own tool may refuse.",
      severity: "warning",
    });

  const named = pairsNamed(root, [...FILE_KEYS.id, ...FILE_KEYS.title]);
  const top = root.kind === "mapping" ? [new RecordPart(source, root, true, [], [...listPairs, ...named])] : [];
  return {
    source,
    parts: [list, ...top, notes],
    notes,
    list: {
      format: format.name,
      otherTags: tag?.others ?? [],
      isNamedByTag: format.tags !== undefined,
      layout: { format, source, items: found.items, notes: notesRoot },
    },
  };
}
