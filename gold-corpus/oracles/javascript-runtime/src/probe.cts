// Loaded into every process of the suite. It defines `__kg`, which the instrumented code calls.
import fs = require("node:fs");
import path = require("node:path");
import url = require("node:url");

import type { Tables } from "./tables.cjs";

const NONE = -1;
const NO_ARGUMENTS: readonly never[] = [];
const folder = process.env.KG_RECORDING ?? "";
const tables: Tables = JSON.parse(fs.readFileSync(path.join(folder, "tables.json"), "utf8"));
const log = fs.openSync(path.join(folder, "log"), "a");
// Tests may replace these.
const { writeSync } = fs;
const later = queueMicrotask;

const fixedTest = process.env.KG_TEST_FILE;
let test = fixedTest === undefined ? NONE : Number(fixedTest);
let modulesLoading = 0;
const entries = new Set<number>();
let testCase = NONE;
/** What hooks have entered for the test that is about to start. */
let enteredInSetup: Set<number> | undefined;
const caseEntries = new Set<number>();
const calls = new Set<number>();

const probe = {
  /** The site that ran last. */
  site: NONE,

  /** Is spread after a call's arguments, so it runs once those have made their own calls. */
  call(site: number): readonly never[] {
    probe.site = site;
    return NO_ARGUMENTS;
  },

  /** Notes a site once `value` has been computed. */
  at<T>(site: number, value: T): T {
    probe.site = site;
    return value;
  },

  enter(id: number): void {
    const { site } = probe;
    probe.site = NONE;
    const entered = tables.functions[id];
    if (entered === undefined) return;
    const during = modulesLoading > 0 ? NONE : test;
    once(entries, (during + 1) * tables.functions.length + id, () => `entry ${id} ${during}`);
    if (during !== NONE && enteredInSetup) enteredInSetup.add(id);
    else if (during !== NONE && testCase !== NONE) enterDuringCase(id);
    const from = tables.sites[site];
    if (from === undefined || !entered.spellings.includes(from.name)) return;
    const pair = site * tables.functions.length + id;
    if (!calls.has(pair) && callersFile() === path.join(tables.root, from.path)) {
      once(calls, pair, () => `call ${site} ${id}`);
    }
  },

  startTests(file: number): void {
    if (fixedTest === undefined) test = file;
    [testCase, enteredInSetup] = [NONE, undefined];
    writeSync(log, `tests ${file} 0\n`);
  },

  startSetup(): void {
    enteredInSetup ??= new Set();
  },

  /** A test lasts until the next one, or its setup, starts. */
  startCase(id: number): void {
    testCase = id;
    writeSync(log, `case ${id} 0\n`);
    for (const entered of enteredInSetup ?? []) enterDuringCase(entered);
    enteredInSetup = undefined;
  },

  startModule(): void {
    modulesLoading += 1;
    // A module that throws never reaches `endModule`.
    later(() => {
      modulesLoading = 0;
    });
  },

  endModule(): void {
    modulesLoading = Math.max(0, modulesLoading - 1);
  },
};
Object.defineProperty(globalThis, "__kg", { value: probe });

function enterDuringCase(id: number): void {
  once(caseEntries, testCase * tables.functions.length + id, () => `during ${id} ${testCase}`);
}

/** Writes at once, because a runner may kill its workers. */
function once(seen: Set<number>, key: number, line: () => string): void {
  if (seen.has(key)) return;
  seen.add(key);
  writeSync(log, `${line()}\n`);
}

/** Tells a direct call from one that a library made in between, as `events.emit` may. */
function callersFile(): string | undefined {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = 2;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Error.captureStackTrace(holder, probe.enter);
  const name = holder.stack?.[1]?.getFileName() ?? undefined;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return name?.startsWith("file:") ? url.fileURLToPath(name) : name;
}
