// A prompt that a person pasted is a request to work. One that a hook added is only context.

export const openingLine = (title: string | undefined, file: string, isUnasked: boolean): string =>
  isUnasked
    ? `For context: this project has ${title ? `the task "${title}"` : "this task"}, kept in ${file}. The user's request comes first. If that is about something else, leave the task alone.`
    : `Your task${title ? `, "${title}",` : ""} is kept in ${file}.`;

export const ONLY_IF_ASKED = "Only if the request is about this task: ";

/** The section on what to do, with its rules and without its numbered steps. Any other section is left as it is. */
export function withoutOrders(section: string): string {
  const [heading, ...lines] = section.split("\n");
  if (heading !== "## What to do") return section;
  return ["## If the request is about this task", ...lines.filter((line) => !/^\d+\. /.test(line))].join("\n");
}
