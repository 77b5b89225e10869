import ts from "typescript";
import type { Project } from "./project.js";
import { boundName, callerLine, lastName, position, requiredModule } from "./syntax.js";
import { Targets } from "./targets.js";

/** A file's calls by position, then its bases, then its imports. */
export function rowsOf(file: ts.SourceFile, program: ts.Program, project: Project): string[] {
  const targets = new Targets(program.getTypeChecker(), project);
  const calls: { offset: number; row: string }[] = [];
  const bases: string[] = [];
  const imports = new Set<string>();

  function visit(node: ts.Node): void {
    const name = calleeName(node);
    if (name) calls.push({ offset: name.getStart(), row: callRow(node, name, targets) });
    if (ts.isHeritageClause(node)) bases.push(...baseRows(node, targets));
    const imported = importedFile(node, program);
    if (imported && imported !== file.fileName && project.contains(imported)) {
      imports.add(`import\t${project.relative(imported)}`);
    }
    ts.forEachChild(node, visit);
  }
  visit(file);

  calls.sort((a, b) => a.offset - b.offset);
  return [...calls.map(({ row }) => row), ...new Set(bases), ...[...imports].sort()];
}

function calleeName(node: ts.Node): ts.Node | undefined {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) return lastName(node.expression);
  if (ts.isTaggedTemplateExpression(node)) return lastName(node.tag);
  if (!ts.isJsxOpeningLikeElement(node)) return undefined;
  const isIntrinsic = ts.isIdentifier(node.tagName) && /^[a-z]|-/.test(node.tagName.text);
  return isIntrinsic ? undefined : lastName(node.tagName);
}

function callRow(site: ts.Node, name: ts.Node, targets: Targets): string {
  const constructs = ts.isNewExpression(site) || name.kind === ts.SyntaxKind.SuperKeyword;
  const target = constructs ? "unjudged:constructor" : targets.ofCallee(name);
  const { line, column } = position(name);
  return ["call", line, column, name.getText(), callerLine(site), target].join("\t");
}

function baseRows(clause: ts.HeritageClause, targets: Targets): string[] {
  const owner = clause.parent;
  const name = ts.isClassExpression(owner) ? (owner.name ?? boundName(owner)) : owner.name;
  if (name === undefined || !ts.isIdentifier(name)) return [];
  const kind = clause.token === ts.SyntaxKind.ExtendsKeyword ? "extends" : "implements";
  return clause.types.flatMap(({ expression }) => {
    const base = lastName(expression);
    const target = base && targets.ofBase(base);
    return target ? [[kind, position(name).line, name.text, target].join("\t")] : [];
  });
}

function importedFile(node: ts.Node, program: ts.Program): string | undefined {
  const specifier = specifierOf(node);
  if (specifier === undefined || !ts.isStringLiteralLike(specifier)) return undefined;
  const file = node.getSourceFile();
  const mode = program.getModeForUsageLocation(file, specifier);
  const options = program.getCompilerOptions();
  return ts.resolveModuleName(
    specifier.text,
    file.fileName,
    options,
    ts.sys,
    undefined,
    undefined,
    mode,
  ).resolvedModule?.resolvedFileName;
}

function specifierOf(node: ts.Node): ts.Node | undefined {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isExternalModuleReference(node)) return node.expression;
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument))
    return node.argument.literal;
  const isDynamic =
    ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword;
  return isDynamic ? node.arguments[0] : requiredModule(node);
}
