import { isTestPath as judgesTheCode } from "../../judge/drift/source-text";
import type { Version } from "../../judge/events";
import type { CodeState } from "./code-state";
import { fingerprintOf, type FileIds } from "./working-tree";

/** Splits the code into the program and its tests. */
export function versionOf({ inputs }: CodeState): Version {
  const program: FileIds = new Map();
  const tests: FileIds = new Map();
  for (const [file, id] of inputs) (judgesTheCode(file) ? tests : program).set(file, id);
  return { program: fingerprintOf(program), tests: fingerprintOf(tests) };
}
