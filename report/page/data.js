// What kg put into the page.

/**
 * @typedef {{path: string, language: string, role: string, lines: number, complexity: number, commits: number}} SourceFile
 * @typedef {{name: string, kind: string, file: string, line: number, start_line: number, end_line: number}} DeadSymbol
 * @typedef {{members: string[], breaks: {from: string, to: string, line: number}[]}} Cycle
 * @typedef {{language: string, files: number, resolved_share: ?number, edges_by_rung: Record<string, number>}} Language
 * @typedef {object} Data
 * @property {string} repository
 * @property {?string} commit
 * @property {number} symbols
 * @property {Language[]} languages
 * @property {SourceFile[]} files
 * @property {[number, number, boolean][]} imports the importer, the imported, and whether it is type-only or lazy
 * @property {Cycle[]} cycles
 * @property {DeadSymbol[]} dead
 * @property {string[]} warnings
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {(folder: string) => SourceFile[]} */
export const sourcesIn = (folder) => data.files.filter((file) => file.role === "src" && file.path.startsWith(folder));

/**
 * The file, or the folder with its slash, that holds `path` directly inside `folder`.
 * @type {(folder: string, path: string) => string}
 */
export const childOf = (folder, path) => path.slice(0, path.indexOf("/", folder.length) + 1 || undefined);

/** @type {(numbers: number[]) => number} */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @type {<T>(items: T[], keyOf: (item: T) => string) => Map<string, T[]>} */
export const grouped = (items, keyOf) => {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
};
