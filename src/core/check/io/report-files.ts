import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { globMatcher } from "../../common/globs";
import { namesIn } from "../../common/io/paths";
import { isLinked } from "../../history/io/worktrees";
import type { ReportFile } from "../results/reports";
import { RUNNERS } from "../runners/table";

const MIB = 1024 * 1024;
const MOST_BYTES = 32 * MIB;

/** Folders that hold no standard report, and can be very large. */
const NOT_SEARCHED = /^(?:node_modules|classes|test-classes|intermediates|venv|\..+)$/;

/** Files by their path from the check's folder. The stamp changes with every write. */
export type Stamps = Map<string, string>;

function standardGlobs(command: string, folder: string): string[] {
  const clues = [command, ...namesIn(folder)].join("\n");
  return RUNNERS.flatMap(({ ownReports }) => (ownReports?.sign.test(clues) ? ownReports.globs : []));
}

async function filesBelow(folder: string, start: string, skips: (name: string) => boolean): Promise<string[]> {
  const files: string[] = [];
  const folders = [start];
  for (const current of folders) {
    const absolute = path.resolve(folder, current);
    const entries = await fs.promises.readdir(absolute, { withFileTypes: true }).catch(() => []);
    // A worktree inside the project has runs of its own.
    if (current !== start && entries.some(({ name }) => name === ".git") && isLinked(absolute)) continue;
    for (const entry of entries) {
      const file = path.posix.join(current, entry.name);
      if (!entry.isDirectory()) files.push(file);
      else if (!skips(entry.name)) folders.push(file);
    }
  }
  return files;
}

async function matching(folder: string, globs: string[]): Promise<string[]> {
  const matches = globMatcher(globs, "");
  const starts = globs
    .filter((glob) => !glob.startsWith("!"))
    .map((glob) => path.posix.normalize(picomatch.scan(glob.replaceAll("\\", "/").replace(/^\//, "")).base));
  const skips = (name: string): boolean => name === ".git" || name === "node_modules";
  const found = await Promise.all([...new Set(starts)].map((start) => filesBelow(folder, start, skips)));
  // A glob with no wildcard is its own start.
  const named = starts.filter((start) => start !== "." && matches(start));
  // A folder of reports often holds screenshots and logs as well.
  return [...named, ...found.flat().filter((file) => matches(file) && /\.xml$/i.test(file))];
}

/** The report files that exist now: the runners' own, and those that match the globs. */
export async function findReports(command: string, folder: string, globs: string[]): Promise<Stamps> {
  const standard = standardGlobs(command, folder);
  const all = standard.length > 0 ? await filesBelow(folder, ".", (name) => NOT_SEARCHED.test(name)) : [];
  const files = [...all.filter(globMatcher(standard, "")), ...(await matching(folder, globs))];
  const stamps: Stamps = new Map();
  for (const file of files.sort()) {
    const stats = await fs.promises.stat(path.resolve(folder, file)).catch(() => undefined);
    if (stats?.isFile()) stamps.set(file, `${stats.ino} ${stats.size} ${stats.mtimeMs}`);
  }
  return stamps;
}

function decoded(bytes: Buffer): string {
  // Windows PowerShell redirects output as UTF-16.
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
  return new TextDecoder(isUtf16 ? "utf-16le" : "utf-8").decode(bytes);
}

/** Reads the files, up to a limit on all of them together. */
export async function readReportFiles(files: (ReportFile & { file: string })[]): Promise<ReportFile[]> {
  const reports: ReportFile[] = [];
  let bytes = 0;
  for (const { file, ...report } of files) {
    try {
      const stats = await fs.promises.stat(file);
      if (file.endsWith(".bin")) reports.push({ ...report, text: "<testsuites/>" });
      else if (!stats.isFile()) reports.push({ ...report, unreadable: "is not a file" });
      else if (bytes + stats.size > MOST_BYTES)
        reports.push({ ...report, unreadable: `takes the reports over ${MOST_BYTES / MIB} MiB` });
      else {
        bytes += stats.size;
        reports.push({ ...report, text: decoded(await fs.promises.readFile(file)) });
      }
    } catch {
      reports.push({ ...report, unreadable: "could not be opened" });
    }
  }
  return reports;
}
