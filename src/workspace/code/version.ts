import { baseName } from "../../judge/drift/change";
import { withoutInlineTests } from "../../judge/drift/inline-tests";
import { judgesTheCode } from "../../judge/drift/source-text";
import type { Version } from "../../judge/events";
import { digest } from "../../task/digest";
import { smallText } from "./changes";
import type { CodeState } from "./code-state";
import { fingerprintOf, type FileIds } from "./working-tree";

/** A check may run `check.sh`, a test, or `app.js`, whose edits have to count as attempts. Only the name tells which. */
const TEST_SCRIPT = /test|check|spec|verify/i;

/** Splits the code into the program and its tests. `scripts` are the files that the checks run. */
export function versionOf({ inputs, git }: CodeState, scripts: string[]): Version {
  const testScripts = new Set(scripts.filter((file) => TEST_SCRIPT.test(baseName(file))));
  const program: FileIds = new Map();
  const tests: FileIds = new Map();
  for (const [file, id] of inputs) {
    const rust = git && file.endsWith(".rs") && !judgesTheCode(file) ? smallText(git.root, file) : undefined;
    if (rust !== undefined) {
      const code = withoutInlineTests(file, rust);
      program.set(file, digest(code.trim()));
      if (code !== rust) tests.set(file, id);
    } else if (judgesTheCode(file) || testScripts.has(file)) tests.set(file, id);
    else program.set(file, id);
  }
  return { program: fingerprintOf(program), tests: fingerprintOf(tests) };
}
