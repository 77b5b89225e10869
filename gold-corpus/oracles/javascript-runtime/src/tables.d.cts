/** What the numbers in the instrumented code stand for. */
export interface Tables {
  root: string;
  sites: Site[];
  functions: NamedFunction[];
  cases: TestCase[];
}

/** One `it(…)` or `test(…)` in the source, however many times a loop declares it. */
export interface TestCase {
  /** The number of its test file. */
  file: number;
  line: number;
  title: string;
}

/** The last name of an expression that may enter a function. */
export interface Site {
  path: string;
  line: number;
  column: number;
  name: string;
}

export interface NamedFunction {
  path: string;
  line: number;
  name: string;
  /** The names by which a site names it: both `get` and `header` for `get = function header`. */
  spellings: string[];
}
