import fs from "node:fs";
import path from "node:path";
import type * as z from "zod/mini";
import { FORMAT_VERSION, type Draft } from "../../judge/events";
import { explained } from "../files/safe-write";

const NEWLINE = 0x0a;

function bytesOf(descriptor: number, from: number, to: number): Buffer {
  const bytes = Buffer.alloc(to - from);
  return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, from));
}

/** An append-only file of JSON lines. A damaged line loses only itself. */
export class Journal<Event> {
  /** Lines written by a later release, which this one leaves alone. */
  newer = 0;
  private events: Event[] = [];
  /** How far the file was read, and its last bytes, by which a replaced file is noticed. */
  private read = { to: 0, tail: Buffer.alloc(0) as Buffer };

  constructor(
    readonly file: string,
    private readonly schema: z.ZodMiniType<Event>,
  ) {}

  /** All events. Only what was appended since the last call is parsed. */
  all(): Event[] {
    const size = fs.statSync(this.file, { throwIfNoEntry: false })?.size;
    if (!size) return this.forget();
    const descriptor = fs.openSync(this.file, "r");
    try {
      const { to, tail } = this.read;
      if (size < to || !bytesOf(descriptor, to - tail.length, to).equals(tail)) this.forget();
      const fresh = bytesOf(descriptor, this.read.to, size);
      const whole = fresh.subarray(0, fresh.lastIndexOf(NEWLINE) + 1);
      if (whole.length > 0) {
        this.events = this.events.concat(this.parse(whole));
        this.read = { to: this.read.to + whole.length, tail: Buffer.from(whole.subarray(-512)) };
      }
      return whole.length < fresh.length ? this.events.concat(this.parse(fresh.subarray(whole.length))) : this.events;
    } finally {
      fs.closeSync(descriptor);
    }
  }

  append(draft: Draft<Event>): Event {
    const event = { v: FORMAT_VERSION, at: new Date().toISOString(), ...draft };
    try {
      fs.mkdirSync(path.dirname(this.file), { recursive: true });
      const descriptor = fs.openSync(this.file, "a+", 0o600);
      try {
        const { size } = fs.fstatSync(descriptor);
        const isTorn = size > 0 && bytesOf(descriptor, size - 1, size)[0] !== NEWLINE;
        fs.writeFileSync(descriptor, `${isTorn ? "\n" : ""}${JSON.stringify(event)}\n`);
      } finally {
        fs.closeSync(descriptor);
      }
    } catch (error) {
      throw explained(error, "write to", path.dirname(this.file));
    }
    return event as Event;
  }

  private forget(): Event[] {
    [this.events, this.read, this.newer] = [[], { to: 0, tail: Buffer.alloc(0) }, 0];
    return this.events;
  }

  private parse(bytes: Buffer): Event[] {
    return bytes
      .toString()
      .split("\n")
      .flatMap((line) => {
        try {
          const value = JSON.parse(line) as { v: number };
          if (value.v > FORMAT_VERSION) this.newer++;
          const result = this.schema.safeParse(value);
          return result.success ? [result.data] : [];
        } catch {
          return [];
        }
      });
  }
}
