import ts from "typescript";

/** 1-based. Only a line feed ends a line, and columns count Unicode characters. */
export function position(node: ts.Node): { line: number; column: number } {
  const file = node.getSourceFile();
  const start = node.getStart(file);
  let line = file.getLineAndCharacterOfPosition(start).line + 1;
  if (hasOtherLineBreaks(file)) line = file.text.slice(0, start).split("\n").length;
  const lineStart = file.text.lastIndexOf("\n", start) + 1;
  return { line, column: [...file.text.slice(lineStart, start)].length + 1 };
}

/** The expression inside parentheses, casts and `!`. */
export function unwrap(node: ts.Node): ts.Node {
  return isWrapper(node) ? unwrap(node.expression) : node;
}

/** The `c` of `a.b.c`; nothing for `f()` or `a[0]`. */
export function lastName(expression: ts.Node): ts.Node | undefined {
  const node = unwrap(expression);
  if (ts.isPropertyAccessExpression(node)) return node.name;
  return ts.isIdentifier(node) || node.kind === ts.SyntaxKind.SuperKeyword ? node : undefined;
}

/** The `"m"` of `require("m")`. */
export function requiredModule(node: ts.Node): ts.Node | undefined {
  if (!ts.isCallExpression(node) || !ts.isIdentifier(node.expression)) return undefined;
  return node.expression.text === "require" ? node.arguments[0] : undefined;
}

export function isAssignment(node: ts.Node): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
}

export function isFunctionValue(node: ts.Node): node is ts.FunctionExpression | ts.ArrowFunction {
  return ts.isFunctionExpression(node) || ts.isArrowFunction(node);
}

/** What a declaration is initialised with, at the far end of `a = b = value`. */
export function initialValue(declaration: ts.Node): ts.Node | undefined {
  let value: ts.Node | undefined;
  if (isAssignment(declaration)) value = declaration.right;
  else if (isAssignment(declaration.parent) && declaration.parent.left === declaration) {
    value = declaration.parent.right;
  } else if (ts.isExportAssignment(declaration)) value = declaration.expression;
  else if (ts.isShorthandPropertyAssignment(declaration)) value = declaration.name;
  else if (ts.hasOnlyExpressionInitializer(declaration)) value = declaration.initializer;
  value = value && unwrap(value);
  return value && isAssignment(value) ? initialValue(value) : value;
}

/** The name that a function or class expression is bound to, or else its own. */
export function boundName(
  value: ts.FunctionExpression | ts.ArrowFunction | ts.ClassExpression,
): ts.Node | undefined {
  let holder = value.parent;
  while (isWrapper(holder)) holder = holder.parent;
  if (isAssignment(holder)) return lastName(holder.left) ?? value.name;
  if (ts.isExportAssignment(holder)) return value.name ?? holder;
  const names =
    ts.isVariableDeclaration(holder) ||
    ts.isPropertyAssignment(holder) ||
    ts.isPropertyDeclaration(holder);
  return names ? ts.getNameOfDeclaration(holder as ts.Declaration) : value.name;
}

/** The line of the name of the innermost named function around a node, or 0. */
export function callerLine(site: ts.Node): number {
  for (let child = site; !ts.isSourceFile(child); child = child.parent) {
    const node = child.parent;
    const name = ts.isDecorator(child) ? undefined : functionName(node);
    if (name) return position(name).line;
  }
  return 0;
}

function functionName(node: ts.Node): ts.Node | undefined {
  if (isFunctionValue(node)) return boundName(node);
  if (ts.isConstructorDeclaration(node)) {
    return node.getChildren().find(({ kind }) => kind === ts.SyntaxKind.ConstructorKeyword) ?? node;
  }
  if (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isAccessor(node)) {
    return node.name ?? node;
  }
  return undefined;
}

function isWrapper(node: ts.Node): node is ts.Node & { expression: ts.Expression } {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node)
  );
}

const otherLineBreaks = new WeakMap<ts.SourceFile, boolean>();

function hasOtherLineBreaks(file: ts.SourceFile): boolean {
  const found = otherLineBreaks.get(file) ?? /\r(?!\n)|[\u2028\u2029]/.test(file.text);
  otherLineBreaks.set(file, found);
  return found;
}
