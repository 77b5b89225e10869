import ts from "typescript";
import type { Project } from "./project.js";
import {
  boundName,
  initialValue,
  isAssignment,
  isFunctionValue,
  lastName,
  position,
  requiredModule,
} from "./syntax.js";

/** Turns the checker's symbols into the TARGET column. */
export class Targets {
  constructor(
    private readonly checker: ts.TypeChecker,
    private readonly project: Project,
  ) {}

  ofCallee(name: ts.Node): string {
    const declarations = this.declarations(name).filter((node) => !isOnlyType(node));
    if (declarations.length === 0) {
      // In JavaScript the checker gives `require` a built-in symbol with no declaration.
      return name.getText() === "require" && ts.isCallExpression(name.parent)
        ? "external"
        : "unjudged:unresolved";
    }
    const own = declarations.filter((node) => this.isOwn(node));
    if (own.length === 0) return "external";
    if (own.some(ts.isClassLike)) return "unjudged:constructor";
    const isMember = ts.isPropertyAccessExpression(name.parent) && name.parent.name === name;
    const judged = own.filter((node) => this.isJudged(node, isMember));
    if (judged.length > 0) return this.places(judged);
    return !isMember && own.every(isLocal) ? "unjudged:local" : "unjudged:value";
  }

  /** Nothing for a base outside the project. */
  ofBase(name: ts.Node): string | undefined {
    const own = this.declarations(name).filter((node) => this.isOwn(node) && isBase(node));
    return own.length > 0 ? this.places(own) : undefined;
  }

  private declarations(name: ts.Node): ts.Declaration[] {
    return this.definitions(this.checker.getSymbolAtLocation(name), 0);
  }

  private definitions(symbol: ts.Symbol | undefined, hops: number): ts.Declaration[] {
    if (symbol === undefined || hops > MAX_EXPORT_HOPS) return [];
    const isAlias = symbol.flags & ts.SymbolFlags.Alias;
    const target = isAlias ? this.checker.getAliasedSymbol(symbol) : symbol;
    return (target.declarations ?? []).flatMap((node) => {
      const value = this.isOwn(node) ? exportedValue(node) : undefined;
      const specifier = value && requiredModule(value);
      if (specifier) {
        const module = this.checker.getSymbolAtLocation(specifier);
        return this.definitions(module?.exports?.get(ts.InternalSymbolName.ExportEquals), hops + 1);
      }
      const exported = value && lastName(value);
      if (exported === undefined) return [node];
      const next = ts.isShorthandPropertyAssignment(node)
        ? this.checker.getShorthandAssignmentValueSymbol(node)
        : this.checker.getSymbolAtLocation(exported);
      return this.definitions(next, hops + 1);
    });
  }

  private isOwn(node: ts.Node): boolean {
    return this.project.contains(node.getSourceFile().fileName);
  }

  private isJudged(node: ts.Declaration, isMember: boolean): boolean {
    if (ts.isSourceFile(node) || ts.isBindingElement(node)) return false;
    if (ts.isFunctionDeclaration(node) || isFunctionValue(node)) return true;
    if (ts.isMethodDeclaration(node) || ts.isMethodSignature(node)) return true;
    if (ts.isParameter(node)) return isMember && this.hasFunctionType(node);
    const value = initialValue(node);
    const holdsFunction = value !== undefined && isFunctionValue(value);
    if (ts.isVariableDeclaration(node)) {
      const flags = ts.getCombinedNodeFlags(node);
      if (isLocal(node)) return holdsFunction && !(flags & ts.NodeFlags.Let);
      return holdsFunction || (flags & ts.NodeFlags.Const) !== 0;
    }
    return holdsFunction || (isPropertyOfNamedType(node) && this.hasFunctionType(node));
  }

  private hasFunctionType(node: ts.Declaration): boolean {
    const type = this.checker.getTypeAtLocation(node).getNonNullableType();
    return type.getCallSignatures().length > 0;
  }

  private places(declarations: ts.Declaration[]): string {
    const places = declarations.flatMap(namesOf).map((name) => {
      return `${this.project.relative(name.getSourceFile().fileName)}:${position(name).line}`;
    });
    return [...new Set(places)].sort().join("|");
  }
}

const MAX_EXPORT_HOPS = 32;

/** In `a.b = function c() {}` both `b` and `c` name the callee. */
function namesOf(node: ts.Declaration): ts.Node[] {
  const value = initialValue(node) ?? node;
  const aliases = isFunctionValue(value) ? [value.name, boundName(value)] : [];
  return [ts.getNameOfDeclaration(node) ?? node, ...aliases.filter((name) => name !== undefined)];
}

/** The `f` of `module.exports = { g: f }` or `exports.g = f`, which the checker may not alias. */
function exportedValue(node: ts.Declaration): ts.Node | undefined {
  if (ts.isSourceFile(node)) return undefined;
  const holder = ts.isObjectLiteralExpression(node.parent) ? node.parent.parent : node;
  const assignment = isAssignment(holder) ? holder : holder.parent;
  if (!isAssignment(assignment)) return undefined;
  const pattern = holder === node ? /^(module\.)?exports(\.[\w$]+)?$/ : /^module\.exports$/;
  return pattern.test(assignment.left.getText()) ? initialValue(node) : undefined;
}

function isOnlyType(node: ts.Declaration): boolean {
  return ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
}

function isBase(node: ts.Declaration): boolean {
  if (ts.isVariableDeclaration(node)) return !isLocal(node);
  return isOnlyType(node) || ts.isClassLike(node) || ts.isFunctionDeclaration(node);
}

function isLocal(node: ts.Declaration): boolean {
  const root = ts.isBindingElement(node) ? ts.walkUpBindingElementsAndPatterns(node) : node;
  if (!ts.isVariableDeclaration(root)) return ts.isParameter(root);
  const statement = root.parent.parent;
  const scope = statement.parent;
  return !(
    ts.isVariableStatement(statement) &&
    (ts.isSourceFile(scope) || ts.isModuleBlock(scope))
  );
}

function isPropertyOfNamedType(node: ts.Declaration): boolean {
  if (!ts.isPropertySignature(node)) return ts.isPropertyDeclaration(node);
  const owner = node.parent;
  return ts.isInterfaceDeclaration(owner) || ts.isTypeAliasDeclaration(owner.parent);
}
