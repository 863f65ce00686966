import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { explained } from "../../common/io/safe-write";
import { EVIDENCE_FOLDER } from "../../common/our-files";
import type { Evidence } from "../events";
import { ifAllowed, type EvidencePlaces } from "./evidence-places";
import { isKeptAlive, keepAlive, ownerPrefix } from "./lock";

const FOLDER = "running";

export interface RunningMark {
  file: string;
  /** A result could not be recorded. Renaming the mark says so, and works on a full disk. */
  lose(order: number): void;
  remove(): void;
}

/** Tickets that say which processes are running a task's checks, or its agent. Many may hold one, and all is in their names. */
export class RunningMarks {
  constructor(
    private readonly places: EvidencePlaces,
    private readonly key: string,
  ) {}

  /** `deadline` bounds the mark of a process that was killed, should its id be used again. */
  start(deadline: number, kind: "run" | "loop" = "run"): RunningMark {
    const folder = this.places.prepare(FOLDER);
    const named = (...parts: (string | number)[]): string => path.join(folder, [this.key, ...parts].join("_"));
    const file = named(kind, Math.ceil(deadline), ownerPrefix() + randomUUID());
    try {
      for (const mark of this.marks(kind)) if (!mark.isLive) this.places.remove(FOLDER, mark.name);
      fs.writeFileSync(file, "");
    } catch (error) {
      throw explained(error, "write to", EVIDENCE_FOLDER);
    }
    const letGo = keepAlive(file);
    return {
      file,
      lose: (order) => {
        fs.renameSync(file, named("lost", order));
        this.keep();
      },
      remove: () => {
        letGo();
        fs.rmSync(file, { force: true });
      },
    };
  }

  /** Copies the marks of lost results to the state folder. Without them, an older pass would decide again. */
  keep(): void {
    for (const { name } of this.marks("lost"))
      ifAllowed(() => fs.appendFileSync(path.join(this.places.prepareInStateFolder(FOLDER), name), ""));
  }

  get isRunning(): boolean {
    return this.marks("run").some(({ isLive }) => isLive);
  }

  get isLooping(): boolean {
    return this.marks("loop").some(({ isLive }) => isLive);
  }

  /** Where in the history a result was lost. */
  gaps(): Evidence[] {
    return this.marks("lost")
      .map(({ time }): Evidence => ({ kind: "gap", at: "", order: time }))
      .sort((a, b) => a.order - b.order);
  }

  /** A name is `<key>_<kind>_<deadline>_<owner>`, or `<key>_lost_<order>`. `time` is the deadline or the order. */
  private marks(kind: "run" | "loop" | "lost"): { name: string; time: number; isLive: boolean }[] {
    return this.places
      .namesIn(FOLDER)
      .filter((name) => name.startsWith(`${this.key}_${kind}_`))
      .map((name) => {
        const [digits, owner = ""] = name.split("_").slice(2);
        const time = Number(digits);
        return { name, time, isLive: isKeptAlive(this.places.find(FOLDER, name), owner, time) };
      });
  }
}
