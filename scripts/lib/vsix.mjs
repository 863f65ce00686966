import fs from "node:fs";
import path from "node:path";
import { node, root } from "./setup.mjs";

const { name, version, repository } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));

export const vsixFile = path.join(root, `${name}-${version}.vsix`);

function vsce(folder, out, flags) {
  node([path.join(root, "node_modules/@vscode/vsce/vsce"), "package", ...flags, "--out", out], {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit"],
  });
  return out;
}

/** For the benchmark's reference extension. */
export const packageFolder = (folder, out) =>
  vsce(folder, out, ["--no-dependencies", "--allow-missing-repository", "--skip-license", "--allow-star-activation"]);

/** vsce builds afresh, through `vscode:prepublish`. With no repository, it has no address for the README's links. */
export const buildVsix = () =>
  vsce(root, vsixFile, repository ? [] : ["--allow-missing-repository", "--readme-path", "dist/details.md"]);
