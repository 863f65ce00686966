// Measures each target beside its reference, in one run. Usage: npm run bench [-- cli core freshness proof editor]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ensureBacklog, ensureDependencies } from "./lib/setup.mjs";
import { buildVsix } from "./lib/vsix.mjs";

ensureDependencies();
const parts = process.argv.length > 2 ? process.argv.slice(2) : ["cli", "core", "freshness", "proof", "editor"];
// Installing may need the certificates, so it comes first.
if (parts.includes("cli")) ensureBacklog();
// With this set, every Node process first parses certificates, which would flatter the ratios to `node -e 0`.
delete process.env.NODE_EXTRA_CA_CERTS;
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ts-bench-")));
Object.assign(process.env, { TEST_SCRATCH: scratch, TASKSTATE_HOME: path.join(scratch, "home") });
for (const role of ["AUTHOR", "COMMITTER"])
  Object.assign(process.env, { [`GIT_${role}_NAME`]: "Bench", [`GIT_${role}_EMAIL`]: "bench@localhost" });

const { missed } = await import("./bench/measure.mjs");
buildVsix();
console.log(
  `${os.availableParallelism()} cores, ${os.cpus()[0].model}, Node ${process.version}\n\n| Work | Measured | Reference | Target | Holds |\n| --- | --- | --- | --- | --- |`,
);
for (const part of parts) await import(`./bench/${part}.mjs`);
fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
process.exit(missed.length > 0 ? 1 : 0);
