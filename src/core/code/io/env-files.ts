import path from "node:path";
import { digest } from "../../common/digest";
import { namesIn, projectRoot, realPath, relativePath, textOf } from "../../common/io/paths";
import { isEnvFile } from "../../secrets/known-secrets";

const isOfEditor = (name: string): boolean => /\.sw[op]$|~$/.test(name);

/**
 * The `.env` files of the project and of the checks' folder, by their paths from the root. Git mostly ignores them, and yet
 * a check reads them. Their digests are too short to confirm a guess at a secret.
 */
export function envFilesOf(folder: string): Record<string, string> {
  const root = projectRoot(folder);
  const files = [...new Set([root, realPath(folder)])].flatMap((each) =>
    namesIn(each).flatMap((name) => (isEnvFile(name) && !isOfEditor(name) ? path.join(each, name) : [])),
  );
  return Object.fromEntries(
    files.flatMap((file) => {
      const text = textOf(file);
      return text === undefined ? [] : [[relativePath(root, file), digest(text, 4)]];
    }),
  );
}
