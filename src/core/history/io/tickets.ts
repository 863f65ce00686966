// A lock on a task is a ticket in the holder's own checkout, which is the one place that a sandbox lets it write.
// The hook before every edit loads this file, so it imports no library.
import fs from "node:fs";
import path from "node:path";
import { EVIDENCE_FOLDER, namesIn } from "../../common/io/paths";

export interface Claim {
  v: 1;
  name: string;
  /** The task file, from the checkout's root. */
  file: string;
  /** When it was taken, in milliseconds. */
  since: number;
  leaseMs: number;
}

export interface Ticket {
  path: string;
  root: string;
  /** The holder's last activity. */
  touched: number;
  /** Absent while its writer is still asking whether anyone else wants the task. */
  claim?: Claim;
}

export const locksFolder = (root: string): string => path.join(root, EVIDENCE_FOLDER, "locks");

function claimIn(text: string): Claim | undefined {
  try {
    const claim = JSON.parse(text) as Partial<Claim>;
    const isWhole = typeof claim.name === "string" && typeof claim.file === "string";
    return isWhole && Number.isFinite(claim.since) && Number.isFinite(claim.leaseMs) ? (claim as Claim) : undefined;
  } catch {
    return undefined;
  }
}

/** A checkout's tickets whose names start with `prefix`. */
export function ticketsIn(root: string, prefix = ""): Ticket[] {
  const names = namesIn(locksFolder(root)).filter((name) => name.startsWith(prefix));
  return names.flatMap((name) => {
    const file = path.join(locksFolder(root), name);
    try {
      const claim = claimIn(fs.readFileSync(file, "utf8"));
      return { path: file, root, touched: fs.statSync(file).mtimeMs, claim };
    } catch {
      // It was released meanwhile.
      return [];
    }
  });
}

/** How long a ticket with no claim yet counts, so that a writer that was killed halfway holds nobody up. */
export const ASKING_MS = 4000;

const lifetimeOf = ({ claim }: Ticket): number => claim?.leaseMs ?? ASKING_MS;

export const endOf = (ticket: Ticket): number => ticket.touched + lifetimeOf(ticket);

/** A time far ahead comes from a clock that was set back, and would hold the task for that long. */
export const isLive = (ticket: Ticket): boolean => Math.abs(Date.now() - ticket.touched) < lifetimeOf(ticket);

const liveClaims = (root: string): Ticket[] => ticketsIn(root).filter((ticket) => ticket.claim && isLive(ticket));

/** A copy of the checkout's last claim. The work stays there after its lock has ended. */
export const lastTakenFile = (root: string): string => path.join(root, EVIDENCE_FOLDER, "last-claim.json");

/** The task file that is taken in a checkout, if there is just one. With none, the one that was taken last. */
export function takenIn(root: string): string | undefined {
  const [only, second] = liveClaims(root);
  const last = (): Claim | undefined =>
    fs.existsSync(lastTakenFile(root)) ? claimIn(fs.readFileSync(lastTakenFile(root), "utf8")) : undefined;
  const claim = second ? undefined : (only?.claim ?? last());
  return claim && path.join(root, claim.file);
}

/** Starts the lease anew for those who hold `file` from this checkout. One that has run out stays out. */
export function renewIn(root: string, file: string): void {
  for (const ticket of liveClaims(root)) {
    try {
      if (ticket.claim?.file === file) fs.utimesSync(ticket.path, new Date(), new Date());
    } catch {
      // It was released meanwhile.
    }
  }
}
