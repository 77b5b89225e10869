//! The keys and tokens here are made up, and put together only when a test runs.

use kg_ingest::{is_secret, secrets};
use kg_languages::{extract, named};
use kg_model::RepoPath;

use crate::tree::Tree;

const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn random(seed: u64, alphabet: &[u8], length: usize) -> String {
    let mut dice = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| char::from(alphabet[dice.usize(..alphabet.len())])).collect()
}

fn armour(word: &str, label: &str) -> String {
    format!("-----{word} {label}-----")
}

fn label(kind: &str) -> String {
    format!("{kind}PRIVATE {}", "KEY")
}

fn cut(text: &str, width: usize) -> Vec<&str> {
    text.as_bytes().chunks(width).map(|it| str::from_utf8(it).unwrap()).collect()
}

fn is(path: &str) -> bool {
    is_secret(&RepoPath::new(path).unwrap())
}

#[test]
fn a_secret_is_one_under_the_name_of_any_copy() {
    let names = ".env .ENV.local .env-prod .envrc prod.env .env.js env.production .dev.vars.production
        .npmrc .netrc _netrc .pgpass .git-credentials .vault-token .secrets .secrets.toml .secrets.sh
        secrets.yml secrets.prod secrets-eu.yaml app-secrets.dev.json credentials gcp-credentials.json
        .credentials.json client_secret_1-a.apps.json my-service-account.json token.json api_key.txt
        db_password kubeconfig kubeconfig.yaml prod.kubeconfig id_rsa deploy_id_ed25519 a.KEY a.p12
        example.com.key sample.pem terraform.tfvars.json prod.auto.tfvars terraform.tfstate";
    let copies = "{}~ {}.bak {}.orig {}.old {}.1 {}.~2~ {}.backup-2025-01-31 {}_old .{}.swp #{}# \
        {}|copy {}|copy|2 {}|(1) Copy|of|{}";
    for name in names.split_whitespace() {
        assert!(is(name) && is(&format!("a/b/{name}")), "{name}");
        for copy in copies.split(' ').map(|it| it.replace("{}", name).replace('|', " ")) {
            assert!(is(&copy), "{copy}");
        }
    }
    let placed = "secrets/db.txt a/secrets/prod/db .secrets/a.py secrets.bak/db.txt .aws/config
        .ssh.old/config auth.json api/local.settings.json
        .docker/config.json .docker/config.json.bak .envs/.production/.django
        config/credentials/production.yml.enc .config/gh/hosts.yml";
    for path in placed.split_whitespace().chain(["secrets copy.yml", "credentials - Copy (2).json"])
    {
        assert!(is(path), "{path}");
    }
}

#[test]
fn code_about_secrets_and_templates_of_them_are_none() {
    let paths = "secrets.py secrets.py.bak credentials.go Secrets.hs credentials.html key.go env.py
        api.key.ts vite-env.d.ts service_account.rb client_secret.rs kubeconfig.go netrc.py
        docs/secrets.md .env.example .env.sample .env.local.template example.env secrets.example.yml sample-credentials.json
        terraform.tfvars.example .env.dist id_rsa.pub .environment environment.yml tokens.json
        secrets/store.go secrets/README.md secrets/package.json secrets/Makefile secrets/go.mod
        Secrets.csproj .docker/Dockerfile config.json secret-scanning.yml password_reset_subject.txt
        bin/rotate-secrets keys.json tsconfig.env.json copy.py old 2024.json";
    for path in paths.split_whitespace() {
        assert!(!is(path), "{path}");
    }
}

/// Masks `text`, and checks that no six characters in a row of `secret` are left.
#[track_caller]
fn masked(text: &str, secret: &str) -> String {
    let masked = secrets::mask(text).into_owned();
    let ends = |text: &str| Vec::from_iter(text.match_indices('\n').map(|it| it.0));
    assert_eq!((masked.len(), ends(&masked)), (text.len(), ends(text)));
    let left = (0..=secret.len() - 6).find(|&at| masked.contains(&secret[at..at + 6]));
    assert_eq!(left, None, "{masked}");
    masked
}

