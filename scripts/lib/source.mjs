import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { root } from "./setup.mjs";

/** Loads TypeScript modules of the project into this process, as one object of their exports. */
export async function loadSource(...files) {
  const { buildSync } = await import("esbuild");
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "task-state-"));
  const stdin = { contents: files.map((file) => `export * from "./${file}";`).join("\n"), resolveDir: root };
  buildSync({
    stdin,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    outfile: path.join(folder, "source.cjs"),
  });
  const exported = createRequire(import.meta.url)(path.join(folder, "source.cjs"));
  fs.rmSync(folder, { recursive: true });
  return exported;
}
