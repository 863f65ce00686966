/** A failure whose message is written for the user. The kind picks the exit code. */
export class TaskError extends Error {
  override readonly name = "TaskError";

  /** The extension and the core are two bundles, each with its own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): value is TaskError {
    return value instanceof Error && value.name === "TaskError";
  }

  constructor(
    message: string,
    readonly kind: "invalid" | "work_open" | "needs_person" = "invalid",
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** An edit that was not made: why, and what to do. */
export const refusal = (cause: string, advice: string): TaskError =>
  new TaskError(`${cause} Nothing was written. ${advice}`);
