// Builds when npm installs or packs this folder.
import fs from "node:fs";
import path from "node:path";
import { node, npm, root } from "./lib/setup.mjs";

// Installing a git URL with --global, npm leaves out the dependencies that the build needs.
if (!fs.existsSync(path.join(root, "node_modules", "esbuild"))) {
  npm(["ci", "--global=false", "--location=project", "--include=dev", "--ignore-scripts", "--prefix", root]);
  // It has also linked its temporary clone into place, and would unpack into that link just before deleting the clone.
  const { npm_config_global_prefix: prefix = "", npm_package_name: name } = process.env;
  const link = path.join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
  if (
    root.includes("git-clone") &&
    fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() &&
    fs.realpathSync(link) === fs.realpathSync(root)
  ) {
    fs.unlinkSync(link);
    fs.mkdirSync(link);
  }
}
node(["scripts/build.mjs"]);
