import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "smol-toml";
import ts from "typescript";

/** A scratch copy of a project, with its suite's dependencies installed one folder above it. */
export class Suite {
  readonly root: string;
  readonly sources: string[];
  readonly tests: string[];
  readonly hasSingleTests: boolean;
  private readonly settings: Settings;

  constructor(
    original: string,
    manifest: string,
    private readonly scratch: string,
  ) {
    const project = parse(readFileSync(manifest, "utf8")) as unknown as Manifest;
    if (project.suite === undefined) throw new Error(`${manifest} has no [suite] table`);
    this.settings = project.suite;
    this.hasSingleTests = RUNNERS_OF_SINGLE_TESTS.includes(this.settings.command[0] ?? "");
    this.root = join(scratch, "project");
    cpSync(dirname(manifest), scratch, { recursive: true });
    cpSync(realpathSync(original), this.root, {
      recursive: true,
      filter: (path) => !["node_modules", ".git"].includes(basename(path)),
    });
    mkdirSync(join(scratch, "tmp"));
    this.sources = this.matching(project.include, project.exclude);
    this.tests = this.matching(this.settings.tests, this.settings.skip);
    if (this.tests.length === 0) throw new Error("`tests` in [suite] matches no file");
    const flags = ["--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"];
    execFileSync("npm", ["ci", ...flags], { cwd: scratch, stdio: ["ignore", 2, 2] });
  }

  run(): void {
    const { command } = this.settings;
    if (!command.includes("{file}")) {
      const words = command.flatMap((word) => (word === "{files}" ? this.tests : word));
      this.spawn(words, {}, SUITE_TIMEOUT_MS);
      return;
    }
    for (const [number, test] of this.tests.entries()) {
      const words = command.map((word) => (word === "{file}" ? test : word));
      this.spawn(words, { KG_TEST_FILE: String(number) }, FILE_TIMEOUT_MS);
    }
  }

  /** A test that fails has still made its calls, so a failure is only reported. */
  private spawn(words: string[], variables: Record<string, string>, timeout: number): void {
    const result = spawnSync("unshare", [...LOOPBACK_ONLY, ...words], {
      cwd: this.root,
      encoding: "utf8",
      timeout,
      killSignal: "SIGKILL",
      maxBuffer: 1 << 28,
      env: {
        PATH: [join(this.scratch, "node_modules/.bin"), process.env.PATH].join(delimiter),
        HOME: this.scratch,
        TMPDIR: join(this.scratch, "tmp"),
        NODE_OPTIONS: `--require ${JSON.stringify(PROBE)}`,
        KG_RECORDING: this.scratch,
        ...variables,
      },
    });
    if (result.status === 0) return;
    const said = `${result.stdout ?? ""}${result.stderr ?? ""}`.slice(-SHOWN_CHARACTERS);
    console.error(`failed: ${words.slice(0, 8).join(" ")}\n${result.error ?? said}`);
  }

  private matching(include: string[] | undefined, exclude: string[] | undefined): string[] {
    // To TypeScript, a final `**` matches folders alone.
    const patterns = include?.map((pattern) => pattern.replace(/\*\*$/, "**/*"));
    return ts.sys
      .readDirectory(this.root, EXTENSIONS, exclude, patterns)
      .map((path) => relative(this.root, path))
      .filter((path) => !/\.d\.[cm]?ts$/.test(path))
      .sort();
  }
}

interface Manifest {
  include?: string[];
  exclude?: string[];
  suite?: Settings;
}

interface Settings {
  tests: string[];
  skip?: string[];
  command: string[];
}

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
/** These declare all tests first, and then run one after another. */
const RUNNERS_OF_SINGLE_TESTS = ["mocha", "jasmine", "vitest"];
const PROBE = fileURLToPath(new URL("probe.cjs", import.meta.url));
const FILE_TIMEOUT_MS = 120_000;
const SUITE_TIMEOUT_MS = 1_200_000;
const SHOWN_CHARACTERS = 1500;
/** Arguments of `unshare` that give a command a network of its own, with loopback alone. */
const LOOPBACK_ONLY = [
  "--net",
  "--map-root-user",
  "sh",
  "-c",
  'ip link set lo up && exec "$@"',
  "sh",
];
