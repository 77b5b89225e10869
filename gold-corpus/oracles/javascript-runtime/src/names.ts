import ts from "typescript";

export type FunctionWithBody = ts.FunctionLikeDeclaration & { body: ts.ConciseBody };

export interface Naming {
  /** Where the function's name stands. */
  node: ts.Node;
  /** Its names, with the main one first. */
  spellings: string[];
}

export function hasBody(node: ts.Node): node is FunctionWithBody {
  return ts.isFunctionLike(node) && "body" in node && node.body !== undefined;
}

export function naming(definition: FunctionWithBody): Naming | undefined {
  if (ts.isConstructorDeclaration(definition)) {
    const keyword = definition.getChildren().find((it) => it.getText() === "constructor");
    const spellings = namesOf(definition.parent).map(spelling);
    return spellings.length > 0 ? { node: keyword ?? definition, spellings } : undefined;
  }
  const names = namesOf(definition);
  const [node] = names;
  if (node === undefined) return undefined;
  const property = describedProperty(node);
  return { node, spellings: (property ? [property] : names).map(spelling) };
}

/** The `c` of `a.b.c(…)` and of `a.b.c.call(…)`; nothing for `f()()` or `a[0]()`. */
export function calleeName(callee: ts.Node): ts.Node | undefined {
  const node = unwrap(callee);
  const forwards = ts.isPropertyAccessExpression(node) && /^(call|apply)$/.test(node.name.text);
  return lastName(forwards ? node.expression : node);
}

export function isAssignment(node: ts.Node): node is ts.BinaryExpression {
  return ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
}

/** The expression inside parentheses, casts and `!`. */
export function unwrap(node: ts.Node): ts.Node {
  return isWrapper(node) ? unwrap(node.expression) : node;
}

function lastName(expression: ts.Node): ts.Node | undefined {
  const node = unwrap(expression);
  if (ts.isPropertyAccessExpression(node)) return node.name;
  return ts.isIdentifier(node) ? node : undefined;
}

/** What a function or class is assigned to, from left to right, and then its own name. */
function namesOf(definition: ts.Node & { name?: ts.Node }): ts.Node[] {
  const names: ts.Node[] = [];
  let value: ts.Node = definition;
  for (let holder = value.parent; ts.isExpression(value); holder = holder.parent) {
    if (isAssignment(holder) && holder.right === value) {
      const name = lastName(holder.left);
      if (name && name.getText() !== "exports") names.unshift(name);
    } else if (holdsValue(holder) && holder.initializer === value) {
      names.unshift(holder.name);
    } else if (!isWrapper(holder)) {
      break;
    }
    value = holder;
  }
  return definition.name ? [...names, definition.name] : names;
}

/** The property that `get` or `set` stands for, in a call of `Object.defineProperty` or its plural. */
function describedProperty(key: ts.Node): ts.Node | undefined {
  const descriptor = key.parent.parent;
  const isPart = ["get", "set", "value"].includes(spelling(key));
  if (!isPart || !ts.isObjectLiteralExpression(descriptor)) return undefined;
  const holder = descriptor.parent;
  if (isCallOf(holder, "Object.defineProperty")) {
    const name = holder.arguments[1];
    return name && ts.isStringLiteralLike(name) ? name : undefined;
  }
  const isListed =
    ts.isPropertyAssignment(holder) && isCallOf(holder.parent.parent, "Object.defineProperties");
  return isListed ? holder.name : undefined;
}

function isCallOf(node: ts.Node, callee: string): node is ts.CallExpression {
  return ts.isCallExpression(node) && node.expression.getText() === callee;
}

function spelling(name: ts.Node): string {
  return (ts.isStringLiteralLike(name) ? name.text : name.getText()).replace(/\s+/g, " ");
}

function holdsValue(
  node: ts.Node,
): node is ts.VariableDeclaration | ts.PropertyAssignment | ts.PropertyDeclaration {
  return (
    ts.isVariableDeclaration(node) ||
    ts.isPropertyAssignment(node) ||
    ts.isPropertyDeclaration(node)
  );
}

function isWrapper(node: ts.Node): node is ts.Node & { expression: ts.Expression } {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node)
  );
}
