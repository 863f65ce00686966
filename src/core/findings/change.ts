import { digest } from "../common/digest";
import type { Finding, FindingKind } from "./finding";

/** One file's difference between the base and the working tree. A side is empty if it is absent, binary or too large. */
export interface FileChange {
  file: string;
  status: "added" | "modified" | "deleted";
  before: string;
  after: string;
  /** Names this path with this content. */
  id: string;
  /** It was too large to read, so both sides are empty. */
  unread?: boolean;
}

export function statusOf(existed: boolean, exists: boolean): FileChange["status"] {
  if (!existed) return "added";
  return exists ? "modified" : "deleted";
}

/** What a rule found. Beside others of its subject, it is only named, `inList`. */
export type Found = Omit<Finding, "preexisting" | "parts"> & { inList?: { title: string; name: string } };

/** `substance` is the change that a finding is about: once accepted, it reopens only if that changes. */
export function found(kind: FindingKind, file: string, line: number, message: string, substance: string): Found {
  return { id: digest(`${kind}\n${file}\n${substance}`, 8), kind, file, line, message, run: null };
}

/**
 * Two like changes in one file are two findings, so accepting one does not cover the other. Those on one line, of which
 * minified code has thousands, are shown as the last of them.
 */
export function numberDuplicates(findings: Found[]): Found[] {
  const seen = new Map<string, number>();
  const shown = new Map<string, Found>();
  for (const finding of findings) {
    const { id, kind, file, line, message } = finding;
    const duplicates = seen.get(id) ?? 0;
    seen.set(id, duplicates + 1);
    shown.set(
      `${id} ${line} ${message}`,
      duplicates > 0 ? found(kind, file, line, message, `${id} ${duplicates}`) : finding,
    );
  }
  return [...shown.values()];
}

export const plainText = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

export const plainChange = (change: FileChange): FileChange => ({
  ...change,
  before: plainText(change.before),
  after: plainText(change.after),
});

export const baseName = (file: string): string => file.slice(file.lastIndexOf("/") + 1);
