import type { StoredPatch } from "./options";

/** A line that a patch adds or removes. */
export interface ChangedLine {
  file: string;
  sign: "+" | "-";
  text: string;
  /** Names the unbroken run of changed lines that it is in. The numbers rise through the patch. */
  stretch: number;
  /** Its line in the patch. */
  position: number;
}

const HUNK_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** A hunk is read by its counts, since the removed SQL comment `-- a/b` looks like the header `--- a/b`. */
function changedLines(patch: string): ChangedLine[] {
  const changed: ChangedLine[] = [];
  let file = "";
  let stretch = 0;
  let linesLeft = 0;
  for (const [position, line] of patch.split("\n").entries()) {
    const sign = line.charAt(0);
    if (linesLeft <= 0) {
      file = /^(?:--- "?a|\+\+\+ "?b)\/([^\t]*?)"?(?:\t|$)/.exec(line)?.[1] ?? file;
      const [header, before = "1", after = "1"] = HUNK_HEADER.exec(line) ?? [];
      if (header) linesLeft = Number(before) + Number(after);
      stretch++;
    } else if (sign === "+" || sign === "-") {
      changed.push({ file, sign, text: line.slice(1).trim(), stretch, position });
      linesLeft--;
    } else if (sign !== "\\") {
      // A line that stays is counted on both sides.
      linesLeft -= 2;
      stretch++;
    }
  }
  return changed;
}

const keyOf = ({ file, sign, text }: ChangedLine): string => `${file}\n${sign}${text}`;

/** Those that pass, or all if none does. */
function preferring(lines: ChangedLine[], passes: (line: ChangedLine) => boolean): ChangedLine[] {
  const preferred = lines.filter(passes);
  return preferred.length > 0 ? preferred : lines;
}

/** Hunks leave out comments and blank lines, so they pair up with a file's stretches only if there are as many. */
function newStretches(lines: ChangedLine[], hunks: StoredPatch["hunks"]): Set<number> {
  const files = new Set(hunks.filter(({ isNew }) => isNew).map(({ file }) => file));
  const fresh = [...files].flatMap((file) => {
    const own = hunks.filter((hunk) => hunk.file === file);
    const stretches = [...new Set(lines.filter((line) => line.file === file).map(({ stretch }) => stretch))];
    return stretches.length === own.length ? stretches.filter((_, index) => own[index]?.isNew) : stretches;
  });
  return new Set(fresh);
}

/**
 * A second try at one line removes the same line as the first, so only its `+` line is new. That reads better beside
 * what it replaces, so each stretch with no `-` line among those `kept` gets its first one back.
 */
function replacedLines(kept: ChangedLine[], all: ChangedLine[]): ChangedLine[] {
  const lacking = new Set(kept.map(({ stretch }) => stretch));
  for (const { sign, stretch } of kept) if (sign === "-") lacking.delete(stretch);
  const replaced: ChangedLine[] = [];
  for (const line of all) {
    if (line.sign !== "-" || !lacking.has(line.stretch)) continue;
    replaced.push(line);
    lacking.delete(line.stretch);
  }
  return replaced;
}

/** Of each stretch, this many removed and added lines come before any more of a longer one. */
const LINES_PER_TURN = 3;

/**
 * The lines that tell this attempt from the one before, the most telling first. A patch holds every change since the
 * task began, so most of it may be earlier work.
 */
export function tellingLines(patch: StoredPatch, isTest: (file: string) => boolean): ChangedLine[] {
  const all = changedLines(patch.text);
  const earlier = new Set(changedLines(patch.previous).map(keyOf));
  const fresh = newStretches(all, patch.hunks);
  let lines = preferring(all, (line) => !earlier.has(keyOf(line)));
  lines = preferring(lines, ({ stretch }) => fresh.has(stretch));
  const testFiles = new Set([...new Set(lines.map(({ file }) => file))].filter(isTest));
  lines = preferring(lines, ({ file }) => !testFiles.has(file));
  lines = preferring(lines, ({ text }) => /[^\s()[\]{},;]/.test(text));

  const replaced = replacedLines(lines, all);
  const counts = new Map<string, number>();
  const ranked = [...lines, ...replaced].map((line) => {
    const side = `${line.sign}${line.stretch}`;
    const place = counts.get(side) ?? 0;
    counts.set(side, place + 1);
    return { line, place, turn: Math.floor(place / LINES_PER_TURN) };
  });
  ranked.sort((a, b) => a.turn - b.turn || a.line.stretch - b.line.stretch || a.place - b.place);
  return ranked.map(({ line }) => line);
}
