// The copies of a task file in a repository's other worktrees. Each writes its own history, which is all that a sandbox
// allows, and reads the others'.
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../common/digest";
import { gitRoot, keptFolderOf, namesIn, realPath, stateHome } from "../../common/io/paths";
import { ifAllowed } from "./evidence-places";
import { pathKey } from "./keys";
import { checkoutsOf, isLinked, sharedGitFolderOf } from "./worktrees";

export interface TaskCopy {
  file: string;
  /** What its journals' names start with. */
  pathKey: string;
  /** The folders whose `.taskstate` holds its history. Those in the state folder outlive the worktree. */
  homes: string[];
}

const ROOT_NOTE = "root";

/** Has a folder for each checkout that ever stored something. */
const registerOf = (root: string): string => path.join(stateHome(), "worktrees", digest(sharedGitFolderOf(root)));

const entryOf = (register: string, root: string): string => path.join(register, digest(root));

interface Place {
  root: string;
  register: string;
  /** The task file, from the root. */
  relative: string;
}

/** Where format 2 has the second copy of a linked worktree's history. It is only read. */
const earlierHomeOf = ({ register, relative }: Place, root: string): string =>
  path.join(entryOf(register, root), digest(relative));

function formerRoots(register: string): string[] {
  return namesIn(register).flatMap((name) => {
    try {
      const root = fs.readFileSync(path.join(register, name, ROOT_NOTE), "utf8");
      // Whatever stands there by now is another repository's.
      return root && !fs.existsSync(path.join(root, ".git")) ? root : [];
    } catch {
      return [];
    }
  });
}

export class TaskCopies {
  private last?: { key: string; live: string[]; copies: TaskCopy[] };
  private place?: Place;

  constructor(private readonly file: string) {}

  /** In the worktrees that there are, and those that were removed. */
  all(): TaskCopy[] {
    const place = this.placeNow();
    if (!place) return [];
    const live = checkoutsOf(place.root);
    const key = namesIn(place.register).join();
    if (this.last?.key === key && this.last.live.join() === live.join()) return this.last.copies;
    // A copy of a worktree still points at the repository, which does not know it.
    const roots = live.length > 0 ? new Set([...live, ...formerRoots(place.register)]) : [];
    const copies = [...roots]
      .filter((root) => root !== place.root)
      .map((root) => {
        const file = path.join(root, place.relative);
        const folder = path.dirname(file);
        return { file, pathKey: pathKey(file), homes: [folder, keptFolderOf(folder), earlierHomeOf(place, root)] };
      });
    this.last = { key, live, copies };
    return copies;
  }

  get earlierHome(): string | undefined {
    const place = this.placeNow();
    return place && isLinked(place.root) ? earlierHomeOf(place, place.root) : undefined;
  }

  /** Lets the other worktrees find this one's history after it is removed. */
  register(): void {
    const place = this.placeNow();
    if (!place || !isLinked(place.root) || checkoutsOf(place.root).length === 0) return;
    const note = path.join(entryOf(place.register, place.root), ROOT_NOTE);
    if (fs.existsSync(note)) return;
    ifAllowed(() => {
      fs.mkdirSync(path.dirname(note), { recursive: true });
      fs.writeFileSync(note, place.root);
    });
  }

  private placeNow(): Place | undefined {
    const folder = path.dirname(this.file);
    const root = this.place?.root ?? gitRoot(folder);
    if (root && !this.place) {
      const relative = path.relative(root, path.join(realPath(folder), path.basename(this.file)));
      this.place = { root, register: registerOf(root), relative };
    }
    return this.place;
  }
}
