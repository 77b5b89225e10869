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
            a.ts IMPORTS package @scope/kit type_only
            a.ts IMPORTS late.ts deferred
        "#]],
    );
}

#[test]
fn valid_code_that_the_grammar_rejects_is_kept() {
    check_calls(
        r#"
=== a.ts
interface Source<in out T> {
    name: string
    <U>(value: U): Source<U>
    read(): T
}
function run(source: Source<number>, at?: Source<number>) { source(1).read(); return 1 - at!.read(); }
"#,
        expect![[r#"
            run -> ?source (local_value)
            run -> a.ts::Source.read (inferred_type)
            run -> a.ts::Source.read (declared_type)
        "#]],
    );
}

#[test]
fn closures_take_their_types_from_their_surroundings() {
    check_calls(
        r#"
=== a.ts
class Link { close() {} }
class Decoy { close() {} }
interface Maker<T extends { part: unknown }, P = T["part"]> { made: T }
declare function maker<T extends { part: unknown }, P = T["part"]>(init: (whole: T, part: P) => void): Maker<T, P>;
const made: Maker<{ part: Link }> = maker((whole, part) => part.close());
const curried: () => (link: Link) => void = () => (link) => link.close();
curried()(new Link());
"#,
        expect![[r#"
            made -> a.ts::maker (scope)
            made -> a.ts::Link.close (inferred_type)
            curried -> a.ts::Link.close (inferred_type)
            <module> -> a.ts::curried (scope)
        "#]],
    );
}

#[test]
fn jsdoc_types_and_static_members() {
    check_calls(
        r#"
=== a.js
function Link() {}
Link.close = function () {};
Link.prototype.close = function () {};
/**
 * @param {Link[]} links
 * @param {NotInScope} other
 */
function run(links, other) { links[0].close(); Link.close(); other.close(); }
"#,
        expect![[r#"
            run -> a.js::Link.close~2 (inferred_type)
            run -> a.js::Link.close (inferred_type)
            run -> ?close (unknown_receiver)
        "#]],
    );
}

#[test]
fn prototypes_inherit() {
    check_edges(
        &["CALLS", "EXTENDS", "OVERRIDES"],
        r#"
=== a.js
function Base() {}
Object.assign(Base.prototype, { open() {}, shut() {} });
function Left() {}
Left.prototype = Object.create(Base.prototype);
Left.prototype.open = function () { this.shut(); };
function Right() {}
util.inherits(Right, Left);
new Right().open();
"#,
        expect![[r#"
            a.js::Left.open CALLS a.js::Base.shut
            a.js::<module> CALLS a.js::Right
            a.js::<module> CALLS a.js::Left.open
            a.js::Left EXTENDS a.js::Base
            a.js::Right EXTENDS a.js::Left
            a.js::Left.open OVERRIDES a.js::Base.open
        "#]],
    );
}

#[test]
fn a_function_assigned_to_a_typed_member_has_its_type() {
    check_calls(
        r#"
=== a.ts
class View { focus() {} }
const handlers: { [event: string]: (view: View) => void } = {};
handlers.click = (view) => view.focus();
"#,
        expect![[r#"
            handlers.click -> a.ts::View.focus (inferred_type)
        "#]],
    );
}

#[test]
fn the_blocks_of_a_namespace_share_what_they_export() {
    check_calls(
        r#"
=== a.ts
function hidden() {}
namespace Depot { function hidden() {} export interface Crate { open(): void } }
namespace Depot { export function weigh() { hidden(); } }
namespace Depot.Dock.Crane { export function lift() { weigh(); } }
declare namespace Depot { function ambient(): void; }
=== b.ts
namespace Depot {
  export interface Crate { seal(): void }
  export namespace Dock { export function ship(crate: Crate) { Crane.lift(); ambient(); crate.open(); crate.seal(); } }
}
function start() { hidden(); Depot.Dock.Crane.lift(); }
=== module.ts
export namespace Depot { export function count() {} }
export namespace Depot { export function own() { count(); weigh(); } }
declare global { namespace Yard { function sweep(): void } }
=== user.ts
import { Depot as Own } from "./module";
function use() { Own.count(); Own.own(); Depot.weigh(); Depot.count(); Yard.sweep(); hidden(); }"#,
        expect![[r#"
            Depot.weigh -> a.ts::hidden (scope)
            Depot.Dock.Crane.lift -> a.ts::Depot.weigh (scope)
            Depot.Dock.ship -> a.ts::Depot.Dock.Crane.lift (import)
            Depot.Dock.ship -> a.ts::Depot.ambient (scope)
            Depot.Dock.ship -> a.ts::Depot.Crate.open (declared_type)
            Depot.Dock.ship -> b.ts::Depot.Crate.seal (declared_type)
            start -> a.ts::hidden (scope)
            start -> a.ts::Depot.Dock.Crane.lift (import)
            Depot.own -> module.ts::Depot.count (scope)
            Depot.own -> ?weigh (unknown_name)
            use -> module.ts::Depot.count (inferred_type)
            use -> module.ts::Depot.own (inferred_type)
            use -> a.ts::Depot.weigh (inferred_type)
            use -> ?count (unknown_member)
            use -> module.ts::Yard.sweep (import)
            use -> ?hidden (unknown_name)
        "#]],
    );
}
