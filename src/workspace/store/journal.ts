import fs from "node:fs";
import path from "node:path";
import type * as z from "zod/mini";
import type { Draft, Stamp } from "../../judge/events";
import { explained } from "../files/safe-write";
import { FORMAT_VERSION } from "./format";
import { upgrade, type Line } from "./upgrade";

const NEWLINE = 0x0a;

/** Stands in for a line that is damaged, or that a later release wrote. */
export interface Unreadable extends Stamp {
  kind: "gap";
  isNewer: boolean;
}

function bytesOf(descriptor: number, from: number, to: number): Buffer {
  const bytes = Buffer.alloc(to - from);
  return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, from));
}

/** An append-only file of JSON lines. A damaged line loses only itself. */
export class Journal<Event extends Stamp> {
  private entries: (Event | Unreadable)[] = [];
  /** How far the file was read, and its last bytes, by which a replaced file is noticed. */
  private read = { to: 0, tail: Buffer.alloc(0) as Buffer };

  constructor(
    readonly file: string,
    private readonly schema: z.ZodMiniType<Event>,
  ) {}

  /** Only what was appended since the last call is parsed. */
  all(): (Event | Unreadable)[] {
    const size = fs.statSync(this.file, { throwIfNoEntry: false })?.size;
    if (!size) return this.forget();
    const descriptor = fs.openSync(this.file, "r");
    try {
      const { to, tail } = this.read;
      if (size < to || !bytesOf(descriptor, to - tail.length, to).equals(tail)) this.forget();
      const fresh = bytesOf(descriptor, this.read.to, size);
      const whole = fresh.subarray(0, fresh.lastIndexOf(NEWLINE) + 1);
      if (whole.length > 0) {
        this.entries = this.withLines(whole);
        this.read = { to: this.read.to + whole.length, tail: Buffer.from(whole.subarray(-512)) };
      }
      return whole.length < fresh.length ? this.withLines(fresh.subarray(whole.length)) : this.entries;
    } finally {
      fs.closeSync(descriptor);
    }
  }

  append(draft: Draft<Event>, order: number): Event {
    const event = { at: new Date().toISOString(), order, ...draft };
    try {
      fs.mkdirSync(path.dirname(this.file), { recursive: true });
      const descriptor = fs.openSync(this.file, "a+", 0o600);
      try {
        const { size } = fs.fstatSync(descriptor);
        const isTorn = size > 0 && bytesOf(descriptor, size - 1, size)[0] !== NEWLINE;
        fs.writeFileSync(descriptor, `${isTorn ? "\n" : ""}${JSON.stringify({ v: FORMAT_VERSION, ...event })}\n`);
      } finally {
        fs.closeSync(descriptor);
      }
    } catch (error) {
      throw explained(error, "write to", path.dirname(this.file));
    }
    return event as unknown as Event;
  }

  private forget(): [] {
    this.entries = [];
    this.read = { to: 0, tail: Buffer.alloc(0) };
    return [];
  }

  private withLines(bytes: Buffer): (Event | Unreadable)[] {
    const entries = [...this.entries];
    for (const line of bytes.toString().split("\n")) if (line.trim()) entries.push(this.parse(line, entries.at(-1)));
    return entries;
  }

  private parse(text: string, previous: Stamp | undefined): Event | Unreadable {
    const gap = { kind: "gap", at: previous?.at ?? "", order: previous?.order ?? 0, isNewer: false } as const;
    try {
      const line = upgrade(JSON.parse(text) as Line);
      if (line.v !== FORMAT_VERSION) return { ...gap, isNewer: line.v > FORMAT_VERSION };
      return this.schema.safeParse(line).data ?? gap;
    } catch {
      return gap;
    }
  }
}
