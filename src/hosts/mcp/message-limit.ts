import { Transform } from "node:stream";

const MIB = 1024 * 1024;
/** The SDK closes the connection without a word on a longer message. */
const MOST_BYTES = 10 * MIB;
const INVALID_REQUEST = -32600;
const NEWLINE = 0x0a;
const EDGE_BYTES = 300;

const ID = String.raw`"id"\s*:\s*(\d+|"[\w.:-]*")`;
const LEADING_ID = new RegExp(String.raw`^\s*\{[^{]*?${ID}`);
const TRAILING_ID = new RegExp(String.raw`${ID}[^}]*\}\s*$`);

/** Clients write the id before the parameters or after them, so the two ends of the message are enough. */
function refusal(start: string, end: string): string {
  const id: unknown = JSON.parse((LEADING_ID.exec(start) ?? TRAILING_ID.exec(end))?.[1] ?? "null");
  const message = `The message is over ${MOST_BYTES / MIB} MiB, so nothing was done. Send less text.`;
  return `${JSON.stringify({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } })}\n`;
}

/** Passes on whole lines. One that is too long is answered with an error instead. */
export function limitMessages(reply: (line: string) => void): Transform {
  let parts: Buffer[] = [];
  let size = 0;
  let start = "";
  let end = "";
  return new Transform({
    readableObjectMode: true,
    transform(chunk: Buffer, _, done) {
      for (let from = 0; from < chunk.length;) {
        const to = chunk.indexOf(NEWLINE, from) + 1 || chunk.length;
        const part = chunk.subarray(from, to);
        from = to;
        start += part.toString("latin1", 0, Math.max(0, EDGE_BYTES - start.length));
        end = (end + part.subarray(-EDGE_BYTES).toString("latin1")).slice(-EDGE_BYTES);
        size += part.length;
        if (size <= MOST_BYTES) parts.push(part);
        if (part.at(-1) !== NEWLINE) continue;
        if (size <= MOST_BYTES) this.push(Buffer.concat(parts));
        else reply(refusal(start, end));
        parts = [];
        size = 0;
        start = end = "";
      }
      done();
    },
  });
}
