/** The wording of an error. The bare words would also match an agent's report of its work on a rate limiter. */
const REFUSAL = new RegExp(
  [
    /rate[ _-]?limit(?:ed\b|[ _]?(?:error|exceeded|reached|hit))/,
    /(?:hit|reached|exceed(?:ed|s)?|exhausted) (?:[\w'-]+ ){0,4}(?:limit|quota|capacity)/,
    /(?:usage|session|weekly|hour) limit/,
    /too many requests|resource_exhausted|quota[ _]exceeded|overloaded/,
    /(?:error|status|code|http)\W{0,4}(?:code\W{0,4})?[45]29\b|\(429\)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

const WAIT = /(?:retry[ -]after|retry in|try again in|resets? (?:in|after))[:\s]+(\d+(?:\.\d+)?) ?(ms|milli|[smh])?/i;

const UNIT_MS: Record<string, number> = { ms: 1, milli: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** No wait ends these. */
const NO_MONEY = /insufficient_quota|credit balance/i;

/** An agent that ends well may still speak of a 429 in its work. Its own error starts the line. */
const STARTS_AS_ERROR = /^\W*(?:(?:API |[\w.]*)error\b|you(?:'ve| have) (?:hit|reached|exceeded))/i;
const TEST_FAILURE = /^\W*(?:fail|not ok|assert)|\bexpected\b/i;

/** Whether an agent's last output is a rate limit, with the wait that it asks for. */
export function rateLimitIn(text: string, hasFailed = true): { retryAfterMs: number | null } | undefined {
  const mayBeRefusal = (line: string): boolean => !TEST_FAILURE.test(line) && (hasFailed || STARTS_AS_ERROR.test(line));
  if (NO_MONEY.test(text) || !text.split("\n").some((line) => mayBeRefusal(line) && REFUSAL.test(line)))
    return undefined;
  const [, amount, unit = "s"] = WAIT.exec(text) ?? [];
  return { retryAfterMs: amount ? Math.round(Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 1000)) : null };
}
