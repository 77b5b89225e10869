// Orders nodes so that few edges run upwards, and every one that does lies on a cycle.
import { sum } from "./data.js";

/**
 * @param {number[][]} weights of the edge from each node to each other
 * @returns {{order: number[], isCyclic: boolean[]}}
 */
export function layered(weights) {
  const nodes = [...weights.keys()];
  const reaches = weights.map((row, from) => row.map((weight, to) => weight > 0 || from === to));
  for (const via of nodes) {
    for (const row of reaches.filter((row) => row[via])) {
      nodes.forEach((to) => (row[to] ||= reaches[via][to]));
    }
  }
  const groups = nodes.map((node) => nodes.filter((other) => reaches[node][other] && reaches[other][node]));
  /** @type {(group: number[]) => number} */
  const reached = (group) => reaches[group[0]].filter(Boolean).length;
  const distinct = groups.filter((group, node) => group[0] === node).sort((a, b) => reached(b) - reached(a));
  return { order: distinct.flatMap((group) => usersFirst(group, weights)), isCyclic: groups.map((group) => group.length > 1) };
}

/** @type {(group: number[], weights: number[][]) => number[]} */
function usersFirst(group, weights) {
  if (group.length < 2) return group;
  const shares = group.map((node) => {
    const [used, uses] = [sum(group.map((it) => weights[it][node])), sum(group.map((it) => weights[node][it]))];
    return used && used / (used + uses);
  });
  const first = group[shares.indexOf(Math.min(...shares))];
  return [first, ...usersFirst(group.filter((node) => node !== first), weights)];
}
