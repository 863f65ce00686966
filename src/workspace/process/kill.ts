import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { namesIn } from "../files/paths";

/** Every process of a check inherits this variable, with a value of its own for each run. */
export const RUN_MARKER = "TASKSTATE_RUN";

/** Processes that left the process group, as daemons do, are found by their environment. */
function marked(marker: string): number[] {
  if (process.platform !== "linux") {
    const listing = spawnSync("ps", ["-axEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: 2 ** 26 })
      .stdout as string | null;
    return (listing ?? "").split("\n").flatMap((line) => (line.includes(marker) ? parseInt(line) : []));
  }
  return namesIn("/proc").flatMap((name) => {
    try {
      return /^\d+$/.test(name) && fs.readFileSync(`/proc/${name}/environ`).includes(marker) ? Number(name) : [];
    } catch {
      return [];
    }
  });
}

/** Signals a check's shell and all that it started. */
export function killTree(pid: number, marker: string, signal: "SIGTERM" | "SIGKILL"): void {
  if (process.platform === "win32") {
    spawnSync("taskkill", ["/pid", String(pid), "/T", "/F"], { windowsHide: true });
    return;
  }
  const send = (target: number): void => {
    try {
      process.kill(target, signal);
    } catch {
      // It has ended already.
    }
  };
  send(-pid);
  marked(marker).forEach(send);
}
