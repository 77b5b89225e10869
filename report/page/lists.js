// The parts of the page that are text.
import { data, grouped, sum } from "./data.js";
import { addressOf, counted, html, link, list, quiet } from "./elements.js";

const RUNGS = ["syntax", "scip", "lsp"];

/** @type {(symbol: import("./data.js").DeadSymbol) => number} */
const linesOf = (symbol) => symbol.end_line - symbol.start_line + 1;

/** @type {(folder: string) => Element} */
export function cyclesIn(folder) {
  const cycles = data.cycles.filter((cycle) => cycle.members.some((path) => path.startsWith(folder)));
  return list(cycles, ({ members, breaks }) => [html("details", {},
    html("summary", {}, `${counted(members.length, "file")}, with ${members[0]}`),
    html("h3", {}, "Imports whose removal breaks it"),
    list(breaks, ({ from, to, line }) => [link(from, folder, `${from}:${line}`), " → ", link(to, folder)]),
    html("h3", {}, "Files"),
    list(members, (path) => [link(path, folder)]))]);
}

/** @type {(folder: string) => Element} */
export function deadIn(folder) {
  const files = [...grouped(data.dead.filter((it) => it.file.startsWith(folder)), (it) => it.file)]
    .map(([path, symbols]) => ({ path, symbols, lines: sum(symbols.map(linesOf)) }))
    .sort((a, b) => b.lines - a.lines);
  return list(files, ({ path, symbols, lines }) => [
    link(path, folder), quiet(` ${counted(lines, "line")}: `), symbols.map((it) => it.name).join(", "),
  ]);
}

/** @type {() => Element} */
export function evidence() {
  const rows = data.languages.flatMap(({ language, files, resolved_share: share, edges_by_rung: edges }) => {
    if (share === null) return [];
    const resolved = [html("meter", { value: share }), `${Math.floor(share * 1000) / 10}%`];
    const counts = RUNGS.map((rung) => html("td", {}, edges[rung].toLocaleString("en")));
    return [html("tr", {}, html("td", {}, language), html("td", {}, String(files)), html("td", {}, ...resolved), ...counts)];
  });
  const titles = ["language", "files", "calls resolved", ...RUNGS].map((title) => html("th", {}, title));
  return html("table", {}, html("tr", {}, ...titles), ...rows);
}

/** @type {(typed: string, folder: string) => Element} */
export function matches(typed, folder) {
  const words = typed.toLowerCase().split(/\s+/);
  const files = data.files.map(({ path }) => ({ path, text: path }));
  const symbols = data.dead.map(({ file, name }) => ({ path: file, text: `${name} (dead, in ${file})` }));
  const found = [...files, ...symbols].filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));
  return list(found.sort((a, b) => a.text.length - b.text.length), ({ path, text }) => [link(path, folder, text)]);
}

/** @type {(at: number, folder: string) => Element[]} */
export function neighbours(at, folder) {
  const { path, language, role, lines, complexity, commits } = data.files[at];
  const cycle = new Set(data.cycles.find((it) => it.members.includes(path))?.members);
  /** @type {(title: string, near: 0 | 1, far: 0 | 1) => Element[]} */
  const section = (title, near, far) => {
    const edges = data.imports.filter((edge) => edge[near] === at);
    return [html("h3", {}, `${title} (${edges.length})`), list(edges, (edge) => {
      const other = data.files[edge[far]].path;
      const mark = html("span", { class: "alarm" }, cycle.has(other) ? " in its cycle" : "");
      return [link(other, folder), edge[2] ? quiet(" type-only or lazy") : mark];
    })];
  };
  const facts = [language, role, counted(lines, "line"), `complexity ${complexity}`, ...(commits ? [counted(commits, "commit")] : [])];
  return [
    html("a", { href: addressOf(folder, folder) }, "Close"),
    html("h2", {}, path),
    quiet(facts.join(" · ")),
    ...section("Imports", 0, 1),
    ...section("Imported by", 1, 0),
    html("h3", {}, "Dead code"),
    list(data.dead.filter((it) => it.file === path), (it) => [it.name, quiet(` ${it.kind}, line ${it.line}`)]),
  ];
}
