//! Code in which each of n files meets a list of n things, so that a plain search is quadratic.

pub struct Shape {
    pub name: &'static str,
    pub files: fn(size: usize) -> Files,
}

/// Each file's path and text.
type Files = Vec<(String, String)>;

pub const SHAPES: &[Shape] = &[
    Shape { name: "cpp-overloads", files: cpp_overloads },
    Shape { name: "cpp-visitor", files: cpp_visitor },
    Shape { name: "rust-globs", files: rust_globs },
    Shape { name: "java-overloads", files: java_overloads },
    Shape { name: "java-visitor", files: java_visitor },
    Shape { name: "java-modules", files: java_modules },
    Shape { name: "kotlin-extensions", files: kotlin_extensions },
    Shape { name: "typescript-barrel", files: typescript_barrel },
    Shape { name: "typescript-paths", files: typescript_paths },
    Shape { name: "typescript-namespace", files: typescript_namespace },
    Shape { name: "python-stars", files: python_stars },
    Shape { name: "go-interfaces", files: go_interfaces },
];

/// One header declares every overload, and each has a file that defines it and calls another.
fn cpp_overloads(size: usize) -> Files {
    let header = joined(size, "struct T$ {}; void ser(T$ x);\n");
    let source = "#include \"a.hpp\"\nvoid ser(T$ x) { T% y; ser(y); }\n";
    [file("a.hpp", &header), each(size, "c$.cpp", source)].concat()
}

/// The overloads are methods that are defined outside their class.
fn cpp_visitor(size: usize) -> Files {
    let (types, methods) = (joined(size, "struct T$ {};\n"), joined(size, "void visit(T$ *x);\n"));
    let source = "#include \"a.hpp\"\nvoid Visitor::visit(T$ *x) { T% *y; visit(y); }\n";
    let header = format!("{types}struct Visitor {{\n{methods}}};\n");
    [file("a.hpp", &header), each(size, "c$.cpp", source)].concat()
}

/// The root re-exports every module, and each module converts its type to the one error.
fn rust_globs(size: usize) -> Files {
    let root = format!("pub struct E;\n{}", joined(size, "mod m$; pub use m$::*;\n"));
    let module = "use crate::*;\npub struct T$;\n\
        impl From<T$> for E { fn from(t: T$) -> E { drop(Vec::<u8>::new()); E::from(T%) } }\n";
    let manifest = "[package]\nname = \"a\"\n";
    [file("Cargo.toml", manifest), file("src/lib.rs", &root), each(size, "src/m$.rs", module)]
        .concat()
}

/// The overloads are called through their class, through an import, and with an unknown argument.
fn java_overloads(size: usize) -> Files {
    let methods = joined(size, "public static void ser(T$ x) {}\n");
    let user = "package p;\nimport static p.S.ser;\n\
        public class T$ { void run(T% y) { S.ser(y); ser(this); S.ser(org.other.Source.next()); } }\n";
    let class = format!("package p;\npublic class S {{\n{methods}}}\n");
    [file("p/S.java", &class), each(size, "p/T$.java", user)].concat()
}

/// Each overload is overridden too.
fn java_visitor(size: usize) -> Files {
    let [declared, defined] =
        ["void visit(T$ x);\n", "public void visit(T$ x) {}\n"].map(|line| joined(size, line));
    let node = "package p;\npublic class T$ { void accept(Printer v) { v.visit(this); } }\n";
    let visitor = format!("package p;\npublic interface Visitor {{\n{declared}}}\n");
    let printer = format!("package p;\npublic class Printer implements Visitor {{\n{defined}}}\n");
    [
        file("p/Visitor.java", &visitor),
        file("p/Printer.java", &printer),
        each(size, "p/T$.java", node),
    ]
    .concat()
}

