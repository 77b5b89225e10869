//! With the real models, which the first run downloads into Cargo's folder for tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kg_search::semantic::{Choice, DEFAULT_MODEL, RetryPolicy, SemanticModel};
use serde_json::json;

use super::found;
use crate::repo::{Repo, Run, column};
use crate::service::{response, serve, serve_raw};

const ZOO: &str = r#"
=== zoo.py
def feed(dog):
    """Gives the dog its food."""

def nourish(cat):
    """Serves a meal to the cat."""

def invoice(customer):
    """Sends a bill for what was bought."""

def compress(folder):
    """Packs files into a zip archive."""
"#;
/// It shares no word with the code.
const QUERY: &str = "request payment";

fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).to_owned()
}

fn zoo() -> Repo {
    let repo = Repo::new(ZOO);
    fs::create_dir_all(shared_cache().join("models")).unwrap();
    fs::create_dir_all(repo.kg_home().join("cache")).unwrap();
    std::os::unix::fs::symlink(shared_cache().join("models"), repo.kg_home().join("cache/models"))
        .unwrap();
    repo
}

/// How many symbols were embedded, and how many came from the cache.
fn embed(repo: &Repo, args: &[&str]) -> [u64; 2] {
    let report = repo.json(&[&["index", "--embed"], args].concat());
    ["embedded", "cached"].map(|count| report["results"][0][count].as_u64().unwrap())
}

#[test]
fn without_a_model_search_works_and_says_that_it_is_lexical() {
    let repo = Repo::new(ZOO);
    for args in [["--mode=hybrid", "dog"], ["--mode=semantic", "dog"], ["--mode=similar", "feed"]] {
        let text = repo.ok(&[&["search"], &args[..]].concat());
        assert!(
            text.starts_with("lexical search")
                && text.contains("zoo.py:")
                && text.contains("--embed"),
            "{text}"
        );
    }
    assert!(!repo.kg_home().join("cache/models").exists());
}

#[test]
fn a_model_finds_what_shares_no_word_with_the_query() {
    let repo = zoo();
    assert_eq!(found(&repo, &[QUERY]), [""; 0]);
    assert_eq!(embed(&repo, &["--reranker"]), [4, 0]);
    let hybrid = repo.json(&["search", QUERY]);
    assert_eq!(
        (&hybrid["mode"], &hybrid["results"][0]["name"]),
        (&json!("hybrid"), &json!("invoice"))
    );
    assert_eq!(found(&repo, &["--mode=semantic", "shrink a directory"])[0], "compress");
    assert_eq!(found(&repo, &["--mode=similar", "feed"])[0], "nourish");
    let reranked = repo.json(&["search", QUERY, "--rerank"]);
    assert_eq!(reranked["results"][0]["name"], "invoice");
    assert_ne!(reranked["results"][0]["score"], hybrid["results"][0]["score"]);
    assert_ne!(repo.json(&["search", "quasar spectroscopy"])["verdict"], "ok");

    repo.write("new.py", "def sail(boat):\n    'Crosses the sea.'\n");
    assert_eq!(found(&repo, &["ocean voyage"])[0], "sail");
    repo.ok(&["index", "--no-embed"]);
    assert_eq!(repo.json(&["search", QUERY])["mode"], "lexical");
}

