// What `shell.ts` needs to know to read PowerShell and cmd with a parser for sh.

/** Spells paths, variables and continued lines as sh does. A command with none of those is left as it is. */
export function asPosix(script: string): string {
  const joined = script.replace(/ `\r?\n/g, " ").replace(/\$\{?env:(\w+)\}?/gi, "${$1}");
  return /\\[\w.*]/.test(joined) ? joined.replace(/\\(?!\n)/g, "/") : joined;
}

/** `@" … "@` may hold any quote. */
export const withoutHereStrings = (script: string): string => script.replace(/@(['"])\r?\n[^]*?\n\1@/g, "text");

const PATH = /^-(?:path|literalpath|lp|pspath|filepath)$/i;
const DESTINATION = /^-(?:dest\w*|newname|name)$/i;
const TAKES_OTHER_VALUE =
  /^-(?:value|encoding|inputobject|itemtype|type|filter|include|exclude|erroraction|ea|width|variable)$/i;

interface Arguments {
  paths: string[];
  destinations: string[];
  unnamed: string[];
}

function argumentsOf(words: string[]): Arguments {
  const found: Arguments = { paths: [], destinations: [], unnamed: [] };
  // `-Path:a` is `-Path a`, and `a, b` is one argument.
  const parts = words
    .join("\0")
    .replace(/(?<=(?:^|\0)-\w+):(?!\$(?:true|false))/gi, "\0")
    .replace(/\0?,\0?/g, ",")
    .split("\0");
  for (const [index, word] of parts.entries()) {
    const before = parts[index - 1] ?? "";
    // `/s` and `/q` are cmd's switches.
    if (/^(?:-|\/[a-z]$|$)/i.test(word) || TAKES_OTHER_VALUE.test(before)) continue;
    if (PATH.test(before)) found.paths.push(word);
    else if (DESTINATION.test(before)) found.destinations.push(word);
    else found.unnamed.push(word);
  }
  return found;
}

const first = (named: string[], unnamed: string[]): string[] => (named.length > 0 ? named : unnamed.slice(0, 1));

/** For each cmdlet that writes, with its aliases, which of its arguments it writes. */
const WRITERS: [RegExp, (found: Arguments) => string[]][] = [
  [
    /^(?:Remove-Item|ri|del|erase|rd|Move-Item|mi|move|Rename-Item|rni|ren)$/i,
    ({ paths, destinations, unnamed }) => [...paths, ...destinations, ...unnamed],
  ],
  [
    /^(?:(?:Set|Add|Clear)-Content|sc|ac|clc|Out-File|Tee-Object|New-Item|ni)$/i,
    ({ paths, destinations, unnamed }) => (destinations.length > 0 ? destinations : first(paths, unnamed)),
  ],
  [
    /^(?:Copy-Item|cpi|copy)$/i,
    ({ paths, destinations, unnamed }) => first(destinations, paths.length > 0 ? unnamed : unnamed.slice(1)),
  ],
];

/** The files that a cmdlet writes or removes. Undefined if it is not one that does. */
export const cmdletWrites = (name: string, words: string[]): string[] | undefined =>
  WRITERS.find(([pattern]) => pattern.test(name))?.[1](argumentsOf(words)).flatMap((list) => list.split(","));

const DOT_NET_WRITE =
  /(?:^|[;\n])\s*\[(?:System\.)?IO\.(?:File|Directory)\]::(?:Write|Append|Delete|Move)\w*\(\s*(['"])(?:\$PWD\/)?(.+?)\1/gi;

export const dotNetWrites = (script: string): string[] =>
  [...script.matchAll(DOT_NET_WRITE)].flatMap((match) => match[2] ?? []);

/** The script in `powershell -Command …`, `cmd /c …` or `Invoke-Expression …`. */
export function scriptGivenTo(name: string, words: string[]): string | undefined {
  if (/^(?:iex|Invoke-Expression)$/i.test(name)) return words.join(" ");
  if (!/^(?:powershell|pwsh|cmd)$/i.test(name)) return undefined;
  return words.slice(words.findIndex((word) => /^(?:-c|-command|\/c)$/i.test(word)) + 1).join(" ");
}
