// Finds the paths that a text names, however they are spelt. The disk tells where each ends, since a name may hold spaces.
import fs from "node:fs";
import path from "node:path";
import { unescape } from "node:querystring";
import { isInside, namesIn, realPath, toPosix } from "../../../common/io/paths";
import { system } from "../../../common/io/system";
import { isDevice } from "./kinds";

export interface NamedPath {
  /** As much of the path as exists, with links followed. */
  real: string;
  /** More follows that does not exist. */
  isPartial: boolean;
  /** The part of the text that `real` stands for, and where that starts. */
  spelling: string;
  at: number;
  /** The folder that a relative path starts in. */
  base?: string;
}

const SLASH = String.raw`(?:\\{0,3}/|%2[Ff]|%5[Cc]|\\u002[Ff])`;
/** As in `$HOME`, `${HOME}`, `$(HOME)`, `%HOME%`, `${env:HOME}` and `${HOME:-/home}`. */
const VARIABLE = [
  String.raw`\\?[$]{1,2}(?:env:)?\w+`,
  String.raw`[$]{1,2}\{(?:(?:process\.)?env[:.])?[\w.]+(?::?[-?][^{}\n]*)?\}`,
  String.raw`\{(?:env:)?\w+\}(?=/)|\$\(\w+\)|%[A-Za-z_]\w{2,}%`,
].join("|");
/** A path starts a word, or follows a flag as in `-I/usr/include`, an escape, or the host of a file's URL. */
const WORD_START = String.raw`(?<=^|[^\w.~})\]*\xc0-\ufefe]|[\s="']-[A-Za-z]|\\[nt]|%[\dA-Fa-f]{2}|file://localhost)`;
const DRIVE = String.raw`[A-Za-z](?::|%3[Aa])|/[a-z]|\\\\[\w.-]+\\[\w.$-]+`;
const STARTS = new RegExp(
  [
    `(?<variable>${VARIABLE})`,
    String.raw`(?<![\w.])(?<up>(?:\.\./)*\.\.)(?=${SLASH}|\\)`,
    String.raw`(?<![\w.])(?<tilde>~[\w-]*)(?=${SLASH}|\\)`,
    system.isWindows
      ? String.raw`${WORD_START}(?<drive>${DRIVE})(?=${SLASH}|\\)`
      : String.raw`(?=${SLASH}["']?(?<top>\w+))${WORD_START}`,
  ].join("|"),
  "g",
);

