import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { isSetup, openingCall } from "./cases.js";
import {
  calleeName,
  type FunctionWithBody,
  hasBody,
  isAssignment,
  naming,
  unwrap,
} from "./names.js";
import type { Suite } from "./suite.js";
import type { Tables } from "./tables.cjs";

/** Rewrites the sources in place, so that each site notes itself and each function its entry. */
export function instrument({ root, sources, tests, hasSingleTests }: Suite): Tables {
  const tables: Tables = { root, sites: [], functions: [], cases: [] };
  const files = sources.map((path) => {
    const text = readFileSync(join(root, path), "utf8");
    return ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  });
  const functionNames = new Set<string>();
  const collect = (node: ts.Node): void => {
    for (const name of (hasBody(node) && naming(node)?.spellings) || []) functionNames.add(name);
    ts.forEachChild(node, collect);
  };
  files.forEach(collect);
  for (const file of files) {
    const test = tests.indexOf(file.fileName);
    const rewriter = new Rewriter(file, test, hasSingleTests, tables, functionNames);
    writeFileSync(join(root, file.fileName), rewriter.rewrite());
  }
  return tables;
}

/** Only inserts text, and never a line break within the file, so no line moves. */
class Rewriter {
  private readonly insertions: { offset: number; text: string }[] = [];
  /** What is to stand around a node once the walk reaches it. */
  private readonly wrappers = new Map<ts.Node, [string, string][]>();

  constructor(
    private readonly file: ts.SourceFile,
    /** The file's number among the test files, or -1. */
    private readonly test: number,
    private readonly hasSingleTests: boolean,
    private readonly tables: Tables,
    private readonly functionNames: Set<string>,
  ) {}

  rewrite(): string {
    const { test } = this;
    const { statements, text } = this.file;
    const [first] = statements;
    if (first === undefined) return text;
    const start = test < 0 ? "__kg.startModule()" : `__kg.startTests(${test})`;
    this.insert(afterDirectives(statements) ?? first.getStart(), `;${start};`);
    this.visit(this.file);
    if (test < 0) this.insert(text.length, "\n;__kg.endModule();\n");
    let done = 0;
    // The sort is stable, and the walk inserts in the order in which the pieces nest.
    const pieces = this.insertions
      .sort((a, b) => a.offset - b.offset)
      .map((insertion) => {
        const before = text.slice(done, insertion.offset);
        done = insertion.offset;
        return before + insertion.text;
      });
    return pieces.join("") + text.slice(done);
  }

