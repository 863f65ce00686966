// Bundles the extension, the panel and the CLI into dist/. --debug adds source maps; --watch also rebuilds.
import fs from "node:fs";
import path from "node:path";
import esbuild from "esbuild";
import { writeManual } from "./lib/manual.mjs";

const root = path.join(import.meta.dirname, "..");
const dist = path.join(root, "dist");
const watch = process.argv.includes("--watch");
const debug = watch || process.argv.includes("--debug");

/** The MCP SDK is a bundle of its own, so that other commands do not parse it. */
const lazyServer = {
  name: "lazy-server",
  setup: (build) => build.onResolve({ filter: /^\.\/mcp-sdk$/ }, () => ({ path: "./cli-mcp.js", external: true })),
};

/** The extension takes the readers and the judge from the CLI's bundle. */
const sharedCore = {
  name: "shared-core",
  setup: (build) =>
    build.onResolve({ filter: /\/on-demand\/core$/ }, ({ kind }) =>
      kind === "dynamic-import" ? { path: "./cli-main.js", external: true } : undefined,
    ),
};

/** At every start, esbuild would copy all that these modules export, once for each of our files that imports one. */
const sharedBuiltins = {
  name: "shared-builtins",
  setup(build) {
    build.onResolve({ filter: /^node:(?:fs|os|path)$/ }, ({ path: name, importer }) =>
      importer.startsWith(path.join(root, "src")) ? { path: name, namespace: "shared" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "shared" }, ({ path: name }) => ({
      contents: `const builtin = require("${name}"); export default builtin; export const { posix } = builtin;`,
    }));
  },
};

/**
 * The readers use markdown-it only to find blocks. What it imports for links and entities is never called there, and
 * would unpack its tables at every start.
 */
const blocksOnly = {
  name: "blocks-only",
  setup(build) {
    build.onResolve({ filter: /^(?:entities|linkify-it)$/ }, () => ({ path: "unused", namespace: "blocks-only" }));
    build.onLoad({ filter: /./, namespace: "blocks-only" }, () => ({
      contents: 'export class LinkifyIt {} export function decodeHTMLStrict() { throw new Error("Not bundled."); }',
    }));
  },
};

/** The panel decodes entities only in a link's address, where `&amp;` is the one that occurs. The full table is slow to load. */
const fewEntities = {
  name: "few-entities",
  setup(build) {
    build.onResolve({ filter: /^entities$/ }, () => ({ path: "entities", namespace: "few-entities" }));
    build.onLoad({ filter: /./, namespace: "few-entities" }, () => ({
      contents: 'export const decodeHTMLStrict = (entity) => (entity === "&amp;" ? "&" : entity);',
    }));
  },
};

/** esbuild leaves regular expressions as typed. One letter beyond ASCII makes V8 hold the whole bundle at twice the size. */
const onlyAscii = (name) => ({
  name: "only-ascii",
  setup: (build) =>
    build.onEnd(() => {
      const file = path.join(dist, name);
      const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
      fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/[\x80-\uffff]/g, escaped));
    }),
});

/** The editor parses the panel's page twice before it shows, so that leaves out the icons that its script never names. */
const usedIcons = {
  name: "used-icons",
  setup: (build) =>
    build.onEnd(() => {
      const words = new Set(fs.readFileSync(path.join(dist, "panel.js"), "utf8").split(/[^\w-]+/));
      const file = path.join(dist, "panel.css");
      const rules = /(?:\.codicon-[\w-]+:before,?)+\{content:"[^"]+"\}/g;
      const isUsed = (rule) => rule.match(/(?<=codicon-)[\w-]+/g).some((icon) => words.has(icon));
      fs.writeFileSync(
        file,
        fs.readFileSync(file, "utf8").replace(rules, (rule) => (isUsed(rule) ? rule : "")),
      );
    }),
};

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
  plugins: [lazyServer, sharedCore, sharedBuiltins, blocksOnly],
};

/**
 * What the extension imports on demand is not read at activation. esbuild splits only ES modules, and not every editor
 * loads those, so each chunk is then turned into CommonJS.
 */
const inChunks = {
  format: "esm",
  splitting: true,
  chunkNames: "extension-[hash]",
  supported: {},
  write: false,
  plugins: [
    ...node.plugins,
    {
      name: "to-commonjs",
      setup: (build) =>
        build.onEnd(({ outputFiles }) => {
          const options = { format: "cjs", minify: true, target: node.target, supported: node.supported };
          for (const { path: file, text } of outputFiles)
            fs.writeFileSync(file, esbuild.transformSync(text, options).code);
        }),
    },
  ],
};

const builds = [
  { ...node, entryPoints: { cli: "src/cli/entry.ts" }, banner: { js: "#!/usr/bin/env node" } },
  {
    ...node,
    plugins: [...node.plugins, onlyAscii("cli-main.js")],
    entryPoints: { "cli-main": "src/core-bundle.ts", "cli-mcp": "src/agents/mcp-sdk.ts" },
  },
  { ...node, entryPoints: { extension: "src/extension/extension.ts" }, ...(debug ? {} : inChunks) },
  {
    ...shared,
    entryPoints: { panel: "webview/main.tsx" },
    target: "chrome120",
    plugins: [fewEntities, onlyAscii("panel.js"), usedIcons],
    loader: { ".ttf": "file" },
    assetNames: "[name]",
  },
];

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
  fs.chmodSync(path.join(dist, "cli.js"), 0o755);
}
