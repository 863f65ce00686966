export interface TestFailure {
  name: string;
  message: string | null;
  /** From the check's folder. */
  file: string | null;
  line: number | null;
  /** As in `TestResult`. */
  isAssertion?: boolean;
}
