import type * as Crypto from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { Script } from "node:vm";
import { namesIn, stateHome } from "../../core/places";

const CHECKSUM_BYTES = 20;

/** Each writes the cache once. `run` uses more of the bundle, so its cache replaces that of `approve`. */
const CACHING_COMMANDS = ["approve", "run"];

function checksumOf(code: Buffer): Buffer {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- A hook that needs no bundle need not load it.
  const { createHash } = require("node:crypto") as typeof Crypto;
  return createHash("sha1").update(code).digest();
}

/** V8 checks only the header of compiled code, and crashes on a damaged body. So the file ends in a checksum. */
function readCache(cache: string): Buffer | undefined {
  try {
    const stored = fs.readFileSync(cache);
    const code = stored.subarray(0, -CHECKSUM_BYTES);
    return checksumOf(code).equals(stored.subarray(-CHECKSUM_BYTES)) ? code : undefined;
  } catch {
    // There is none yet, or another run is replacing it.
    return undefined;
  }
}

/**
 * Loads a bundle with V8's compiled code from an earlier run, which shortens the start-up. Node does this itself only
 * from version 22. Only `CACHING_COMMANDS` write the cache, unless it is damaged, so that reading a task creates no file.
 */
export function loadBundle(file: string, command: string): unknown {
  const { size, ctimeMs } = fs.statSync(file);
  const folder = path.join(stateHome(), "compiled");
  const cacheOf = (saver: string): string =>
    path.join(folder, `${process.version}-${process.arch}-${size}-${ctimeMs}-${saver}`);
  const cachedBy = CACHING_COMMANDS.findLast((saver) => fs.existsSync(cacheOf(saver)));
  const cachedData = cachedBy ? readCache(cacheOf(cachedBy)) : undefined;
  const compilesMore = CACHING_COMMANDS.indexOf(command) > CACHING_COMMANDS.indexOf(cachedBy ?? "");
  const cache = cacheOf(compilesMore ? command : (cachedBy ?? ""));
  // The build leaves only ASCII in the bundle.
  const script = new Script(`(function (module, require, __dirname) {${fs.readFileSync(file, "latin1")}\n})`, {
    filename: file,
    cachedData,
  });
  const bundle = { exports: {} };
  (script.runInThisContext() as (...scope: unknown[]) => void)(bundle, require, path.dirname(file));

  const save = (): void => {
    try {
      // Not recursive: with no state folder, nothing was ever decided, and the cache is no reason to make one.
      if (!fs.existsSync(folder)) fs.mkdirSync(folder);
      for (const old of namesIn(folder)) fs.rmSync(path.join(folder, old), { force: true, recursive: true });
      const code = script.createCachedData();
      fs.writeFileSync(`${cache}.${process.pid}`, Buffer.concat([code, checksumOf(code)]));
      fs.renameSync(`${cache}.${process.pid}`, cache);
    } catch {
      // The next start is only slower.
    }
  };
  if (compilesMore || (cachedBy && !cachedData)) process.once("exit", save);
  return bundle.exports;
}
