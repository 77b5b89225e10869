import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "smol-toml";
import ts from "typescript";

/** The `[oracle]` table of a project.toml. */
export interface Settings {
  dependencies?: string[];
  conditions?: string[];
}

export function readSettings(manifest: string | undefined): Settings {
  if (manifest === undefined) return {};
  return (parse(readFileSync(manifest, "utf8")).oracle ?? {}) as Settings;
}

/** A scratch copy of a project, with its dependencies installed one folder above it. */
export class Project {
  private readonly root: string;
  private readonly sources: Set<string>;

  constructor(
    original: string,
    scratch: string,
    private readonly settings: Settings,
  ) {
    this.root = join(scratch, "project");
    cpSync(realpathSync(original), this.root, {
      recursive: true,
      filter: (path) => !["node_modules", ".git"].includes(basename(path)),
    });
    this.sources = new Set(ts.sys.readDirectory(this.root, EXTENSIONS));
    install(settings.dependencies ?? [], scratch);
  }

  contains(fileName: string): boolean {
    return this.sources.has(fileName);
  }

  relative(fileName: string): string {
    return relative(this.root, fileName);
  }

  /** One program for each tsconfig.json, with the files that have it as their nearest. */
  *programs(): Generator<{ program: ts.Program; files: ts.SourceFile[] }> {
    const groups = new Map<string | undefined, string[]>();
    for (const source of [...this.sources].sort()) {
      const config = this.nearestConfig(dirname(source));
      groups.set(config, [...(groups.get(config) ?? []), source]);
    }
    for (const [config, names] of groups) {
      const program = ts.createProgram(names, this.options(config));
      yield { program, files: names.flatMap((name) => program.getSourceFile(name) ?? []) };
    }
  }

  private nearestConfig(folder: string): string | undefined {
    const config = join(folder, "tsconfig.json");
    if (existsSync(config)) return config;
    return folder === this.root ? undefined : this.nearestConfig(dirname(folder));
  }

  private options(config: string | undefined): ts.CompilerOptions {
    const own = config === undefined ? {} : configuredOptions(config);
    return {
      strict: true,
      ...own,
      allowJs: true,
      noEmit: true,
      // Packages are published without the set-up that built them, so take the most lenient one.
      target: ts.ScriptTarget.ESNext,
      module: ts.ModuleKind.Preserve,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      jsx: ts.JsxEmit.Preserve,
      lib: ["lib.esnext.full.d.ts"],
      customConditions: this.settings.conditions ?? own.customConditions,
      maxNodeModuleJsDepth: UNTYPED_DEPENDENCY_DEPTH,
      typeRoots: [join(dirname(this.root), "node_modules/@types"), OWN_TYPES],
      types: ["node"],
    };
  }
}

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const OWN_TYPES = fileURLToPath(new URL("../node_modules/@types", import.meta.url));
/** Enough to pass a dependency's index.js and reach the file that it re-exports. */
const UNTYPED_DEPENDENCY_DEPTH = 2;

function configuredOptions(config: string): ts.CompilerOptions {
  const { config: json, error } = ts.readConfigFile(config, ts.sys.readFile);
  if (error) throw new Error(ts.flattenDiagnosticMessageText(error.messageText, "\n"));
  return ts.parseJsonConfigFileContent(json, ts.sys, dirname(config)).options;
}

function install(dependencies: string[], folder: string): void {
  if (dependencies.length === 0) return;
  writeFileSync(join(folder, "package.json"), "{}");
  const flags = ["--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...flags, "--", ...dependencies], {
    cwd: folder,
    stdio: ["ignore", process.stderr, process.stderr],
  });
}
