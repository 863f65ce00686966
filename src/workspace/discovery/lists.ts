import fs from "node:fs";
import path from "node:path";
import { LIST_FORMATS } from "../../task/lists/formats";

export interface OtherList {
  file: string;
  format: string;
}

/** The lists that other tools keep in a project. They are offered, and become the task only when someone picks one. */
export const otherListsIn = (folder: string): OtherList[] =>
  LIST_FORMATS.flatMap(({ name, places }) =>
    places.map((place) => ({ file: path.join(folder, place), format: name })).filter(({ file }) => fs.existsSync(file)),
  );

/** The files that say which of a list's tags is in use. */
export const tagFilesOf = (list: string): string[] =>
  LIST_FORMATS.flatMap(({ tags, places }) =>
    tags && places.some((place) => path.basename(place) === path.basename(list))
      ? path.resolve(path.dirname(list), tags.file)
      : [],
  );