#[test]
fn vectors_are_kept_by_content_and_by_model() {
    let repo = zoo();
    assert_eq!(embed(&repo, &[]), [4, 0]);
    repo.write(
        "zoo.py",
        format!(
            "# moved\n{}",
            fs::read_to_string(repo.path("zoo.py")).unwrap().replace("zip", "tar")
        ),
    );
    assert_eq!(embed(&repo, &[]), [1, 3]);

    // The same weights with another pooling are another model.
    let other = repo.user_home().join("other");
    fs::create_dir_all(other.join("1_Pooling")).unwrap();
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        std::os::unix::fs::symlink(
            shared_cache().join("models").join(DEFAULT_MODEL).join(file),
            other.join(file),
        )
        .unwrap();
    }
    fs::write(other.join("1_Pooling/config.json"), r#"{"pooling_mode_cls_token": true}"#).unwrap();
    assert_eq!(embed(&repo, &["--model=../home/other"]), [4, 0]);
    let scores = || {
        column(&repo.json(&["search", "--mode=semantic", "a meal for a pet"])["results"], "score")
    };
    let by_first_token = scores();
    for (mode, is_same) in [("cls", true), ("mean", false)] {
        let config = json!({"pooling_mode": mode}).to_string();
        fs::write(other.join("1_Pooling/config.json"), config).unwrap();
        assert_eq!(embed(&repo, &[]), [4, 0]);
        assert_eq!(scores() == by_first_token, is_same, "{mode}: {by_first_token:?}");
    }
    fs::remove_file(other.join("config.json")).unwrap();
    let text = repo.ok(&["search", "dog"]);
    assert!(
        text.contains("feed") && text.contains("this is lexical, since cannot load the model"),
        "{text}"
    );
    assert_eq!(embed(&repo, &["--model", DEFAULT_MODEL]), [0, 4]);
}

