//! Tokens that services issue in a form of their own.

use std::ops::Range;

use regex::Captures;

/// Where a form has a group, only that group is secret. Each starts with a literal, which keeps the
/// search fast.
pub(super) const FORMS: &[&str] = &[
    // AWS
    r"A(?:KI|SI)A[A-Z0-9]{16}\b",
    r#"(?:secret_access_key|SECRET_ACCESS_KEY|ecretAccessKey)[\\"' \t]*[:=,][\\"' \t]*([A-Za-z0-9/+]{40,})"#,
    // Azure
    r"(?:AccountKey|SharedAccessKey)=([A-Za-z0-9/+]{40,}=*)",
    // Google
    r"AIza[\w-]{30,}",
    r"GOCSPX-[\w-]{20,}",
    r"ya29\.[\w-]{30,}",
    // GitHub and GitLab
    r"gh[oprsu]_[A-Za-z0-9]{20,}",
    r"github_pat_[A-Za-z0-9]{20,}\w*",
    r"gl(?:pat|ptt|rt|dt)-[\w-]{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?",
    // Slack and Discord
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    r"xapp-\d-[A-Za-z0-9-]{10,}",
    r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{20,})",
    r"\.com/api/webhooks/\d+/([\w-]{30,})",
    // Stripe, Shopify and SendGrid
    r"[rs]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"whsec_[A-Za-z0-9]{24,}",
    r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}",
    r"SG\.[\w-]{20,24}\.[\w-]{39,}",
    // OpenAI, Anthropic, OpenRouter, Groq and Hugging Face
    r"sk-(?:(?:admin|ant|or-v1|proj|svcacct)-[\w-]{20,}|[A-Za-z0-9]{32,})",
    r"gsk_[A-Za-z0-9]{40,}",
    r"hf_[A-Za-z0-9]{30,}",
    // npm, PyPI, RubyGems and Docker Hub
    r"npm_[A-Za-z0-9]{30,}",
    r"pypi-Ag[\w-]{30,}",
    r"rubygems_[0-9a-f]{48,}",
    r"dckr_pat_[\w-]{20,}",
    // DigitalOcean, Vault and age
    r"do[opr]_v1_[0-9a-f]{64,}",
    r"hv[bs]\.[A-Z0-9][\w-]{23,}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    // A signed JSON Web Token
    r"eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,}",
    // The password in a URL
    r"://[\w.%+-]*:(?<password>[\w.%+~!=^&*-]{6,})@",
];

/// `None` where the match is only a part of a name, or a placeholder.
pub(super) fn secret_in(text: &str, found: &Captures<'_>) -> Option<Range<usize>> {
    if let Some(password) = found.name("password") {
        // A password without a digit is taken for an example, such as `password` or `changeme`.
        let has_digit = password.as_str().contains(|it: char| it.is_ascii_digit());
        return has_digit.then(|| password.range());
    }
    if let Some(group) = found.iter().skip(1).flatten().next() {
        return Some(group.range());
    }
    let token = found.get_match().range();
    let continues_a_word = match text.as_bytes()[..token.start] {
        // A character that ends an escape, as in `\n` and `%3D`, is not part of a word.
        [.., b'\\', _] | [.., b'%', _, _] => false,
        [.., last] => last.is_ascii_alphabetic(),
        [] => false,
    };
    let is_called = text[token.end..].starts_with('(');
    (!continues_a_word && !is_called).then_some(token)
}