/** Whatever may follow a path in a sentence, a list, a URL or a command. */
const NAME_END = /[\s"'`:;,)\]}<>|&?#=\\]|%(?:3[ABF]|2[026C])|$/gi;
const LONGEST_NAME = 255;
const HOME_NAMES = new Set(["HOME", "USERPROFILE", "user.home", "userHome"]);

export class PathFinder {
  private readonly realPaths = new Map<string, string | undefined>();
  /** Most slashes in code start no path, and this tells so without a look at the disk. */
  private readonly topNames: Set<string | undefined>;

  /** A path is followed no further than a folder that `isCopiedWhole`, since the copy has its own links. */
  constructor(
    private readonly project: string,
    private readonly home: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly isCopiedWhole: (real: string) => boolean,
  ) {
    const names = [...namesIn("/"), project, home];
    this.topNames = new Set(names.map((name) => /\w+/.exec(name)?.[0].toLowerCase()));
  }

  /** A relative path starts in the first of `bases` from which it exists. */
  *pathsIn(text: string, bases: string[]): Generator<NamedPath> {
    const starts = new RegExp(STARTS);
    for (let start; (start = starts.exec(text));) {
      const { index: at, groups = {} } = start;
      const after = starts.lastIndex;
      const { up } = groups;
      // Most relative paths stay in the project, as imports do.
      if (
        up &&
        bases.every((base) => path.join(base, up).length >= this.project.length && base.startsWith(this.project))
      )
        continue;
      const tried = up
        ? bases.map((base) => ({ ...this.follow(text, at, after, path.join(base, up)), base }))
        : [this.startOf(groups, text, at)].flatMap((folder) => (folder ? this.follow(text, at, after, folder) : []));
      const found = tried.find(({ isPartial }) => !isPartial) ?? tried[0];
      if (found?.spelling) yield found;
      // A variable that leads nowhere may have a path as its default.
      starts.lastIndex = at + (found?.spelling.length || 1);
    }
  }

  private startOf(
    { variable, tilde, drive, top }: Partial<Record<string, string>>,
    text: string,
    at: number,
  ): string | undefined {
    if (variable) {
      const value = this.valueOf(variable);
      const folder = value && path.isAbsolute(value) ? this.realPathOf(value) : undefined;
      // A variable that holds a path of the project is itself rewritten, and a script may give it another value.
      return folder && !isInside(this.project, folder) ? folder : undefined;
    }
    if (tilde) return this.realPathOf(tilde === "~" ? this.home : path.join(this.home, "..", tilde.slice(1)));
    if (drive) return this.realPathOf(drive.startsWith("\\") ? `${drive}\\` : `${drive.replace("/", "")[0] ?? ""}:\\`);
    const isHost = /:\/$/.test(text.slice(Math.max(0, at - 2), at));
    return !isHost && this.topNames.has(top?.toLowerCase()) ? "/" : undefined;
  }

  private valueOf(variable: string): string | undefined {
    const name = /(?:(?:process\.)?env[:.])?([\w.]+)/.exec(variable)?.[1] ?? "";
    // The shell sets these itself.
    if (name === "PWD" || name === "OLDPWD") return undefined;
    return this.env[name] ?? (HOME_NAMES.has(name) ? this.home : undefined);
  }

  private realPathOf(file: string): string | undefined {
    if (!this.realPaths.has(file))
      this.realPaths.set(file, !isDevice(file) && fs.existsSync(file) ? realPath(file) : undefined);
    return this.realPaths.get(file);
  }

  /** Goes down from a folder, name by name, for as long as the text names what is there. */
  private follow(text: string, at: number, from: number, folder: string): NamedPath {
    // Where a path has slashes, a backslash escapes a letter. A shell allows quotes around any part.
    const backslashes = /^\\+(?![/\\]|u002f)/i.exec(text.slice(from, from + 8))?.[0].replaceAll("\\", "\\\\");
    const separator = backslashes ? `(?:${SLASH}|${backslashes})` : SLASH;
    const step = new RegExp(`(["']?${separator}+["']?)((?:(?!["']?${separator}).){0,${LONGEST_NAME}})`, "y");
    let real = folder;
    let end = from;
    let isPartial = false;
    // Only ".." leads on from there.
    while (!this.isCopiedWhole(real) || /^\W+\.\./.test(text.slice(end, end + 5))) {
      step.lastIndex = end;
      const [, lead, rest = ""] = step.exec(text) ?? [];
      if (!lead) break;
      const spellings = [...rest.matchAll(NAME_END)].map(({ index }) => rest.slice(0, index));
      const name = spellings.findLast((spelling) => spelling && this.childOf(real, spelling));
      if (name === undefined) {
        isPartial = spellings[0] !== "" && !/["']$/.test(lead);
        break;
      }
      real = this.childOf(real, name) ?? real;
      end += lead.length + name.length;
    }
    return { real, isPartial, spelling: text.slice(at, end), at };
  }

  private childOf(folder: string, spelling: string): string | undefined {
    const decoded = unescape(
      spelling.replace(new RegExp(VARIABLE, "g"), (variable) => this.valueOf(variable) ?? variable),
    )
      .replace(/\\+u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
      .replace(/\\+(.)/g, "$1")
      .replaceAll("&amp;", "&");
    return this.realPathOf(path.join(folder, spelling)) ?? this.realPathOf(path.join(folder, decoded));
  }
}

/** Writes a path in the way that `spelling` is written. */
export function spelledLike(spelling: string, file: string): string {
  const separator = new RegExp(String.raw`${SLASH}|\\+(?![ $]|u[\da-fA-F]{4})`).exec(spelling)?.[0] ?? "/";
  const names = toPosix(file)
    .split("/")
    .map((name) => {
      if (/%[\dA-F]{2}(?!\w*%(?![\dA-F]{2}))/i.test(spelling))
        return /^\w:$/.test(name) ? name : encodeURIComponent(name);
      return spelling.includes("\\ ") ? name.replace(/[ ()&']/g, "\\$&") : name;
    });
  // Quotes that opened or closed inside the path still have to.
  const quotes = spelling.match(/["'](?=\/)|(?<=\/)["']/g) ?? [];
  return names.join(separator) + quotes.join("");
}
