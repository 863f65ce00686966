// Builds a long pattern from short ones. The flags of the parts are ignored.

/** Source text that matches any one of the parts. */
export const anyOf = (...parts: RegExp[]): string => `(?:${parts.map(({ source }) => source).join("|")})`;
