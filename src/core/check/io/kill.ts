import { execFile, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import { environment } from "../../common/io/caller";
import { namesIn, textOf } from "../../common/io/paths";
import { system } from "../../common/io/system";

/** Every process of a check inherits this variable, with a value of its own for each run. */
export const RUN_MARKER = "TASKSTATE_RUN";

/** How the processes of one run are found, and who ends them if we cannot. */
export interface RunTracking {
  marker: string;
  watchdog?: Watchdog;
  /** On Windows, the bash of the run, and the file in which it notes its process group. */
  gitBash?: { file: string; groupFile: string };
}

const HELPER_TIMEOUT_MS = 10_000;

/** What a program prints, however it ends. */
function outputOf(program: string, args: string[]): Promise<string> {
  const options = { env: environment(), maxBuffer: 2 ** 26, timeout: HELPER_TIMEOUT_MS, windowsHide: true };
  return new Promise((resolve) => execFile(program, args, options, (_, output) => resolve(output)));
}

/** Processes that left the process group, as daemons do, are found by their environment. */
async function marked(marker: string): Promise<number[]> {
  if (!system.hasProc) {
    const listing = await outputOf("ps", ["-axEww", "-o", "pid=,command="]);
    return listing.split("\n").flatMap((line) => (line.includes(marker) ? parseInt(line) : []));
  }
  return namesIn("/proc").flatMap((name) => {
    try {
      return /^\d+$/.test(name) && fs.readFileSync(`/proc/${name}/environ`).includes(marker) ? Number(name) : [];
    } catch {
      return [];
    }
  });
}

/** Each line of Git's `ps` is a letter for a process that waits, then its id, parent, group and id in Windows. */
export const windowsIdsOfGroup = (listing: string, group: string): string[] =>
  [...listing.matchAll(/^[A-Z]? *\d+ +\d+ +(\d+) +(\d+)/gm)].flatMap(([, own, id = ""]) => (own === group ? id : []));

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has ended already.
  }
}

const taskkillArgs = (ids: string[]): string[] => ["/T", "/F", ...ids.flatMap((id) => ["/PID", id])];

/**
 * `taskkill` follows the line of parents. Git's bash breaks that line whenever it starts a script, such as `npm`, but
 * knows the rest by their group.
 */
async function killOnWindows(shellId: number | undefined, { gitBash }: RunTracking): Promise<void> {
  if (shellId) {
    spawnSync("taskkill", taskkillArgs([String(shellId)]), { env: environment(), windowsHide: true });
    // Where `taskkill` is missing or forbidden, the run would otherwise never end.
    send(shellId, "SIGKILL");
  }
  const group = gitBash && textOf(gitBash.groupFile)?.trim();
  if (!group) return;
  const ids = windowsIdsOfGroup(await outputOf(gitBash.file, ["--norc", "-c", "ps"]), group);
  if (ids.length > 0) await outputOf("taskkill", taskkillArgs(ids));
}

/** Signals a run's shell and all that it started. The shell gets the signal before this returns, and strays after. */
export async function killTree(
  shell: { pid: number; hasEnded: boolean },
  tracking: RunTracking,
  signal: "SIGTERM" | "SIGKILL",
): Promise<void> {
  // There the id of a process that has ended may already be another's.
  if (system.isWindows) return killOnWindows(shell.hasEnded ? undefined : shell.pid, tracking);
  send(-shell.pid, signal);
  for (const stray of await marked(tracking.marker)) send(stray, signal);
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
