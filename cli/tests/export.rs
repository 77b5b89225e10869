//! `kg export`.

use std::collections::HashSet;
use std::fs::File;

use kg_queries::questions::cypher::schema::TABLES;
use parquet::file::reader::SerializedFileReader;

use crate::repo::Repo;

const FILES: &str = r#"
=== tax.py
import functools

@functools.cache
@other
def rate():
    r"""=SUM(A1); 5% \ "quoted"."""
=== cart.py
from tax import rate
def total(x): return rate() + x.unknown()
"#;

fn csv_rows(repo: &Repo, table: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_path(repo.path(format!("../csv/{table}.csv")))
        .unwrap()
        .records()
        .map(Result::unwrap)
        .collect()
}

fn parquet_rows(repo: &Repo, table: &str) -> Vec<String> {
    let file = File::open(repo.path(format!("../parquet/{table}.parquet"))).unwrap();
    SerializedFileReader::new(file)
        .unwrap()
        .into_iter()
        .map(|row| row.unwrap().to_string())
        .collect()
}

fn exported() -> Repo {
    let repo = Repo::committed(FILES);
    repo.git(&["remote", "add", "origin", "https://me:secret@git.example/team/shop.git"]);
    for format in ["csv", "parquet", "neo4j"] {
        repo.ok(&["export", "--format", format, "--out", &format!("../{format}")]);
    }
    repo
}

#[test]
fn every_table_is_whole_and_every_edge_joins_two_qualified_nodes() {
    let (repo, mut uids) = (exported(), HashSet::new());
    for table in TABLES {
        let pattern = if table.is_node() {
            format!("(:`{}`)", table.name)
        } else {
            format!("()-[:`{}`]->()", table.name)
        };
        let count = &repo.json(&["cypher", &format!("MATCH {pattern} RETURN count(*) AS n")])["results"]
            [0]["n"];
        let rows = csv_rows(&repo, table.name);
        assert!(
            *count == rows.len() && *count == parquet_rows(&repo, table.name).len(),
            "{pattern}"
        );
        for row in rows {
            match table.is_node() {
                true => assert!(uids.insert(row[1].to_owned()), "{row:?}"),
                false => assert!(uids.contains(&row[1]) && uids.contains(&row[2]), "{row:?}"),
            }
        }
    }
    assert!(uids.contains("git.example/team/shop:Symbol:tax.py::rate#function"), "{uids:?}");
    assert_eq!(csv_rows(&repo, "Commit").len(), 1);
}

#[test]
fn text_is_exact_in_parquet_and_never_a_formula_in_csv() {
    let repo = exported();
    let parquet = parquet_rows(&repo, "Symbol").concat();
    assert!(
        parquet.contains(
            r#"doc: "=SUM(A1); 5% \ "quoted".", decorators: ["functools.cache", "other"]"#
        ),
        "{parquet}"
    );
    assert!(repo.read("../csv/Symbol.csv").contains(r#","'=SUM(A1); 5% \ ""quoted"".","#));
    assert!(
        repo.read("../neo4j/Symbol.csv")
            .contains(r#","%'=SUM(A1)%3B 5%25 %5C ""quoted"".",functools.cache;other,"#)
    );
    assert_eq!(repo.ok(&["cypher", "--format=csv", "RETURN '@a' AS a, -1 AS b"]), "a,b\n'@a,-1\n");
}

#[test]
fn folders_of_one_name_without_a_remote_never_share_ids() {
    // The script deletes the nodes whose ids start with this.
    let prefix = |repo: &Repo| {
        repo.ok(&["export", "--format=neo4j", "--out=../neo4j"]);
        let script = repo.read("../neo4j/load.cypher");
        let prefix = script.split("STARTS WITH '").nth(1).unwrap().split('\'').next().unwrap();
        assert!(repo.read("../neo4j/File.csv").contains(&format!(",{prefix}File:tax.py,")));
        prefix.to_owned()
    };
    let repos = [Repo::committed(FILES), Repo::committed(FILES), Repo::new(FILES)];
    let prefixes = repos.each_ref().map(prefix);
    assert_eq!(HashSet::<_>::from_iter(&prefixes).len(), 3, "{prefixes:?}");
    assert!(prefixes.iter().all(|it| it.starts_with("checkout-")), "{prefixes:?}");

    repos[0].write("more.py", "").commit();
    repos[0].ok(&["clean", "--all", "--evidence"]);
    assert_eq!(prefix(&repos[0]), prefixes[0]);
}

#[test]
fn a_bad_name_or_place_is_an_error() {
    let repo = Repo::new(FILES);
    assert!(repo.fails(&["export", "--repository", "a' OR"]).contains("cannot name a repository"));
    assert!(repo.fails(&["export", "--out", "tax.py"]).contains("--out"));
    assert!(repo.fails(&["status", "--format=parquet"]).contains("only `kg export`"));
}