#[test]
fn a_key_is_masked_however_it_is_spelled_and_the_code_around_it_is_kept() {
    // What comes before the first line, between two lines, and after the last.
    let spellings = [
        (named("python"), "KEY = \"\"\"", "\n", "\"\"\""),
        (named("python"), "KEY = \"\"\"", "\r\n", "\"\"\""),
        (named("python"), "KEY = '", "\\n", "'"),
        (named("python"), "KEY = '", "\\\\r\\\\n", "'"),
        (named("python"), "KEY = '", " ", "'"),
        (named("python"), "KEY = '", "", "'"),
        (named("python"), "KEY = (b'", "\\n'\n    b'", "')"),
        (named("python"), "KEY = ['", "', '", "']"),
        (named("python"), "key = '", "'\nkey+='", "'"),
        (named("python"), "# ", "\n# ", ""),
        (named("go"), "package a\nvar key = \"", "\"+nl+\"", "\""),
        (named("go"), "package a\n//", "\n//", ""),
        (named("javascript"), "/*\n * ", "\n * ", "\n */"),
        (named("javascript"), "out.append(\"", "\").append(os.EOL);\nout.append(\"", "\");"),
        (named("bash"), "echo \"", "\" >> a\necho \"", "\" >> a"),
        (named("yaml"), "key: |\n  ", "\n  ", ""),
        (named("markdown"), "> ", "\n> ", ""),
        (named("markdown"), "<key>", "&#10;", "</key>"),
    ];
    for (seed, (language, start, joint, end)) in (0..).zip(spellings) {
        for (kind, width) in [("", 64), ("OPENSSH ", 70), ("RSA ", 32), ("EC ", 16)] {
            if width < 32 && joint == " " {
                continue;
            }
            let key = random(seed, BASE64, width * 5 + 7) + "=";
            let [begin, footer] = ["BEGIN", "END"].map(|word| armour(word, &label(kind)));
            let lines = [&[&*begin][..], &cut(&key, width), &[&*footer]].concat();
            let text = format!("{start}{}{end}\n", lines.join(joint));
            let masked = masked(&text, &key);
            assert_eq!(masked.matches(joint).count(), text.matches(joint).count(), "{masked}");
            assert!(masked.contains(&begin) && masked.contains(&footer), "{masked}");
            let [before, after] = [&text, &masked].map(|it| extract(language, it).unwrap());
            assert_eq!((before.problems, before.references), (after.problems, after.references));
        }
    }
}

#[test]
fn keys_of_other_formats_are_masked_too() {
    let key = random(1, BASE64, 200);
    let lines = cut(&key, 64).join("\n");
    let (pgp, rsa) = (label("PGP ") + " BLOCK", label("RSA "));
    let around = |label: &str, body: &str| {
        format!("{}\n{body}\n{}", armour("BEGIN", label), armour("END", label))
    };
    for text in [
        around(&pgp, &format!("Version: 2\nComment: made up\n\n{lines}\n=AbCd")),
        around(&rsa, &format!("Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n{lines}")),
        around(&rsa, &lines).replace('\n', "\\n").replace('/', "\\/").replace('+', "\\u002B"),
        around(&label("SSH2 ENCRYPTED "), &lines)
            .replace("-----B", "---- B")
            .replace("Y-----", "Y ----"),
        format!("{}\n{lines}\n", armour("BEGIN", &rsa)),
        format!("Private-{}: 4\n{lines}\nPrivate-MAC: 00\n", "Lines"),
        format!("KEY = \"{}{}{key}\"", "MIIEvQIBADAN", "BgkqhkiG9w0B"),
        format!("tls.key: {}{}{key}\n", "LS0tLS1CRUdJTiB", "SU0EgUFJJVkFURS"),
    ] {
        masked(&text, &key);
    }
    masked(&around(&rsa, "hunter2"), "hunter2");
}

