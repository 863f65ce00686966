import { posix } from "node:path";
import picomatch from "picomatch";

/** A glob that was written from `folder`, as one from the repository's root. */
function fromRoot(pattern: string, folder: string): string {
  // A backslash is a Windows separator, unless it escapes a bracket.
  const glob = pattern.replace(/\\(?![[\]()])/g, "/").replace(/(?<=.)\/+$/, "");
  if (glob.startsWith("/")) return glob.slice(1) || "**";
  const escapedFolder = folder.replace(/[[\]()*?{}!]/g, "\\$&");
  const matchesAtAnyDepth = /^\*[^/]*$/.test(glob);
  const joined = posix.join(escapedFolder, matchesAtAnyDepth ? `**/${glob}` : glob);
  return joined === "." ? "**" : joined;
}

/** Round brackets are folder names far more often than groups, as in `app/(auth)`. */
const escapeRoundBrackets = (glob: string): string => glob.replace(/(?<![\\@+*?!])\(([^()|]*)\)/g, "\\($1\\)");

function compile(patterns: string[], folder: string): (path: string) => boolean {
  if (patterns.length === 0) return () => false;
  const globs = patterns.map((pattern) => escapeRoundBrackets(fromRoot(pattern, folder)));
  const withContents = globs.flatMap((glob) => [glob, `${glob}/**`]);
  return picomatch(withContents, { dot: true });
}

/**
 * Matches paths from the repository's root against globs written from the task's `folder`. As in `.gitignore`, a
 * leading `/` starts at the root, a folder covers what is in it, and `*.md` matches at any depth.
 */
export function globMatcher(globs: string[], folder: string): (path: string) => boolean {
  const listed = globs.filter((glob) => !glob.startsWith("!"));
  const exceptions = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isListed = compile(listed, folder);
  const isExcepted = compile(exceptions, folder);
  return (path) => isListed(path) && !isExcepted(path);
}
