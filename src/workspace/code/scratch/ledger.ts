// A ledger says what each file of a copy was made from, and its stamp at the time. A file is trusted only while it has
// that stamp, so a ledger that is old, cut short or lost costs time and nothing else.
import fs from "node:fs";
import type { Pacer } from "./disk";

export interface Line {
  origin: string;
  stamp: string;
  suspicion: string;
}

export type Ledger = Map<string, Line>;

const FORMAT = "ledger 1";
/** No path has this character, so nothing needs quoting. */
const SEPARATOR = "\0";
const FIELDS = 4;

export async function readLedger(file: string, pacer: Pacer): Promise<Ledger> {
  const ledger: Ledger = new Map();
  const fields = (await fs.promises.readFile(file, "utf8").catch(() => "")).split(SEPARATOR);
  if (fields[0] !== FORMAT) return ledger;
  for (let at = 1; at + FIELDS <= fields.length; at += FIELDS) {
    const line = { origin: fields[at + 1] ?? "", stamp: fields[at + 2] ?? "", suspicion: fields[at + 3] ?? "" };
    ledger.set(fields[at] ?? "", line);
    if (at % 4096 === 1 && pacer.isDue()) await pacer.pause();
  }
  return ledger;
}

export async function writeLedger(file: string, ledger: Ledger): Promise<void> {
  const fields = [FORMAT];
  for (const [name, { origin, stamp, suspicion }] of ledger) fields.push(name, origin, stamp, suspicion);
  await fs.promises.writeFile(`${file}.new`, fields.join(SEPARATOR));
  await fs.promises.rename(`${file}.new`, file);
}
