import path from "node:path";
import { cache } from "./setup.mjs";

/** Pinned, since test-electron 2.5 cannot start VS Code 1.131 or later on macOS. */
const VERSION = "1.114.0";

export const hasDisplay = () =>
  process.env.TASKSTATE_EDITOR !== "code-server" &&
  (process.platform !== "linux" || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY));

/** The path of a downloaded desktop VS Code, or undefined where none can be had. */
export async function downloadDesktop() {
  if (!hasDisplay()) return undefined;
  const { downloadAndUnzipVSCode } = await import("@vscode/test-electron");
  const cachePath = path.join(cache, "vscode");
  console.log(`Using VS Code ${VERSION} in ${cachePath}, and downloading it if it is not there.`);
  return downloadAndUnzipVSCode({ version: VERSION, cachePath }).catch((error) =>
    console.log(`It cannot be downloaded (${error.message}), so code-server is used.`),
  );
}
