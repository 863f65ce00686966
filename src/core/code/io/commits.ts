import { git, gitLine, lines } from "./git";

export interface ReflogEntry {
  commit: string;
  ref: string;
  /** In seconds. */
  time: number;
  /** Such as "commit", "pull --rebase (start)" or "update by push". */
  action: string;
  message: string;
}

/** For each ref, the newest entry comes first. */
export async function reflogOf(root: string, ref: string): Promise<ReflogEntry[]> {
  const log = await gitLine(root, ["log", "--walk-reflogs", "--date=unix", "--format=%H %gD %gs", ref, "--"]);
  return lines(log).map((line) => {
    const [, commit = "", name = "", time, subject = ""] = /^(\w+) (\S+)@\{(\d+)\} ?(.*)/s.exec(line) ?? [];
    const [action = "", ...message] = subject.split(": ");
    return { commit, ref: name, time: Number(time), action, message: message.join(": ") };
  });
}

export const isMerge = ({ message }: ReflogEntry): boolean => message.startsWith("Merge made by");

export const makesCommit = (entry: ReflogEntry): boolean =>
  isMerge(entry) ||
  /^(?:commit|cherry-pick|revert|am)\b|\((?:pick|reword|edit|squash|fixup|continue)\)$/.test(entry.action);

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

export interface FileEdit {
  file: string;
  /** Blob ids. Undefined where the file is absent. */
  from?: string;
  to?: string;
}

export interface Commit {
  id: string;
  parents: string[];
  /** When it was committed, in seconds. */
  time: number;
  subject: string;
  /** How it differs from each of its parents in turn. Submodules are left out. */
  edits: FileEdit[];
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

/** What a commit changed by itself. For a merge, that is the files that differ from every parent. */
export function ownEdits({ parents, edits }: Commit): FileEdit[] {
  if (parents.length < 2) return edits;
  const counts = new Map<string, number>();
  for (const { file } of edits) counts.set(file, (counts.get(file) ?? 0) + 1);
  return edits.filter(({ file }) => counts.get(file) === parents.length);
}