#[test]
fn tokens_are_masked_and_nothing_beside_them() {
    let (letters, capitals) = (&BASE64[..62], &BASE64[..26]);
    let forms = [
        ("", "ghp|_", letters, 36, ""),
        ("", "github|_pat_", letters, 82, ""),
        ("", "glpat|-", letters, 20, ""),
        ("", "AK|IA", capitals, 16, ""),
        ("aws_secret_access_key = ", "", BASE64, 40, ""),
        ("", "AI|za", letters, 35, ""),
        ("", "xox|b-1-2-", letters, 24, ""),
        ("https://hooks.slack.com/services/", "T1/B1/", letters, 24, ""),
        ("", "sk|_live_", letters, 24, ""),
        ("", "sk|-", letters, 48, ""),
        ("", "sk|-ant-api03-", letters, 90, ""),
        ("", "hf|_", letters, 34, ""),
        ("", "npm|_", letters, 36, ""),
        ("Bearer ", "ey|JhbGciOiJub25lIn0.ey|JhIjoxfQ.", letters, 43, ""),
        ("postgres://app:", "1", letters, 12, "@db/app"),
    ];
    for (seed, (before, prefix, alphabet, length, after)) in (0..).zip(forms) {
        let token = prefix.replace('|', "") + &random(seed, alphabet, length);
        for (start, end) in [("", ""), ("é = \"", "\""), ("'a\\n", "\\n'"), ("/* x=", " */")] {
            let [text, wanted] = [token.clone(), secrets::placeholder(token.len())]
                .map(|middle| format!("{start}{before}{middle}{after}{end}"));
            assert_eq!(secrets::mask(&text), wanted);
        }
    }
}

#[test]
fn code_that_handles_secrets_is_left_as_it_is() {
    let [begin, end] = ["BEGIN", "END"].map(|word| armour(word, &label("")));
    let certificate = random(2, BASE64, 64);
    for text in [
        format!("BEGIN_OF_AN_ENCRYPTED_KEY = \"{begin}\"\nEND_OF_AN_ENCRYPTED_KEY = \"{end}\"\n"),
        format!(
            "if line == '{begin}':\n    kind = 'pkcs8'\n    continue\nif line == '{end}': pass"
        ),
        format!("pem := \"{begin}\\n\"+body+\"\\n{end}\""),
        format!("pem = `{begin}\n${{body}}\n{end}`"),
        format!("pem = ['{begin}', body, '{end}']"),
        format!(
            "a.replace(\"{begin}\", \"\");\nnew PKCS8EncodedKeySpec(decodeThePrivateKeyFromItsText);"
        ),
        format!("{end}\n{}\n{certificate}\n", armour("BEGIN", "CERTIFICATE")),
        format!("{end}\ndigest = '{certificate}'\n"),
        "Highs_changeColsIntegralityByRange; hf_downloadTheModelFromTheHubAgain(1)".into(),
        "<a class='sk-fading-circle-of-the-outer-container task-0123456789abcdef0123456789abcdef'>"
            .into(),
        "postgres://user:password@host, https://a:${PASSWORD1}@b, http://host:808080/a@b".into(),
    ] {
        assert_eq!(secrets::mask(&text), text);
    }
}

#[test]
fn the_ranges_of_any_text_are_in_order_and_can_be_masked() {
    let [begin, end] = ["BEGIN", "END"].map(|word| armour(word, &label("")));
    let (line, token) = (random(3, BASE64, 64), format!("ghp{}{}", '_', "a".repeat(36)));
    let parts =
        [&begin, &end, &line, &token, "\n", "\\n", "\\", "\"", "é", "&#", ";", "%", "//", " ", "a"];
    let mut dice = fastrand::Rng::with_seed(4);
    for _ in 0..2000 {
        let text: String = (0..12).map(|_| parts[dice.usize(..parts.len())]).collect();
        let found = secrets::find(&text);
        assert!(found.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text}");
        assert!(found.iter().all(|it| text[it.clone()].bytes().all(|it| it.is_ascii_graphic())));
        assert_eq!(secrets::mask(&text).len(), text.len());
    }
}

#[test]
fn facts_have_no_secret_but_the_hashes_that_evidence_is_tied_to() {
    let token = format!("ghp{}{}", '_', random(5, &BASE64[..62], 36));
    let text = format!("def f(token='{token}'):\n    '''Uses {token}.'''\n    g()\n");
    let facts = Tree::new("").write("a.py", &text).ingest().files.remove(0).facts;
    assert!(!format!("{facts:?}").contains(&token[4..]));
    let written = extract(named("python"), &text).unwrap();
    assert_eq!(facts.line_hashes, written.line_hashes);
    let heads = Vec::from_iter(facts.masked_heads.iter().map(|(at, hash)| (at.index(), *hash)));
    assert_eq!(heads, [(1, written.head_hash(kg_model::SymbolIx::new(1)))]);
}
