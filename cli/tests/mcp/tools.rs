//! What the tools take and what they answer.

use expect_test::expect;
use serde_json::{Value, json};

use super::SHOP;
use super::client::Client;
use crate::repo::{Repo, column};

const MAX_LISTING_CHARS: usize = 13_000;

#[test]
fn the_listing_holds_nothing_that_a_client_rejects() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    let listing = client.act("list", Value::Null).unwrap();
    assert!(listing.to_string().len() <= MAX_LISTING_CHARS, "{}", listing.to_string().len());
    let instructions = client.act("info", Value::Null).unwrap()["instructions"].to_string();

    let mut signatures = String::new();
    for tool in listing["tools"].as_array().unwrap() {
        assert!(tool["description"].as_str().unwrap().len() > 40, "{tool}");
        assert_eq!(tool.get("outputSchema"), None);
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
        let schema = &tool["inputSchema"];
        assert_only(schema, &["type", "properties", "required"]);
        assert_eq!(schema["type"], "object");
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let arguments = schema["properties"].as_object().unwrap().iter().map(|(name, property)| {
            assert_only(property, &["type", "description", "enum", "items", "default", "minimum"]);
            let is_explained =
                property["description"].is_string() || instructions.contains(&format!("`{name}`"));
            assert!(is_explained, "{name} has no description");
            assert_ne!(property.get("default"), Some(&Value::Null));
            assert!(property["enum"].as_array().into_iter().flatten().all(Value::is_string));
            let kind = property["type"].as_str().expect("one plain type");
            assert_eq!(property["items"]["type"] == "string", kind == "array");
            format!("{name}{}: {kind}", if required.contains(&json!(name)) { "" } else { "?" })
        });
        let mut arguments: Vec<_> = arguments.collect();
        arguments.sort();
        signatures += &format!("{}({})\n", tool["name"].as_str().unwrap(), arguments.join(", "));
    }
    expect![[r#"
        explore(budget?: integer, exclude?: array, format?: string, limit?: integer, offset?: integer, path?: array, task: string)
        search(budget?: integer, decorator?: array, exclude?: array, format?: string, kind?: array, language?: array, limit?: integer, mode?: string, offset?: integer, path?: array, query: array, rerank?: boolean, rewrite?: string, role?: array, scope?: string, write?: boolean)
        outline(budget?: integer, format?: string, limit?: integer, offset?: integer, paths?: array)
        read(budget?: integer, context?: integer, format?: string, full?: boolean, limit?: integer, offset?: integer, targets: array, with?: array)
        relations(budget?: integer, depth?: integer, direction?: string, exclude?: array, explain?: boolean, format?: string, limit?: integer, min_confidence?: number, offset?: integer, path?: array, relation?: string, target: string, to?: string)
        routes(budget?: integer, exclude?: array, explain?: boolean, format?: string, limit?: integer, offset?: integer, path?: array, pattern?: string)
        blast_radius(budget?: integer, changes?: boolean, decorator?: array, depth?: integer, diff?: string, exclude?: array, explain?: boolean, format?: string, limit?: integer, min_confidence?: number, no_history?: boolean, offset?: integer, path?: array, source?: boolean, targets?: array, tests?: boolean)
        cycles(among?: string, budget?: integer, deferred?: boolean, exclude?: array, explain?: boolean, format?: string, limit?: integer, min_confidence?: number, offset?: integer, path?: array, recursion?: boolean, submodules?: boolean, type_only?: boolean)
        dead_code(budget?: integer, exclude?: array, explain?: boolean, format?: string, limit?: integer, min_confidence?: number, offset?: integer, path?: array, possible?: boolean, test_only?: boolean, unused_exports?: boolean, why?: string)
        hotspots(all_roles?: boolean, budget?: integer, by?: string, days?: integer, exclude?: array, explain?: boolean, format?: string, limit?: integer, min_confidence?: number, offset?: integer, path?: array)
        metrics(all_roles?: boolean, budget?: integer, depth?: integer, exclude?: array, explain?: boolean, format?: string, limit?: integer, metric?: string, min_confidence?: number, offset?: integer, path?: array, target?: string)
        cypher(budget?: integer, format?: string, limit?: integer, offset?: integer, params?: object, query: string, timeout?: number)
        rename(budget?: integer, format?: string, include?: array, leave?: array, limit?: integer, new_name: string, offset?: integer, target: string, write?: boolean)
        status(budget?: integer, format?: string, limit?: integer, offset?: integer)
    "#]].assert_eq(&signatures);
}

#[track_caller]
fn assert_only(schema: &Value, keywords: &[&str]) {
    for keyword in schema.as_object().unwrap().keys() {
        assert!(keywords.contains(&keyword.as_str()), "`{keyword}` in {schema}");
    }
}

#[test]
fn each_tool_answers_as_its_command_does_and_logs_stay_off_the_wire() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start_logging(&repo);
    let cypher = "MATCH (a)-[:CALLS]->(b) RETURN a.name, b.name";
    let cases: [(_, _, &[&str], _); 10] = [
        ("explore", json!({"task": "rate"}), &["explore", "rate"], "return 2"),
        ("search", json!({"query": "rate"}), &["search", "rate"], "tax.py:1 rate()"),
        ("outline", json!({}), &["outline"], "cart.py"),
        ("outline", json!({"paths": ["tax.py"]}), &["outline", "tax.py"], "def rate()"),
        ("read", json!({"targets": ["rate"]}), &["read", "rate"], "return 2"),
        ("relations", json!({"target": "rate"}), &["callers", "rate"], "return rate()"),
        (
            "relations",
            json!({"target": "total", "relation": "callees"}),
            &["callees", "total"],
            "tax.py:1",
        ),
        ("blast_radius", json!({"targets": ["rate"]}), &["impact", "rate"], "calls rate"),
        ("dead_code", json!({"why": "rate"}), &["dead-code", "--why", "rate"], "entry (export)"),
        ("cypher", json!({"query": cypher}), &["cypher", cypher], "total"),
    ];
    for (tool, arguments, command, wanted) in cases {
        let text = client.call(tool, arguments.clone()).unwrap();
        assert!(text.contains(wanted), "{text}");
        let [mut served, mut printed] = [client.json(tool, arguments), repo.json(command)];
        // What to ask next names tools for the one, and commands for the other.
        for reply in [&mut served, &mut printed].into_iter().filter(|_| tool == "explore") {
            (reply["next"], reply["tokens"]) = Default::default();
        }
        assert_eq!(served, printed);
    }
    assert_eq!(client.json("status", json!({}))["results"][0]["files"], 2);
}

