import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { namesIn } from "./paths";

const WRITE_FLAGS = fs.constants.O_WRONLY | fs.constants.O_RDWR;

function writerInProc(file: string, target: fs.Stats): number | undefined {
  const name = `/${path.basename(file)}`;
  const writesTo = (pid: string, descriptor: string): boolean => {
    try {
      const link = `/proc/${pid}/fd/${descriptor}`;
      // The name is compared first, since `stat` can hang on a lost network drive. A hard link may have any name.
      const opened = fs.readlinkSync(link);
      if (target.nlink === 1 && !opened.endsWith(name) && !opened.endsWith(" (deleted)")) return false;
      const { dev, ino } = fs.statSync(link);
      if (dev !== target.dev || ino !== target.ino) return false;
      const flags = /^flags:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, "utf8"))?.[1];
      return (parseInt(flags ?? "0", 8) & WRITE_FLAGS) !== 0;
    } catch {
      // It was closed meanwhile.
      return false;
    }
  };
  const writer = namesIn("/proc")
    .filter((entry) => /^\d+$/.test(entry))
    .find((pid) => namesIn(`/proc/${pid}/fd`).some((descriptor) => writesTo(pid, descriptor)));
  return writer === undefined ? undefined : Number(writer);
}

function writerByLsof(file: string): Promise<number | undefined> {
  return new Promise((resolve) => {
    // It exits with 1 when nobody has the file open, so only its output counts.
    execFile("lsof", ["-w", "-F", "pa", "--", file], { timeout: 3000 }, (_, output) => {
      // Each process is a line "p<pid>", then for each descriptor "ar" (read), "aw" (write) or "au" (both).
      const writer = output.split(/^p/m).find((fields) => /^a[wu]$/m.test(fields));
      resolve(writer === undefined ? undefined : parseInt(writer, 10));
    });
  });
}

/** The id of a process that has the file open for writing, among those that the system lets us see. */
export async function openWriterOf(file: string): Promise<number | undefined> {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  // Windows itself refuses to replace a file that is open.
  if (!stats || process.platform === "win32") return undefined;
  return process.platform === "linux" ? writerInProc(file, stats) : writerByLsof(file);
}
