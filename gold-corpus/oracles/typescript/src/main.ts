import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import ts from "typescript";
import { Project, readSettings } from "./project.js";
import { rowsOf } from "./rows.js";

function answers(project: Project): string {
  const sections = new Map<string, string[]>();
  for (const { program, files } of project.programs()) {
    for (const file of files) {
      sections.set(project.relative(file.fileName), rowsOf(file, program, project));
    }
  }
  const lines = [...sections.keys()]
    .sort()
    .flatMap((path) => [`file\t${path}`, ...(sections.get(path) ?? [])]);
  return `${[`# oracle: typescript ${ts.version}`, ...lines].join("\n")}\n`;
}

const [root, manifest] = process.argv.slice(2);
if (root === undefined) throw new Error("usage: run ROOT [PROJECT_TOML]");
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kg-oracle-")));
try {
  process.stdout.write(answers(new Project(root, scratch, readSettings(manifest))));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
