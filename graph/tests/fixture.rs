//! A small checkout with a row in most tables.

use std::path::Path;

use kg_graph::{Error, Limits, Params, QueryError, Snapshot, Snapshots};
use kg_model::liveness::{EntryReason, Keep, KeepEnd, KeepReason, Liveness};
use kg_model::{
    Edge, EdgeKind, Evidence, FamilyIdentity, FileFacts, FileIx, ImportEdge, ImportTarget,
    Language, LanguageIdentity, Links, Ownership, Position, ReferenceKind, RepoPath, Role, Rule,
    Rung, SourceFile, Symbol, SymbolIx, SymbolKind, SymbolRef, UnresolvedCall, UnresolvedReason,
};
use serde_json::Value;
use tempfile::TempDir;

pub const AWKWARD_DOC: &str = "line \"one\",\r\n\\ 'two' é \0 🦀";

pub struct Graph {
    pub snapshot: Snapshot,
    pub folder: TempDir,
}

impl Graph {
    pub fn shop() -> Self {
        let (files, links) = shop();
        Self::of(&files, &links)
    }

    pub fn of(files: &[SourceFile], links: &Links) -> Self {
        let folder = TempDir::new().unwrap();
        let snapshot =
            Snapshots::new(folder.path().join("graph")).publish(files, links, b"").unwrap();
        Self { snapshot, folder }
    }

    #[track_caller]
    pub fn rows(&self, cypher: &str) -> Value {
        self.rows_with(cypher, Value::Null).unwrap()
    }

    pub fn rows_with(&self, cypher: &str, params: Value) -> Result<Value, QueryError> {
        let params = params.as_object().cloned().unwrap_or_default();
        match self.snapshot.query(cypher, &params, &Limits::default()) {
            Ok(found) => Ok(found.rows.into()),
            Err(Error::Query(error)) => Err(error),
            Err(other) => panic!("{other}"),
        }
    }

    #[track_caller]
    pub fn error(&self, cypher: &str) -> QueryError {
        self.rows_with(cypher, Value::Null).expect_err(cypher)
    }
}

pub fn publish_shop(folder: &Path, meta: &[u8]) -> Snapshot {
    let (files, links) = shop();
    Snapshots::new(folder).publish(&files, &links, meta).unwrap()
}

pub fn count_files(snapshot: &Snapshot) -> Value {
    let found =
        snapshot.query("MATCH (f:File) RETURN count(*)", &Params::new(), &Limits::default());
    found.unwrap().rows[0][0].clone()
}

static LANGUAGE: LanguageIdentity = LanguageIdentity {
    index: 0,
    key: "tsx",
    name: "typescript",
    is_code: true,
    family: FamilyIdentity { index: 0, key: "typescript", is_resolved: true },
};

pub fn file(path: &str, role: Role, symbols: &[(&str, SymbolKind, usize)]) -> SourceFile {
    let mut facts = FileFacts::new(Language::new(&LANGUAGE), 40);
    for (line, &(name, kind, parent)) in (2..).zip(symbols) {
        let symbol = Symbol::new(name, kind, Position { line, col: 1 });
        facts.add_symbol(Symbol { parent: Some(SymbolIx::new(parent)), ..symbol });
    }
    SourceFile { path: RepoPath::new(path).unwrap(), role, facts: facts.into() }
}

pub fn at(file: usize, symbol: usize) -> SymbolRef {
    SymbolRef { file: FileIx::new(file), symbol: SymbolIx::new(symbol) }
}

pub fn edge(from: SymbolRef, kind: EdgeKind, to: SymbolRef) -> Edge {
    Edge { from, to, kind, evidence: EVIDENCE }
}

const EVIDENCE: Evidence = Evidence {
    measured: true,
    position: Position { line: 7, col: 3 },
    resolver: Rung::Syntax,
    rule: Rule::Import,
    confidence: 0.7,
};

pub fn shop() -> (Vec<SourceFile>, Links) {
    use SymbolKind::{Class, Field, Function, Method};
    let mut cart = file(
        "cart",
        Role::Src,
        &[("Cart", Class, 0), ("items", Field, 1), ("total", Method, 0), ("check", Function, 0)],
    );
    let facts = std::sync::Arc::make_mut(&mut cart.facts);
    facts.descriptions[3].doc = AWKWARD_DOC.into();
    facts.symbols[3].decorators = ["app.get".into(), "".into(), "a,'b]".into()].into();
    facts.symbols[4].is_test = true;
    let tax = file("it's, é", Role::Test, &[("tax", Method, 0)]);

    let (class, total, rate) = (at(0, 1), at(0, 3), at(1, 1));
    let import = |to, type_only| ImportEdge {
        from: FileIx::new(0),
        to,
        type_only,
        deferred: !type_only,
        evidence: EVIDENCE,
    };
    let unresolved = UnresolvedCall {
        from: total,
        name: "round".into(),
        position: EVIDENCE.position,
        reason: UnresolvedReason::UnknownName,
    };
    let mention = Keep {
        from: KeepEnd::Symbol(total),
        to: KeepEnd::Mention(kg_model::liveness::MentionIx::new(0)),
        reason: KeepReason::Word,
        line: 4,
    };
    let links = Links {
        liveness: Liveness {
            entries: vec![(total, EntryReason::Main)],
            keeps: vec![mention],
            mentions: vec![(Language::new(&LANGUAGE).family(), "rate".into())],
        },
        edges: vec![
            edge(at(0, 4), EdgeKind::Calls, total),
            edge(total, EdgeKind::Calls, rate),
            edge(total, EdgeKind::References(ReferenceKind::Read), at(0, 2)),
            edge(class, EdgeKind::Extends, class),
            edge(class, EdgeKind::Implements, class),
            edge(total, EdgeKind::Overrides, rate),
            edge(rate, EdgeKind::Dispatches, total),
            edge(at(0, 0), EdgeKind::Loads, at(1, 0)),
        ],
        imports: vec![
            import(ImportTarget::File(FileIx::new(1)), true),
            import(ImportTarget::Package("react".into()), false),
        ],
        unresolved: vec![unresolved.clone(), unresolved],
        owners: vec![
            Ownership { owner: class, member: total },
            Ownership { owner: class, member: rate },
        ],
        ..Links::default()
    };
    (vec![cart, tax], links)
}