/// Every module has the same classes in the same packages.
fn java_modules(size: usize) -> Files {
    let class = |package, name| {
        format!("package {package};\npublic class {name} {{ public static void go() {{}} }}\n")
    };
    let main = "package p;\nimport q.Config;\nimport q.*;\n\
        public class Main { void run() { Local.go(); Config.go(); } }\n";
    [
        each(size, "m$/src/main/java/p/Local.java", &class("p", "Local")),
        each(size, "m$/src/main/java/q/Config.java", &class("q", "Config")),
        each(size, "m$/src/main/java/p/Main.java", main),
    ]
    .concat()
}

/// Each type has the extension, which is called in its package and through an import.
fn kotlin_extensions(size: usize) -> Files {
    let declaring = "package p\nclass T$\nfun T$.ser() {}\nfun run$(y: T%) { y.ser() }\n";
    let importing = "package q\nimport p.T$\nimport p.ser\nfun use$(y: T$) { y.ser() }\n";
    [each(size, "p/T$.kt", declaring), each(size, "q/U$.kt", importing)].concat()
}

fn typescript_barrel(size: usize) -> Files {
    let user = "import { f$ } from \"../lib\";\nexport function u$() { f$(); }\n";
    [barrel(size), each(size, "app/u$.ts", user)].concat()
}

/// Each package has two configs that extend the one table, which lists every package.
fn typescript_paths(size: usize) -> Files {
    let entry = r#""@a/p$": ["packages/p$/src/index.ts"], "@a/p$/*": ["packages/p$/src/*"], "#;
    let base = format!(
        r#"{{"compilerOptions": {{"baseUrl": ".", "paths": {{{}}}}}}}"#,
        joined(size, entry)
    );
    let own = r#"{"extends": "../../tsconfig.base.json", "references": [{"path": "./tsconfig.lib.json"}]}"#;
    let source = "import { f% as g } from \"@a/p%\";\nexport function f$() { g(); }\n";
    [
        file("tsconfig.base.json", &base),
        each(size, "packages/p$/package.json", r#"{"name": "p$"}"#),
        each(size, "packages/p$/tsconfig.json", own),
        each(size, "packages/p$/tsconfig.lib.json", r#"{"extends": "./tsconfig.json"}"#),
        each(size, "packages/p$/src/index.ts", source),
    ]
    .concat()
}

/// Each file uses the whole barrel as a value, and so may use any of its exports.
fn typescript_namespace(size: usize) -> Files {
    let user = "import * as L from \"../lib\";\nexport function u$() { return Object.keys(L); }\n";
    [barrel(size), each(size, "app/u$.ts", user)].concat()
}

/// A built-in name is looked for behind every star first.
fn python_stars(size: usize) -> Files {
    [
        file("lib/__init__.py", &joined(size, "from .m$ import *\n")),
        file("lib/base.py", "def shared(): pass\n"),
        each(size, "lib/m$.py", "from .base import *\ndef f$(): shared()\n"),
        each(size, "app/u$.py", "from lib import *\ndef u$(): print(f$(), shared())\n"),
    ]
    .concat()
}

/// Every package's type implements every package's interface.
fn go_interfaces(size: usize) -> Files {
    let package = "package p\ntype I interface { Close() error; Name() string }\ntype T struct{}\n\
        func (t *T) Close() error { return nil }\nfunc (t *T) Name() string { return \"\" }\n\
        func U(x I) { x.Close() }\n";
    [file("go.mod", "module m\n"), each(size, "p$/a.go", package)].concat()
}

fn barrel(size: usize) -> Files {
    let index = joined(size, "export * from \"./m$\";\n");
    [file("lib/index.ts", &index), each(size, "lib/m$.ts", "export function f$() {}\n")].concat()
}

fn file(path: &str, text: &str) -> Files {
    vec![(path.to_owned(), text.to_owned())]
}

fn each(size: usize, path: &str, text: &str) -> Files {
    (0..size).map(|number| (filled(path, number), filled(text, number))).collect()
}

fn joined(size: usize, text: &str) -> String {
    (0..size).map(|number| filled(text, number)).collect()
}

/// In a template, `$` stands for the number of the copy, and `%` for that of an earlier one.
fn filled(template: &str, number: usize) -> String {
    template.replace('$', &number.to_string()).replace('%', &(number / 2).to_string())
}
