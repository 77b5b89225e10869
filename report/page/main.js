// Shows the folder and the file that the address names.
import { childOf, data, sourcesIn } from "./data.js";
import { addressOf, counted, fill, link, list } from "./elements.js";
import { cyclesIn, deadIn, evidence, matches, neighbours } from "./lists.js";
import { drawMap } from "./map.js";
import { drawTreemap, hasHistory } from "./treemap.js";

const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const panel = /** @type {HTMLElement} */ (document.getElementById("file"));
/** @type {string | undefined} */
let openFolder;

/**
 * A folder with nearly all the source in one child has no map worth showing.
 * @type {(folder: string) => string}
 */
function firstFork(folder) {
  const children = sourcesIn(folder).map((file) => childOf(folder, file.path));
  const middle = children[children.length >> 1];
  const holdsNearlyAll = children.filter((child) => child === middle).length > 0.9 * children.length;
  return holdsNearlyAll && middle.endsWith("/") ? firstFork(middle) : folder;
}

/** @type {(folder: string) => void} */
function showFolder(folder) {
  const parts = folder.split("/").slice(0, -1);
  const steps = parts.map((part, at) => link(`${parts.slice(0, at + 1).join("/")}/`, folder, part));
  fill("trail", link("", folder, "root"), ...steps.flatMap((step) => [" / ", step]));
  fill("map", ...drawMap(folder));
  fill("treemap", ...drawTreemap(folder));
  fill("cycles", cyclesIn(folder));
  fill("dead", deadIn(folder));
}

/** @type {() => void} */
function showAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const folder = address.get("folder") ?? firstFork("");
  if (folder !== openFolder) showFolder(folder);
  openFolder = folder;
  const file = data.files.findIndex(({ path }) => path === address.get("file"));
  panel.hidden = file < 0;
  fill("file", ...(file < 0 ? [] : neighbours(file, folder)));
  panel.scrollTop = 0;
  fill("matches");
}

document.title = `${data.repository}: kg report`;
fill("title", data.repository);
const counts = [counted(data.files.length, "file"), counted(data.symbols, "symbol"), counted(data.cycles.length, "cycle"), counted(data.dead.length, "dead symbol")];
fill("summary", [...counts, ...(data.commit ? [`at ${data.commit.slice(0, 10)}`] : [])].join(" · "));
fill("heat", `Area is lines. Colour is complexity${hasHistory ? " times the commits of the last year" : ", since there is no git history"}.`);
fill("evidence", evidence());
fill("warnings", list(data.warnings, (warning) => [warning]));
search.addEventListener("input", () => fill("matches", search.value.trim() && matches(search.value.trim(), openFolder ?? "")));
addEventListener("keydown", ({ key }) => {
  if (key === "Enter" && document.activeElement === search) document.querySelector("#matches")?.querySelector("a")?.click();
  if (key === "Escape") location.hash = addressOf(openFolder ?? "", "");
});
addEventListener("hashchange", showAddress);
showAddress();
