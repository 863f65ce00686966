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

/** An agent may speak of a 429 in its work. Its own error starts the line. */
const STARTS_AS_ERROR =
  /^\W*(?:(?:API |[\w.]*)error\b|you(?:'ve| have) (?:hit|reached|exceeded|exhausted)|(?:Claude (?:AI )?)?(?:usage|rate) limit (?:reached|exceeded)|(?:HTTP )?429\b|RESOURCE_EXHAUSTED)/i;

/** A test's failure, a stack frame, or a sentence about the work. */
const ABOUT_THE_WORK = /^\W*(?:fail|not ok|assert|at |I\b)|\b(?:expected|tests?|limiter|implement\w*)\b/i;

/** "resets 5pm (Europe/Vilnius)", "resets Jan 2, 5:30pm" or "try again at 17:30". */
const CLOCK =
  /(?:resets?|try again)(?: (?:at|on))? (?:(?<day>[a-z]{3} \d\d?)(?:,| at) )?(?<hour>\d\d?)(?=:\d\d| ?[ap]m)(?::(?<minute>\d\d))? ?(?<half>[ap]m)?(?: \((?<zone>[\w/+-]+)\))?/i;

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;

/** The time until a clock next reads so, in the zone that is named, or else in this machine's. */
function waitForClock(text: string, nowMs: number): number | null {
  const { day, hour, minute = "0", half, zone: timeZone } = CLOCK.exec(text)?.groups ?? {};
  if (hour === undefined) return null;
  try {
    const clock = new Intl.DateTimeFormat("en", { timeZone, hour: "numeric", minute: "numeric", hourCycle: "h23" });
    const date = new Intl.DateTimeFormat("en", { timeZone, month: "short", day: "numeric" });
    const [nowHour = 0, nowMinute = 0] = clock.format(nowMs).split(":").map(Number);
    const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hour);
    const wait = (((hours - nowHour) * 60 + Number(minute) - nowMinute) * MINUTE_MS + DAY_MS) % DAY_MS;
    const waits = Array.from({ length: 32 }, (_, days) => wait + days * DAY_MS);
    return day ? (waits.find((each) => date.format(nowMs + each).toLowerCase() === day.toLowerCase()) ?? null) : wait;
  } catch {
    // The zone is not one that this machine knows.
    return null;
  }
}

/** Whether an agent ended on a rate limit, with the wait that it asks for. */
export function rateLimitIn(
  { errors, output }: { errors: string[]; output: string[] },
  nowMs = Date.now(),
): { retryAfterMs: number | null } | undefined {
  const text = [...errors, ...output].join("\n");
  const lines = [
    ...errors.flatMap((error) => error.split("\n")),
    ...output.filter((line) => STARTS_AS_ERROR.test(line)),
  ];
  if (NO_MONEY.test(text) || !lines.some((line) => REFUSAL.test(line) && !ABOUT_THE_WORK.test(line))) return undefined;
  const [, amount, unit = "s"] = WAIT.exec(text) ?? [];
  return {
    retryAfterMs: amount
      ? Math.round(Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 1000))
      : waitForClock(text, nowMs),
  };
}
