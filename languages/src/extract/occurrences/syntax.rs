//! How to read a file that kg does not parse, going by its name.

use kg_model::{RepoPath, Role};

use crate::{HasSpec, language_of, role_of_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Code(&'static Comments),
    /// A shell script or a build file, which can name a symbol only as text.
    Commands(&'static Comments),
    /// Keys and values.
    Data,
    /// HTML, with the tags of any template language.
    Markup,
    Xml,
    /// Prose, of which only the template tags count.
    ProseTemplate,
    Notebook,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Comments {
    pub(crate) line: &'static [&'static str],
    pub(crate) block: &'static [(&'static str, &'static str)],
}

pub(crate) const SLASHES: &Comments = &Comments { line: &["//"], block: &[("/*", "*/")] };
pub(crate) const HASH: &Comments = &Comments { line: &["#"], block: &[] };
pub(crate) const NO_COMMENTS: &Comments = &Comments { line: &[], block: &[] };
pub(crate) const DASHES: &Comments =
    &Comments { line: &["--"], block: &[("--[[", "]]"), ("/*", "*/"), ("{-", "-}")] };
const SEMICOLON: &Comments = &Comments { line: &[";"], block: &[] };
const STARS: &Comments = &Comments { line: &["//"], block: &[("(* ", "*)")] };
const QUOTE: &Comments = &Comments { line: &["'"], block: &[] };
const INDENTED: &Comments = &Comments { line: &["-#", "//"], block: &[] };
/// For a file of unknown kind. With the space, these are rarely code.
const COMMON: &Comments = &Comments { line: &["# ", "// "], block: &[("/* ", "*/")] };

/// By extension, or by the whole name where there is none.
const KINDS: &[(&str, Syntax)] = &[
    (
        "html htm xhtml erb ejs eex heex leex jinja jinja2 j2 njk twig liquid hbs handlebars \
         mustache cshtml razor vbhtml aspx ascx jsp jspx tag gsp ftl ftlh vm tmpl tpl gohtml \
         gotmpl mako mdx marko latte stencil leaf mjml",
        Syntax::Markup,
    ),
    (
        "xml xaml axaml fxml xib storyboard plist ui xsl xslt config csproj fsproj vbproj props \
         targets wsdl tld",
        Syntax::Xml,
    ),
    ("ini cfg conf properties env json5 webmanifest neon cff service example", Syntax::Data),
    ("ipynb", Syntax::Notebook),
    (
        "m mm gradle sol d v sv qml cr hx templ thrift idl s ino metal wgsl hlsl \
         jenkinsfile",
        Syntax::Code(SLASHES),
    ),
    (
        "r jl pl t nim coffee pyx pxd pxi gd tcl jbuilder builder rbs rbi feature \
         robot bzl star",
        Syntax::Code(HASH),
    ),
    ("lhs elm purs ada adb ads vhd", Syntax::Code(DASHES)),
    ("clj cljs cljc edn lisp el scm rkt asm", Syntax::Code(SEMICOLON)),
    ("ml fs fsx fsi pas pp dpr", Syntax::Code(STARS)),
    ("vb bas vbs", Syntax::Code(QUOTE)),
    ("haml slim pug jade", Syntax::Code(INDENTED)),
    ("mk cmake bat cmd zsh fish dockerfile nix bazel ac am", Syntax::Commands(HASH)),
];
const PROSE: &str = "md markdown rst adoc asciidoc txt text org tex rdoc pod man textile";
/// Media, archives, translations, styles and bulk data, none of which can use a symbol.
const INERT: &str = "png jpg jpeg gif webp avif ico bmp tif tiff svg pdf psd mp3 mp4 mov ogg wav \
    webm ttf otf woff woff2 eot zip gz tgz bz2 xz zst 7z tar jar war whl class pyc o a so dll dylib \
    exe wasm bin db sqlite sqlite3 parquet npy npz pkl onnx safetensors doc docx xls xlsx po pot mo \
    xlf xliff strings resx css scss sass less styl csv tsv jsonl ndjson log dat snap golden patch \
    diff orig rej bak tmp swp swo swx pb scip kge sarif cypher crt mod work";
const TEMPLATE_FOLDERS: &[&str] = &["templates", "template", "views", "_includes", "_layouts"];

impl Syntax {
    /// `None` for a file that kg parses, or that cannot use a symbol.
    ///
    /// A file without an extension, or with a shared one, has one even if it turns out to be source.
    pub fn of(path: &RepoPath) -> Option<Self> {
        let name = path.file_name();
        let kind = path.extension().unwrap_or(name).to_ascii_lowercase();
        let lists = |kinds: &str| kinds.split(' ').any(|it| it == kind);
        if language_of(path).is_some_and(|it| !it.spec().files.is_prose) {
            return None;
        }
        let is_template = || path.as_str().split('/').any(|it| TEMPLATE_FOLDERS.contains(&it));
        if lists("svg csv") && is_template() {
            return Some(Self::ProseTemplate);
        }
        if lists(INERT) || name.ends_with('~') || role_of_text(path) == Role::Generated {
            return None;
        }
        if name == "CMakeLists.txt" {
            return Some(Self::Commands(HASH));
        }
        if lists(PROSE) {
            return is_template().then_some(Self::ProseTemplate);
        }
        let known = KINDS.iter().find(|(kinds, _)| lists(kinds)).map(|(_, syntax)| *syntax);
        let left_out = || crate::recognise::named_by(path)?.spec().reader.text_syntax;
        known.or_else(left_out).or_else(|| match path.extension() {
            _ if name.starts_with(".git") || name.starts_with('.') && name.ends_with("ignore") => {
                None
            }
            _ if name.starts_with('.') => Some(Self::Data),
            // As `LICENSE` and `README.old` are.
            _ if !path.stem().contains(char::is_lowercase) && name != "BUILD" => None,
            None => Some(Self::Commands(HASH)),
            Some(_) => Some(Self::Code(COMMON)),
        })
    }

    /// A notebook holds its pictures. Any other long file is data that a program wrote.
    pub fn may_be_large(self) -> bool {
        self == Self::Notebook
    }
}
