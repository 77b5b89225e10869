//! A server reads every file itself, so what it says may hold secrets.

use serde_json::json;

use super::fake::{Act, Fake};
use super::{UNTYPED, callers};
use crate::repo::Repo;

#[test]
fn a_hover_shows_no_value_from_a_hidden_file() {
    let repo = Repo::new(
        "=== .kgignore\nprod.py\n=== prod.py\nSECRET = 'hunter2'\n=== store.py\nMODE = 'fast'
=== app.py\nfrom prod import SECRET\ncopy = SECRET",
    );
    let (root, token) = (repo.root(), format!("ghp{}{}", '_', "hunter2".repeat(5)));
    let fake = Fake::start(&repo, move |request, name| {
        let (file, line) = if name == "SECRET" { ("prod.py", 0) } else { ("app.py", 1) };
        let start = json!({"line": line, "character": 0});
        let uri = format!("file://{}/{file}", root.display());
        match request["method"].as_str().unwrap() {
            "textDocument/hover" => {
                Act::Reply(json!({"contents": format!("Literal['hunter2', 'fast'] {token}")}))
            }
            "textDocument/definition" => {
                Act::Reply(json!({"uri": uri, "range": {"start": start, "end": start}}))
            }
            _ => Act::Serve,
        }
    });
    let hover = |target| repo.json(&["hover", target, "--lsp", &fake.command]);
    let hidden = hover("app.py:2:SECRET");
    assert!(hidden["hover"] == "" && hidden["warnings"].to_string().contains("ignored or secret"));
    let masked = format!("Literal['XXXXXXX', 'fast'] REDACTED{}", "X".repeat(31));
    assert_eq!(hover("app.py:2:copy")["hover"], masked);
}

#[test]
fn a_site_after_a_masked_token_is_asked_about_in_its_place() {
    let token = format!("ghp{}{}", '_', "hunter2".repeat(5));
    let repo = Repo::new(&UNTYPED.replace("it.save()", &format!("print('{token}'); it.save()")));
    let fake = Fake::start(&repo, |_, _| Act::Serve);
    repo.ok(&["verify", "--lsp", &fake.command]);
    assert_eq!(callers(&repo, "save"), ["keep lsp"]);
    repo.write("app.py", repo.read("app.py").replace("hunter2", "hunter3"));
    assert_eq!(callers(&repo, "save"), ["keep syntax?"], "evidence is tied to the text as written");
}
