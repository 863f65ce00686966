import fs from "node:fs";
import path from "node:path";
import { node, root } from "./setup.mjs";

const { name, version } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));

export const vsixFile = path.join(root, `${name}-${version}.vsix`);

export function packageFolder(folder, out) {
  // With no `repository` in package.json, vsce has no address to rewrite the README's links to.
  const flags = [
    "--no-dependencies",
    "--allow-missing-repository",
    "--no-rewrite-relative-links",
    "--skip-license",
    "--allow-star-activation",
  ];
  node([path.join(root, "node_modules/@vscode/vsce/vsce"), "package", ...flags, "--out", out], {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit"],
  });
  return out;
}

export function buildVsix() {
  node(["scripts/build.mjs"]);
  return packageFolder(root, vsixFile);
}
