//! The untyped parameters of a closure that is handed to an object of the project.

use expect_test::{Expect, expect};
use kg_model::Rule;

use crate::arguments::relinked;
use crate::check::link;

const SERVER: &str = "
=== reply.js
export class Reply { code() { return this; } send() {} get sent() { return true; } }
=== request.js
export class Request { accepts() {} }
export class RequestLog { accepts() {} }
=== mail.js
export class Mail { send() {} }
=== routes.js
import { Reply } from './reply.js';
import { Request } from './request.js';
=== server.js
import './routes.js';
export class Server { get() {} route() {} register() {} addHook() {} }
";

/// The edges of this rule. Also checks that emptying any one file, and restoring it, relinks to what
/// a cold link gives.
#[track_caller]
fn check(main: &str, expected: Expect) {
    let project = format!(
        "{SERVER}=== main.js\nimport {{ Server }} from './server.js';\nconst server = new Server();{main}"
    );
    let linked = link(&project);
    let edges = linked.links.edges.iter().filter(|it| it.evidence.rule == Rule::CallbackParameter);
    let lines = edges.map(|it| format!("{}: {}\n", it.evidence.position.line, linked.name(it.to)));
    expected.assert_eq(&String::from_iter(lines));
    for path in linked.texts.keys() {
        let emptied = link(&format!("{project}\n=== {path}\n"));
        for (before, after) in [(&emptied, &linked), (&linked, &emptied)] {
            assert!(
                relinked(&before.checkout, &after.checkout).0 == after.links,
                "stale after {path}"
            );
        }
    }
}

#[test]
fn a_parameter_is_the_imported_class_that_it_is_called_after() {
    check(
        "
server.get('/', (req, reply) => reply.code(404).send());
server.route({ handler(req, reply) { req.accepts(); } });
server.get('/', (req, reply) => later(() => reply.sent));
server.register((server) => server.get());
",
        expect![[r#"
            3: Reply.code
            3: Reply.send
            4: Request.accepts
            5: Reply.sent
            6: Server.get
        "#]],
    );
}

#[test]
fn distinctive_methods_tell_the_class_whatever_the_name() {
    check(
        "
server.register((child) => {
  child.addHook((req, reply) => reply.send());
});
server.register((child) => child.get());
server.register((child) => { child.addHook(); child.other(); });
",
        expect![[r#"
            4: Server.addHook
            4: Reply.send
        "#]],
    );
}

#[test]
fn what_a_dependency_passes_is_not_the_projects_namesake() {
    check(
        "
import framework from 'framework';
import { Reply } from './reply.js';
import { Mail } from './mail.js';
const wrap = (handler) => (...all) => handler(...all).catch(() => new Reply());
framework().get('/', (req, reply) => reply.send());
framework().get('/', wrap((req, reply) => reply.send()));
[].forEach((reply) => reply.send());
// The server does not know `Mail`, and its `Reply` has no `status`.
server.get('/', (mail) => mail.send());
server.get('/', (req, reply) => { reply.status(200); reply.send(); });
",
        expect![""],
    );
}

#[test]
fn an_object_that_only_wraps_a_dependency_passes_nothing_of_its_own() {
    check(
        "
import framework, { Base } from 'framework';
import { Reply } from './reply.js';
class Router {
  app = framework();
  get(path, handler) { this.app.get(path, handler); }
  use(...handlers) { this.app.use(...handlers); }
}
class Site extends Base { open() { this.emit('reply', new Reply()); } }
const app = framework();
app.title = () => 'Shop';
new Router().get('/', (req, reply) => reply.send());
new Router().use((req, reply) => reply.send());
app.get('/', (req, reply) => reply.send());
new Site().get('/', (req, reply) => reply.send());
new Site().on('request', (reply) => reply.send());
new Site().on('reply', (reply) => reply.send());
",
        expect![[r#"
            18: Reply.send
        "#]],
    );
}

#[test]
fn a_standard_method_does_not_tell_the_class() {
    check(
        "
export class Table { rows() {} toString() {} }
new Table().rows((row) => row.toString());
",
        expect![""],
    );
}

#[test]
fn an_argument_that_agrees_leaves_the_edge_in_place() {
    check(
        "
import { Reply } from './reply.js';
class Direct { run(handler) { handler(new Reply()); } }
new Direct().run((reply) => reply.send());
",
        expect![[r#"
            5: Reply.send
        "#]],
    );
}
