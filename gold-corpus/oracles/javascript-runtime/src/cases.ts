import ts from "typescript";
import type { FunctionWithBody } from "./names.js";

/** The call that makes this function a test, as `it("adds", …)` and `test.each(rows)(…)` do. */
export function openingCall(body: FunctionWithBody): ts.CallExpression | undefined {
  const call = body.parent;
  if (!ts.isCallExpression(call) || !call.arguments.slice(1).some((it) => it === body)) return;
  return TEST_OPENERS.includes(firstName(call.expression)) ? call : undefined;
}

/** Whether the function is a hook that runs before a test. */
export function isSetup(body: FunctionWithBody): boolean {
  const call = body.parent;
  return ts.isCallExpression(call) && SETUP_HOOKS.includes(firstName(call.expression));
}

const TEST_OPENERS = ["it", "test", "specify"];
const SETUP_HOOKS = ["before", "beforeAll", "beforeEach"];
const MODIFIERS = ["only", "each", "for", "concurrent", "sequential", "fails", "skipIf", "runIf"];

function firstName(callee: ts.Expression): string {
  if (ts.isCallExpression(callee)) return firstName(callee.expression);
  if (ts.isPropertyAccessExpression(callee) && MODIFIERS.includes(callee.name.text)) {
    return firstName(callee.expression);
  }
  return ts.isIdentifier(callee) ? callee.text : "";
}
