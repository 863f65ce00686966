import { plainText } from "../findings/change";
import type { LineComment } from "../history/events";

// A person's remarks on lines of the diff. A comment knows its lines by their text, since their numbers move.

export interface PlacedComment extends LineComment {
  /** Its lines are no longer as they were. `line` is then where they used to be. */
  hasChanged: boolean;
}

/** Each line at which `code` starts, counted from 1. */
function placesOf(code: string, text: string): number[] {
  const wanted = code.split("\n");
  const lines = plainText(text).split("\n");
  return lines.flatMap((_, at) => (wanted.every((line, offset) => lines[at + offset] === line) ? at + 1 : []));
}

/** A comment on the lines `first` to `last` of a file that has this text. */
export function commentOn(file: string, fileText: string, first: number, last: number, text: string): LineComment {
  const code = plainText(fileText)
    .split("\n")
    .slice(first - 1, last)
    .join("\n");
  return { file, line: first, code, copies: placesOf(code, fileText).length, text };
}

/** Where a comment's lines are in the file as it is now. A twin elsewhere must not pass for them, so copies are counted. */
export function placed(comment: LineComment, fileText: string): PlacedComment {
  const places = placesOf(comment.code, fileText);
  const [nearest] = places.toSorted((a, b) => Math.abs(a - comment.line) - Math.abs(b - comment.line));
  if (nearest === undefined || places.length < comment.copies) return { ...comment, hasChanged: true };
  return { ...comment, line: nearest, hasChanged: false };
}
