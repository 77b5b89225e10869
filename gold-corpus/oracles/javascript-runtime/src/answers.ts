import type { Tables } from "./tables.cjs";

/** Turns the probe's log into the rows of `answers.tsv`. */
export function answers(tables: Tables, tests: string[], log: string): string {
  const events = [...new Set(log.split("\n"))].map((line) => {
    const [kind, first, second] = line.split(" ");
    return { kind, first: Number(first), second: Number(second) };
  });
  const started = new Set(events.filter(({ kind }) => kind === "tests").map(({ first }) => first));
  const unstarted = tests.filter((_, number) => !started.has(number));
  if (unstarted.length > 0) throw new Error(`these test files did not start: ${unstarted}`);

  const rows = new Map<string, Row[]>();
  const add = (path: string, row: Row): void => {
    if (rows.get(path)?.push(row) === undefined) rows.set(path, [row]);
  };
  const ran = new Set(events.filter(({ kind }) => kind === "case").map(({ first }) => first));
  const cases = [...tables.cases.entries()].filter(([id]) => ran.has(id));
  const caseNumbers = new Map(cases.map(([id], number) => [id, number]));
  const entries = new Map<number, number[]>();
  const caseEntries = tables.functions.map((): number[] => []);
  for (const { kind, first, second } of events) {
    if (kind === "entry") entries.set(first, [...(entries.get(first) ?? []), second]);
    const number = caseNumbers.get(second);
    if (kind === "during" && number !== undefined) caseEntries[first]?.push(number);
    const [site, target] = [tables.sites[first], tables.functions[second]];
    if (kind === "call" && site && target) {
      const { path, line, column, name } = site;
      const fields = ["call", line, column, name, `${target.path}:${target.line}`, "named"];
      add(path, { order: [1, line, column], text: fields.join("\t") });
    }
  }
  for (const [id, { path, line, name }] of tables.functions.entries()) {
    const files = entries.get(id)?.filter((file) => file >= 0);
    if (files === undefined) continue;
    add(path, {
      order: [0, line, 0],
      text: ["function", line, name, ranges(files), ranges(caseEntries[id] ?? [])].join("\t"),
    });
  }

  const sections = [...rows.keys()].sort().flatMap((path) => {
    const sorted = (rows.get(path) ?? []).sort(compare).map(({ text }) => text);
    return [`file\t${path}`, ...new Set(sorted)];
  });
  const header = `# oracle: node ${process.versions.node.split(".")[0]}`;
  const fileRows = tests.map((path) => `tests\t${path}`);
  const caseRows = cases.map(([, { file, title, line }]) => ["test", file, title, line].join("\t"));
  return `${[header, ...fileRows, ...caseRows, ...sections].join("\n")}\n`;
}

interface Row {
  order: [number, number, number];
  text: string;
}

function compare({ order: a, text: first }: Row, { order: b, text: second }: Row): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || (first < second ? -1 : 1);
}

/** `0-3,7`, or `-` for no number. */
function ranges(numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of numbers.toSorted((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([from, to]) => (from === to ? from : `${from}-${to}`)).join(",") || "-";
}
