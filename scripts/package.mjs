// Builds, and writes the VSIX.
import { ensureDependencies } from "./lib/setup.mjs";
import { buildVsix } from "./lib/vsix.mjs";

ensureDependencies();
console.log(`Wrote ${buildVsix()}`);
