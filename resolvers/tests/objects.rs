//! JavaScript's objects, which code builds while it runs.

use expect_test::expect;

use crate::arguments::relinked;
use crate::check::{check_calls, check_edges, link};

#[test]
fn call_and_apply_run_their_function() {
    check_calls(
        r#"
=== a.js
class Cart { total() {} }
function make() { return new Cart(); }
const phone = { call() {} };
function run(unknown) {
  make.call(null).total();
  Cart.prototype.total.apply(unknown, []);
  const later = make.bind(null);
  later();
  phone.call(make);
}
"#,
        expect![[r#"
            run -> a.js::make (scope)
            run -> a.js::Cart.total (inferred_type)
            run -> a.js::Cart.total (inferred_type)
            run -> a.js::make (inferred_type)
            run -> a.js::phone.call (inferred_type)
        "#]],
    );
}

#[test]
fn descriptors_define_members() {
    check_edges(
        &["CALLS", "REFERENCES"],
        r#"
=== a.js
function Till() {}
Till.prototype.open = function () {};
function Cart() {}
Object.defineProperty(Cart.prototype, "till", { get() { return new Till(); } });
Object.defineProperties(Cart.prototype, {
  size: { get: function () { return this.count(); }, set(size) {} },
  count: { value() {} },
});
const decoy = { size: { get() {} } };
function read() { const cart = new Cart(); cart.till.open(); return cart.size; }
function write() { new Cart().size = 1; return decoy.size; }
"#,
        expect![[r#"
            a.js::<module> value a.js::Cart
            a.js::Cart.till CALLS a.js::Till
            a.js::<module> value a.js::Cart
            a.js::Cart.size CALLS a.js::Cart.count
            a.js::read CALLS a.js::Cart
            a.js::read read a.js::Cart.till
            a.js::read CALLS a.js::Till.open
            a.js::read read a.js::Cart.size
            a.js::write CALLS a.js::Cart
            a.js::write write a.js::Cart.size~2
            a.js::write read a.js::decoy
        "#]],
    );
}

#[test]
fn a_write_runs_the_setter_of_its_own_class() {
    check_edges(
        &["REFERENCES"],
        r#"
=== a.js
class Lamp {
  get level() {}
  set level(level) {}
  dim() { this.level = 1; }
  show() { return this.level; }
  raise() { this.level += 1; }
}
class Dial { set level(level) {} }
"#,
        expect![[r#"
            a.js::Lamp.dim write a.js::Lamp.level~2
            a.js::Lamp.show read a.js::Lamp.level
            a.js::Lamp.raise write a.js::Lamp.level~2
            a.js::Lamp.raise read a.js::Lamp.level
        "#]],
    );
}

#[test]
fn a_wrapper_of_define_property_defines_members() {
    check_edges(
        &["CALLS", "REFERENCES"],
        r#"
=== a.js
var box = { weigh() {} };
lazy(box, "weight", function () { return this.weigh(); });
listen(box, "height", function () {});
function show() { return box.weight + box.height; }
function lazy(object, name, get) { Object.defineProperty(object, name, { get: get }); }
function listen(object, name, get) { object.on(name, { get: get }); }
"#,
        expect![[r#"
            a.js::<module> CALLS a.js::lazy
            a.js::<module> read a.js::box
            a.js::box.weight CALLS a.js::box.weigh
            a.js::<module> CALLS a.js::listen
            a.js::<module> read a.js::box
            a.js::show read a.js::box
            a.js::show read a.js::box.weight
            a.js::show read a.js::box
        "#]],
    );
}

#[test]
fn a_compiled_reexport_leads_to_its_source() {
    check_calls(
        r#"
=== tax.js
exports.rate = function () {};
exports.vat = function () {};
=== index.js
var tax = require("./tax");
Object.defineProperty(exports, "vat", { get: function () { return tax.rate; } });
Object.assign(exports, { toll() {} });
=== main.js
const { vat, toll } = require(".");
vat(); toll();
"#,
        expect![[r#"
            <module> -> tax.js::exports.rate (import)
            <module> -> index.js::toll (import)
        "#]],
    );
}

#[test]
fn mixins_supply_missing_members() {
    check_calls(
        r#"
=== events.js
var events = exports = module.exports = {};
events.emit = function () {};
events.open = function () {};
=== a.js
var events = require("./events");
function Door() {}
Object.assign(Door.prototype, events);
Door.prototype.open = function () {};
function makeBell() { var bell = function () {}; mixin(bell, events); return bell; }
function Chime() { function chime() {} Object.setPrototypeOf(chime, events); return chime; }
function makeWall() { var wall = {}; compare(wall, events); return wall; }
new Door().emit(); new Door().open(); makeBell().emit(); new Chime().emit(); makeWall().emit();
"#,
        expect![[r#"
            <module> -> a.js::Door (scope)
            <module> -> events.js::events.emit (declared_type)
            <module> -> a.js::Door (scope)
            <module> -> a.js::Door.open (declared_type)
            <module> -> a.js::makeBell (scope)
            <module> -> events.js::events.emit (inferred_type)
            <module> -> a.js::Chime (scope)
            <module> -> events.js::events.emit (declared_type)
            <module> -> a.js::makeWall (scope)
            <module> -> ?emit (unknown_member)
        "#]],
    );
}

#[test]
fn assign_replaces_the_members_of_its_own_side() {
    check_calls(
        r#"
=== a.js
const loud = { ring() {} };
export class Bell { ring() {} }
Object.assign(Bell.prototype, loud);
export class Gong { ring() {} }
Object.assign(Gong, loud);
new Bell().ring(); new Gong().ring(); Gong.ring();
=== b.js
import { Gong } from "./a.js";
const quiet = { ring() {} };
Object.assign(Gong.prototype, quiet);
"#,
        expect![[r#"
            <module> -> a.js::loud.ring (declared_type)
            <module> -> a.js::Gong.ring (declared_type)
            <module> -> a.js::loud.ring (static)
        "#]],
    );
}

#[test]
fn objects_that_are_mixed_into_each_other_end_the_search() {
    check_calls(
        r#"
=== a.js
var left = { up() {} }, right = {};
Object.assign(left, right); Object.assign(right, left);
right.up(); right.down();
"#,
        expect![[r#"
            <module> -> a.js::left.up (inferred_type)
            <module> -> ?down (unknown_member)
        "#]],
    );
}

#[test]
fn a_created_object_keeps_its_members_off_its_prototype() {
    check_calls(
        r#"
=== a.js
var base = { greet() {} };
var child = Object.create(base);
child.wave = function () { this.greet(); };
function make() {
  var made = Object.create(base, { bow: { value: function () {} } });
  made.nod = function () {};
  return made;
}
child.wave(); make().greet(); make().bow(); make().nod(); ({ __proto__: base }).greet();
base.wave(); base.nod();
"#,
        expect![[r#"
            child.wave -> a.js::base.greet (self)
            <module> -> a.js::child.wave (inferred_type)
            <module> -> a.js::make (scope)
            <module> -> a.js::base.greet (inferred_type)
            <module> -> a.js::make (scope)
            <module> -> a.js::make.bow (inferred_type)
            <module> -> a.js::make (scope)
            <module> -> a.js::make.made.nod (inferred_type)
            <module> -> a.js::base.greet (inferred_type)
            <module> -> ?wave (unknown_member)
            <module> -> ?nod (unknown_member)
        "#]],
    );
}

#[test]
fn assignments_build_an_object_up() {
    check_calls(
        r#"
=== a.js
const kLog = Symbol();
class Log { write() {} }
class Pump { constructor(key) { this[kLog] = new Log(); this[key] = new Log(); } run(key) { this[kLog].write(); this[key].write(); } }
function make() {
  const shop = { close: null };
  shop.close = close;
  shop.log = new Log();
  return shop;
  function close() {}
}
make().close(); make().log.write(); ({ close: null }).close();
"#,
        expect![[r#"
            Pump.run -> a.js::Log.write (inferred_type)
            Pump.run -> ?write (unknown_receiver)
            Pump.run -> a.js::Log.write (name_guess, possible)
            <module> -> a.js::make (scope)
            <module> -> a.js::make.close (inferred_type)
            <module> -> a.js::make (scope)
            <module> -> a.js::Log.write (inferred_type)
            <module> -> ?close (unknown_member)
        "#]],
    );
}

#[test]
fn a_function_has_the_receiver_that_it_is_given() {
    check_calls(
        r#"
=== a.js
function shut() { this.lock(); check.call(this); }
function check() { this.lock(); shut.call(this); }
function report() { this.lock(); }
const door = { shut, onError: report, lock() {} };
class Gate {
  lock() {}
  later() { wait(function () { this.lock(); }.bind(this)); wait(function () { this.lock(); }); }
}
"#,
        expect![[r#"
            shut -> a.js::door.lock (self)
            shut -> a.js::check (scope)
            check -> a.js::door.lock (self)
            check -> a.js::shut (scope)
            report -> ?lock (unknown_receiver)
            Gate.later -> a.js::Gate.lock (self)
            Gate.later -> ?lock (unknown_receiver)
        "#]],
    );
}

#[test]
fn functions_implement_the_members_of_a_declared_type() {
    check_edges(
        &["OVERRIDES"],
        r#"
=== a.ts
interface Door { open(): void; shut(): void; size: number }
function open() {}
function shut() {}
const plain: Door = { open, shut: open, get size() { return 1; } };
const decoy = { shut };
function built(): Door { const door = { open() {} }; return door as Door; }
function defined(): Door {
  function door() {}
  function close() {}
  Object.defineProperty(door, "shut", { value: close });
  return door as any;
}
function untyped() { const door = { open() {} }; return door; }
function patch(thing: unknown) { (thing as Door).open = () => {}; }
"#,
        expect![[r#"
            a.ts::plain.size OVERRIDES a.ts::Door.size
            a.ts::patch.thing.open OVERRIDES a.ts::Door.open
            a.ts::open OVERRIDES a.ts::Door.open
            a.ts::open OVERRIDES a.ts::Door.shut
            a.ts::built.open OVERRIDES a.ts::Door.open
            a.ts::defined.close OVERRIDES a.ts::Door.shut
        "#]],
    );
}

#[test]
fn a_type_with_huge_arguments_keeps_its_members() {
    check_calls(
        r#"
=== a.ts
class Box<A, B, C, D> { open() {} }
class Decoy { open() {} }
type Four<T> = Box<T, T, T, T>;
function run(box: Four<Four<Four<Four<Decoy>>>>) { box.open(); }
"#,
        expect![[r#"
            run -> a.ts::Box.open (declared_type)
        "#]],
    );
}

#[test]
fn a_variable_that_holds_a_module_constructs_its_class() {
    check_calls(
        r#"
=== route.js
module.exports = Route;
function Route() {}
Route.prototype.open = function () { this.lock = new Lock(); this.key = find(); };
Route.prototype.shut = function () { this.lock.turn(); this.key.turn(); };
class Lock { turn() {} }
class Decoy { turn() {} shut() {} }
=== index.js
exports.Route = require("./route");
=== test/route.js
var shop = require(".."), Route = shop.Route;
new Route().shut();
"#,
        expect![[r#"
            Route.shut -> route.js::Lock.turn (inferred_type)
            Route.shut -> ?turn (unknown_receiver)
            <module> -> test/route.js::Route (scope)
            <module> -> route.js::Route.shut (declared_type)
        "#]],
    );
}

#[test]
fn an_unknown_receiver_may_be_what_it_is_called_after() {
    check_calls(
        r#"
=== reply.js
class Reply { code() { return this; } send() {} }
class Mail { send() {} code() {} post() {} }
class Hidden { send() {} }
module.exports = { Reply, Mail };
=== left.js
exports.Twin = class { send() {} };
=== right.js
export class Twin { send() {} }
=== main.js
export function handle(reply, hidden, twin) {
  reply.code(404).send();
  hidden.send(); twin.send();
}
function known() { const reply = new Map(); reply.send(); }
=== typed.ts
export function typed(reply: any) { reply.send(); }
"#,
        expect![[r#"
            handle -> ?code (unknown_receiver)
            handle -> reply.js::Reply.code (receiver_guess, possible)
            handle -> ?send (unknown_receiver)
            handle -> reply.js::Reply.send (receiver_guess, possible)
            handle -> ?send (unknown_receiver)
            handle -> ?send (unknown_receiver)
            typed -> ?send (unknown_receiver)
        "#]],
    );
}

#[test]
fn an_edit_elsewhere_relinks_what_a_mixin_or_a_namesake_gave() {
    let version = |other: &str| {
        link(&format!(
            "
=== door.js
export function Door() {{}}
=== main.js
import {{ Door }} from './door.js';
export function run(bell) {{ new Door().ring(); bell.ring(); }}
=== other.js
import {{ Door }} from './door.js';
class Decoy {{ ring() {{}} }}
{other}"
        ))
    };
    let versions = [
        ("class Bell { ring() {} }", 0),
        ("export class Bell { ring() {} }", 1),
        ("export class Gong { ring() {} }", 0),
        ("const bells = { ring() {} }; Object.assign(Door.prototype, bells);", 1),
        ("const bells = { ring() {} }; Object.assign(Door.prototype, {}, {});", 0),
    ];
    let versions = versions.map(|(other, edges)| (version(other), edges));
    for (after, edges) in &versions {
        let rings = after.links.edges.iter().filter(|it| after.name(it.to).ends_with(".ring"));
        assert_eq!(rings.count(), *edges);
        for (before, _) in &versions {
            assert!(relinked(&before.checkout, &after.checkout).0 == after.links);
        }
    }
}

#[test]
fn what_is_assigned_to_a_class_stays_off_its_instances() {
    check_calls(
        r#"
=== a.js
function make() {}
function Cart() {}
Cart.empty = make;
Cart.prototype.empty = function () {};
new Cart().empty(); Cart.empty();
"#,
        expect![[r#"
            <module> -> a.js::Cart (scope)
            <module> -> a.js::Cart.empty (declared_type)
            <module> -> a.js::make (inferred_type)
        "#]],
    );
}

#[test]
fn calling_a_required_module_calls_what_it_exports() {
    check_calls(
        r#"
=== routes.js
module.exports = function mount(app) {};
=== a.js
function start(app) {
  require("./routes")(app);
  require("express")();
}
"#,
        expect![[r#"
            start -> routes.js::mount (import)
        "#]],
    );
}

#[test]
fn the_body_gives_the_result_where_a_comment_names_no_known_type() {
    check_calls(
        r#"
=== a.js
class Query {
  /** @return {Chain} */
  where() { return this; }
  /** @return {Chain} */
  other(unknown) { return unknown; }
  run() {}
}
function main() { new Query().where().run(); }
function lost() { new Query().other().run(); }
"#,
        expect![[r#"
            main -> a.js::Query.where (declared_type)
            main -> a.js::Query.run (inferred_type)
            lost -> a.js::Query.other (declared_type)
            lost -> ?run (unknown_receiver)
            lost -> a.js::Query.run (name_guess, possible)
        "#]],
    );
}
