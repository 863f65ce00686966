import fs from "node:fs";
import path from "node:path";
import type * as z from "zod/mini";
import { PRIVATE_FILE } from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import { inOrder, type Draft } from "../events";
import { FORMAT_VERSION } from "../format";
import type { Stamp } from "../stamp";
import { upgrade, type Line } from "../upgrade";

const NEWLINE = 0x0a;
const NO_LINES: string[] = [];

function bytesOf(descriptor: number, from: number, to: number): Buffer {
  const bytes = Buffer.alloc(to - from);
  return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, from));
}

const linesIn = (bytes: Buffer): string[] =>
  bytes
    .toString()
    .split("\n")
    .filter((line) => line.trim());

/** A file that only grows, by whole lines. */
class LineFile {
  private whole = NO_LINES;
  /** How far the file was read, and its last bytes, by which a replaced file is noticed. */
  private read = { to: 0, tail: Buffer.alloc(0) as Buffer };

  constructor(private readonly file: string) {}

  /** Reads only what was appended since the last call. With nothing new, it gives the very same array. */
  lines(): string[] {
    const size = fs.statSync(this.file, { throwIfNoEntry: false })?.size;
    if (!size) return this.forget();
    const descriptor = fs.openSync(this.file, "r");
    try {
      const { to, tail } = this.read;
      if (size < to || !bytesOf(descriptor, to - tail.length, to).equals(tail)) this.forget();
      const fresh = bytesOf(descriptor, this.read.to, size);
      const ended = fresh.subarray(0, fresh.lastIndexOf(NEWLINE) + 1);
      if (ended.length > 0) {
        this.whole = this.whole.concat(linesIn(ended));
        this.read = { to: this.read.to + ended.length, tail: Buffer.from(ended.subarray(-512)) };
      }
      return ended.length < fresh.length ? this.whole.concat(linesIn(fresh.subarray(ended.length))) : this.whole;
    } finally {
      fs.closeSync(descriptor);
    }
  }

  append(lines: string[]): void {
    try {
      fs.mkdirSync(path.dirname(this.file), { recursive: true });
      const descriptor = fs.openSync(this.file, "a+", PRIVATE_FILE);
      try {
        const { size } = fs.fstatSync(descriptor);
        const isTorn = size > 0 && bytesOf(descriptor, size - 1, size)[0] !== NEWLINE;
        fs.writeFileSync(descriptor, (isTorn ? "\n" : "") + lines.map((line) => `${line}\n`).join(""));
      } finally {
        fs.closeSync(descriptor);
      }
    } catch (error) {
      throw explained(error, "write to", path.dirname(this.file));
    }
  }

  private forget(): string[] {
    this.whole = NO_LINES;
    this.read = { to: 0, tail: Buffer.alloc(0) };
    return NO_LINES;
  }
}

/** Stands in for a line that is damaged, or that a later release wrote. */
export interface UnreadableLine extends Stamp {
  kind: "gap";
  isNewer: boolean;
}

type Parsed<Event> = Event | "damaged" | "newer";

/** Append-only JSON lines, in one file or in several copies of it. A line counts if any copy has it. */
export class Journal<Event extends Stamp> {
  private readonly copies: Map<string, LineFile>;
  private readonly parsed = new Map<string, Parsed<Event>>();
  private last?: { sources: string[][]; entries: (Event | UnreadableLine)[] };

  constructor(
    private readonly files: string[],
    private readonly schema: z.ZodMiniType<Event>,
  ) {
    this.copies = new Map(files.map((file) => [file, new LineFile(file)]));
  }

  get exists(): boolean {
    return this.files.some((file) => fs.existsSync(file));
  }

  /** With nothing new, it gives the very same array. */
  all(): (Event | UnreadableLine)[] {
    const sources = this.sources();
    const { last } = this;
    if (last?.sources.every((lines, index) => lines === sources[index])) return last.entries;
    const seen = new Set<string>();
    const entries = sources
      .map((lines) => this.entriesIn(lines, seen))
      .reduce((earlier, more) => inOrder(more, earlier));
    this.last = { sources, entries };
    return entries;
  }

  /** Writes into one of the copies, after the lines that it lacks. */
  append(draft: Draft<Event>, order: number, file = this.files[0] ?? ""): Event {
    const event = { at: new Date().toISOString(), order, ...draft };
    this.copies.get(file)?.append([...this.lackedBy(file), JSON.stringify({ v: FORMAT_VERSION, ...event })]);
    return event as unknown as Event;
  }

  /** Gives one of the copies the lines that it lacks. */
  complete(file: string): void {
    const lacked = this.lackedBy(file);
    if (lacked.length > 0) this.copies.get(file)?.append(lacked);
  }

  private sources(): string[][] {
    return [...this.copies.values()].map((copy, index) => {
      try {
        return copy.lines();
      } catch (error) {
        // A sandbox may hide the later copies.
        if (index > 0) return NO_LINES;
        throw error;
      }
    });
  }

  /** A damaged line is among them, since the doubt that it casts has to outlive its copy. */
  private lackedBy(file: string): string[] {
    const own = new Set(this.copies.get(file)?.lines());
    return [...new Set(this.sources().flat())].filter((line) => !own.has(line));
  }

  /** An unreadable line loses only itself. It takes its place in time from the line before it. */
  private entriesIn(lines: string[], seen: Set<string>): (Event | UnreadableLine)[] {
    let previous: Stamp = { at: "", order: 0 };
    return lines.flatMap((line): Event | UnreadableLine | [] => {
      const event = this.parse(line);
      if (typeof event !== "string") previous = event;
      if (event !== "damaged" && seen.has(line)) return [];
      seen.add(line);
      if (typeof event !== "string") return event;
      return { kind: "gap", at: previous.at, order: previous.order, isNewer: event === "newer" };
    });
  }

  private parse(text: string): Parsed<Event> {
    const result = this.parsed.get(text) ?? this.parseAnew(text);
    this.parsed.set(text, result);
    return result;
  }

  private parseAnew(text: string): Parsed<Event> {
    try {
      const line = upgrade(JSON.parse(text) as Line);
      if (line.v !== FORMAT_VERSION) return line.v > FORMAT_VERSION ? "newer" : "damaged";
      return this.schema.safeParse(line).data ?? "damaged";
    } catch {
      return "damaged";
    }
  }
}
