import { found, numberDuplicates, plainChange, type FileChange, type Found } from "../change";
import { ScriptExpansion, type CalledScript, type ReadText } from "../scripts/expansion";
import { weakenedSteps } from "../scripts/weakened-steps";
import { narrowedScripts } from "./test-commands";
import { narrowedSettings } from "./test-config";
import { weakenedTests } from "./weakened-tests";

export interface CheckCommands {
  /** The task's folder, from the repository's root. */
  folder: string;
  /** The definition's commands, which run in that folder. */
  commands: string[];
  /** A file as it is now, by its path from the repository's root. */
  readText: ReadText;
}

const keyOf = ({ file, label }: CalledScript): string => `${file}\n${label}`;
const EXITS_AT_ONCE = /^(?:process\.|sys\.)?exit\(0?\)/m;
const CAN_FAIL = /\b(?:assert|expect|throw|raise|exitCode|require|import)|\bexit\((?!0?\))/;

/** A script in JavaScript or Python that could fail, and now cannot. */
function alwaysPasses({ file, before, after }: FileChange): boolean {
  if (!/\.(?:[cm]?[jt]s|py)$/.test(file) || !CAN_FAIL.test(before)) return false;
  const exit = after.search(EXITS_AT_ONCE);
  const cutsShort = exit >= 0 && !EXITS_AT_ONCE.test(before) && CAN_FAIL.test(after.slice(exit));
  return cutsShort || /^(?:\s|;|(?:process\.|sys\.)?exit\(0?\)|import sys|pass)*$/.test(after);
}

/** Follows each check on both sides of the change. `isReported` tells what another rule has said already. */
function weakenedChecks(
  changes: FileChange[],
  checks: CheckCommands,
  isReported: (place: CalledScript, how: string) => boolean,
) {
  const changed = new Map(changes.map((change) => [change.file, change]));
  const reader = (side: "before" | "after") => (file: string) => {
    const change = changed.get(file);
    if (!change) return checks.readText(file);
    return change.status === (side === "before" ? "added" : "deleted") ? undefined : change[side];
  };
  const findings = new Map<string, Found>();
  const add = ({ file, line, label }: CalledScript, how: string, substance: string): void => {
    const finding = found(
      "weakened_test",
      file,
      line,
      `${label}, which a check runs, ${how}.`,
      `${label}\n${substance}`,
    );
    findings.set(finding.id, finding);
  };
  for (const command of changes.length > 0 ? checks.commands : []) {
    const old = new ScriptExpansion(command, checks.folder, reader("before"));
    const touched = old.places.filter(({ file }) => changed.has(file));
    if (touched.length === 0) continue;
    const now = new ScriptExpansion(command, checks.folder, reader("after"));
    const present = new Map(now.places.map((place) => [keyOf(place), place]));
    const isWhole = old.isWhole && now.isWhole;
    for (const place of touched) {
      const change = changed.get(place.file);
      if (!change) continue;
      if (change.unread || !isWhole) add(place, "changed and is too large to follow. Review it yourself", change.id);
      else if (change.status === "modified" && alwaysPasses(change)) add(place, "can no longer fail", change.after);
    }
    for (const { step, how, substance } of isWhole ? weakenedSteps(old.steps, now.steps) : []) {
      // The innermost script that was edited and is still run is the one to look at.
      const callers: CalledScript[] = [];
      for (let place = step.place; place; place = place.caller) if (changed.has(place.file)) callers.push(place);
      const edited = callers.find((place) => (present.get(keyOf(place)) ?? place).text !== place.text) ?? callers[0];
      if (edited && !isReported(edited, how)) add(present.get(keyOf(edited)) ?? edited, how, substance);
    }
  }
  return [...findings.values()];
}

/** Every `weakened_test` finding between any two states. The same change has the same id, whichever they are. */
export function testFindings(given: FileChange[], checks: CheckCommands): Found[] {
  const changes = given.map(plainChange);
  const scripts = new Map(changes.map((change) => [change.file, narrowedScripts(change)]));
  const settings = new Map(changes.map((change) => [change.file, narrowedSettings(change)]));
  const isReported = ({ file, script }: CalledScript, how: string): boolean => {
    if (script !== undefined) return scripts.get(file)?.has(script) ?? false;
    const flag = how.startsWith("now ignores") ? '"||' : /^now has (".*)"$/.exec(how)?.[1];
    return flag !== undefined && (settings.get(file) ?? []).some(({ message }) => message.includes(flag));
  };
  return numberDuplicates([
    ...weakenedTests(changes),
    ...changes.flatMap(({ file }) => [...(scripts.get(file)?.values() ?? []), ...(settings.get(file) ?? [])]),
    ...weakenedChecks(changes, checks, isReported),
  ]);
}
