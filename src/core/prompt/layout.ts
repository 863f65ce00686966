import type { Mask } from "../secrets/mask";
import { reflow } from "../task/model";

export const bytesOf = (text: string): number => Buffer.byteLength(text);

/** The limit is in bytes, and a Chinese character takes three. */
export function clipBytes(text: string, bytes: number): string {
  if (text.length <= bytes && bytesOf(text) <= bytes) return text;
  const room = new Uint8Array(Math.max(0, bytes - bytesOf("…")));
  return `${text.slice(0, new TextEncoder().encodeInto(text, room).read)}…`;
}

/** Users' text, made safe to show. Masking comes before clipping, which could cut a secret to a shape that no pattern knows. */
export class MaskedTexts {
  // A prompt is composed many times until it fits, and masking is the slow part.
  private readonly maskedTexts = new Map<string, string>();
  private readonly lines = new Map<string, string>();

  constructor(private readonly mask: Mask) {}

  masked(text: string): string {
    const masked = this.maskedTexts.get(text) ?? this.mask(text);
    this.maskedTexts.set(text, masked);
    return masked;
  }

  /** On one line, so that it cannot pass for a heading of the prompt. */
  line(text: string, bytes = Infinity): string {
    const line = this.lines.get(text) ?? reflow(this.masked(text));
    this.lines.set(text, line);
    return clipBytes(line, bytes);
  }

  /** With its spaces and line breaks. */
  exact(text: string, bytes: number): string {
    return clipBytes(this.masked(text), bytes);
  }
}

export function section(title: string, lines: (string | false | null | undefined)[]): string[] {
  const body = lines.filter(Boolean);
  return body.length > 0 ? [`## ${title}\n${body.join("\n")}`] : [];
}

export function bullets<Item>(items: Item[], most: number, what: string, textOf: (item: Item) => string): string[] {
  const lines = items.slice(0, most).map((item) => `- ${textOf(item)}`);
  const left = items.length - most;
  return left > 0 ? [...lines, `- (${left === 1 ? "1 more" : `${left} more ${what}`} left out)`] : lines;
}

export const quoted = (text: string, indent = ""): string => text.replace(/^/gm, `${indent}> `);

/** Shorter than this, the start of a line says nothing. */
const SHORTEST_CLIP = 60;

/** The first lines that fit. The last of them may be clipped. */
export function linesWithin(lines: Iterable<string>, bytes: number): { lines: string[]; isWhole: boolean } {
  const kept: string[] = [];
  let room = bytes;
  for (const line of lines) {
    const size = bytesOf(line) + 1;
    if (size > room) {
      if (room >= SHORTEST_CLIP) kept.push(clipBytes(line, room - 1));
      return { lines: kept, isWhole: false };
    }
    kept.push(line);
    room -= size;
  }
  return { lines: kept, isWhole: true };
}
