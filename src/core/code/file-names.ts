import { isUtf8 } from "node:buffer";
import path from "node:path";

// A file name need not be UTF-8. Each byte of such a name that is not ASCII is spelt out, as in "caf\uFFFD%E9", so that
// two names stay two, the file can be found again, and the name is still valid text in JSON.

const MARK = "\uFFFD%";
const SPELT_BYTE = /\uFFFD%([89A-F][\dA-F])/;

const spell = (byte: string): string => MARK + byte.charCodeAt(0).toString(16).toUpperCase();

/** The text of a listing of paths. */
export function decodeNames(listing: Buffer): string {
  if (isUtf8(listing)) return listing.toString();
  return listing.toString("latin1").replace(/[^\0/]+/g, (name) => {
    const bytes = Buffer.from(name, "latin1");
    return isUtf8(bytes) ? bytes.toString() : name.replace(/[\x80-\xff]/g, spell);
  });
}

export function encodeNames(text: string): Buffer {
  const parts = text.split(SPELT_BYTE);
  return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 === 0 ? "utf8" : "hex")));
}

/** What to give `fs` for a path that git listed. */
export function diskPath(root: string, file: string): string | Buffer {
  const full = path.join(root, file);
  return file.includes(MARK) ? encodeNames(full) : full;
}
