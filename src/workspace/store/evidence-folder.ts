import fs from "node:fs";
import path from "node:path";
import type { TestList } from "../../judge/results/test-result";
import { agentLogPath, logPath, patchPath } from "../../present/evidence-paths";
import type { FileIds } from "../code/working-tree";
import { archivedCopies, homeOfCopy } from "../discovery/past-tasks";
import { errorCode, EVIDENCE_FOLDER, namesIn } from "../files/paths";
import { explained } from "../files/safe-write";
import { testList } from "./format";

const FILE_LISTS_KEPT = 12;
const AGENT_LOGS_KEPT = 50;

/** The `.taskstate` folder beside a task file: logs, patches and copies. Nothing is created until it is needed. */
export class EvidenceFolder {
  private readonly folder: string;
  private lastFileList?: { fingerprint: string; files: FileIds };

  constructor(private readonly taskFile: string) {
    this.folder = path.dirname(taskFile);
  }

  pathOf(...parts: string[]): string {
    return path.join(this.folder, EVIDENCE_FOLDER, ...parts);
  }

  /** Makes a subfolder, and returns its path. */
  prepare(subfolder: string): string {
    try {
      fs.mkdirSync(this.pathOf(subfolder), { recursive: true });
      if (!fs.existsSync(this.pathOf(".gitignore"))) fs.writeFileSync(this.pathOf(".gitignore"), "*\n");
    } catch (error) {
      throw explained(error, "write to", EVIDENCE_FOLDER);
    }
    return this.pathOf(subfolder);
  }

  /** Saves a run's log and patch under the next free number after `lastId`. */
  saveRun(lastId: number, log: string, patch: string): number {
    const taken = namesIn(this.prepare("logs")).map((name) => parseInt(name) || 0);
    for (let id = taken.reduce((a, b) => Math.max(a, b), lastId) + 1; ; id++) {
      try {
        fs.writeFileSync(path.join(this.folder, logPath(id)), log, { flag: "wx" });
        if (patch) fs.writeFileSync(path.join(this.prepare("patches"), path.basename(patchPath(id))), patch);
        return id;
      } catch (error) {
        if (errorCode(error) !== "EEXIST") throw explained(error, "write", logPath(id));
      }
    }
  }

  /** Saves an agent's output under the next free number, and removes the oldest. */
  saveAgentLog(text: string): number {
    const pathOf = (log: number): string => path.join(this.folder, agentLogPath(log));
    const taken = namesIn(this.prepare(path.basename(path.dirname(pathOf(0))))).map((name) => parseInt(name) || 0);
    const log = Math.max(0, ...taken) + 1;
    try {
      fs.writeFileSync(pathOf(log), text);
    } catch (error) {
      throw explained(error, "write", agentLogPath(log));
    }
    for (const old of taken) if (old <= log - AGENT_LOGS_KEPT) fs.rmSync(pathOf(old), { force: true });
    return log;
  }

  removeRuns(ids: Set<number>): void {
    for (const id of namesIn(this.pathOf("logs")).map((name) => parseInt(name))) {
      if (!ids.has(id)) continue;
      for (const file of [logPath(id), patchPath(id)]) fs.rmSync(path.join(this.folder, file), { force: true });
    }
  }

  /**
   * Keeps what a fingerprint stood for, so that a stale result can name the files that changed. Those that a person
   * looked at are kept apart, where an agent's many runs do not push them out.
   */
  saveFileList(fingerprint: string, files: FileIds, subfolder: "trees" | "seen" = "trees"): void {
    const folder = this.prepare(subfolder);
    fs.writeFileSync(path.join(folder, `${fingerprint}.json`), JSON.stringify({ v: 1, files: [...files] }));
    const writtenAt = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const lists = namesIn(folder).map((name) => path.join(folder, name));
    for (const list of lists.sort((a, b) => writtenAt(b) - writtenAt(a)).slice(FILE_LISTS_KEPT))
      fs.rmSync(list, { force: true });
  }

  fileList(fingerprint: string): FileIds | undefined {
    if (this.lastFileList?.fingerprint === fingerprint) return this.lastFileList.files;
    try {
      const name = `${path.basename(fingerprint)}.json`;
      const subfolder = fs.existsSync(this.pathOf("seen", name)) ? "seen" : "trees";
      const text = fs.readFileSync(this.pathOf(subfolder, name), "utf8");
      this.lastFileList = { fingerprint, files: new Map((JSON.parse(text) as { files: [string, string][] }).files) };
      return this.lastFileList.files;
    } catch {
      return undefined;
    }
  }

  /** Keeps the tests of a command's last run, for a person to pick from and for its baseline to be compared with. */
  saveTestList(key: string, list: TestList): void {
    fs.writeFileSync(path.join(this.prepare("tests"), `${key}.json`), JSON.stringify({ v: 1, ...list }));
  }

  testList(key: string): TestList | undefined {
    try {
      return testList.parse(JSON.parse(fs.readFileSync(this.pathOf("tests", `${key}.json`), "utf8")));
    } catch {
      return undefined;
    }
  }

  /** Keeps an ended task, unless that very text is kept already. Returns the copy's path. */
  archive(text: string): string {
    const isSame = (copy: string): boolean =>
      homeOfCopy(copy) === this.taskFile && fs.readFileSync(copy, "utf8") === text;
    return archivedCopies([this.folder]).find(isSame) ?? this.keepCopy("archive", text);
  }

  /** Copies the task file aside before it is replaced. Returns the copy's path. */
  keepCopy(kind: "archive" | "replaced", content: string | Buffer): string {
    const name = `${new Date().toISOString().replace(/[:.]/g, "-")}-${path.basename(this.taskFile)}.txt`;
    const copy = path.join(this.prepare(kind), name);
    fs.writeFileSync(copy, content, { flag: "wx" });
    return copy;
  }
}
