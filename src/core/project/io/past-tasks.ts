import path from "node:path";
import { EVIDENCE_FOLDER, keptFolderOf, namesIn, ORIGIN_NOTE, textOf } from "../../common/io/paths";

// An ended task is copied to `.taskstate/archive/<time>-<name of its file>.txt`.
const COPY = /^\d{4}-\d\d-\d\dT[\d-]+Z-(.+)\.txt$/;

/** When an archived or replaced copy was made, as an ISO time. */
export function timeOfCopy(file: string): string | undefined {
  const name = path.basename(file);
  return COPY.test(name) ? name.replace(/T(\d+)-(\d+)-(\d+)-(\d+)Z.*/s, "T$1:$2:$3.$4Z") : undefined;
}

/** The task file that an archived copy was made of. Undefined for any other file. */
export function homeOfCopy(file: string): string | undefined {
  const archive = path.dirname(file);
  const name = COPY.exec(path.basename(file))?.[1];
  const isArchived = path.basename(archive) === "archive" && path.basename(path.dirname(archive)) === EVIDENCE_FOLDER;
  if (!name || !isArchived) return undefined;
  const folder = path.join(archive, "..", "..");
  const origin = textOf(path.join(folder, ORIGIN_NOTE));
  return path.join(origin && keptFolderOf(origin) === folder ? origin : folder, name);
}

/** Of a copy that the project and the state folder both have, the project's. */
function copiesFor(folder: string): string[] {
  const copies = [keptFolderOf(folder), folder]
    .map((each) => path.join(each, EVIDENCE_FOLDER, "archive"))
    .flatMap((archive) => namesIn(archive).flatMap((name) => (COPY.test(name) ? path.join(archive, name) : [])));
  return [...new Map(copies.map((copy) => [path.basename(copy), copy])).values()];
}

/** The archived copies in these folders, the newest first. */
export function archivedCopies(folders: string[]): string[] {
  return [...new Set(folders)].flatMap(copiesFor).sort((a, b) => (path.basename(a) < path.basename(b) ? 1 : -1));
}
