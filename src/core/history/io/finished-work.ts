import fs from "node:fs";
import path from "node:path";
import type { Repository } from "../../code/repository";
import type { FileIds } from "../../code/tree";
import { digest } from "../../common/digest";
import { stateHome } from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import { keepApprovedFiles } from "../../proof/io/approved-tests";
import { isEnvFile } from "../../secrets/known-secrets";
import type { Snapshot } from "../../verdict/snapshot";
import type { EarlierWork } from "../events";
import { finishedWork } from "../format";

// Tasks on one branch share a base. Without this, the last task's fix would make any check of the next one "fail before".

type Changes = Pick<Snapshot["changes"][number], "file">[];

const recordOf = ({ root, branch }: Repository): string =>
  path.join(stateHome(), "finished", `${digest(`${root}\n${branch ?? ""}`)}.json`);

export function saveFinishedWork(repository: Repository, changes: Changes, present: FileIds, accepted: string[]): void {
  // Git keeps what is committed, and no copy of someone's secrets is to outlive their project.
  const uncommitted = new Set(repository.status.map((line) => line.slice(3)));
  const names = changes.map(({ file }) => file);
  keepApprovedFiles(
    repository.root,
    names.filter((file) => uncommitted.has(file) && !isEnvFile(file)),
    present,
  );
  const files = names.map((file) => [file, present.get(file) ?? null]);
  const record = recordOf(repository);
  try {
    fs.mkdirSync(path.dirname(record), { recursive: true });
    fs.writeFileSync(record, JSON.stringify({ v: 1, base: repository.base, files, accepted }));
  } catch (error) {
    throw explained(error, "write to", path.dirname(record));
  }
}

export const NO_EARLIER_WORK: EarlierWork = { files: [], accepted: [] };

/** What the last task on this branch had changed when it finished, as far as that work is still there. */
export function earlierWorkIn(repository: Repository, changes: Changes, present: FileIds): EarlierWork {
  try {
    const {
      base,
      files,
      accepted = [],
    } = finishedWork.parse(JSON.parse(fs.readFileSync(recordOf(repository), "utf8")));
    const changed = new Set(changes.map(({ file }) => file));
    // On another base, an older version of a file would also undo what has been merged since.
    const left = files.filter(
      ([file, id]) => changed.has(file) && (base === repository.base || (present.get(file) ?? null) === id),
    );
    return left.length > 0 ? { files: left, accepted } : NO_EARLIER_WORK;
  } catch {
    return NO_EARLIER_WORK;
  }
}
