// Each file as a tile: its area is its lines, and its colour its heat.
import { childOf, data, grouped, sourcesIn, sum } from "./data.js";
import { addressOf, counted, html } from "./elements.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {import("./data.js").SourceFile} SourceFile */

/** In about the pixels that it is shown with. */
const WHOLE = { x: 0, y: 0, width: 650, height: 520 };
const TITLE = 15;
/** A smaller folder is one tile, as hot as its hottest file. */
const MIN_OPENED_AREA = 150;

export const hasHistory = data.files.some((file) => file.commits > 0);

/** @type {(file: SourceFile) => number} */
const heatOf = (file) => file.complexity * (hasHistory ? file.commits : 1);

/** @type {(files: SourceFile[]) => number} */
const hottestOf = (files) => files.reduce((most, file) => Math.max(most, heatOf(file)), 0);

/** @type {(open: string) => Element[]} */
export function drawTreemap(open) {
  const hottest = hottestOf(sourcesIn(open)) || 1;
  /** @type {(folder: string, files: SourceFile[], box: Box) => Element[]} */
  const draw = (folder, files, box) => {
    const children = [...grouped(files, (file) => childOf(folder, file.path))]
      .map(([path, files]) => ({ path, files, lines: sum(files.map((file) => file.lines || 1)) }))
      .sort((a, b) => b.lines - a.lines);
    return split(children.map((child) => child.lines), box).flatMap((box, at) => {
      const { path, files, lines } = children[at];
      const [name, href] = [path.slice(folder.length), addressOf(path, open)];
      if (path.endsWith("/") && box.width * box.height > MIN_OPENED_AREA) {
        if (folder !== open || box.width < 40 || box.height < 2.5 * TITLE) return draw(path, files, box);
        const frame = html("a", { class: "frame", href, style: placed({ ...box, height: TITLE }) }, name);
        return [frame, ...draw(path, files, { x: box.x + 1, y: box.y + TITLE, width: box.width - 3, height: box.height - TITLE - 2 })];
      }
      const style = `${placed(box)}--heat:${100 * Math.sqrt(hottestOf(files) / hottest)}%`;
      const [complexity, commits] = [sum(files.map((it) => it.complexity)), sum(files.map((it) => it.commits))];
      const title = `${path}\n${counted(lines, "line")}, complexity ${complexity}${hasHistory ? `, ${counted(commits, "commit")}` : ""}`;
      return [html("a", { class: "tile", href, style, title }, ...(box.width > 44 && box.height > TITLE ? [name] : []))];
    });
  };
  return draw(open, sourcesIn(open), WHOLE);
}

/**
 * Halves the sizes, largest first, across the longer side of the box, which keeps tiles near square.
 * @type {(sizes: number[], box: Box) => Box[]}
 */
function split(sizes, box) {
  if (sizes.length < 2) return sizes.map(() => box);
  const total = sum(sizes);
  let [count, taken] = [1, sizes[0]];
  while (count < sizes.length - 1 && taken + sizes[count] / 2 < total / 2) taken += sizes[count++];
  const [width, height] = [(box.width * taken) / total, (box.height * taken) / total];
  const [first, second] = box.width > box.height
    ? [{ ...box, width }, { ...box, x: box.x + width, width: box.width - width }]
    : [{ ...box, height }, { ...box, y: box.y + height, height: box.height - height }];
  return [...split(sizes.slice(0, count), first), ...split(sizes.slice(count), second)];
}

/** @type {(box: Box) => string} */
function placed({ x, y, width, height }) {
  const [across, down] = [100 / WHOLE.width, 100 / WHOLE.height];
  return `left:${x * across}%;top:${y * down}%;width:${width * across}%;height:${height * down}%;`;
}
