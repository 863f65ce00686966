import { TaskError } from "../errors";

/** GitHub takes 65,536 characters for an issue, so anything larger is some other file. */
const MAX_ISSUE_BYTES = 1024 * 1024;

/** The text of an issue from a file or a pipe. `name` stands for it in messages. */
export async function readIssueText(input: AsyncIterable<Uint8Array>, name: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of input) {
    size += chunk.length;
    if (size > MAX_ISSUE_BYTES) throw new TaskError(`${name} is larger than 1 MiB. Give only the issue's text.`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  // Windows PowerShell writes UTF-16 for `gh issue view 7 > issue.txt`.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  const notText = new TaskError(`${name} is not text. Save the issue's text with the UTF-8 encoding.`);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw notText;
  }
  if (text.includes("\0")) throw notText;
  if (!text.trim()) throw new TaskError(`${name} is empty. Give the issue's title and text.`);
  return text;
}
