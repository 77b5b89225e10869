// What a folder holds, in rows, with an arc for each pair of which one imports the other.
import { childOf, data, grouped, sourcesIn } from "./data.js";
import { addressOf, counted, quiet, svg } from "./elements.js";
import { layered } from "./layers.js";

const MAX_ROWS = 40;
const MAX_LABEL = 26;
const [WIDTH, ROW, LEFT, RIGHT] = [660, 27, 215, 415];

/** @type {(folder: string) => Node[]} */
export function drawMap(folder) {
  const children = grouped(sourcesIn(folder), (file) => childOf(folder, file.path));
  const imports = data.imports.flatMap(([from, to, isLazy]) => {
    const ends = [data.files[from], data.files[to]];
    const counts = !isLazy && ends.every((file) => file.role === "src" && file.path.startsWith(folder));
    const [user, used] = ends.map((file) => childOf(folder, file.path));
    return counts && user !== used ? [[user, used]] : [];
  });
  const mentions = grouped(imports.flat(), String);
  /** @type {(name: string) => number} */
  const degree = (name) => mentions.get(name)?.length ?? 0;
  const names = [...children.keys()].sort((a, b) => degree(b) - degree(a)).slice(0, MAX_ROWS);
  const weights = names.map(() => names.map(() => 0));
  for (const [user, used] of imports.map((ends) => ends.map((name) => names.indexOf(name)))) {
    if (user >= 0 && used >= 0) weights[user][used] += 1;
  }

  const { order, isCyclic } = layered(weights);
  /** @type {(node: number) => number} */
  const middle = (node) => (order.indexOf(node) + 0.5) * ROW;
  const height = Math.max(names.length * ROW, 1);
  const arcs = order.flatMap((from) => order.filter((to) => weights[from][to]).map((to) => {
    const title = `${names[from]} → ${names[to]}: ${counted(weights[from][to], "import")}`;
    return { from, to, element: arc(middle(from), middle(to), height, weights[from][to], title) };
  }));
  /** @type {(node?: number) => void} */
  const highlight = (node) => arcs.forEach((it) => it.element.classList.toggle("faded", node !== undefined && it.from !== node && it.to !== node));
  const rows = order.map((node) => {
    const name = names[node].slice(folder.length);
    const row = svg("a", { href: addressOf(names[node], folder), class: isCyclic[node] ? "cyclic" : "" },
      svg("title", {}, `${names[node]}: ${counted(children.get(names[node])?.length ?? 0, "file")}`),
      svg("rect", { x: LEFT, y: middle(node) - ROW / 2 + 2, width: RIGHT - LEFT, height: ROW - 4, rx: 5 }),
      svg("text", { x: (LEFT + RIGHT) / 2, y: middle(node) }, name.length > MAX_LABEL ? `${name.slice(0, MAX_LABEL - 1)}…` : name));
    ["mouseenter", "focus"].forEach((event) => row.addEventListener(event, () => highlight(node)));
    ["mouseleave", "blur"].forEach((event) => row.addEventListener(event, () => highlight()));
    return row;
  });
  const map = svg("svg", { viewBox: `0 0 ${WIDTH} ${height}` }, ...arcs.map((it) => it.element), ...rows);
  return children.size > names.length ? [map, quiet(`The ${MAX_ROWS} most connected of ${children.size}.`)] : [map];
}

/** @type {(from: number, to: number, height: number, imports: number, title: string) => Element} */
function arc(from, to, height, imports, title) {
  const [side, room] = to < from ? [LEFT, -LEFT] : [RIGHT, WIDTH - RIGHT];
  const bend = side + room * (0.1 + (1.2 * Math.abs(to - from)) / Math.max(height, 12 * ROW));
  const d = `M${side} ${from} C${bend} ${from} ${bend} ${to} ${side} ${to}`;
  return svg("path", { d, class: to < from ? "back" : "", "stroke-width": 1 + Math.log2(imports) / 2 }, svg("title", {}, title));
}
