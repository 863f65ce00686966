import fs from "node:fs";
import path from "node:path";
import type { TestList } from "../../check/results/test-result";
import type { FileIds } from "../../code/tree";
import { digest } from "../../common/digest";
import { errorCode, namesIn, PRIVATE_FILE, textOf } from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import { archivedCopies, homeOfCopy } from "../../project/io/find-tasks";
import { testList } from "../format";
import { EvidencePlaces } from "./evidence-places";

const FILE_LISTS_KEPT = 12;

/** For each of logs, patches, agents' output and replaced files. The newest few stay, however large they are. */
const KEPT = { always: 3, files: 200, bytes: 5 * 1024 * 1024 };

const PRIVATE = { mode: PRIVATE_FILE };

/** Names are numbers, or times that are all equally long. */
const newestFirst = (a: string, b: string): number => parseInt(b) - parseInt(a) || (a < b ? 1 : -1);

/** What is stored beside the history of a task file: logs, patches and copies. Nothing is created until it is needed. */
export class EvidenceFolder {
  readonly places: EvidencePlaces;
  private lastFileList?: { fingerprint: string; files: FileIds };

  constructor(
    private readonly taskFile: string,
    mayAskGit: () => boolean,
  ) {
    this.places = new EvidencePlaces(path.dirname(taskFile), mayAskGit);
  }

  /** Saves a run's log and patch under the next free number after `lastId`. */
  saveRun(lastId: number, log: string, patch: string): number {
    const id = this.saveNumbered("logs", lastId, log);
    if (patch) this.save("patches", `${id}.patch`, patch);
    return id;
  }

  /** Removes the oldest logs and patches, except those of the runs that are `inUse`. */
  pruneRuns(inUse: Set<number | null>): void {
    for (const kind of ["logs", "patches"]) this.prune(kind, (name) => inUse.has(parseInt(name)));
  }

  saveAgentLog(text: string): number {
    const log = this.saveNumbered("rounds", 0, text);
    this.prune("rounds");
    return log;
  }

  /**
   * Keeps what a fingerprint stood for, so that a stale result can name the files that changed. Those that a person
   * looked at are kept apart, where an agent's many runs do not push them out.
   */
  saveFileList(fingerprint: string, files: FileIds, subfolder: "trees" | "seen" = "trees"): void {
    const text = JSON.stringify({ v: 1, files: [...files] });
    const writtenAt = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const saveIn = (folder: string): void => {
      fs.writeFileSync(path.join(folder, `${fingerprint}.json`), text, PRIVATE);
      const lists = namesIn(folder).map((name) => path.join(folder, name));
      for (const list of lists.sort((a, b) => writtenAt(b) - writtenAt(a)).slice(FILE_LISTS_KEPT))
        fs.rmSync(list, { force: true });
    };
    // A run makes its list again. A person's look cannot be repeated.
    if (subfolder === "seen") this.places.write(subfolder, saveIn);
    else saveIn(this.places.prepare(subfolder));
  }

  fileList(fingerprint: string): FileIds | undefined {
    if (this.lastFileList?.fingerprint === fingerprint) return this.lastFileList.files;
    try {
      const name = `${path.basename(fingerprint)}.json`;
      const seen = this.places.find("seen", name);
      const text = fs.readFileSync(fs.existsSync(seen) ? seen : this.places.find("trees", name), "utf8");
      this.lastFileList = { fingerprint, files: new Map((JSON.parse(text) as { files: [string, string][] }).files) };
      return this.lastFileList.files;
    } catch {
      return undefined;
    }
  }

  /** Keeps the tests of a command's last run, for a person to pick from and for its baseline to be compared with. */
  saveTestList(key: string, list: TestList): void {
    const text = JSON.stringify({ v: 1, ...list });
    this.places.write("tests", (folder) => fs.writeFileSync(path.join(folder, `${key}.json`), text, PRIVATE));
  }

  testList(key: string): TestList | undefined {
    try {
      return testList.parse(JSON.parse(fs.readFileSync(this.places.find("tests", `${key}.json`), "utf8")));
    } catch {
      return undefined;
    }
  }

  /** Keeps an ended task, unless that very text is kept already. Returns the copy's path. */
  archive(text: string): string {
    const isSame = (copy: string): boolean =>
      homeOfCopy(copy) === this.taskFile && fs.readFileSync(copy, "utf8") === text;
    this.places.bringBack();
    return archivedCopies([path.dirname(this.taskFile)]).find(isSame) ?? this.keepCopy("archive", text);
  }

  /** Copies the task file aside before it is replaced. Returns the copy's path. */
  keepCopy(kind: "archive" | "replaced", content: string | Buffer): string {
    const copy = this.save(kind, this.nameForCopy(kind), content);
    if (kind === "replaced") this.prune(kind);
    return copy;
  }

  /** Copies a test aside before it is restored. It is someone's work, so it is never pruned, and no runner takes a `.txt`. */
  keepTest(name: string, content: Buffer): string {
    return this.save("replaced-tests", this.nameForCopy("replaced-tests", name), content);
  }

  keepPicture(bytes: Buffer, ending: string): string {
    const name = `${digest(bytes.toString("base64"), 12)}.${ending}`;
    if (!this.places.namesIn("pictures").includes(name)) this.save("pictures", name, bytes);
    return name;
  }

  /** As a replaced copy, for a caller that only reads the project. It gets there with the next command. */
  keepOutsideProject(text: string): void {
    const folder = this.places.prepareInStateFolder("replaced");
    const newest = path.join(folder, namesIn(folder).sort(newestFirst)[0] ?? "");
    if (textOf(newest) === text) return;
    fs.writeFileSync(path.join(folder, this.nameForCopy("replaced")), text, PRIVATE);
    this.prune("replaced");
  }

  private nameForCopy(kind: string, original = this.taskFile): string {
    const taken = new Set(this.places.namesIn(kind));
    const nameAt = (ms: number): string =>
      `${new Date(ms).toISOString().replace(/[:.]/g, "-")}-${path.basename(original)}.txt`;
    let time = Date.now();
    while (taken.has(nameAt(time))) time++;
    return nameAt(time);
  }

  private save(kind: string, name: string, content: string | Buffer): string {
    const write = (folder: string): void =>
      fs.writeFileSync(path.join(folder, name), content, { ...PRIVATE, flag: "wx" });
    try {
      return path.join(this.places.write(kind, write), name);
    } catch (error) {
      throw explained(error, "write", name);
    }
  }

  private saveNumbered(kind: string, last: number, text: string): number {
    // If the folder cannot be made, no number would help.
    this.places.prepare(kind);
    const taken = this.places.namesIn(kind).map((name) => parseInt(name) || 0);
    for (let number = taken.reduce((a, b) => Math.max(a, b), last) + 1; ; number++) {
      try {
        this.save(kind, `${number}.log`, text);
        return number;
      } catch (error) {
        if (errorCode(error) !== "EEXIST") throw error;
      }
    }
  }

  private prune(kind: string, isInUse: (name: string) => boolean = () => false): void {
    const { places } = this;
    const names = places.namesIn(kind).sort(newestFirst);
    let bytes = 0;
    for (const [index, name] of names.entries()) {
      bytes += fs.statSync(places.find(kind, name), { throwIfNoEntry: false })?.size ?? 0;
      const fits = index < KEPT.always || (index < KEPT.files && bytes <= KEPT.bytes);
      if (!fits && !isInUse(name)) places.remove(kind, name);
    }
  }
}
