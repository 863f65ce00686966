import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Codebase } from "../../code/io/codebase";
import { digest } from "../../common/digest";
import { TaskError } from "../../common/errors";
import { realPath } from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import { identityOf, type Task } from "../../task/model";
import type { Holder } from "../../verdict/snapshot";
import { prepareIn } from "./evidence-places";
import { sentinelOf } from "./loop-sentinel";
import {
  ASKING_MS,
  endOf,
  isLive,
  lastTakenFile,
  locksFolder,
  renewIn,
  ticketsIn,
  type Claim,
  type Ticket,
} from "./tickets";
import { checkoutsOf } from "./worktrees";

export const DEFAULT_LEASE_MINUTES = 60;

const GIVE_UP_MS = 60_000;

const since = ({ claim }: Ticket): number => claim?.since ?? 0;

const newestClaim = (tickets: Ticket[]): Ticket | undefined =>
  tickets.filter((ticket) => ticket.claim && isLive(ticket)).sort((a, b) => since(b) - since(a))[0];

const holderOf = (ticket: Ticket): Holder => ({
  name: ticket.claim?.name ?? "",
  worktree: ticket.root,
  since: new Date(since(ticket)).toISOString(),
  until: new Date(endOf(ticket)).toISOString(),
});

function remove(file: string): void {
  try {
    fs.rmSync(file, { force: true });
  } catch (error) {
    throw explained(error, "write to", path.dirname(file));
  }
}

/**
 * Who works on a task, across a repository's worktrees. A taker writes a ticket, then looks at everyone's: of two at
 * once, at least one sees the other and steps back. Process ids say nothing across sandboxes, so the lock of a holder
 * that died ends with its lease.
 */
export class TaskLock {
  constructor(private readonly codebase: Codebase) {}

  holder(task: Task): Holder | null {
    const ticket = newestClaim(this.tickets(task));
    return ticket ? holderOf(ticket) : null;
  }

  /** Resolves to whoever holds the task afterwards, with the file of their ticket if that is by this call. */
  async take(task: Task, name: string, leaseMinutes: number): Promise<{ holder: Holder; ticket?: string }> {
    const deadline = Date.now() + GIVE_UP_MS;
    for (let tries = 1; Date.now() < deadline; tries++) {
      const holder = this.holder(task);
      if (holder) return { holder };
      const claim: Claim = { v: 1, name, file: this.file, since: Date.now(), leaseMs: leaseMinutes * 60_000 };
      const won = this.tryToClaim(task, claim);
      if (won) return { holder: holderOf(won), ticket: won.path };
      await sleep(Math.random() * Math.min(tries * 20, 300));
    }
    throw new TaskError("Too many others are asking for the task. Try again.", "work_open");
  }

  isHere({ worktree }: Holder): boolean {
    return worktree === this.root;
  }

  renew(): void {
    renewIn(this.root, this.file);
  }

  /** Frees the task if `name` holds it or, with no name, whoever does. Returns who that was. */
  release(task: Task, name?: string): Holder | null {
    const isMeant = ({ claim }: Ticket): boolean => claim !== undefined && (name === undefined || claim.name === name);
    const tickets = this.tickets(task).filter((ticket) => isMeant(ticket) && isLive(ticket));
    for (const ticket of tickets) {
      remove(ticket.path);
      const sentinel = sentinelOf(ticket.path);
      if (fs.existsSync(sentinel)) remove(sentinel);
    }
    return tickets[0] ? holderOf(tickets[0]) : null;
  }

  private tryToClaim(task: Task, claim: Claim): Ticket | undefined {
    const { root } = this;
    const own = path.join(locksFolder(root), `${this.prefixOf(task)}${randomUUID()}`);
    prepareIn(root, path.basename(locksFolder(root)));
    let isWon = false;
    try {
      fs.writeFileSync(own, "", { flag: "wx" });
      const others = this.tickets(task).filter((ticket) => ticket.path !== own);
      if (others.some(isLive)) return undefined;
      fs.writeFileSync(own, JSON.stringify(claim));
      // After a long pause, others may have taken our empty ticket for expired, and claimed the task themselves.
      isWon = Date.now() - claim.since < ASKING_MS / 2;
      if (!isWon) return undefined;
      for (const expired of others) if (expired.root === root) remove(expired.path);
      fs.writeFileSync(lastTakenFile(root), JSON.stringify(claim));
      return { path: own, root, touched: Date.now(), claim };
    } catch (error) {
      throw explained(error, "write to", locksFolder(root));
    } finally {
      if (!isWon) fs.rmSync(own, { force: true });
    }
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

  private tickets(task: Task): Ticket[] {
    const { root } = this;
    const prefix = this.prefixOf(task);
    return [...new Set([root, ...checkoutsOf(root)])].flatMap((each) => ticketsIn(each, prefix));
  }
}
