// A lock on a task is a ticket in the holder's own checkout, which is the one place that a sandbox lets it write. The holder
// is many short processes, so only its lease says whether it is alive. The hook before every edit renews that.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { namesIn, projectRoot, realPath, stateHome, storedJson } from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import { EVIDENCE_FOLDER } from "../../common/our-files";
import { identityOf, type Task } from "../../task/model";
import type { Holder } from "../../verdict/snapshot";
import { prepareIn } from "./evidence-places";
import { isAlive, leaseEnd, withLock } from "./lock";
import { checkoutsOf, pathInCheckout } from "./worktrees";

export const DEFAULT_LEASE_MINUTES = 60;

/** What a ticket holds. */
interface Claim {
  v: 1;
  name: string;
  /** The task file, from the checkout's root. */
  file: string;
  /** When it was taken, in milliseconds. */
  since: number;
  leaseMs: number;
}

interface Ticket extends Claim {
  path: string;
  root: string;
  /** The lease runs from the holder's last activity, which is the time of the ticket's file. */
  until: number;
}

export const locksFolder = (root: string): string => path.join(root, EVIDENCE_FOLDER, "locks");

/** A copy of the checkout's last claim. The work stays there after its lock has ended. */
export const lastTakenFile = (root: string): string => path.join(root, EVIDENCE_FOLDER, "last-claim.json");

/**
 * An agent's `git clean -x` or `git stash -a` takes a ticket away, and must not pass for a person's Stop. So a loop also
 * has this empty file outside the project, which only breaking the lock removes.
 */
export const sentinelOf = (ticket: string): string => path.join(stateHome(), "loops", path.basename(ticket));

function claimIn(file: string): Claim | undefined {
  const claim = storedJson(file) as Partial<Claim> | undefined;
  const isWhole = typeof claim?.name === "string" && typeof claim.file === "string";
  return isWhole && Number.isFinite(claim.since) && Number.isFinite(claim.leaseMs) ? (claim as Claim) : undefined;
}

/** A checkout's tickets whose names start with `prefix`. */
function ticketsIn(root: string, prefix = ""): Ticket[] {
  return namesIn(locksFolder(root)).flatMap((name) => {
    const file = path.join(locksFolder(root), name);
    const claim = name.startsWith(prefix) && claimIn(file);
    const stats = claim && fs.statSync(file, { throwIfNoEntry: false });
    return claim && stats ? { ...claim, path: file, root, until: leaseEnd(stats.mtimeMs, claim.leaseMs) } : [];
  });
}

const isHeld = ({ until }: Ticket): boolean => isAlive(until);

/** The task file that is taken in a checkout, if there is just one. With none, the one that was taken last. */
export function takenIn(root: string): string | undefined {
  const [only, second] = ticketsIn(root).filter(isHeld);
  const claim = second ? undefined : (only ?? claimIn(lastTakenFile(root)));
  return claim && path.join(root, claim.file);
}

/** Starts the lease anew for those who hold `file` from this checkout. One that has run out stays out. */
function renewIn(root: string, file: string): void {
  for (const ticket of ticketsIn(root).filter(isHeld)) {
    try {
      if (ticket.file === file) fs.utimesSync(ticket.path, new Date(), new Date());
    } catch {
      // It was released meanwhile.
    }
  }
}

/** Work in `folder` is activity, for whoever took the task there. */
export const renewLock = (taskFile: string, folder: string): void =>
  renewIn(projectRoot(folder), pathInCheckout(taskFile));

const holderOf = ({ name, root, since, until }: Omit<Ticket, "path">): Holder => ({
  name,
  worktree: root,
  since: new Date(since).toISOString(),
  until: new Date(until).toISOString(),
});

function remove(file: string): void {
  try {
    if (fs.existsSync(file)) fs.rmSync(file, { force: true });
  } catch (error) {
    throw explained(error, "write to", path.dirname(file));
  }
}

/** Who holds the task after an attempt to take it, with the file of their ticket if that is by this attempt. */
interface Taken {
  holder: Holder;
  ticket?: string;
}

/** Who works on a task, across a repository's worktrees. */
export class TaskLock {
  constructor(private readonly codebase: { root?: string; folder: string; taskPathIn(root: string): string }) {}

  holder(task: Task): Holder | null {
    const [newest] = this.heldTickets(task);
    return newest ? holderOf(newest) : null;
  }

  async take(task: Task, name: string, leaseMinutes: number): Promise<Taken> {
    const holder = this.holder(task);
    if (holder) return { holder };
    const { root } = this;
    prepareIn(root, path.basename(locksFolder(root)));
    const turnIn = (checkout: string): string => path.join(locksFolder(checkout), path.basename(this.file));
    try {
      const claim = (draft: string): Taken => this.claim(task, name, leaseMinutes * 60_000, draft);
      return await withLock(turnIn(root), claim, checkoutsOf(root).map(turnIn));
    } catch (error) {
      throw explained(error, "write to", locksFolder(root));
    }
  }

  isHere({ worktree }: Holder): boolean {
    return worktree === this.root;
  }

  renew(): void {
    renewIn(this.root, this.file);
  }

  /** Frees the task if `name` holds it or, with no name, whoever does. Returns who that was. */
  release(task: Task, name?: string): Holder | null {
    const tickets = this.heldTickets(task).filter((ticket) => name === undefined || ticket.name === name);
    for (const ticket of tickets) [ticket.path, sentinelOf(ticket.path)].forEach(remove);
    return tickets[0] ? holderOf(tickets[0]) : null;
  }

  private claim(task: Task, name: string, leaseMs: number, draft: string): Taken {
    const holder = this.holder(task);
    if (holder) return { holder };
    const { root, file } = this;
    const prefix = this.prefixOf(task);
    for (const old of ticketsIn(root, prefix)) if (!isHeld(old)) remove(old.path);
    const claim: Claim = { v: 1, name, file, since: Date.now(), leaseMs };
    const ticket = path.join(locksFolder(root), prefix + randomUUID());
    fs.writeFileSync(draft, JSON.stringify(claim), { flag: "r+" });
    fs.renameSync(draft, ticket);
    // After a long pause, someone in another checkout may have taken us for dead, and claimed the task too.
    const rival = this.heldTickets(task).find((other) => other.path !== ticket);
    if (rival) {
      remove(ticket);
      return { holder: holderOf(rival) };
    }
    fs.writeFileSync(lastTakenFile(root), JSON.stringify(claim));
    return { holder: holderOf({ ...claim, root, until: claim.since + leaseMs }), ticket };
  }

  private get root(): string {
    return this.codebase.root ?? realPath(this.codebase.folder);
  }

  private get file(): string {
    return this.codebase.taskPathIn(this.root);
  }

  private prefixOf(task: Task): string {
    return `${digest(`${this.file}\n${identityOf(task)}`)}-`;
  }

  /** The newest comes first. */
  private heldTickets(task: Task): Ticket[] {
    const { root } = this;
    const prefix = this.prefixOf(task);
    return [...new Set([root, ...checkoutsOf(root)])]
      .flatMap((each) => ticketsIn(each, prefix))
      .filter(isHeld)
      .sort((a, b) => b.since - a.since);
  }
}
