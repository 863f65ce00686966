import { spawn } from "node:child_process";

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
  if (process.platform === "win32") return undefined;
  const child = spawn("/bin/sh", ["-c", SCRIPT, "taskstate-watchdog", ...leftovers], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` },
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
