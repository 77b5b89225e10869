//! JavaScript's objects, which code builds while it runs.

use expect_test::expect;

use crate::check::{check_calls, check_edges};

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
        expect![[]],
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
        expect![[]],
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
}
class Dial { set level(level) {} }
"#,
        expect![[]],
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
        expect![[]],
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
        expect![[]],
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
Door.prototype.open = function () {};
Object.assign(Door.prototype, events);
function makeBell() { var bell = function () {}; mixin(bell, events); return bell; }
function Chime() { function chime() {} Object.setPrototypeOf(chime, events); return chime; }
function makeWall() { var wall = {}; compare(wall, events); return wall; }
new Door().emit(); new Door().open(); makeBell().emit(); new Chime().emit(); makeWall().emit();
"#,
        expect![[]],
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
        expect![[]],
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
        expect![[]],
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
        expect![[]],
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
        expect![[]],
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
        expect![[]],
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
        expect![[]],
    );
}
