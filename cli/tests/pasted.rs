//! `explore` and `search`, given an issue, a log or a traceback.

use serde_json::Value;

use crate::repo::{Repo, Run, column};

const SHOP: &str = r#"
=== main.py
from shop.cart import Cart

Cart().total("XX")
=== shop/cart.py
from shop import tax

class Cart:
    def total(self, land):
        return 100 * tax.rate(land)
=== shop/tax.py
def rate(land):
    if land != "DE":
        raise ValueError(f"nobody has told us what {land} levies")
    return 1.19
=== shop/misc.py
class Python: ...
class File: ...
class Traceback: ...

def describe(error):
    """Prints the value of an error, with its most recent call last."""
=== shop/web.py
from flask import Flask

app = Flask(__name__)

@app.post("/baskets/<int:number>/lines")
def append(number): ...

@app.get("/baskets")
def baskets(): ...
=== web/cart.js
function sum(lines) { return lines.map(price); }
function price(line) { return line.amount.cents; }
sum([{}]);
"#;

fn explore(repo: &Repo, report: &str) -> Value {
    serde_json::from_str(&repo.run_with_input(&["explore", "--format=json"], report).ok()).unwrap()
}

fn pinned(reply: &Value) -> Vec<&str> {
    let pieces = reply["results"].as_array().unwrap().iter();
    pieces.filter(|it| it["pinned"] == true).map(|it| it["id"].as_str().unwrap()).collect()
}

#[test]
fn a_traceback_from_another_machine_starts_at_its_innermost_frame() {
    let repo = Repo::new(SHOP);
    let cases = [
        ("python3", "main.py", "shop/tax.py::rate#function", ["Cart.total", "rate"]),
        ("node", "web/cart.js", "web/cart.js::price#function", ["sum", "price"]),
    ];
    for (runner, script, innermost, chain) in cases {
        let printed = Run::of(repo.program(runner).arg(repo.path(script))).stderr;
        for elsewhere in ["/srv/app", r"C:\Users\me\app"] {
            let printed = printed.replace(repo.root().to_str().unwrap(), elsewhere);
            let reply = explore(&repo, &printed.replace('\n', "\r\n"));
            assert_eq!(reply["results"][0]["id"], innermost, "{printed}");
            assert!(column(&reply["trace"], "name").ends_with(&chain.map(String::from)), "{reply}");
            assert!(pinned(&reply).iter().all(|it| !it.contains("misc.py")), "{reply}");
            let hits = repo.run_with_input(&["search", "-", "--format=json"], &printed).ok();
            assert_eq!(
                serde_json::from_str::<Value>(&hits).unwrap()["results"][0]["id"],
                innermost
            );
        }
    }
}

#[test]
fn a_message_a_place_a_link_and_a_request_each_pin_their_code() {
    let repo = Repo::new(SHOP);
    let cases = [
        ("ValueError: nobody has told us what FR levies", "shop/tax.py::rate#function"),
        ("It stops at /opt/x/shop/cart.py:5.", "shop/cart.py::Cart.total#method"),
        ("See https://example.org/o/r/blob/v2/shop/tax.py#L3", "shop/tax.py::rate#function"),
        ("I send POST /baskets/7/lines and get a 500.", "shop/web.py::append#function"),
    ];
    for (line, wanted) in cases {
        let report = format!("Broken on Python 3\n\nThe File is the same as before.\n{line}\n");
        assert_eq!(pinned(&explore(&repo, &report)), [wanted], "{line}");
    }
}

#[test]
fn a_long_log_is_read_and_one_past_the_limit_is_refused() {
    let repo = Repo::new(SHOP);
    let report = |lines: usize| {
        let log: String = (0..lines).map(|n| format!("12:00:00 INFO worker{n} idles\n")).collect();
        format!("It crashes\n{log}ValueError: nobody has told us what FR levies")
    };
    assert!(report(10_000).len() > 256 << 10);
    assert_eq!(explore(&repo, &report(10_000))["results"][0]["id"], "shop/tax.py::rate#function");
    let error = repo.run_with_input(&["explore"], &report(40_000)).failed();
    assert!(error.contains("1048576") || error.contains("1,048,576"), "{error}");
}

#[test]
fn files_that_fit_equally_give_a_doubt() {
    let file = |name| format!("=== {name}.py\ndef store_{name}():\n    'Writes a record.'\n");
    let repo = Repo::new(&["disk", "cloud", "tape"].map(file).concat());
    let text = repo.ok(&["search", "store a record safely"]);
    assert!(text.contains("several files fit about equally"), "{text}");
    assert_eq!(repo.json(&["search", "store a record safely"])["verdict"], "low_confidence");
    assert_eq!(repo.json(&["search", "store a record safely on tape"])["verdict"], "ok");
}

#[test]
fn a_like_commit_leads_to_the_file_that_it_changed() {
    let body =
        |name, limit| format!("def {name}(order):\n    return order.weight_in_grams < {limit}\n");
    let repo = Repo::new("");
    for name in ["alpha", "beta", "gamma"] {
        repo.write(format!("{name}.py"), body(name, 1));
    }
    repo.init().commit().write("gamma.py", body("gamma", 2));
    repo.git(&["commit", "--quiet", "--all", "--message", "Stop the overbooking of couriers"]);
    let reply = repo.json(&["explore", "overbooking of couriers by an order"]);
    assert_eq!(reply["results"][0]["id"], "gamma.py::gamma#function");
}

#[test]
fn the_files_and_names_of_other_projects_pin_nothing() {
    let repo = Repo::new(&format!(
        "{SHOP}=== shop/util/text.py\ndef trim(): ...\nclass A:\n    def add(self): ...\nclass B:\n    def add(self): ...
=== examples/proj/tasks.py\ndef send(): ..."
    ));
    for line in [
        r#"  File "/src/other/util/text.py", line 1, in wrap"#,
        r#"  File "/srv/proj/tasks.py", line 1, in send"#,
        "See other/util/text.py:1 and `basket.add`.",
    ] {
        let reply = explore(&repo, &format!("The total of a cart is wrong\n{line}\n"));
        assert_eq!(pinned(&reply), [""; 0], "{line}");
    }
}

#[test]
fn a_frame_whose_line_has_moved_is_found_by_its_function() {
    let repo =
        Repo::new("=== store.py\nclass A:\n    def wait(self): ...\nclass B:\n    wait = None");
    for frame in [
        "  File \"/srv/store.py\", line 4, in wait",
        "    def wait(self):\n>       fail()\n\nstore.py:4: OSError",
    ] {
        let reply = explore(&repo, &format!("It hangs\n{frame}\n"));
        assert_eq!(column(&reply["trace"], "name"), ["A.wait"], "{frame}");
    }
}
