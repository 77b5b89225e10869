import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { answers } from "./answers.js";
import { instrument } from "./instrument.js";
import { Suite } from "./suite.js";

const [root, manifest] = process.argv.slice(2);
if (root === undefined || manifest === undefined) throw new Error("usage: run ROOT PROJECT_TOML");
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kg-runtime-")));
try {
  const suite = new Suite(root, manifest, scratch);
  const tables = instrument(suite);
  writeFileSync(join(scratch, "tables.json"), JSON.stringify(tables));
  suite.run();
  process.stdout.write(answers(tables, suite.tests, readFileSync(join(scratch, "log"), "utf8")));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
