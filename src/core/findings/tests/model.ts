// What a test file holds, as `readTests` gives it.
import type { Span } from "../../common/spans";
import type { Budget } from "../budget";
import type { SourceText } from "../source-text";
import type { Brackets } from "./brackets";
import type { Marker } from "./test-markers";

export interface Assertion {
  at: number;
  /** Normalised, so that reformatting changes nothing. */
  text: string;
  /** The values that it compares. */
  operands: string[];
  /** False for a line such as `want := 3` or a table's row, which only holds an expected value. */
  counts: boolean;
  isRow?: boolean;
  /** The innermost helper around it. */
  helper?: Helper;
}

/** A test, a suite, or (with no name) what a file holds outside its tests. */
export interface Test {
  source: SourceText;
  name: string;
  suite: boolean;
  start: number;
  end: number;
  assertions: Assertion[];
  markers: Marker[];
}

/** A function in a test file that is not a test, or a block behind `if (false)`, which nothing can call. */
export interface Helper extends Span {
  name: string;
  nameAt: number;
  /** A runner or another object may call it without naming it. */
  isHook: boolean;
  loops: boolean;
  assertions: Assertion[];
}

export interface TestFile {
  source: SourceText;
  /** The first stands for the file itself. */
  tests: Test[];
  helpers: Helper[];
}

/** A source file with its brackets matched, and a limit on the work of reading it. */
export interface BracketedSource extends SourceText {
  brackets: Brackets;
  budget: Budget;
}
