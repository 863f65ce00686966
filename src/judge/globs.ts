import { posix } from "node:path";
import picomatch from "picomatch";

/**
 * Matches paths from the repository's root against globs written from the task's `folder`. As in `.gitignore`, a
 * leading `/` starts at the root, a folder covers what is in it, and `*.md` matches at any depth.
 */
export function globMatcher(globs: string[], folder: string): (path: string) => boolean {
  const compile = (patterns: string[]): ((path: string) => boolean) => {
    const full = patterns.map((pattern) => {
      const glob = pattern.replace(/\\(?![[\]()])/g, "/").replace(/(?<=.)\/+$/, "");
      if (glob.startsWith("/")) return glob.slice(1) || "**";
      const joined = posix.join(folder.replace(/[[\]()*?{}!]/g, "\\$&"), /^\*[^/]*$/.test(glob) ? `**/${glob}` : glob);
      return joined === "." ? "**" : joined;
    });
    // Round brackets are folder names far more often than groups: `app/(auth)/**`.
    const literal = full.map((glob) => glob.replace(/(?<![\\@+*?!])\(([^()|]*)\)/g, "\\($1\\)"));
    return full.length > 0
      ? picomatch(
          literal.flatMap((glob) => [glob, `${glob}/**`]),
          { dot: true },
        )
      : () => false;
  };
  const included = compile(globs.filter((glob) => !glob.startsWith("!")));
  const excluded = compile(globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  return (path) => included(path) && !excluded(path);
}