#[test]
fn an_endpoint_can_take_the_place_of_the_local_model() {
    let choice =
        Choice { model: DEFAULT_MODEL.into(), endpoint: None, allow_remote: false, reranker: None };
    choice.download(&shared_cache()).unwrap();
    let model = SemanticModel::open(choice, &shared_cache(), RetryPolicy::Long).unwrap();
    let (address, heads) = serve(move |request| {
        let texts: Vec<_> =
            request["input"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        // The API numbers its rows, and does not promise their order.
        let rows = model.vectors_of(&texts).unwrap().into_iter().enumerate().rev();
        (
            200,
            json!({"data": Vec::from_iter(rows.map(|(index, it)| json!({"index": index, "embedding": it})))}),
        )
    });
    let repo = Repo::new(ZOO);
    let mut index =
        repo.command(&["index", "--embed", "--model=mini", "--endpoint", &format!("{address}/v1")]);
    Run::of(index.env("KG_EMBED_API_KEY", "sesame")).ok();
    let head = heads.recv().unwrap();
    assert!(head.starts_with("POST /v1/embeddings ") && head.contains("Bearer sesame"), "{head}");
    assert_eq!(found(&repo, &[QUERY])[0], "invoice");
}

#[test]
fn a_model_that_cannot_be_had_is_an_error_and_changes_nothing() {
    let repo = Repo::new(ZOO);
    let (missing, _) = serve(|_| (404, json!({"error": "no such model"})));
    let (short, _) = serve(|_| (200, json!({"data": [{"embedding": [1.0]}]})));
    let cases: &[(&[&str], &str)] = &[
        (&["--model=nobody/nothing"], "cannot download nobody/nothing: config.json: 404"),
        (&["--model=./gone"], "cannot open the folder"),
        (&["--model=."], "kg runs BERT and model2vec"),
        (&["--model=m", "--endpoint", &missing], "no such model"),
        (&["--model=m", "--endpoint", &short], "vectors of one size"),
    ];
    for (args, message) in cases {
        let error = Run::of(
            repo.command(&[&["index", "--embed"], *args].concat()).env("HF_ENDPOINT", &missing),
        )
        .failed();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(repo.json(&["search", "dog"])["warnings"], json!([]));
}

#[test]
fn an_endpoint_is_asked_again_and_its_finished_batches_are_kept() {
    let functions: String = (0..70).map(|n| format!("def f{n}(): ...\n")).collect();
    let repo = Repo::new(&format!("=== a.py\n{functions}"));
    let mut script = [429, 0, 503, 200, 200, 401].into_iter();
    let (address, requests) = serve_raw(move |_, request| {
        let rows = request["input"].as_array().unwrap().iter().map(|_| json!({"embedding": [1]}));
        match script.next().unwrap_or(200) {
            0 => String::new(),
            200 => response(200, "", &json!({"data": Vec::from_iter(rows)}).to_string()),
            status => response(status, "Retry-After: 0\r\n", "not now"),
        }
    });
    let args = ["--model=m", "--endpoint", &format!("{address}/v1?key=sesame")];
    let error = repo.fails(&[&["index", "--embed"], &args[..]].concat());
    assert!(error.contains("gave no vectors: 401") && !error.contains("sesame"), "{error}");
    assert_eq!(embed(&repo, &args), [41, 29]);
    let requests: Vec<_> = requests.try_iter().collect();
    assert_eq!(requests.len(), 9);
    assert!(requests.iter().all(|it| it.starts_with("POST /v1/embeddings?key=sesame ")));
}

#[test]
fn a_search_does_not_wait_for_a_busy_endpoint() {
    let (address, requests) = serve_raw(|_, request| {
        let rows = request["input"].as_array().unwrap().iter().map(|_| json!({"embedding": [1]}));
        match request["input"][0] == "dog" {
            true => response(429, "Retry-After: 60\r\n", ""),
            false => response(200, "", &json!({"data": Vec::from_iter(rows)}).to_string()),
        }
    });
    let repo = Repo::new(ZOO);
    embed(&repo, &["--model=m", "--endpoint", &address]);
    let text = repo.ok(&["search", "dog"]);
    assert!(text.contains("feed") && text.contains("asks to wait 60 s"), "{text}");
    assert_eq!(requests.try_iter().count(), 3);
}

#[test]
fn another_model_under_the_same_name_is_noticed_and_never_mixed() {
    let is_replaced = Arc::new(AtomicBool::new(false));
    let seen = Arc::clone(&is_replaced);
    let (address, _requests) = serve(move |request| {
        let row = json!({"embedding": if seen.load(Ordering::SeqCst) { [0, 1] } else { [1, 0] }});
        (200, json!({"data": vec![row; request["input"].as_array().unwrap().len()]}))
    });
    let repo = Repo::new(ZOO);
    assert_eq!(embed(&repo, &["--model=m", "--endpoint", &address]), [4, 0]);
    assert_eq!(embed(&repo, &[]), [0, 4]);
    is_replaced.store(true, Ordering::SeqCst);
    let text = repo.ok(&["search", "dog"]);
    assert!(text.starts_with("lexical") && text.contains("name m has changed"), "{text}");
    let again = &repo.json(&["index", "--embed"])["results"][0];
    assert_eq!((&again["model_changed"], &again["embedded"]), (&json!(true), &json!(4)));
    assert_eq!(repo.json(&["search", "dog"])["mode"], "hybrid");
}

#[test]
fn a_static_model_takes_the_mean_of_its_tokens() {
    let words = ["[UNK]", "payment", "bill", "food", "zip"];
    let table: [[f32; 3]; 5] =
        [[0.0, 9.0, 0.0], [1.0, 0.0, 0.0], [0.9, 0.1, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let data = Vec::from_iter(table.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
    let tensor = json!({"dtype": "F32", "shape": [5, 3], "data_offsets": [0, data.len()]});
    let header = json!({"embeddings": tensor}).to_string().into_bytes();
    let vocab = serde_json::Map::from_iter((0..).zip(words).map(|(id, it)| (it.into(), json!(id))));
    let model = json!({"type": "WordLevel", "vocab": vocab, "unk_token": "[UNK]"});
    let repo = Repo::new(ZOO);
    repo.write("../static/config.json", r#"{"model_type": "model2vec"}"#)
        .write(
            "../static/tokenizer.json",
            json!({"model": model, "pre_tokenizer": {"type": "Whitespace"}}).to_string(),
        )
        .write(
            "../static/model.safetensors",
            [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat(),
        );
    assert_eq!(embed(&repo, &["--model=../static"]), [4, 0]);
    assert_eq!(found(&repo, &["--mode=semantic", QUERY])[0], "invoice");
}
