import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import { environment } from "../../common/io/caller";
import { namesIn } from "../../common/io/paths";
import { system } from "../../common/io/system";

/** Every process of a check inherits this variable, with a value of its own for each run. */
export const RUN_MARKER = "TASKSTATE_RUN";

/** Processes that left the process group, as daemons do, are found by their environment. */
function marked(marker: string): number[] {
  if (!system.hasProc) {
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
  if (system.isWindows) {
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

/**
 * Waits for its input to close, which the system does for us however we end. It then does what `killTree` does.
 * The marker comes as input, since a process that had it in its arguments would be taken for part of the check.
 */
const SCRIPT = `
read -r marker
read -r group
read -r _
marked() {
  if [ -r /proc/self/environ ]; then
    grep -lsF -e "$marker" /proc/[0-9]*/environ | cut -d/ -f3
  else
    ps -axEww -o pid=,command= | while read -r id rest; do case $rest in *"$marker"*) echo "$id" ;; esac; done
  fi
}
[ -z "$group" ] || kill -s KILL -- "-$group"
for _ in 1 2 3; do
  ids=$(marked)
  [ -z "$ids" ] && break
  kill -s KILL $ids
done
rm -rf -- "$@"
`;

export interface Watchdog {
  guard(processGroup: number): void;
  dismiss(): void;
}

/** Ends the marked processes, and removes the `leftovers`, if we are killed before we can. Windows has none. */
export function startWatchdog(marker: string, leftovers: string[]): Watchdog | undefined {
  if (system.isWindows) return undefined;
  const child = spawn("/bin/sh", ["-c", SCRIPT, "taskstate-watchdog", ...leftovers], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${environment().PATH ?? ""}` },
    // In a group of its own, it survives a kill of ours.
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // The check's result does not depend on it.
  child.on("error", () => undefined);
  child.stdin.on("error", () => undefined);
  child.stdin.write(`${marker}\n`);
  return {
    guard: (processGroup) => void child.stdin.write(`${processGroup}\n`),
    dismiss: () => void child.kill("SIGKILL"),
  };
}
