import fs from "node:fs";
import path from "node:path";
import { Script } from "node:vm";
import { namesIn, stateHome } from "../workspace/files/paths";

/**
 * Loads a bundle with V8's compiled code from an earlier run, which shortens the start-up. Node does this itself only
 * from version 22. The cache is written only when asked, so that reading a task still creates no file.
 */
export function loadBundle(file: string, saveCache: boolean): unknown {
  const { size, ctimeMs } = fs.statSync(file);
  const folder = path.join(stateHome(), "compiled");
  const cache = path.join(folder, `${process.version}-${process.arch}-${size}-${ctimeMs}`);
  let cachedData;
  try {
    cachedData = fs.readFileSync(cache);
  } catch {
    // There is none yet, or another run is replacing it.
  }
  const script = new Script(`(function (module, require, __dirname) {${fs.readFileSync(file, "utf8")}\n})`, {
    filename: file,
    cachedData,
  });
  const bundle = { exports: {} };
  (script.runInThisContext() as (...scope: unknown[]) => void)(bundle, require, path.dirname(file));

  const save = (): void => {
    try {
      // Not recursive: with no state folder, nothing was ever decided, and the cache is no reason to make one.
      if (!fs.existsSync(folder)) fs.mkdirSync(folder);
      for (const old of namesIn(folder)) fs.rmSync(path.join(folder, old), { force: true });
      fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      fs.renameSync(`${cache}.${process.pid}`, cache);
    } catch {
      // The next start is only slower.
    }
  };
  if (saveCache) process.once("exit", save);
  return bundle.exports;
}
