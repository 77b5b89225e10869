//! Python: conditions on the interpreter's version and platform.

use super::last_name;
use crate::extract::tree::Node;

/// What a condition gives on a recent Python for Linux, if that alone decides it.
pub(super) fn holds_by_default(condition: Node<'_>) -> Option<bool> {
    let is_negated = condition.is("not_operator");
    let test = if is_negated { condition.first()? } else { condition };
    let holds = match last_name(test) {
        "TYPE_CHECKING" => true,
        "startswith" if test.text().starts_with("sys.platform.") => {
            is_linux(test.items("arguments").next()?)
        }
        _ if test.is("comparison_operator") => compare(test)?,
        _ => return None,
    };
    Some(holds != is_negated)
}

fn compare(comparison: Node<'_>) -> Option<bool> {
    let [left, right] = comparison.children().collect::<Vec<_>>()[..] else { return None };
    let is_equal = match left.text() {
        "sys.platform" | "os.name" => is_linux(right),
        "sys.version_info[0]" | "sys.version_info.major" => right.text() == "3",
        version if version.starts_with("sys.version_info") => false,
        _ => return None,
    };
    match comparison.field_text("operators") {
        "==" => Some(is_equal),
        "!=" => Some(!is_equal),
        ">=" => Some(true),
        ">" => Some(!is_equal),
        "<=" => Some(is_equal),
        "<" => Some(false),
        _ => None,
    }
}

fn is_linux(name: Node<'_>) -> bool {
    matches!(name.text().trim_matches(['"', '\'']), "linux" | "posix")
}
