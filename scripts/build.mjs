// Bundles the extension, the panel and the CLI into dist/. --debug adds source maps; --watch also rebuilds.
import fs from "node:fs";
import path from "node:path";
import esbuild from "esbuild";
import { writeManual } from "./lib/manual.mjs";

const root = path.join(import.meta.dirname, "..");
const dist = path.join(root, "dist");
const watch = process.argv.includes("--watch");
const debug = watch || process.argv.includes("--debug");

const shared = {
  absWorkingDir: root,
  bundle: true,
  minify: !debug,
  sourcemap: debug,
  outdir: "dist",
  logLevel: "warning",
  metafile: true,
};
const node = {
  ...shared,
  platform: "node",
  target: "node20",
  // Without `require`, Node would start its slower module loader.
  supported: { "dynamic-import": false },
  // jsonc-parser's default entry cannot be bundled.
  mainFields: ["module", "main"],
  external: ["vscode"],
};

const builds = [
  { ...node, entryPoints: { cli: "src/hosts/cli/entry.ts" }, banner: { js: "#!/usr/bin/env node" } },
  {
    ...node,
    entryPoints: {
      "cli-main": "src/hosts/cli/main.ts",
      "cli-mcp": "src/hosts/mcp/server.ts",
      extension: "src/hosts/vscode/extension.ts",
    },
  },
  {
    ...shared,
    entryPoints: { panel: "webview/main.tsx" },
    target: "chrome120",
    loader: { ".ttf": "file" },
    assetNames: "[name]",
  },
];

/** esbuild leaves regular expressions as typed. One letter beyond ASCII makes V8 hold the whole bundle at twice the size. */
function escapeBeyondAscii(file) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/[\x80-\uffff]/g, escaped));
}

/** The licences of the bundled packages travel with the bundles. */
function writeNotices(results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(root, folder, "package.json"), "utf8"));
    const files = fs.readdirSync(path.join(root, folder)).filter((file) => /^licen[cs]e/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => fs.readFileSync(path.join(root, folder, file), "utf8")),
    ].join("\n\n");
  });
  fs.writeFileSync(path.join(dist, "third-party-notices.txt"), notices.join("\n\n----\n\n"));
}

fs.rmSync(dist, { recursive: true, force: true });
fs.mkdirSync(dist);
writeManual(dist);
if (watch) {
  await Promise.all(builds.map(async (options) => (await esbuild.context(options)).watch()));
} else {
  writeNotices(await Promise.all(builds.map((options) => esbuild.build(options))));
  escapeBeyondAscii(path.join(dist, "cli-main.js"));
  fs.chmodSync(path.join(dist, "cli.js"), 0o755);
}