  private visit(node: ts.Node): void {
    if (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) return;
    if (hasBody(node)) this.entry(node);
    if (ts.isPropertyAccessExpression(node)) this.access(node);
    if (ts.isParameter(node) || ts.isPropertyDeclaration(node)) this.keepSite(node.initializer);
    const wrappers = this.wrappers.get(node) ?? [];
    for (const [before] of wrappers) this.insert(node.getStart(), before);
    ts.forEachChild(node, (child) => this.visit(child));
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) this.call(node);
    for (const [, after] of wrappers.toReversed()) this.insert(node.end, after);
  }

  private entry(node: FunctionWithBody): void {
    const named = naming(node);
    let id = -1;
    if (named) {
      const { spellings } = named;
      const { path, line } = this.place(named.node);
      id = this.tables.functions.push({ path, line, name: spellings[0] ?? "", spellings }) - 1;
    }
    const notes = [...this.testNotes(node), `__kg.enter(${id})`].join(", ");
    if (ts.isBlock(node.body)) {
      const offset = afterDirectives(node.body.statements) ?? node.body.getStart() + 1;
      this.insert(offset, `;${notes};`);
    } else {
      this.wrap(node.body, `(${notes}, `, ")");
    }
  }

  private testNotes(body: FunctionWithBody): string[] {
    if (!this.hasSingleTests || this.test < 0) return [];
    if (isSetup(body)) return ["__kg.startSetup()"];
    const call = openingCall(body);
    if (call === undefined) return [];
    const [first = call] = call.arguments;
    const title = ts.isStringLiteralLike(first) ? first.text : first.getText();
    const { line } = this.place(call);
    const found = { file: this.test, line, title: title.replace(/[\s\p{Cc}]+/gu, " ").trim() };
    return [`__kg.startCase(${this.tables.cases.push(found) - 1})`];
  }

  /** `f(a)` becomes `f(a, ...__kg.call(7))`, which keeps `this` and optional chains. */
  private call(node: ts.CallExpression | ts.NewExpression): void {
    const callee = node.expression;
    const isSpecial = /^(import|require|eval)$/.test(callee.getText());
    if (isSpecial || node.arguments === undefined) return;
    const comma = node.arguments.length > 0 && !node.arguments.hasTrailingComma ? "," : "";
    this.insert(node.end - 1, `${comma}...__kg.call(${this.site(calleeName(callee))})`);
  }

  /** `a.b` becomes `__kg.at(7, a).b`, and `a.b = c` becomes `a.b = __kg.at(7, c)`. */
  private access(node: ts.PropertyAccessExpression): void {
    if (!this.functionNames.has(node.name.text)) return;
    const { parent, expression } = node;
    if (isAssignment(parent) && parent.left === node) {
      this.wrap(parent.right, ` __kg.at(${this.site(node.name)}, `, ")");
    } else if (mayWrapObject(node)) {
      this.wrap(expression, ` __kg.at(${this.site(node.name)}, `, ")");
    }
  }

  /** Default values and fields are computed between a site and the entry that it leads to. */
  private keepSite(initializer: ts.Expression | undefined): void {
    if (initializer === undefined) return;
    const value = unwrap(initializer);
    // A function would lose the name that it takes from the field.
    if (hasBody(value) || ts.isClassExpression(value)) return;
    this.wrap(initializer, " __kg.at(__kg.site, ", ")");
  }

  private site(name: ts.Node | undefined): number {
    if (name === undefined || !this.functionNames.has(name.getText())) return -1;
    return this.tables.sites.push({ ...this.place(name), name: name.getText() }) - 1;
  }

  /** 1-based, and columns count Unicode characters. */
  private place(node: ts.Node): { path: string; line: number; column: number } {
    const { text, fileName } = this.file;
    const start = node.getStart();
    const line = /[\u2028\u2029]|\r(?!\n)/.test(text)
      ? text.slice(0, start).split("\n").length
      : this.file.getLineAndCharacterOfPosition(start).line + 1;
    const column = [...text.slice(text.lastIndexOf("\n", start) + 1, start)].length + 1;
    return { path: fileName, line, column };
  }

  private wrap(node: ts.Node, before: string, after: string): void {
    this.wrappers.set(node, [...(this.wrappers.get(node) ?? []), [before, after]]);
  }

  private insert(offset: number, text: string): void {
    this.insertions.push({ offset, text });
  }
}

/** A call around the object would change what `super.a`, `a?.b.c` and `new a.B()` mean. */
function mayWrapObject(access: ts.PropertyAccessExpression): boolean {
  const object = access.expression;
  if (object.kind === ts.SyntaxKind.SuperKeyword || ts.isOptionalChain(object)) return false;
  let whole: ts.Node = access;
  while (
    ts.isPropertyAccessExpression(whole.parent) ||
    ts.isElementAccessExpression(whole.parent)
  ) {
    whole = whole.parent;
  }
  const holder = whole.parent;
  const isConstructed = ts.isNewExpression(holder) && holder.expression === whole;
  return !isConstructed && !ts.isExpressionWithTypeArguments(holder) && !ts.isDecorator(holder);
}

/** The end of the last `"use strict"` or the like, which must stay first. */
function afterDirectives(statements: readonly ts.Statement[]): number | undefined {
  let end: number | undefined;
  for (const statement of statements) {
    if (!ts.isExpressionStatement(statement) || !ts.isStringLiteral(statement.expression)) break;
    end = statement.end;
  }
  return end;
}
