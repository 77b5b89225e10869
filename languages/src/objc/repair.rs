//! Repairs the macros of Apple's headers, which the grammar cannot read. Nothing moves.

use std::sync::LazyLock;

use kg_model::{FileFacts, Language};
use regex::Regex;

use crate::extract::outline::repair::{Repair, pattern};
use crate::extract::tree::ParseFailure;

static COMMENT_OR_STRING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"//.*|/\*(?s:.*?)\*/|"(\\.|[^"\\\n])*""#));
/// `typedef NS_ENUM(NSInteger, Kind)` becomes `enum Kind`.
static ENUM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"typedef\s+(?:NS|CF)_(?:CLOSED_|ERROR_)?(?:ENUM|OPTIONS)\s*\([^,()]*,\s*([A-Za-z0-9_]+)\s*\)",
    )
});
/// Macros that only annotate a declaration, such as `NS_SWIFT_NAME(total())`.
static ANNOTATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u:\b)(?:(?:NS|API|CF|FOUNDATION|UIKIT)_[A-Z_]+|[A-Z_]*(?:DEPRECATED|_API_(?:UN)?AVAILABLE|_EXPORT|_EXTERN)[A-Z_]*",
        r"|__unused|__nullable|__nonnull|__kindof)(?-u:\b)(?:\((?:[^()]|\([^()]*\))*\))?",
    ))
});
/// The grammar allows these only between whole declarations. Both branches are then read.
static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t]*#[ \t]*(?:if|el|endif|pragma)(?:.*\\\n)*.*"));

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let (mut text, code) = (Repair::of(source), without_comments(source));
    for found in ANNOTATION.find_iter(&code).chain(CONDITION.find_iter(&code)) {
        // `#define SHOP_EXPORT extern` needs its name.
        if !code[..found.start()].trim_end_matches([' ', '\t']).ends_with("define") {
            text.blank(found.range());
        }
    }
    for found in ENUM.captures_iter(&code) {
        let (Some(all), Some(name)) = (found.get(0), found.get(1)) else { continue };
        text.blank(all.range());
        text.write(all.start(), "enum");
        text.write(name.start(), name.as_str());
    }
    text.outline(language)
}

pub(super) fn without_comments(source: &str) -> String {
    Repair::without(&COMMENT_OR_STRING, source)
}
