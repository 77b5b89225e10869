//! Which web pages may call the HTTP server.

use std::str::FromStr;

use axum::http::Uri;

/// A scheme, a host and a port. Without a port it means the scheme's default one, and `:*` means any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// As in `https://app.example`, or `null`.
    site: String,
    port: Port,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Port {
    Default,
    Number(u16),
    Any,
}

impl Origin {
    /// Whether this allows a request with that `Origin` header.
    pub(crate) fn admits(&self, header: &str) -> bool {
        header.parse().is_ok_and(|Self { site, port }| {
            site == self.site && (self.port == Port::Any || self.port == port)
        })
    }

    fn parse(text: &str) -> Option<Self> {
        if text == "null" {
            return Some(Self { site: text.to_owned(), port: Port::Default });
        }
        let (text, is_any) = text.strip_suffix(":*").map_or((text, false), |rest| (rest, true));
        let uri: Uri = text.parse().ok()?;
        let (scheme, authority) = (uri.scheme_str()?, uri.authority()?);
        let port = match authority.as_str().strip_prefix(authority.host())? {
            "" if is_any => Port::Any,
            "" => Port::Default,
            _ if is_any => return None,
            port => match (scheme, port.strip_prefix(':')?.parse().ok()?) {
                ("http", 80) | ("https", 443) => Port::Default,
                (_, number) => Port::Number(number),
            },
        };
        Some(Self { site: format!("{scheme}://{}", authority.host()), port })
    }
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(&text.trim().to_ascii_lowercase())
            .ok_or("write it as in https://app.example or http://localhost:3000")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_has_one_port_unless_it_says_any() {
        for (allowed, header, expected) in [
            ("https://App.example/", "https://app.example", true),
            ("https://app.example", "https://app.example:443", true),
            ("https://app.example:443", "https://app.example", true),
            ("https://app.example", "https://app.example:8443", false),
            ("https://app.example", "https://app.example:80", false),
            ("https://app.example", "https://app.example:99999", false),
            ("https://app.example", "https://app.example:*", false),
            ("https://app.example", "http://app.example", false),
            ("https://app.example", "https://app.example.other.example", false),
            ("http://[::1]", "http://[::1]:80", true),
            ("http://[::1]", "http://[::1]:3000", false),
            ("http://localhost:3000", "http://localhost", false),
            ("http://localhost:*", "http://localhost:3000", true),
            ("tauri://localhost", "tauri://localhost", true),
            ("tauri://localhost", "tauri://localhost:1", false),
            ("null", "null", true),
        ] {
            let origin: Origin = allowed.parse().unwrap();
            assert_eq!(origin.admits(header), expected, "{allowed} and {header}");
        }
    }

    #[test]
    fn what_no_browser_sends_is_refused() {
        for typed in ["", "*", "app.example", "localhost:3000", "https://a:b", "https://me@a"] {
            assert!(typed.parse::<Origin>().is_err(), "{typed}");
        }
    }
}
