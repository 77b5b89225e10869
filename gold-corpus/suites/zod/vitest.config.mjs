// The package is published without its test configuration. Its own name must lead to its sources.
const sources = new URL("project/src", import.meta.url).pathname;

export default {
  root: new URL("project", import.meta.url).pathname,
  resolve: { alias: [{ find: /^zod\/(.*)$/, replacement: `${sources}/$1/index.ts` }] },
  test: { fileParallelism: false, testTimeout: 60000 },
};
