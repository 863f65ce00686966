import { stripVTControlCharacters } from "node:util";

const KEPT_BYTES = 1024 * 1024;

export const OVERFLOW_NOTICE = "\n[More than 1 MiB of output. The log will have the end of it.]\n";

/** Output as plain text: no escape sequence or control character reaches a terminal, a log or the panel. */
export const printable = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");

/** Keeps the first and the last MiB of any amount of output. */
export class Capture {
  private readonly head = Buffer.allocUnsafe(KEPT_BYTES);
  private readonly ring = Buffer.allocUnsafe(KEPT_BYTES);
  private total = 0;

  /** Returns the part of the chunk that belongs to the head. */
  add(chunk: Buffer): Buffer {
    const inHead = this.total < KEPT_BYTES ? chunk.copy(this.head, this.total) : 0;
    // A copy stops at the end of the ring, and the next one goes on at its start.
    let at = inHead;
    while (at < chunk.length) at += chunk.copy(this.ring, (this.total + at) % KEPT_BYTES, at);
    this.total += chunk.length;
    return chunk.subarray(0, inHead);
  }

  get overflowed(): boolean {
    return this.total > KEPT_BYTES;
  }

  text(): string {
    const head = this.head.subarray(0, this.total);
    const skipped = this.total - 2 * KEPT_BYTES;
    if (skipped <= 0)
      return Buffer.concat([head, this.ring.subarray(0, Math.max(0, this.total - KEPT_BYTES))]).toString();
    const seam = this.total % KEPT_BYTES;
    const tail = Buffer.concat([this.ring.subarray(seam), this.ring.subarray(0, seam)]).toString();
    // The words at each cut go too: half a secret would escape masking.
    const start = head.toString();
    const whole = start.slice(0, -200) + start.slice(-200).replace(/\S*$/, "");
    return `${whole}\n[${skipped} bytes left out]\n${tail.replace(/^\S{0,200}/, "")}`;
  }
}
