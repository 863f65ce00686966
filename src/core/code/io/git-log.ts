import type { FileVersions } from "../../history/events";
import type { Commit, ReflogEntry } from "../commits";
import type { Repository, TaskCommit } from "../repository";
import { git, gitLine, lines } from "./git";

/** For each ref, the newest entry comes first. */
export async function reflogOf(root: string, ref: string): Promise<ReflogEntry[]> {
  const log = await gitLine(root, ["log", "--walk-reflogs", "--date=unix", "--format=%H %gD %gs", ref, "--"]);
  return lines(log).map((line) => {
    const [, commit = "", name = "", time, subject = ""] = /^(\w+) (\S+)@\{(\d+)\} ?(.*)/s.exec(line) ?? [];
    const [action = "", ...message] = subject.split(": ");
    return { commit, ref: name, time: Number(time), action, message: message.join(": ") };
  });
}

/** A branch's reflog has one entry for a whole rebase, which names the new tip and what it was put onto. */
export async function rebasedCommits(root: string, trail: ReflogEntry[]): Promise<string[]> {
  const ranges = trail.flatMap(({ action, message, commit }) => {
    const onto = action.endsWith("(finish)") ? / onto (\w+)$/.exec(message)?.[1] : undefined;
    return onto && onto !== commit ? { onto, commit } : [];
  });
  const [last] = ranges;
  if (!last) return [];
  const ofLast = lines(await gitLine(root, ["rev-list", `${last.onto}..${last.commit}`, "--"]));
  return [...ofLast, ...ranges.map(({ commit }) => commit)];
}

const LOG = ["log", "--raw", "--no-abbrev", "-m", "-z", "--format=%H %ct %P%n%s"];
const GITLINK = "160000";

const present = (id = ""): string | undefined => (/^0+$/.test(id) ? undefined : id);

/** The commits that `git log` lists for the arguments, in its order. */
export async function readLog(root: string, args: string[], input?: string): Promise<Commit[]> {
  const fields = (await git(root, [...LOG, "--no-renames", ...args], input)).split("\0").values();
  const commits: Commit[] = [];
  for (const field of fields) {
    // A change is ":<mode> <mode> <id> <id> <letter>", with its path in the next field.
    if (/^\n?:/.test(field)) {
      const [fromMode, toMode, from, to] = field.trim().slice(1).split(" ");
      const file = fields.next().value ?? "";
      if (fromMode !== GITLINK && toMode !== GITLINK)
        commits.at(-1)?.edits.push({ file, from: present(from), to: present(to) });
      continue;
    }
    const [header = "", subject = ""] = field.split("\n");
    const [id, time, ...parents] = header.trim().split(" ");
    // A merge is listed once for each parent.
    if (id && id !== commits.at(-1)?.id) commits.push({ id, parents, time: Number(time), subject, edits: [] });
  }
  return commits;
}

const COMMITS_READ = 50;

/** The commits since the base that changed any of the files, the newest first. Those that led to `othersWork` are left out. */
export async function commitsTo(
  root: string,
  { base, head }: Pick<Repository, "base" | "head">,
  files: string[],
  othersWork: FileVersions,
): Promise<TaskCommit[]> {
  if (!head || head === base || files.length === 0) return [];
  const range = [head, ...(base ? [`^${base}`] : []), "--"];
  const commits = await readLog(root, [`--max-count=${COMMITS_READ}`, "--no-merges", "--no-show-signature", ...range]);
  const own = new Set(files);
  const finished = new Map(othersWork);
  return commits.flatMap(({ id, subject, edits }) => {
    for (const { file, to = null } of edits) if (finished.get(file) === to) own.delete(file);
    return edits.some(({ file }) => own.has(file)) ? { id, subject } : [];
  });
}
