import fs from "node:fs";
import path from "node:path";
import {
  decisionSchema,
  evidenceSchema,
  FORMAT_VERSION,
  isApproval,
  isRun,
  startsOrEnds,
  type Approval,
  type Decision,
  type Draft,
  type Evidence,
} from "../../judge/events";
import { logPath, patchPath } from "../../present/wording";
import { explained } from "../files/safe-write";
import { Journal } from "./journal";
import { ceilingFolder, decisionsFolder, errorCode, EVIDENCE_FOLDER, historyFolder, namesIn } from "../files/paths";
import { journalsAt, storeKey } from "./keys";
import type { FileIds } from "../code/working-tree";

const LOGS_KEPT = 50;
const MANIFESTS_KEPT = 12;

/** For each task that was ever at a path, its last approval or ending. The newest comes first. */
function lastWordsAt(file: string): Decision[] {
  return journalsAt(file)
    .flatMap((journal) => new Journal(journal, decisionSchema).all().findLast(startsOrEnds) ?? [])
    .sort((a, b) => b.at.localeCompare(a.at));
}

/** The newest approval of any task at a path, unless that task has ended. */
export const lastApprovalAt = (file: string): Approval | undefined => lastWordsAt(file).slice(0, 1).find(isApproval);

/** The approvals of all tasks at a path that have not ended, as on several branches. */
export const openApprovalsAt = (file: string): Approval[] => lastWordsAt(file).filter(isApproval);

/** The evidence and decisions of one task. Nothing is created until something is recorded. */
export class Store {
  readonly key: string;
  readonly evidence: Journal<Evidence>;
  readonly decisions: Journal<Decision>;
  private readonly folder: string;
  private lastManifest?: { fingerprint: string; files: FileIds };

  constructor(
    private readonly file: string,
    identity: string,
  ) {
    this.key = storeKey(file, identity);
    this.folder = path.dirname(file);
    this.evidence = new Journal(path.join(historyFolder(file), `${this.key}.jsonl`), evidenceSchema);
    this.decisions = new Journal(path.join(decisionsFolder(), `${this.key}.jsonl`), decisionSchema);
  }

  record(event: Draft<Evidence>): Evidence {
    this.prepare(path.basename(historyFolder(this.file)));
    return this.evidence.append(event);
  }

  /** Saves a run's log and patch under the next free number. */
  saveRun(log: string, patch: string): number {
    const logs = this.prepare("logs");
    const taken = [...namesIn(logs).map((name) => parseInt(name) || 0), this.evidence.all().findLast(isRun)?.id ?? 0];
    for (let id = taken.reduce((a, b) => Math.max(a, b)) + 1; ; id++) {
      try {
        fs.writeFileSync(path.join(this.folder, logPath(id)), log, { flag: "wx" });
        if (patch) fs.writeFileSync(path.join(this.prepare("patches"), path.basename(patchPath(id))), patch);
        return id;
      } catch (error) {
        if (errorCode(error) !== "EEXIST") throw explained(error, "write", logPath(id));
      }
    }
  }

  /** Removes the logs and patches of this task's old runs, except those in `cited`. */
  prune(cited: Set<number | null>): void {
    const runs = this.evidence.all().filter(isRun);
    const old = new Set(runs.slice(0, -LOGS_KEPT).map(({ id }) => id));
    for (const { id } of new Map(runs.map((run) => [run.key, run])).values()) old.delete(id);
    for (const id of namesIn(this.inEvidence("logs")).map((name) => parseInt(name))) {
      if (!old.has(id) || cited.has(id)) continue;
      for (const file of [logPath(id), patchPath(id)]) fs.rmSync(path.join(this.folder, file), { force: true });
    }
  }

  /** Keeps what a fingerprint stood for, so that a stale result can name the files that changed. */
  saveManifest(fingerprint: string, manifest: FileIds): void {
    const folder = this.prepare("trees");
    fs.writeFileSync(
      path.join(folder, `${fingerprint}.json`),
      JSON.stringify({ v: FORMAT_VERSION, files: [...manifest] }),
    );
    const age = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const files = namesIn(folder).map((name) => path.join(folder, name));
    for (const file of files.sort((a, b) => age(b) - age(a)).slice(MANIFESTS_KEPT)) fs.rmSync(file, { force: true });
  }

  manifest(fingerprint: string): FileIds | undefined {
    if (this.lastManifest?.fingerprint === fingerprint) return this.lastManifest.files;
    try {
      const text = fs.readFileSync(this.inEvidence("trees", `${path.basename(fingerprint)}.json`), "utf8");
      this.lastManifest = { fingerprint, files: new Map((JSON.parse(text) as { files: [string, string][] }).files) };
      return this.lastManifest.files;
    } catch {
      return undefined;
    }
  }

  markCeiling(reached: boolean): void {
    if (reached) fs.writeFileSync(path.join(this.prepare(path.basename(ceilingFolder(this.file))), this.key), "");
    else fs.rmSync(path.join(ceilingFolder(this.file), this.key), { force: true });
  }

  /** Copies the task file aside before it is replaced. Returns the copy's path. */
  keepCopy(kind: "archive" | "replaced", content: string | Buffer): string {
    const name = `${new Date().toISOString().replace(/[:.]/g, "-")}-${path.basename(this.file)}.txt`;
    const copy = path.join(this.prepare(kind), name);
    fs.writeFileSync(copy, content, { flag: "wx" });
    return copy;
  }

  private inEvidence(...parts: string[]): string {
    return path.join(this.folder, EVIDENCE_FOLDER, ...parts);
  }

  private prepare(subfolder: string): string {
    try {
      fs.mkdirSync(this.inEvidence(subfolder), { recursive: true });
      if (!fs.existsSync(this.inEvidence(".gitignore"))) fs.writeFileSync(this.inEvidence(".gitignore"), "*\n");
    } catch (error) {
      throw explained(error, "write to", EVIDENCE_FOLDER);
    }
    return this.inEvidence(subfolder);
  }
}
