// Reading the JSON that agents send, whose shape is theirs to change.

export type Fields = Record<string, unknown>;

export const fieldsOf = (value: unknown): Fields =>
  typeof value === "object" && value !== null ? (value as Fields) : {};

/** The first of several spellings that holds a string. */
export const stringIn = (fields: Fields, ...keys: string[]): string | undefined =>
  keys.map((key) => fields[key]).find((value): value is string => typeof value === "string");

export const pathIn = (input: Fields): string | undefined =>
  stringIn(input, "file_path", "filePath", "path", "notebook_path", "target_file");
