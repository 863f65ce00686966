// Approvals hold the commands as they are put together here. A change to these strings would void them.

const CODE_SPAN = /(?<!`)(`{1,10})(?!`)(.{1,8000}?)(?<!`)\1(?!`)/gs;

const unpad = (code: string): string => (/^ .*[^ ].* $/s.test(code) ? code.slice(1, -1) : code);

export const codeSpans = (text: string): string[] =>
  [...text.matchAll(CODE_SPAN)].map((match) => unpad(match[2] ?? ""));

/** The content of a text that is nothing but one code span. */
export function soleCodeSpan(text: string): string | undefined {
  const [first] = text.startsWith("`") ? text.matchAll(CODE_SPAN) : [];
  return first?.[0] === text ? unpad(first[2] ?? "") : undefined;
}

export function codeSpan(code: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longest + 1);
  const pad = longest > 0 ? " " : "";
  return `${fence}${pad}${code}${pad}${fence}`;
}

/** The command that a `check` or a record's verification item holds, unless it is a sentence about one. */
export function commandIn(text: string, quoted = false): string | undefined {
  const readsAsProse =
    /^[\p{L}\d ,()]+\.?$/u.test(text) &&
    /(?:^| )(?:the|is|are|should|must|by|passed|looks?)(?: |\.?$)|\(\p{L}+ \p{L}+\)/iu.test(text);
  const startsAsProse = /^\p{Lu}\p{Ll}* \p{L}+(?: |\.?$)/u.test(text) || /^(?:`|(?:run|see|use) `)/i.test(text);
  return soleCodeSpan(text) ?? (readsAsProse || (startsAsProse && !quoted) ? undefined : text);
}

/** Code spans that look like something to run rather than a path or a name. */
export const mentionedCommands = (text: string): string[] =>
  codeSpans(text)
    .filter((code) => /^[\w./-]+ \S/.test(code))
    .slice(0, 20);

/**
 * One command that passes only if each does. Without brackets, `a` and `b || c` would pass when `a` fails and `c`
 * passes.
 */
export function allOf(commands: string[]): string {
  const grouped = (command: string): string => {
    if (/[\n#]/.test(command)) return `(${command}\n)`;
    return /;|\|\|/.test(command) ? `(${command})` : command;
  };
  return commands.length > 1 ? commands.map(grouped).join(" && ") : commands.join("");
}

/**
 * A shell reports only the last line's exit code. This makes any line count: "a\nb" becomes `a && b`, or gets `set -e`.
 */
export function strictScript(script: string): string {
  const lines = script.split("\n");
  if (lines.length === 1 || /^\(?set -e/.test(script)) return script;
  const staysOpen = (line: string): boolean =>
    /["'([{]/.test(line.replace(/"[^"]*"|'[^']*'|\([^()]*\)|\[.*\]|\{.*\}/g, ""));
  const hasMultilineCommand = lines.some((line) => staysOpen(line) || /(?:&&|\|)\s*$/.test(line));
  return hasMultilineCommand ? `set -e\n${script}` : allOf(shellLines("sh", lines).map(({ command }) => command));
}

function withoutMargin(lines: string[]): string[] {
  const margin = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => line.slice(margin));
}

/** The commands in a fence, each with its first and last line. A fence in another language has none. */
export function shellLines(language: string, lines: string[]): { command: string; first: number; last: number }[] {
  if (!/^(?:sh|bash|zsh|shell|console|shell-session|powershell|pwsh|ps1|cmd|bat)$/i.test(language)) return [];
  // In a transcript, the lines without a prompt are output.
  const transcript = /console|session/i.test(language) || lines.some((line) => /^\s*\$ /.test(line));
  const commands: { command: string; first: number; last: number }[] = [];
  for (let first = 0; first < lines.length; first++) {
    let command = lines[first]?.trim() ?? "";
    let last = first;
    while (command.endsWith("\\") && last + 1 < lines.length) {
      command = `${command.slice(0, -1).trimEnd()} ${lines[++last]?.trim() ?? ""}`;
    }
    const runs = transcript ? command.startsWith("$ ") : command !== "" && !command.startsWith("#");
    if (runs) commands.push({ command: command.replace(/^\$ +/, ""), first, last });
    first = last;
  }
  // Lines that depend on each other are one script, not a command each.
  const has = (pattern: RegExp): boolean => commands.some(({ command }) => pattern.test(command));
  const whole = (command: string) => [{ command, first: 0, last: lines.length - 1 }];
  const hasBlockOrHereDocument = has(/(?:^|; *)(?:do|then)$|<</);
  if (hasBlockOrHereDocument && !transcript) {
    // Only to a here-document does the fence's own indentation matter. Other scripts keep the text that was approved.
    const script = has(/(?<!<)<<(?!<)/) ? withoutMargin(lines) : lines;
    return whole(["set -e", ...script].join("\n"));
  }
  const changesShellState = has(/^(?:cd|pushd|export|source|set|\.) [^&;]*$|^\w+=\S*$/);
  return changesShellState ? whole(allOf(commands.map(({ command }) => command))) : commands;
}

/** Splits "a, `b`, {c,d}" into names or globs. */
export function splitNames(text: string): string[] {
  const spans = codeSpans(text);
  return spans.length > 0
    ? spans
    : (text.match(/(?:\{[^{}]*\}|[^,，])+/g) ?? []).map((name) => name.trim()).filter(Boolean);
}
