import { clip, count, listed } from "../../task/text";
import { found, lineAt, type FileChange, type Found } from "./change";
import { LOCK_FILES, MANIFESTS, type Dependency } from "./package-files";

export const isPackageFile = (file: string): boolean =>
  [...MANIFESTS, ...LOCK_FILES].some(([pattern]) => pattern.test(file));

function byName(dependencies: Dependency[]): Map<string, { versions: string; groups: string }> {
  const all = new Map<string, Dependency[]>();
  for (const dependency of dependencies) all.set(dependency[0], [...(all.get(dependency[0]) ?? []), dependency]);
  const distinct = (list: Dependency[], column: 1 | 2): string =>
    [...new Set(list.map((dependency) => dependency[column] ?? ""))].sort().join(", ");
  return new Map([...all].map(([name, list]) => [name, { versions: distinct(list, 1), groups: distinct(list, 2) }]));
}

function differences(before: Dependency[], after: Dependency[]): { name: string; what: string }[] {
  const [old, now] = [byName(before), byName(after)];
  const version = (text: string): string => clip(text, 60) || "any version";
  return [...new Set([...old.keys(), ...now.keys()])].flatMap((name) => {
    const [was, is] = [old.get(name), now.get(name)];
    if (!was || !is) return { name, what: is ? `was added (${version(is.versions)})` : "was removed" };
    if (was.versions !== is.versions)
      return { name, what: `changed from ${version(was.versions)} to ${version(is.versions)}` };
    return was.groups === is.groups ? [] : { name, what: `moved from ${was.groups} to ${is.groups}` };
  });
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
  const lineOf = (name: string): number => {
    const quoted = after.indexOf(`"${name}"`);
    return lineAt(after, quoted >= 0 ? quoted : after.toLowerCase().indexOf(name.toLowerCase()));
  };
  if (!lock)
    return changed.map(({ name, what }) =>
      found("dependency", file, lineOf(name), `The dependency ${name} ${what}.`, `${name} ${what}`),
    );
  const message = `${count(changed.length, "locked dependency", "locked dependencies")} changed: ${listed(changed.map(({ name }) => name))}.`;
  return changed[0] ? [found("dependency", file, lineOf(changed[0].name), message, JSON.stringify(changed))] : [];
}
