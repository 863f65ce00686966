import { parseLoosely, type Command, type Script } from "../../check/shell/parse";

/** Commands that prepare or report, and judge nothing. */
export const PLUMBING =
  /^(?:true|:|echo|printf|cd|export|set|exit|return|mkdir|rm|cp|mv|cat|touch|chmod|sleep|trap|local|shift|tee|tail|head|sort|pwd|ls|\w+=[^]*|)$/;

function wordsOf({ kind, variable, assignments, words }: Command): string[] {
  const own = [...assignments, ...words].map(({ text }) => text.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  if (variable !== undefined) return ["for", variable, "in", ...own];
  return kind === "simple" ? own : [];
}

function commandsIn(script: Script, inHereDocument: boolean): string[][] {
  const commands = script.flatMap(({ pipelines }) => pipelines).flatMap(({ commands }) => commands);
  return commands.flatMap((command) => {
    const blocks = command.bodies.flatMap((body, index) => [command.conditions[index] ?? [], body]);
    // What is fed to `bash` or `ssh` is a script too.
    const fed = inHereDocument || PLUMBING.test(command.name) ? [] : command.redirects;
    return [
      wordsOf(command),
      ...blocks.flatMap((block) => commandsIn(block, inHereDocument)),
      ...fed.flatMap(({ hereDocument }) => (hereDocument ? commandsIn(parseLoosely(hereDocument), true) : [])),
    ];
  });
}

/** The words of each command of a shell script, without quotes and redirections, in the order of its text. */
export const commandsOfScript = (text: string): string[][] =>
  commandsIn(parseLoosely(text), false).filter((words) => words.length > 0);
