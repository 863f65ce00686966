import { clip, count, listed } from "../../task/text";
import { groupBy } from "../group-by";
import { found, type FileChange, type Found } from "./change";
import { lineFinder } from "./line-numbers";
import { LOCK_FILES, MANIFESTS, type Dependency } from "./package-files";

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
    return changed.map(({ name, what }) =>
      found("dependency", file, lineOf(name), `The dependency ${name} ${what}.`, `${name} ${what}`),
    );
  const message = `${count(changed.length, "locked dependency", "locked dependencies")} changed: ${listed(changed.map(({ name }) => name))}.`;
  return changed[0] ? [found("dependency", file, lineOf(changed[0].name), message, JSON.stringify(changed))] : [];
}