#[test]
fn arguments_may_come_in_the_shapes_that_clients_give_them() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    let wanted = client.call("read", json!({"targets": ["rate"], "limit": 1})).unwrap();
    assert!(wanted.contains("continue with offset=1"), "{wanted}");
    for arguments in [
        json!({"targets": "rate", "limit": "1", "offset": null}),
        json!({"targets": "[\"rate\"]", "limit": 1.0}),
        json!({"target": "rate", "limit": 1}),
    ] {
        assert_eq!(client.call("read", arguments).unwrap(), wanted);
    }
    let rows = client.json("cypher", json!({"query": "RETURN $n AS n", "params": "{\"n\": 7}"}));
    assert_eq!(rows["results"], json!([{"n": 7}]));
}

#[test]
fn a_bad_call_is_an_error_that_names_the_fault() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    let errors = [
        json!({}),
        json!({"subject": "rate"}),
        json!({"target": "rate", "limit": -1}),
        json!({"target": "rate", "relation": "friends"}),
        json!({"target": "rate", "min_confidence": 70}),
        json!({"target": "raet"}),
    ];
    let root = repo.root().display().to_string();
    let errors = errors.map(|it| client.call("relations", it).unwrap_err().replace(&root, "ROOT"));
    expect![[r#"
        error: the argument `target` is missing
          this tool takes relation, to, depth, direction, target, min_confidence, path, exclude, explain, limit, budget, offset, format
        error: there is no argument `subject`
          this tool takes relation, to, depth, direction, target, min_confidence, path, exclude, explain, limit, budget, offset, format
        error: `limit` must be a whole number, 0 or more
          this tool takes relation, to, depth, direction, target, min_confidence, path, exclude, explain, limit, budget, offset, format
        error: `relation` must be one of "callers", "callees", "refs", "impls", "hierarchy", "deps", "path", "hover"
          this tool takes relation, to, depth, direction, target, min_confidence, path, exclude, explain, limit, budget, offset, format
        error: a confidence of 70 is out of range
          give one from 0 to 1, as in 0.9
        error: no symbol is named `raet`
          did you mean one of these?
            tax.py::rate#function  (line 1)
        warning: this server answers for ROOT"#]]
    .assert_eq(&errors.join("\n"));

    let error = client.call("read", json!({"targets": ["raet"], "format": "json"})).unwrap_err();
    let error: Value = serde_json::from_str(&error).unwrap();
    assert_eq!(column(&error["error"]["candidates"], "id"), ["tax.py::rate#function"]);
    assert!(client.act("call", json!({"name": "nothing"})).unwrap_err().contains("blast_radius"));
    // The engine would draw this bar on standard output, between the frames.
    assert!(client.call("cypher", json!({"query": "CALL progress_bar=true"})).is_err());
    assert!(client.call("outline", json!({})).is_ok());
}

#[test]
fn a_reply_keeps_to_the_default_budget_even_without_a_limit() {
    let repo = Repo::new(SHOP);
    let users = (0..2000).map(|n| format!("def user_{n}(it):\n    rate()\n    it.rate()\n"));
    repo.write("users.py", format!("from tax import rate\n{}", users.collect::<String>()));
    let mut client = Client::start(&repo, &["--wait", "600"]);
    for (tool, arguments) in [
        ("relations", json!({"target": "rate", "limit": 0})),
        ("blast_radius", json!({"targets": ["rate"]})),
        ("outline", json!({"paths": ["users.py"], "format": "json"})),
        ("search", json!({"query": "user", "limit": 0})),
        ("read", json!({"targets": ["users.py"]})),
        ("cypher", json!({"query": "MATCH (s:Symbol) RETURN s.id"})),
    ] {
        let text = client.call(tool, arguments).unwrap();
        assert!((16_000..=24_000).contains(&text.len()), "{tool}: {}", text.len());
        assert!(text.contains("continue with offset="), "{tool}");
    }
    assert_eq!(client.json("relations", json!({"target": "rate"}))["total"], 2001);
}
