import path from "node:path";
import { EVIDENCE_FOLDER, namesIn } from "../files/paths";

// An ended task is copied to `.taskstate/archive/<time>-<name of its file>.txt`.
const COPY = /^\d{4}-\d\d-\d\dT[\d-]+Z-(.+)\.txt$/;

/** The task file that an archived copy was made of. Undefined for any other file. */
export function homeOfCopy(file: string): string | undefined {
  const archive = path.dirname(file);
  const name = COPY.exec(path.basename(file))?.[1];
  const isArchived = path.basename(archive) === "archive" && path.basename(path.dirname(archive)) === EVIDENCE_FOLDER;
  return name && isArchived ? path.join(archive, "..", "..", name) : undefined;
}

/** The archived copies in these folders, the newest first. */
export function archivedCopies(folders: string[]): string[] {
  return [...new Set(folders)]
    .map((folder) => path.join(folder, EVIDENCE_FOLDER, "archive"))
    .flatMap((archive) => namesIn(archive).flatMap((name) => (COPY.test(name) ? path.join(archive, name) : [])))
    .sort((a, b) => (path.basename(a) < path.basename(b) ? 1 : -1));
}
