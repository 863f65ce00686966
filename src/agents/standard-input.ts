import fs from "node:fs";
import { errorCode } from "../workspace/places";

const CHUNK_BYTES = 64 * 1024;

/** All of standard input. Reading it directly starts faster than a stream, but fails if the pipe is non-blocking. */
export async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = fs.readSync(0, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
    }
  } catch (error) {
    if (errorCode(error) === "EAGAIN") for await (const chunk of process.stdin) chunks.push(chunk as Buffer);
    // Windows reports the end of a pipe as an error.
    else if (errorCode(error) !== "EOF") throw error;
  }
  return Buffer.concat(chunks).toString();
}
