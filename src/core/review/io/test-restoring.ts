import fs from "node:fs";
import path from "node:path";
import { git } from "../../code/io/git";
import { keptCopy } from "../../code/io/kept-files";
import { TaskError } from "../../common/errors";
import { isInside, realPath } from "../../common/io/paths";
import type { FileChange } from "../../findings/change";
import type { Histories } from "../../history/io/histories";
import type { Assessment, Assessor } from "../../verdict/io/assess";
import { restorableTests } from "../../verdict/snapshot";

function changesToUndo({ snapshot, code }: Assessment): FileChange[] {
  const files = restorableTests(snapshot);
  return (code.testChanges ?? []).filter(({ file }) => files.includes(file));
}

/** Putting the tests back as they were approved. Only a person does this, after seeing what it replaces. */
export class TestRestoring {
  constructor(
    private readonly histories: Histories,
    private readonly assessor: Assessor,
  ) {}

  /** Each file as it was approved, and as it is now. */
  async plan(): Promise<FileChange[]> {
    return changesToUndo(await this.assessor.assess());
  }

  /** Restores the files of a plan if they are still as it showed them. Resolves to the copies of what was there. */
  async restore(shown: FileChange[]): Promise<string[]> {
    const assessment = await this.assessor.assess();
    const { task, repository } = assessment.snapshot;
    const idsOf = (changes: FileChange[]): string => changes.map(({ id }) => id).join();
    if (!repository?.base || idsOf(changesToUndo(assessment)) !== idsOf(shown))
      throw new TaskError("The tests changed while you were reading them, so nothing was restored.");
    const { root, base } = repository;
    const places = shown.map(({ file }) => path.join(root, file));
    const outside = places.find((place) => !isInside(realPath(root), realPath(place)));
    if (outside) throw new TaskError(`${outside} leads out of the project, so nothing was restored.`);
    const uncommitted = new Map(this.histories.of(task).approvedTests?.files);
    const approved = shown.map(({ file }) => {
      const id = uncommitted.get(file);
      return id ? fs.readFileSync(keptCopy(id)) : undefined;
    });
    const copies = places
      .filter((place) => fs.existsSync(place))
      .map((place) => this.histories.folder.keepTest(place, fs.readFileSync(place)));
    for (const [index, { file }] of shown.entries()) {
      const [bytes, place] = [approved[index], path.join(root, file)];
      if (!bytes) await git(root, ["restore", "--source", base, "--worktree", "--", `:(literal)${file}`]);
      else {
        fs.mkdirSync(path.dirname(place), { recursive: true });
        // Writing to a link would change the file that it leads to.
        if (fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) fs.rmSync(place);
        fs.writeFileSync(place, bytes);
      }
    }
    return copies;
  }
}
