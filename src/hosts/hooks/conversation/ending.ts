// Tells a pause, such as a question to the user, from the end of the work. A conversation is kept from stopping only
// twice, so that must not be spent on a pause.
import fs from "node:fs";
import { fieldsOf, stringIn, type Fields } from "../../../core";
import type { Payload } from "../payload";

const TAIL_BYTES = 64 * 1024;

const SAYS_DONE = [
  // "All done.", at the start of a sentence
  /(?:^|[.!\n]\s*)\W*(?:all )?(?:done|finished|fixed|complete)\b/i,
  // "The bug is now fixed."
  /\b(?:is|are|I'm|I am|I've|I have) (?:now |all )?(?:done|finished|fixed|completed?)\b/i,
  /\b(?:tests|checks) (?:now )?pass\b/i,
];

/** Copilot's stop has no text, but names its log of events. */
function lastMessageIn(transcript: string): string | undefined {
  try {
    const buffer = Buffer.alloc(TAIL_BYTES);
    const descriptor = fs.openSync(transcript, "r");
    const start = Math.max(0, fs.fstatSync(descriptor).size - TAIL_BYTES);
    const length = fs.readSync(descriptor, buffer, 0, TAIL_BYTES, start);
    fs.closeSync(descriptor);
    const line = buffer
      .toString("utf8", 0, length)
      .split("\n")
      .findLast((each) => each.includes('"type":"assistant.message"'));
    return line && stringIn(fieldsOf(fieldsOf(JSON.parse(line)).data), "content");
  } catch {
    return undefined;
  }
}

function lastWords(fields: Fields): string {
  const transcript = stringIn(fields, "transcript_path");
  return (
    stringIn(fields, "last_assistant_message", "prompt_response") ?? (transcript && lastMessageIn(transcript)) ?? ""
  );
}

/** It ends in a question, or in a list of answers to one. "Done. Anything else?" does not count. */
function asksQuestion(words: string): boolean {
  const lines = words.split("\n").filter((line) => line.trim());
  const isQuestion = (line = ""): boolean => /[?？؟][\s*_`"')]*$/.test(line);
  const beforeList = lines.findLast((line) => !/^\s*(?:[-*]|\w[.)])\s/.test(line));
  const statements = words.replace(/(?<=^|[.!?？؟\n])[^.!?？؟\n]*[?？؟]/g, "");
  return (isQuestion(lines.at(-1)) || isQuestion(beforeList)) && !SAYS_DONE.some((pattern) => pattern.test(statements));
}

/** Claude stops to wait for its own commands, and is woken when they end. A server that it left running excuses no "done". */
function waitsForCommand({ background_tasks: tasks }: Fields, words: string): boolean {
  const isRunning = (task: unknown): boolean =>
    ["running", "pending"].includes(stringIn(fieldsOf(task), "status") ?? "running");
  return Array.isArray(tasks) && tasks.some(isRunning) && !SAYS_DONE.some((pattern) => pattern.test(words));
}

export function onlyPauses({ interrupted, isSubagent, fields }: Payload): boolean {
  if (interrupted || isSubagent || fields.permission_mode === "plan") return true;
  const words = lastWords(fields);
  return asksQuestion(words) || waitsForCommand(fields, words);
}
