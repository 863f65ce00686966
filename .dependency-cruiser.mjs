// Which files may import which. docs/architecture.md says the same in words.
const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

const hostMayUse = (host, others) =>
  forbid(
    `host-${host}`,
    "The CLI starts the other hosts, and apart from that they know little of each other.",
    { path: `^src/hosts/${host}/` },
    { path: "^src/hosts/", pathNot: `^src/hosts/(?:${[host, ...others].join("|")})/` },
  );

export default {
  forbidden: [
    forbid("no-cycle", "Types count too.", {}, { circular: true }),
    forbid("core-knows-no-host", "", { path: "^src/core/" }, { path: "^(?:src/hosts|webview)/" }),
    forbid(
      "rules-are-pure",
      "Only a file in an io folder may reach the disk or a process.",
      { path: "^src/core/.+/", pathNot: "/io/" },
      {
        path: "/io/|^src/core/[^/]+$|^[a-z_/]+$|/(?:simple-git|which)/",
        pathNot: "^(?:buffer|crypto|path|util|unbash)$",
      },
    ),
    forbid("hosts-use-the-index", "", { path: "^src/hosts/" }, { path: "^src/core/(?!index\\.ts$)" }),
    forbid("vscode-stays-in-its-host", "", { pathNot: "^src/hosts/vscode/" }, { path: "^vscode$|@types/vscode/" }),
    forbid(
      "session-needs-no-editor",
      "The panel's tests run these files without one.",
      { path: "^src/hosts/vscode/(?:session|panel)/" },
      { path: "^vscode$|@types/vscode/|^src/hosts/vscode/", pathNot: "^src/hosts/vscode/(?:session|panel)/" },
    ),
    hostMayUse("connect", ["hooks"]),
    hostMayUse("hooks", []),
    hostMayUse("mcp", ["hooks"]),
    hostMayUse("vscode", ["connect", "hooks"]),
    hostMayUse("cli", ["connect", "hooks", "mcp"]),
    forbid(
      "panel-is-pure",
      "The panel runs in a browser. It takes types from anywhere, and code only from the core's pure files.",
      { path: "^webview/" },
      { path: "^src/hosts/|/io/|^src/core/[^/]+$", dependencyTypesNot: ["type-only"] },
    ),
    forbid(
      "toolkit-in-one-file",
      "It is archived, so it has to be easy to replace.",
      { pathNot: "^webview/controls/controls\\.tsx$" },
      { path: "webview-ui-toolkit" },
    ),
    forbid("controls-know-no-task", "", { path: "^webview/controls/controls\\.tsx$" }, { path: "^src/" }),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    tsConfig: { fileName: "tsconfig.json" },
  },
};
