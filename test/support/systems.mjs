// The only reasons for which a test is left out. Linux runs them all.

/** For signals, modes, links, terminals, and programs that are shell scripts. */
export const onPosix = process.platform !== "win32";

/** For `/proc`, and names that are not UTF-8. */
export const onLinux = process.platform === "linux";
