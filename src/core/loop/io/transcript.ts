import { StringDecoder } from "node:string_decoder";
import { Capture, OVERFLOW_NOTICE, printable } from "../../check/io/capture";
import { clip } from "../../common/text";
import { MaskedStream, type Mask } from "../../secrets/mask";
import { reflow } from "../../task/model";
import { messageIn, type Message } from "../agent-messages";
import type { Usage } from "../events";

/** One line of JSON may hold a whole file. What lies beyond this is dropped, so that memory stays bounded. */
const LONGEST_LINE = 4 * 1024 * 1024;
const LAST_LINES = 3;
const LONGEST_WORDS = 400;
/** Well over `LONGEST_WORDS`, so that a secret at the cut is masked whole. */
const KEPT_FOR_MASKING = 20_000;

class Stream {
  readonly lastLines: string[] = [];
  private readonly decoder = new StringDecoder();
  private unfinishedLine = "";

  /** The lines that this chunk completes. */
  add(chunk: Buffer): string[] {
    const lines = this.decoder.write(chunk).split("\n");
    lines[0] = this.unfinishedLine.length < LONGEST_LINE ? this.unfinishedLine + (lines[0] ?? "") : this.unfinishedLine;
    this.unfinishedLine = lines.pop() ?? "";
    return lines;
  }

  end(): string[] {
    return this.unfinishedLine ? [this.unfinishedLine] : [];
  }
}

/** Turns an agent's output, JSON lines or plain text, into text for a person, and keeps what a round needs of it. */
export class Transcript {
  readonly usage: Usage = { costUsd: null, tokens: null, premiumRequests: null };
  /** The agent itself said that it gave up. */
  error: string | undefined;
  private warning: string | undefined;
  private words = "";
  private pieces = "";
  private readonly capture = new Capture();
  private readonly shown: MaskedStream;
  private readonly streams = { stdout: new Stream(), stderr: new Stream() };

  constructor(
    private readonly mask: Mask,
    show: (text: string) => void,
  ) {
    this.shown = new MaskedStream(mask, show);
  }

  add(chunk: Buffer, name: "stdout" | "stderr"): void {
    const stream = this.streams[name];
    this.write(stream.add(chunk).flatMap((line) => this.read(line, stream)));
  }

  end(): void {
    for (const stream of Object.values(this.streams))
      this.write(stream.end().flatMap((line) => this.read(line, stream)));
    this.write(this.joinPieces());
    this.shown.end();
  }

  get log(): string {
    return this.mask(printable(this.capture.text()));
  }

  /** What it said last or, if it `hasFailed`, why. */
  lastWords(hasFailed: boolean): string | null {
    const { stdout, stderr } = this.streams;
    const said = [this.words, stdout.lastLines.join("\n")];
    const complaints = [this.error, this.warning, stderr.lastLines.join("\n")];
    const text = (hasFailed ? [...complaints, ...said] : [...said, ...complaints]).find(Boolean);
    return text ? clip(reflow(this.mask(printable(text.slice(0, KEPT_FOR_MASKING)))), LONGEST_WORDS) : null;
  }

  /** All that may say why it ended: what its client complained of, and what may as well be about its work. */
  ending(hasFailed: boolean): { errors: string[]; output: string[] } {
    const { stdout, stderr } = this.streams;
    const errors = [this.error ?? [], this.warning ?? [], stderr.lastLines].flat();
    // A client's own error has said why, whatever the commands printed that it ran.
    if (hasFailed && this.error !== undefined) return { errors: [this.error], output: [] };
    return hasFailed ? { errors, output: stdout.lastLines } : { errors: [], output: [...errors, ...stdout.lastLines] };
  }

  /** Returns the lines to show. */
  private read(line: string, stream: Stream): string[] {
    const message = messageIn(line);
    if (message?.piece !== undefined) {
      if (this.pieces.length < LONGEST_LINE) this.pieces += message.piece;
      return [];
    }
    if (message) return [...this.joinPieces(), ...this.note(message)];
    if (line.trim()) stream.lastLines.push(line.slice(0, KEPT_FOR_MASKING));
    if (stream.lastLines.length > LAST_LINES) stream.lastLines.shift();
    return [line.replace(/\r$/, "")];
  }

  private joinPieces(): string[] {
    const words = this.pieces;
    this.pieces = "";
    return this.note({ words });
  }

  private note({ words, calls = [], error, warning, usage = {} }: Message): string[] {
    const said = words?.trim();
    const isRepeated = error === this.words || error === this.warning;
    if (said) this.words = said;
    if (said || calls.length > 0) this.warning = undefined;
    this.warning = warning ?? this.warning;
    this.error = error ?? this.error;
    for (const part of ["costUsd", "tokens", "premiumRequests"] as const)
      if (typeof usage[part] === "number") this.usage[part] = (this.usage[part] ?? 0) + usage[part];
    const callLines = calls.map((call) => `> ${clip(reflow(this.mask(call.slice(0, KEPT_FOR_MASKING))), 200)}`);
    return [said, ...callLines, warning, isRepeated ? undefined : error].filter((line): line is string =>
      Boolean(line),
    );
  }

  private write(lines: string[]): void {
    if (lines.length === 0) return;
    const wasFull = this.capture.overflowed;
    const text = `${lines.join("\n")}\n`;
    const bytes = Buffer.from(text);
    const isCut = this.capture.add(bytes).length < bytes.length;
    if (!wasFull) this.shown.write(isCut ? OVERFLOW_NOTICE : printable(text));
  }
}
