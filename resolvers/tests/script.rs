//! JavaScript and TypeScript.

use expect_test::expect;

use crate::check::{check_calls, check_edges};

#[test]
fn imports_follow_barrels_renames_and_defaults() {
    check_calls(
        r#"
=== lib/tax.ts
export function rate() {}
export default function total() {}
=== lib/old.ts
export function vat() {}
=== lib/index.ts
export * from "./old";
export { rate as vat, default } from "./tax.js";
=== main.tsx
import sum, { vat } from "./lib";
import * as lib from "./lib";
const Page = () => <div>{[1].map(() => vat())}</div>;
function run(vat) { sum(); lib.vat(); vat(); return <Page />; }
"#,
        expect![[r#"
            Page -> lib/tax.ts::rate (import)
            run -> lib/tax.ts::total (import)
            run -> lib/tax.ts::rate (import)
            run -> ?vat (local_value)
            run -> main.tsx::Page (scope)
        "#]],
    );
}

#[test]
fn assigned_functions_are_members() {
    check_calls(
        r#"
=== view.js
function View() { this.cache = new Map(); }
View.prototype.render = function () { this.lookup(); this.cache.get(1); };
View.prototype.lookup = function () {};
module.exports = View;
=== res.js
var res = Object.create(null);
res.send = function () { this.get(); };
res.set = res.get = function () {};
exports.res = res;
exports.etag = () => {};
=== main.js
const View = require("./view");
const { res, etag } = require("./res");
new View().render(); res.send(); res.set(); etag();
"#,
        expect![[r#"
            <module> -> view.js::View (import)
            <module> -> view.js::View.render (declared_type)
            <module> -> res.js::res.send (inferred_type)
            <module> -> res.js::res.set (inferred_type)
            <module> -> res.js::exports.etag (import)
            res.send -> res.js::res.set (self)
            View.render -> view.js::View.lookup (self)
        "#]],
    );
}

#[test]
fn types_flow_through_fields_generics_and_promises() {
    check_calls(
        r#"
=== a.ts
interface Link { close(): void }
class Decoy { close() {} get() {} }
class Base<T> { item!: T; self(): this { return this; } }
class Pool extends Base<Link> {
  private links = new Map<string, Link>();
  constructor(private spare?: Link) { super(); }
  async open(): Promise<Link[]> { return []; }
  async close(other: unknown) {
    this.links.get("a")?.close();
    this.spare!.close();
    this.self().item.close();
    (await this.open()).forEach((link) => link.close());
    if (other instanceof Decoy) other.close();
  }
}
"#,
        expect![[r#"
            Pool.close -> a.ts::Link.close (inferred_type)
            Pool.close -> a.ts::Link.close (declared_type)
            Pool.close -> a.ts::Base.self (self)
            Pool.close -> a.ts::Link.close (declared_type)
            Pool.close -> a.ts::Pool.open (self)
            Pool.close -> a.ts::Link.close (inferred_type)
            Pool.close -> a.ts::Decoy.close (inferred_type)
        "#]],
    );
}

#[test]
fn hierarchy_and_imports() {
    check_edges(
        &["EXTENDS", "IMPLEMENTS", "OVERRIDES", "IMPORTS"],
        r#"
=== sink.ts
export interface Sink { put(line: string): void }
=== late.ts
=== a.ts
import type { Sink } from "./sink";
import { x } from "@scope/kit/deep";
class File implements Sink { put() { import("./late"); } }
class Log extends File { put() {} }
const quiet: Sink = { put() {} };
"#,
        expect![[r#"
            a.ts::File IMPLEMENTS sink.ts::Sink
            a.ts::File.put OVERRIDES sink.ts::Sink.put
            a.ts::Log EXTENDS a.ts::File
            a.ts::Log.put OVERRIDES a.ts::File.put
            a.ts::quiet.put OVERRIDES sink.ts::Sink.put
            a.ts IMPORTS sink.ts type_only
            a.ts IMPORTS package @scope/kit
            a.ts IMPORTS late.ts deferred
        "#]],
    );
}
