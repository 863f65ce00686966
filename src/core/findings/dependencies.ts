import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { groupBy } from "../common/collections";
import { lineFinder } from "../common/spans";
import { clip, count, listed } from "../common/text";
import { found, type FileChange, type Found } from "./change";

/** A dependency's name, its version or source, and the list it is in. */
export type Dependency = [name: string, version: string, group?: string];
type Reader = (text: string) => Dependency[];
type Table = Record<string, unknown>;

const table = (value: unknown): Table => (typeof value === "object" && value !== null ? (value as Table) : {});
const show = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(Object.fromEntries(Object.entries(table(value)).sort()));
const entries = (value: unknown, group: string): Dependency[] =>
  Object.entries(table(value)).map(([name, version]) => [name, show(version), group]);

/** The first group is the name and the second the version. */
const matching =
  (pattern: RegExp, comments?: RegExp): Reader =>
  (text) =>
    [...(comments ? text.replace(comments, "") : text).matchAll(pattern)].map(([, name = "", version = ""]) => [
      name,
      version.replace(/["'\s]/g, "").replace(/^,/, ""),
    ]);

/** One requirement of pip: `requests>=2.0  # why`, or `-e git+https://host/lamp.git@v1#egg=lamp`. */
function requirement(line: string, group?: string): Dependency[] {
  const url = /^\s*(?:-e\s+)?([\w+]+:\/\/\S+)/.exec(line)?.[1];
  if (url) {
    const egg = /[#&]egg=([\w.-]+)/.exec(url)?.[1];
    const name = egg ?? url.replace(/(?:\.git)?(?:@[^/]*)?$/, "").replace(/.*\//, "");
    return [[name, url, group]];
  }
  const withoutComment = line.replace(/(?:^|\s)(?:#|--hash).*/, "").trimEnd();
  const [, name, version = ""] = /^\s*(?:-e\s+)?([A-Za-z0-9][\w.-]*)\s*(.*?)\s*\\?$/.exec(withoutComment) ?? [];
  if (!name) return [];
  return [[name.toLowerCase().replace(/[_.]/g, "-"), version.replace(/\s/g, "").replaceAll("'", '"'), group]];
}

const LIST_AT_ANY_DEPTH =
  /(?:^|\.)(?:(?:dev-|build-)?dependencies|requires|(?:optional-dependencies|dependency-groups)\.[^.]+)$/;
const LIST_AT_TOP = /^(?:(?:dev-)?packages|libraries|versions|plugins|patch\.[^.]+)$/;

/** Every table or list under a key that names dependencies, at any depth. */
function tomlDependencies(value: unknown, path: string[] = []): Dependency[] {
  return Object.entries(table(value)).flatMap(([key, inner]) => {
    const group = [...path, key].join(".");
    const isList = LIST_AT_ANY_DEPTH.test(group) || LIST_AT_TOP.test(group);
    if (!isList) return Array.isArray(inner) ? [] : tomlDependencies(inner, [...path, key]);
    return Array.isArray(inner)
      ? inner.flatMap((line) => (typeof line === "string" ? requirement(line, group) : []))
      : entries(inner, group).filter(([name]) => name !== "python");
  });
}

const lockedVersions = (packages: unknown): Dependency[] =>
  Object.entries(table(packages)).map(([name, locked]) => [
    name.replace(/.*node_modules\//, ""),
    show(table(locked).version ?? table(locked).resolved ?? ""),
  ]);

function pom(text: string): Dependency[] {
  const xml = text.replace(/<!--[^]*?(?:-->|$)/g, "");
  const tag = (within: string, name: string): string =>
    new RegExp(`<${name}>\\s*([^<]*?)\\s*<`).exec(within)?.[1] ?? "";
  return [...xml.matchAll(/<(dependency|parent)>((?:(?!<\1>)[^])*?)<\/\1>/g)].map(([, , body = ""]) => {
    const version = tag(body, "version").replace(
      /\$\{([\w.-]+)\}/,
      (reference, name: string) => tag(xml, name) || reference,
    );
    return [tag(body, "artifactId"), version, tag(body, "scope") || "compile"];
  });
}

function msbuild(text: string): Dependency[] {
  const references = text
    .replace(/<!--[^]*?(?:-->|$)/g, "")
    .matchAll(/<(?:PackageReference|PackageVersion|package)\s([^>]*)>(?:\s*<Version>([^<]*))?/g);
  return [...references].map(([, attributes = "", nested]) => [
    /\b(?:Include|Update|id)="([^"]*)"/.exec(attributes)?.[1] ?? "",
    /\bversion="([^"]*)"/i.exec(attributes)?.[1] ?? nested ?? "",
  ]);
}

const NPM_GROUPS = [
  "dependencies",
  "devDependencies",
  "peerDependencies",
  "optionalDependencies",
  "overrides",
  "resolutions",
];

function npm(text: string): Dependency[] {
  const json = table(parseJson(text));
  return [
    ...NPM_GROUPS.flatMap((group) => entries(json[group], group)),
    ...entries(table(json.pnpm).overrides, "pnpm.overrides"),
  ];
}

/** `implementation "org.lamp:bulb:1.0"`, or `api(libs.bulb)`. */
const gradleShort = matching(
  /^[ \t]*(?:\w*(?:[iI]mplementation|[aA]pi|Only|[cC]ompile|Processor)|classpath|kapt)[ (]+(?:platform\()?["']?([\w.-]+:[\w.-]+|libs\.[\w.]+):?([^"'\s)]*)/gm,
);
/** First rewrites `group: "org.lamp", name: "bulb", version: "1.0"` to the short form. */
const gradle: Reader = (text) =>
  gradleShort(
    text.replace(
      /\bgroup *[:=] *["'](.+?)["'], *name *[:=] *["'](.+?)["'](?:, *version *[:=] *["']?([^"'\s,)]+))?/g,
      "$1:$2:$3 ",
    ),
  );

const MANIFESTS: [RegExp, Reader][] = [
  [/(?:^|\/)package\.json$/, npm],
  [
    /(?:^|\/)(?:[\w-]*requirements[\w.-]*|constraints|requirements\/[^/]+)\.(?:txt|in)$/,
    (text) => text.split("\n").flatMap((line) => requirement(line)),
  ],
  [
    /(?:^|\/)(?:pyproject\.toml|Pipfile|Cargo\.toml|libs\.versions\.toml)$/,
    (text) => tomlDependencies(parseToml(text)),
  ],
  [
    /(?:^|\/)setup\.py$/,
    (text) =>
      [...text.matchAll(/_requires?\s*=\s*(\[[^]*?\]\s*[,)\n]|\{[^]*?\})/g)].flatMap(([, list = ""]) =>
        [...list.matchAll(/(["'])(.+?)\1(?!\s*:)/g)].flatMap(([, , line = ""]) => requirement(line)),
      ),
  ],
  [
    /(?:^|\/)setup\.cfg$/,
    (text) =>
      (/^install_requires\s*=(.*(?:\n[ \t]+.*)*)/m.exec(text)?.[1] ?? "")
        .split("\n")
        .flatMap((line) => requirement(line)),
  ],
  [/(?:^|\/)go\.mod$/, matching(/^(?:require|replace|[ \t])[ \t]*([\w.-]+\.\w+\S*) +((?:v\d|=>).*)/gm, /\/\/.*/g)],
  [
    /(?:^|\/)Gemfile$|\.gemspec$/,
    matching(/(?:^[ \t]*gem|\.add_\w*dependency)[ (]+["']([^"']+)["']([^)\n]*)/gm, /#.*/g),
  ],
  [/(?:^|\/)pom\.xml$/, pom],
  [/\.gradle(?:\.kts)?$/, gradle],
  [/\.(?:cs|fs|vb)proj$|(?:^|\/)(?:Directory\.(?:Packages|Build)\.props|packages\.config)$/, msbuild],
];

const LOCK_FILES: [RegExp, Reader][] = [
  [
    /(?:^|\/)(?:package-lock|npm-shrinkwrap)\.json$/,
    (text) => {
      const { packages, dependencies } = table(parseJson(text));
      return lockedVersions(
        packages
          ? Object.fromEntries(Object.entries(table(packages)).filter(([path]) => path.includes("node_modules/")))
          : dependencies,
      );
    },
  ],
  [/(?:^|\/)yarn\.lock$/, matching(/^"?(@?[^@\s"]+)@.*:\r?\n\s+version:? +(\S+)/gm)],
  [/(?:^|\/)pnpm-lock\.yaml$/, matching(/^ {2}['"]?\/?(@?[^@\s'"]+)[@/](\d[^:('"_\s]*)/gm)],
  [/(?:^|\/)bun\.lock$/, matching(/: \["(@?[^@"]+)@([^"]+)"/g)],
  // The project's own packages are listed too, with no source or a local one.
  [
    /(?:^|\/)(?:Cargo|uv)\.lock$/,
    matching(/^name = "(.+)"\r?\nversion = (.+)\r?\nsource = (?!\{ (?:editable|virtual))/gm),
  ],
  [/(?:^|\/)(?:poetry|pdm)\.lock$/, matching(/^name = "(.+)"\r?\nversion = (.+)/gm)],
  [
    /(?:^|\/)Pipfile\.lock$/,
    (text) => ["default", "develop"].flatMap((group) => lockedVersions(table(parseJson(text))[group])),
  ],
  [/(?:^|\/)go\.sum$/, matching(/^(\S+) (v[^\s/]+)/gm)],
  [/(?:^|\/)Gemfile\.lock$/, matching(/^ {4}(\S+) \((.+)\)/gm, /^PATH\r?\n(?: .*\r?\n)*/gm)],
  [/(?:^|\/)gradle\.lockfile$/, matching(/^([\w.-]+:[\w.-]+):([^=]+)=/gm)],
  [
    /(?:^|\/)packages\.lock\.json$/,
    (text) => Object.values(table(table(parseJson(text)).dependencies)).flatMap(lockedVersions),
  ],
];

export const isPackageFile = (file: string): boolean =>
  [...MANIFESTS, ...LOCK_FILES].some(([pattern]) => pattern.test(file));

function byName(dependencies: Dependency[]): Map<string, { versions: string; groups: string }> {
  const all = groupBy(dependencies, ([name]) => name);
  const distinct = (list: Dependency[], column: 1 | 2): string =>
    [...new Set(list.map((dependency) => dependency[column] ?? ""))].sort().join(", ");
  return new Map([...all].map(([name, list]) => [name, { versions: distinct(list, 1), groups: distinct(list, 2) }]));
}

function differences(before: Dependency[], after: Dependency[]): { name: string; what: string }[] {
  const old = byName(before);
  const now = byName(after);
  const version = (text: string): string => clip(text, 60) || "any version";
  return [...new Set([...old.keys(), ...now.keys()])].flatMap((name) => {
    const was = old.get(name);
    const is = now.get(name);
    if (!is) return { name, what: "was removed" };
    if (!was) return { name, what: `was added (${version(is.versions)})` };
    if (was.versions !== is.versions && version(was.versions) === version(is.versions))
      return { name, what: `changed to …${is.versions.slice(-40)}` };
    if (was.versions !== is.versions)
      return { name, what: `changed from ${version(was.versions)} to ${version(is.versions)}` };
    return was.groups === is.groups ? [] : { name, what: `moved from ${was.groups} to ${is.groups}` };
  });
}

/** Gives the line that first has a name, in quotes if there is one. */
function nameFinder(text: string, names: string[]): (name: string) => number {
  const spelling = (name: string): string => name.toLowerCase().replace(/[_.]/g, "-");
  const wanted = new Set(names.map(spelling));
  const quoted = new Map<string, number>();
  const plain = new Map<string, number>();
  for (const { index, 0: word } of names.length > 0 ? text.matchAll(/@?\w[\w./-]*(?::[a-z][\w.-]*)?/gi) : []) {
    const name = spelling(word.replace(/^node_modules\//, ""));
    const offsets = text[index - 1] === '"' && text[index + word.length] === '"' ? quoted : plain;
    if (wanted.has(name) && !offsets.has(name)) offsets.set(name, index);
  }
  const lineAt = lineFinder(text);
  return (name) => lineAt(quoted.get(spelling(name)) ?? plain.get(spelling(name)) ?? 0);
}

/** One finding for each dependency of a manifest, and one for a whole lock file. */
export function dependencyChanges({ file, before, after, id }: FileChange): Found[] {
  const lock = LOCK_FILES.find(([pattern]) => pattern.test(file));
  const read = (lock ?? MANIFESTS.find(([pattern]) => pattern.test(file)))?.[1];
  if (!read) return [];
  let changed;
  try {
    changed = differences(read(before), read(after));
  } catch {
    return [found("dependency", file, 1, "The manifest does not parse, so its dependencies cannot be compared.", id)];
  }
  const lineOf = nameFinder(
    after,
    changed.slice(0, lock ? 1 : undefined).map(({ name }) => name),
  );
  if (!lock)
    return changed.map(({ name, what }) => ({
      ...found("dependency", file, lineOf(name), `The dependency ${name} ${what}.`, `${name} ${what}`),
      inList: { title: "Dependencies", name: `${name} ${what}` },
    }));
  const message = `${count(changed.length, "locked dependency", "locked dependencies")} changed: ${listed(changed.map(({ name }) => name))}.`;
  const inList = { title: "Locked", name: `${count(changed.length, "change")} in ${file}` };
  return changed[0]
    ? [{ ...found("dependency", file, lineOf(changed[0].name), message, JSON.stringify(changed)), inList }]
    : [];
}
