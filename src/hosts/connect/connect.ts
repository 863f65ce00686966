import fs from "node:fs";
import path from "node:path";
import { messageOf, noteOwnWrite, readText, realPath, statusOf, TaskError, unifiedDiff, updateFile } from "../../core";
import { hooksConnected } from "../hooks/hook";
import { AGENTS, type Agent } from "../hooks/protocols";
import { piecesFor, possiblePieces, type Piece } from "./files";
import { noteFolders, noteOriginal, originalOf, removeOurFolders } from "./receipts";

/** A file's text before and after; undefined where there is no file. */
export interface Rewrite {
  file: string;
  before: string | undefined;
  after: string | undefined;
}

function planRewrites(
  root: string,
  pieces: Piece[],
  change: (text: string | undefined, pieces: Piece[], file: string) => string | undefined,
): Rewrite[] {
  return [...new Set(pieces.map(({ file }) => file))].flatMap((file) => {
    try {
      const before = readText(path.join(root, file));
      const ofThisFile = pieces.filter((piece) => piece.file === file);
      const after = change(before, ofThisFile, file);
      return after === before ? [] : { file, before, after };
    } catch (error) {
      throw new TaskError(`${file}: ${messageOf(error).split("\n")[0] ?? ""} Nothing was written.`);
    }
  });
}

const withPieces = (text: string | undefined, pieces: Piece[]): string =>
  pieces.reduce((result, piece) => piece.add(result), text ?? "");

const holdsOurs = (text: string | undefined, pieces: Piece[]): boolean =>
  text !== undefined && pieces.some((piece) => piece.isIn(text));

/** Blank, `{}` or `{ "version": 1 }`. */
const HOLDS_NOTHING = /^\s*(?:\{\s*(?:"version":\s*1\s*)?\}\s*)?$/;

/** Undefined means that the file is to be deleted: it held nothing but our pieces, and has no `original`. */
function withoutPieces(text: string, pieces: Piece[], original?: string): string | undefined {
  const rest = pieces.reduce((result, piece) => piece.remove(result, original), text);
  if (rest === text) return text;
  if (original !== undefined) return withPieces(original, pieces) === text ? original : rest;
  return HOLDS_NOTHING.test(rest) ? undefined : rest;
}

export const planConnect = (agent: Agent, root: string): Rewrite[] =>
  planRewrites(root, piecesFor(agent, root), withPieces);

/** What another connected agent shares, such as `AGENTS.md`, stays. */
export function planDisconnect(agent: Agent, root: string): Rewrite[] {
  const real = ({ file }: Piece): string => realPath(path.join(root, file));
  const shared = AGENTS.filter((other) => other !== agent && hooksConnected(other, root)).flatMap((other) =>
    piecesFor(other, root).map(real),
  );
  // Instruction files are often links to one another, and each real file is rewritten once.
  const all = possiblePieces(agent);
  const isFirstForItsFile = (piece: Piece): boolean =>
    all.find((other) => real(other) === real(piece))?.file === piece.file;
  const own = all.filter((piece) => !shared.includes(real(piece)) && isFirstForItsFile(piece));
  return planRewrites(
    root,
    own,
    (text, pieces, file) => text && withoutPieces(text, pieces, originalOf(path.join(root, file), text)),
  );
}

export const planText = (plan: Rewrite[]): string =>
  unifiedDiff(
    plan.map(({ file, before, after }) => ({
      file,
      id: "",
      before: before ?? "",
      after: after ?? "",
      status: statusOf(before !== undefined, after !== undefined),
    })),
  );

/** Writes a plan, provided that the files are still as they were shown. */
export async function applyPlan(agent: Agent, root: string, plan: Rewrite[]): Promise<void> {
  const refuseIfChanged = ({ file, before }: Rewrite, text: string | undefined): void => {
    if (text !== before) throw new TaskError(`${file} changed in the meantime, so it was not written. Try again.`);
  };
  for (const rewrite of plan) refuseIfChanged(rewrite, readText(path.join(root, rewrite.file)));
  const piecesIn = (file: string): Piece[] => possiblePieces(agent).filter((piece) => piece.file === file);
  const connected = plan.filter(({ file, after }) => holdsOurs(after, piecesIn(file))).map(({ file }) => file);
  // The folders of a file that is only upgraded were noted when it was first connected, if that was on this machine.
  const isNew = (file: string): boolean => !holdsOurs(readText(path.join(root, file)), piecesIn(file));
  noteFolders(root, connected.filter(isNew));
  for (const rewrite of plan) {
    const { file, before, after } = rewrite;
    const full = path.join(root, file);
    if (after === undefined) {
      fs.rmSync(realPath(full));
      removeOurFolders(root, file);
      continue;
    }
    const pieces = piecesIn(file);
    // A copy of someone's settings is kept only where taking our pieces out would not give them back.
    if (!holdsOurs(before, pieces)) noteOriginal(full, withoutPieces(after, pieces) === before ? undefined : before);
    fs.mkdirSync(path.dirname(full), { recursive: true });
    noteOwnWrite(full, before ?? "", after);
    await updateFile(full, (text) => {
      refuseIfChanged(rewrite, text);
      return after;
    });
    if (!connected.includes(file)) noteOriginal(full, undefined);
  }
}
