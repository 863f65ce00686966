// A ledger says what each path of a copy was made from, and its stamp at the time. A path is trusted only while it has
// that stamp, so a ledger that is old or lost costs time and nothing else.
import fs from "node:fs";
import v8 from "node:v8";

/** No path has this character, so nothing needs quoting. */
const SEPARATOR = "\0";
const FORMAT = 1;

interface Stored {
  format: number;
  paths: string;
  origins: string;
  stamps: Float64Array;
  suspicions: Map<string, string>;
}

/** It is kept in columns, since an object for each of 100,000 files takes longer than to look at them. */
export class Ledger {
  paths: string[] = [];
  origins: string[] = [];
  stamps: number[] = [];
  suspicions = new Map<string, string>();
  private nextRow = 0;
  private rows?: Map<string, number>;

  static async read(file: string): Promise<Ledger> {
    const ledger = new Ledger();
    try {
      const stored = v8.deserialize(await fs.promises.readFile(file)) as Stored;
      if (stored.format !== FORMAT) return ledger;
      ledger.paths = stored.paths.split(SEPARATOR);
      ledger.origins = stored.origins.split(SEPARATOR);
      ledger.stamps = Array.from(stored.stamps);
      ledger.suspicions = stored.suspicions;
      return ledger;
    } catch {
      return new Ledger();
    }
  }

  /** Returns the new row. */
  add(path: string, origin: string, stamp: number): number {
    this.paths.push(path);
    this.origins.push(origin);
    return this.stamps.push(stamp) - 1;
  }

  /** Paths are mostly asked for in the order in which they were added, which needs no index. */
  rowOf(path: string): number | undefined {
    let row: number | undefined = this.nextRow;
    if (this.paths[row] !== path) {
      if (!this.rows) {
        const rows = (this.rows = new Map<string, number>());
        this.paths.forEach((name, index) => rows.set(name, index));
      }
      row = this.rows.get(path);
    }
    if (row !== undefined) this.nextRow = row + 1;
    return row;
  }

  async write(file: string): Promise<void> {
    const stored: Stored = {
      format: FORMAT,
      paths: this.paths.join(SEPARATOR),
      origins: this.origins.join(SEPARATOR),
      stamps: new Float64Array(this.stamps),
      suspicions: this.suspicions,
    };
    await fs.promises.writeFile(`${file}.new`, v8.serialize(stored));
    await fs.promises.rename(`${file}.new`, file);
  }
}
