// For each runner: a tiny project, and commands beside the right result. scripts/record-runners.mjs runs them, and
// test/unit/runners.test.mjs judges what was recorded.
import * as compiled from "./compiled.mjs";
import * as javascript from "./javascript.mjs";
import * as scripting from "./scripting.mjs";

export const SAMPLES = { ...javascript, ...scripting, ...compiled };
