import type { Project } from "./test-result";

const MISSING_COMMAND = [
  /command not found: (\S+)/,
  /^\S*(?:sh|make(?:\[\d+\])?|env): (?:(?:line )?\d+: )*['‘]?([^\s:'’]+)['’]?: (?:command )?not found/m,
  /^\S*(?:sh|make(?:\[\d+\])?|env): (?:(?:line )?\d+: )*['‘]?([^\s:'’]+)['’]?: No such file or directory/m,
  /^'([^'\n]+)' is not recognized as an internal or external command/m,
];

/** The group holds the name of what is missing. */
const MISSING_PACKAGE = [
  /Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)(?:\/[^'\n]*)?'/,
  /Failed to resolve import "((?:@[\w.-]+\/)?\w[\w.-]*)/,
  /(?:^(?:E +)?ModuleNotFoundError|python[\d.]*(?:\.exe)?): No module named '?(\w+)/m,
  /(?:no required module provides package|missing go\.sum entry for module providing package) ([^\s;]+)/,
  /no matching package named `([^`\n]+)`/,
  /error: failed to (?:get|download) `([^`\n]+)`/,
  /Could not find gem '([^'\s]+)/,
  /cannot load such file -- (\w[\w-]*)/,
  /Could not resolve dependencies for project .*?artifacts? (?:could not be resolved: )?([\w.:-]+)/,
  /error NU1101: Unable to find package (\S+?)\.?\s/,
  /npx canceled due to missing packages.*?\["([^"\n]+)"/,
];

const MISSING_SCRIPT = [/^npm (?:error|ERR!) Missing script: "(.+)"/m, /^error: no such (?:sub)?command: `(.+)`/m];
const MISSING_BROWSER = /browserType\.launch\w*: (?:Executable doesn't exist|\w+ distribution '[\w-]+' is not found)/i;

const firstGroups = (patterns: RegExp[], text: string): string[] =>
  patterns.flatMap((pattern) => pattern.exec(text)?.[1] ?? []);

/** The program that a shell or make says it could not find. */
export const missingCommandIn = (text: string): string | undefined => firstGroups(MISSING_COMMAND, text)[0];

/** A script of the project is part of the work. A program is part of the machine. */
export function isOwnScript(program: string): boolean {
  if (/^(?:[\\/~]|[a-z]:)|node_modules|venv|vendor/i.test(program)) return false;
  return /[\\/]|\.(?:sh|bash|py|[cm]?js|rb|pl|ps1)$/.test(program);
}

/** What a pytest test printed is its own business. */
function withoutCaptured(lines: string[]): string {
  let isCaptured = false;
  const kept = lines.filter((line) => {
    if (/^-+ Captured /.test(line)) isCaptured = true;
    else if (/^[_=]{3}/.test(line)) isCaptured = false;
    return !isCaptured;
  });
  return kept.join("\n");
}

/** A failing assertion may quote any error. */
const QUOTES = /\b(?:Assertion\w*|assert|[eE]xpect\w*|actual|Received)\b|^[\s#]*(?:[+-] |["'`])/;

/** Codex's sandbox refuses sockets, local ones too. */
const SANDBOX_REFUSAL =
  /\b(?:listen|connect) EPERM\b|(?:\b(?:listen|dial) (?:tcp|udp).*|SocketException: )[oO]peration not permitted|\b(?:socket|bind|connect)\b.*\n(?:.*\n){0,2}.*PermissionError: \[Errno 1\] Operation not permitted$/m;

/**
 * What a failed run lacked, other than a program: a package, a browser, a named script or the network. Where `testsRan`, a
 * package that no manifest names is more likely a word in one of them.
 */
export function missingPartIn(all: string[], project: Project, testsRan: boolean): string | undefined {
  const lines = all.filter((line) => !QUOTES.test(line));
  const text = lines.join("\n");
  const [script] = firstGroups(MISSING_SCRIPT, text);
  if (script) return `the command "${script}" is not defined`;
  if (MISSING_BROWSER.test(text)) return "Playwright's browser is not installed";
  if (SANDBOX_REFUSAL.test(text))
    return "a sandbox refused it the network, local ports too. That is no fault of the code, and the check has to run outside the sandbox";
  const isMissing = (module: string): boolean =>
    !project.owns(module) && (!testsRan || Boolean(project.declares?.(module)));
  const name = firstGroups(MISSING_PACKAGE, withoutCaptured(lines)).find(isMissing);
  return name && `the package "${name}" is not installed`;
}
