// Small helpers for any text. The panel bundles this file, so it imports nothing.

export const count = (number: number, one: string, many = `${one}s`): string =>
  `${number} ${number === 1 ? one : many}`;

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")}…` : text;

export function listed(names: string[], most = 3): string {
  return names.length > most ? `${names.slice(0, most).join(", ")} and ${names.length - most} more` : names.join(", ");
}

/** A path or a file's name at the start keeps its letter case. */
export const sentence = (text: string): string =>
  /^\S*(?:\/|\.\w)/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
