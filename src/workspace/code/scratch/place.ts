// Writes one file of a copy.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { errorCode } from "../../files/paths";
import { blobId } from "../blob-ids";
import { onDisk } from "./disk";
import { makeLink } from "./links";
import type { Entry, Plan } from "./plan";
import type { Relocation } from "./relocation";

/** A larger file is never read on the event loop. */
const SMALL_BYTES = 2 ** 20;
/** A dependency's file of this size is a binary that nothing edits in place, so a hard link is safe. */
const HUGE_BYTES = 2 ** 25;
/** Older than any source, so that `make` rebuilds. A zip file can hold no date before 1980. */
const LONG_AGO = new Date("2000-01-01T00:00:00Z");
const LONGEST_SHEBANG = 127;
const PROSE = /\.(?:md|rst|txt|log|snap|map)$/i;

export interface Placed {
  /** A source whose content is not seen to have its id: git may convert it, or it has just been edited. */
  isUnconfirmed?: boolean;
  suspicion?: string;
  /** Of the written file, if they are at hand. */
  stats?: fs.Stats;
}

const buffer = Buffer.allocUnsafe(SMALL_BYTES);

/** The bytes are those of a small file, and last until the next call. */
function read(file: string | Buffer): { stats: fs.Stats; bytes?: Buffer } {
  const descriptor = fs.openSync(file, "r");
  try {
    const stats = fs.fstatSync(descriptor);
    if (stats.size > SMALL_BYTES) return { stats };
    const length = fs.readSync(descriptor, buffer, 0, SMALL_BYTES, 0);
    return length === stats.size ? { stats, bytes: buffer.subarray(0, length) } : { stats };
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Never writes to a file that is there, since that might be a link. */
const write = (file: string | Buffer, bytes: Buffer, mode: number): void =>
  fs.writeFileSync(file, bytes, { flag: "wx", mode: mode & 0o777 });

/** Other threads do this, so it uses every core, and waits for several files of a slow disk at once. */
const clone = (from: string | Buffer, to: string | Buffer): Promise<void> =>
  fs.promises.copyFile(from, to, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);

/** A text file with the project's paths turned into the copy's. A binary one stays as it is. */
function relocated(bytes: Buffer, relocation: Relocation): Buffer {
  if (bytes.includes(0) || !isUtf8(bytes)) return bytes;
  const before = bytes.toString();
  const after = relocation.rewrite(before);
  const [line = "", python] = /^#!(\/.*\/python[\d.]*)\n/.exec(after) ?? [];
  const breaksShebang = python && !before.startsWith(line) && (python.includes(" ") || line.length > LONGEST_SHEBANG);
  // The second line starts Python when the shell reads it, and is a string when Python does.
  return Buffer.from(breaksShebang ? `#!/bin/sh\n"exec" "${python}" "$0" "$@"\n${after.slice(line.length)}` : after);
}

async function placeSource(plan: Plan, file: string, id: string, relocation: Relocation): Promise<Placed> {
  const from = onDisk(`${plan.real}/${file}`);
  const to = onDisk(`${plan.copy}/${file}`);
  await clone(from, to);
  const { stats, bytes } = read(to);
  // A clone may keep the original's time.
  const isDatedNow = stats.mtimeMs === stats.ctimeMs;
  if (!isDatedNow) fs.utimesSync(to, new Date(), new Date());
  if (!bytes) return { isUnconfirmed: true };
  const namesProject = bytes.includes(plan.real) && !PROSE.test(file) && !relocated(bytes, relocation).equals(bytes);
  return {
    stats: isDatedNow ? stats : undefined,
    isUnconfirmed: blobId(bytes, id.length) !== id,
    suspicion: namesProject ? `${file} has the project's full path in it` : undefined,
  };
}

async function placeExtra(
  plan: Plan,
  file: string,
  { role, mayHoldProjectPath, size }: Entry & { kind: "extra" },
  relocation: Relocation,
): Promise<Placed> {
  const from = onDisk(`${plan.real}/${file}`);
  const to = onDisk(`${plan.copy}/${file}`);
  if (role === "dependency" && !mayHoldProjectPath && size <= HUGE_BYTES && !file.endsWith(".py")) {
    // If this fails, the slower way below tells whether that matters.
    const isCopied = await clone(from, to).then(
      () => true,
      () => false,
    );
    if (isCopied) return {};
  }
  let original;
  try {
    original = read(from);
  } catch (error) {
    // Logs come and go, and a container's files may be closed to us as they are to a check.
    if (["ENOENT", "EACCES", "EPERM", "EBUSY"].includes(errorCode(error) ?? "")) return {};
    throw error;
  }
  const { stats, bytes } = original;
  const content = bytes && mayHoldProjectPath ? relocated(bytes, relocation) : bytes;
  if (content) write(to, content, stats.mode);
  else if (role === "dependency" && stats.size > HUGE_BYTES) {
    await fs.promises.link(from, to).catch(() => clone(from, to));
    return {};
  } else await clone(from, to);

  const isRewritten = mayHoldProjectPath && bytes && content && !content.equals(bytes);
  if (role !== "dependency") fs.utimesSync(to, LONG_AGO, LONG_AGO);
  // Bytecode is valid for the time that its source had.
  else if (file.endsWith(".py") && !isRewritten) fs.utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);

  const install = isRewritten && /([^/]+)\.dist-info\/direct_url\.json$/.exec(file);
  if (!install || /"editable":\s*true/.test(content.toString())) return {};
  return { suspicion: `${install[1] ?? ""} is installed as a copy of the project's code` };
}

export async function place(plan: Plan, file: string, entry: Entry, relocation: Relocation): Promise<Placed> {
  if (entry.kind === "source") return placeSource(plan, file, entry.id, relocation);
  if (entry.kind === "extra") return placeExtra(plan, file, entry, relocation);
  if (entry.kind === "link") {
    makeLink(plan, file, entry.target);
    return { suspicion: entry.suspicion };
  }
  write(onDisk(`${plan.copy}/${file}`), entry.bytes, entry.isExecutable ? 0o777 : 0o666);
  return {};
}
