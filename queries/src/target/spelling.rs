//! The ways in which languages, their documentation and their stack traces write a name.

/// `name` as kg spells it: `(*T).m`, `T<A>::m`, `T#m` and `T.prototype.m` all become `T.m`.
pub(super) fn plain(name: &str) -> String {
    if let Some((owner, rest)) = name.strip_prefix('<').and_then(|it| it.split_once(" as "))
        && let Some((of_trait, item)) = rest.rsplit_once(">::")
    {
        return format!("{}<{of_trait}>", plain(&format!("{owner}.{item}")));
    }
    let name = name.trim_end_matches('!').replace("::<", "<").replace(".prototype.", ".");
    let mut name = name.replace("module.exports.", "exports.");
    if let Some((owner, member)) = name.split_once('#')
        && !owner.is_empty()
        && !owner.ends_with(['.', ':'])
    {
        name = format!("{owner}.{member}");
    }
    // `lists:sum`, but not a selector such as `move:to:`.
    if let [module, function] = name.split(':').collect::<Vec<_>>()[..]
        && !module.is_empty()
        && !function.is_empty()
    {
        name = format!("{module}.{function}");
    }
    if let Some((receiver, method)) = name.split_once(").") {
        name = format!("{}.{method}", receiver.replace(['(', '*'], ""));
    }
    match name.rfind(">::").or_else(|| name.rfind(">.")) {
        Some(end) => without_type_arguments(&name[..=end]) + &name[end + 1..],
        None => name,
    }
}

/// Whether `typed` is the distinction `own`, with more or less detail: `<Debug>` for
/// `<fmt::Debug>`, or `(List<T>)` for `(List)`. Two different details are never alike.
pub(super) fn is_alike(typed: &str, own: &str) -> bool {
    let shortens = |long: &str, short: &str| {
        let long = without_paths(long);
        let mut inside = long.chars();
        let (Some(open), Some(close)) = (inside.next(), inside.next_back()) else { return false };
        long == short
            || format!("{open}{}{close}", without_type_arguments(inside.as_str())) == short
    };
    // The dots of Java's `T...` are no path.
    let [typed, own] = [typed, own].map(|text| text.replace("...", "[]"));
    shortens(&own, &typed) || shortens(&typed, &own)
}

fn without_type_arguments(text: &str) -> String {
    let mut depth = 0_usize;
    let outside = text.chars().filter(|&character| {
        depth += usize::from(character == '<');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(character == '>'));
        is_outside
    });
    outside.collect()
}

fn without_paths(text: &str) -> String {
    let types = text.split_inclusive(['(', '<', ',', '>', ')']);
    types.filter_map(|path| path.rsplit(['.', ':']).next()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detail_may_be_left_out_but_not_contradicted() {
        for (one, other, alike) in [
            ("<Debug>", "<std::fmt::Debug>", true),
            ("<From>", "<From<u8>>", true),
            ("(java.util.Map<K,V>,int)", "(Map,int)", true),
            ("(String...)", "(String[])", true),
            ("<io::Write>", "<fmt::Write>", false),
            ("<From<u16>>", "<From<u8>>", false),
            ("(String...)", "(String)", false),
            ("(int)", "", false),
        ] {
            assert_eq!((is_alike(one, other), is_alike(other, one)), (alike, alike), "{one}");
        }
    }
}
