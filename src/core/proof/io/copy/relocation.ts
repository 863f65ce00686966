import { isUtf8 } from "node:buffer";
import os from "node:os";
import path from "node:path";
import { isInside, namesIn, realPath, relativePath, textOf, toPosix, upward } from "../../../common/io/paths";
import { checkoutsOf, sharedGitFolderOf } from "../../../history/io/worktrees";
import { isDatabaseFile, isNamedAsSettings, isTool, isVirtualEnvironment } from "./kinds";
import { PathFinder, spelledLike, type NamedPath } from "./named-paths";

/** Every machine has these, so a text that names one means no place of the user's, and often no folder at all. */
const COMMON_FOLDER =
  /^(?:\w:|\/private)?\/(?:tmp|var(?:\/(?:tmp|lib|www))?|home|Users|root|opt|srv|mnt|media|boot|private|Volumes)?$/;
const MANY_PROGRAMS_FOLDER =
  /^(?:\.config|\.local(?:\/(?:share|state))?|Library(?:\/Application Support)?|AppData(?:\/\w+)?)$/;
/** As in `DATA_DIR=`, `--db ` and `sqlite:///`. */
const DATA_LABEL =
  /(?<![a-z]|XDG_)(?:db|data|database|sqlite3?|storage|uploads?)(?:[_-]?(?:dir|path|file|folder|root|url))?["'\s:=/]+$/i;
/** To a bundler `~/lib` and `@/lib` are in the project's source, and `</lib>` is a tag. */
const IMPORT = /\b(?:from|import|require|mock)[\s(]*["']$/;
const LONGEST_SHEBANG = 127;

export const foldersOnPath = (env: NodeJS.ProcessEnv): string[] =>
  (env.PATH ?? env.Path ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));

/** Where a text is, and whether it holds settings. */
export interface Origin {
  folder: string;
  isSettings: boolean;
}

/**
 * The copy's folder stands for the root of the disk. It holds the project, and all else that is copied, at the same
 * distances from each other. So a relative path that climbs out of the project stays in the folder.
 */
export class Relocation {
  /** Data outside the project that a text or a link leads to, and of which the run needs a copy. */
  readonly outsideData = new Set<string>();
  /** Folders that are named, but whose content is not needed or cannot be copied. */
  readonly emptyFolders = new Set<string>();
  private readonly finder: PathFinder;
  private readonly home: string;
  private readonly checkouts: string[];
  private readonly searchPath: string[];
  private readonly venvsWithProject = new Map<string, boolean>();

  constructor(
    readonly project: string,
    readonly folder: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.home = realPath(env.HOME || os.homedir());
    this.finder = new PathFinder(project, this.home, env, (real) => this.isCopiedWhole(real));
    this.checkouts = [project, ...checkoutsOf(project), sharedGitFolderOf(project)];
    this.searchPath = foldersOnPath(env).map(realPath);
  }

  /** Where the copy has a real path. The way down to the project has no dot, and nothing that needs quoting. */
  counterpart(real: string): string {
    const shared = upward(real).find((folder) => isInside(folder, this.project)) ?? "";
    const names = toPosix(shared.replace(/[^\w/\\:-]/g, "_") + real.slice(shared.length));
    // The mark in front keeps the real path from being a part of the copy's.
    return path.join(this.folder, `_${names.replace(/^\/+|(?<=^\w):/, "")}`);
  }

  /** Notes that the run needs what is at a real path, and returns where it will be. */
  bring(real: string): string {
    const holdsTooMuch =
      [this.folder, this.home, ...this.checkouts].some((inner) => isInside(real, inner)) ||
      COMMON_FOLDER.test(toPosix(real)) ||
      MANY_PROGRAMS_FOLDER.test(relativePath(this.home, real));
    if (!isInside(this.project, real)) (holdsTooMuch ? this.emptyFolders : this.outsideData).add(real);
    return this.counterpart(real);
  }

  isInCheckout(real: string): boolean {
    return this.checkouts.some((checkout) => isInside(checkout, real));
  }

  /** The text, with each path that leads to the project or to data outside it turned into the copy's. */
  rewrite(text: string, { folder, isSettings }: Origin): string {
    let result = "";
    let done = 0;
    // A setting is often read from the root, wherever its file is.
    for (const named of this.finder.pathsIn(text, isSettings ? [folder, this.project] : [folder])) {
      const { real, isPartial, spelling, at, base } = named;
      const before = text.slice(Math.max(0, at - 40), at);
      if (!this.leadsAway(named, before, isSettings)) continue;
      if (isPartial && !isInside(this.project, real)) this.emptyFolders.add(real);
      let moved = isPartial ? this.counterpart(real) : this.bring(real);
      if (base) {
        const from = this.counterpart(base);
        if (path.resolve(from, spelling) === moved) continue;
        moved = path.relative(from, moved) || ".";
      }
      result += text.slice(done, at) + spelledLike(spelling, moved);
      done = at + spelling.length;
    }
    return result + text.slice(done);
  }

  /** As `rewrite`, in the file's own encoding. A binary file stays as it is. */
  rewriteFile(bytes: Buffer, origin: Origin): Buffer {
    const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
    if (!isUtf16 && bytes.includes(0)) return bytes;
    const narrow = isUtf8(bytes) ? "utf8" : "latin1";
    const encoding = isUtf16 ? "utf16le" : narrow;
    const before = bytes.toString(encoding);
    const after = this.rewrite(before, origin);
    if (after === before) return bytes;
    const [line = "", python] = /^#!(\/.*\/python[\d.]*)\n/.exec(after) ?? [];
    if (!python || (line.length <= LONGEST_SHEBANG && !python.includes(" "))) return Buffer.from(after, encoding);
    // The second line starts Python when the shell reads it, and is a string when Python does.
    return Buffer.from(`#!/bin/sh\n"exec" "${python}" "$0" "$@"\n${after.slice(line.length)}`, encoding);
  }

  /** Whether the path has to lead into the copy. `before` is the text in front of it. */
  private leadsAway({ real, isPartial, spelling, base }: NamedPath, before: string, isSettings: boolean): boolean {
    if (spelling.startsWith("~") && (spelling === "~" || IMPORT.test(before))) return false;
    if (/[@<#]$/.test(before) && spelling.lastIndexOf("/") === 0) return false;
    if (this.isInCheckout(real)) return true;
    if (isInside(this.folder, real)) return false;
    if (upward(real).some((folder) => this.isCopiedWhole(folder))) return true;
    if (!isSettings && !isDatabaseFile(real) && !isNamedAsSettings(real) && !DATA_LABEL.test(before)) return false;
    if (real === this.home && !spelling.startsWith("/")) return true;
    if (COMMON_FOLDER.test(toPosix(real)) || real === realPath(os.tmpdir()) || (base && isPartial)) return false;
    return isInside(real, this.project) || !isTool(real, this.searchPath);
  }

  private isCopiedWhole(real: string): boolean {
    return real === this.project || this.outsideData.has(real) || this.isVenvWithProject(real);
  }

  /** Such a virtual environment is copied, so that it leads to the copy's code and a check can install into it. */
  private isVenvWithProject(folder: string): boolean {
    if (this.venvsWithProject.has(folder)) return this.venvsWithProject.get(folder) === true;
    // Its records may name the folder itself.
    this.venvsWithProject.set(folder, false);
    const versions = isVirtualEnvironment(folder)
      ? ["Lib", ...namesIn(`${folder}/lib`).map((name) => `lib/${name}`)]
      : [];
    const records = versions
      .map((version) => path.join(folder, version, "site-packages"))
      .flatMap((site) =>
        namesIn(site).map((name) => path.join(site, name.replace(/\.dist-info$/, "$&/direct_url.json"))),
      )
      .filter((file) => /\.(?:pth|egg-link)$|editable[^\\/]*\.py$|direct_url\.json$/.test(file));
    const hasProject = records.some((file) =>
      [...this.finder.pathsIn(textOf(file) ?? "", [])].some(({ real }) => isInside(this.project, real)),
    );
    this.venvsWithProject.set(folder, hasProject);
    return hasProject;
  }
}
