import fs from "node:fs";
import path from "node:path";
import { statusOf } from "../../judge/drift/change";
import { unifiedDiff } from "../../judge/drift/hunks";
import { digest } from "../../task/digest";
import { messageOf, TaskError } from "../../task/errors";
import { namesIn, realPath, stateHome } from "../../workspace/places";
import { noteOwnWrite, readText, updateFile } from "../../workspace/service";
import { hooksConnected } from "../hook";
import { AGENTS, type Agent } from "../protocols";
import { Marks } from "../marks";
import { piecesFor, possiblePieces, type Piece } from "./files";

/** A file's text before and after; undefined where there is no file. */
export interface Rewrite {
  file: string;
  before: string | undefined;
  after: string | undefined;
}

/** Removal by structure cannot know that an empty `"hooks": {}` was there before us, so connecting keeps a note. */
const receipts = (): Marks => new Marks(path.join(stateHome(), "receipts"));
const receiptName = (root: string, file: string, text: string): string => digest(`${path.join(root, file)}\n${text}`);

function rewrites(
  root: string,
  pieces: Piece[],
  change: (text: string | undefined, pieces: Piece[], file: string) => string | undefined,
): Rewrite[] {
  return [...new Set(pieces.map(({ file }) => file))].flatMap((file) => {
    try {
      const before = readText(path.join(root, file));
      const after = change(
        before,
        pieces.filter((piece) => piece.file === file),
        file,
      );
      return after === before ? [] : { file, before, after };
    } catch (error) {
      throw new TaskError(`${file}: ${messageOf(error).split("\n")[0] ?? ""} Nothing was written.`);
    }
  });
}

function stripped(text: string, pieces: Piece[]): string | undefined {
  const rest = pieces.reduce((result, piece) => piece.remove(result), text);
  return rest !== text && /^\s*(?:\{\s*(?:"version":\s*1\s*)?\}\s*)?$/.test(rest) ? undefined : rest;
}

export const planConnect = (agent: Agent, root: string): Rewrite[] =>
  rewrites(root, piecesFor(agent, root), (text, pieces) =>
    pieces.reduce((result, piece) => piece.add(result), text ?? ""),
  );

/** What another connected agent shares, such as `AGENTS.md`, stays. */
export function planDisconnect(agent: Agent, root: string): Rewrite[] {
  const real = ({ file }: Piece): string => realPath(path.join(root, file));
  const shared = AGENTS.filter((other) => other !== agent && hooksConnected(other, root)).flatMap((other) =>
    piecesFor(other, root).map(real),
  );
  // Instruction files are often links to one another, and each real file is rewritten once.
  const own = possiblePieces(agent).filter(
    (piece, _, all) =>
      !shared.includes(real(piece)) && all.find((other) => real(other) === real(piece))?.file === piece.file,
  );
  return rewrites(
    root,
    own,
    (text, pieces, file) => text && (receipts().get(receiptName(root, file, text)) ?? stripped(text, pieces)),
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
  const expect = ({ file, before }: Rewrite, text: string | undefined): void => {
    if (text !== before) throw new TaskError(`${file} changed in the meantime, so it was not written. Try again.`);
  };
  for (const rewrite of plan) expect(rewrite, readText(path.join(root, rewrite.file)));
  for (const rewrite of plan) {
    const { file, before, after } = rewrite;
    const full = path.join(root, file);
    if (after === undefined) {
      fs.rmSync(realPath(full));
      for (
        let folder = path.dirname(full);
        folder !== root && fs.lstatSync(folder).isDirectory() && namesIn(folder).length === 0;
        folder = path.dirname(folder)
      )
        fs.rmdirSync(folder);
      continue;
    }
    const pieces = piecesFor(agent, root).filter((piece) => piece.file === file);
    const isFirst = before !== undefined && !pieces.some((piece) => piece.isIn(before));
    if (isFirst && stripped(after, pieces) !== before) receipts().set(receiptName(root, file, after), before);
    fs.mkdirSync(path.dirname(full), { recursive: true });
    noteOwnWrite(full, before ?? "", after);
    await updateFile(full, (text) => {
      expect(rewrite, text);
      return after;
    });
  }
}
