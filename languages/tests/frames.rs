//! Stack traces, in the forms that each runtime prints.

use kg_languages::frames::{below_installed, traces};

/// A line for each trace.
#[track_caller]
fn check(text: &str, expected: &str) {
    let lines = traces(text).into_iter().map(|trace| {
        let frames = trace.into_iter().map(|it| {
            format!("{}:{} {}", it.path, it.line.unwrap_or(0), it.function.unwrap_or("-".into()))
        });
        Vec::from_iter(frames).join(", ")
    });
    assert_eq!(Vec::from_iter(lines).join("\n"), expected);
}

#[test]
fn python_prints_the_innermost_frame_last() {
    check(
        r#"Traceback (most recent call last):
  File "C:\My Shop\run.py", line 9, in <module>
    pay()
  File "/srv/shop/cart.py", line 4, in total
KeyError: 1

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/srv/shop/run.py", line 11, in main"#,
        "/srv/shop/cart.py:4 total, C:/My Shop/run.py:9 -\n/srv/shop/run.py:11 main",
    );
    check(
        "____ test_pay ____\ntests/test_cart.py:5: \n_ _ _ _ _\nshop/cart.py:8: in pay\nE   KeyError: 1\n\nshop/tax.py:2: KeyError",
        "shop/tax.py:2 -, shop/cart.py:8 pay, tests/test_cart.py:5 -",
    );
    check(
        "    def rate(land):\n        def inner(): ...\n>       raise KeyError(1)\nE       KeyError: 1\n\nshop/tax.py:2: KeyError",
        "shop/tax.py:2 rate",
    );
    check("    def rate(): ...\n>   fail()\n\nshop/tax.py:2: KeyError", "shop/tax.py:2 -");
    check(
        "File ~/shop/cart.py:8, in Cart.pay(self)\n~/shop/tax.py in rate(land)",
        "~/shop/tax.py:0 rate, ~/shop/cart.py:8 pay",
    );
}

#[test]
fn a_cause_comes_before_its_effect() {
    check(
        "java.lang.IllegalStateException: no
\tat com.shop.Cart.lambda$pay$0(Cart.java:12)
\tat java.base/java.util.Optional.map(Optional.java:260)
Caused by: java.io.IOException
\tat app//com.shop.Tax$Rates.<init>(Tax.kt:7)",
        "com/shop/Tax.kt:7 -\ncom/shop/Cart.java:12 pay, java/util/Optional.java:260 map",
    );
}

#[test]
fn the_other_runtimes_print_it_first() {
    for (text, expected) in [
        (
            "goroutine 1 [running]:\nx.org/shop.(*Cart).Pay.func1({0x1, 0x2})\n\t/srv/cart.go:8 +0x1d\nmain.main()\n\t/srv/main.go:3",
            "/srv/cart.go:8 Pay, /srv/main.go:3 main",
        ),
        (
            "thread 'main' panicked at src/tax.rs:2:5:\n   2: shop::cart::Cart::pay::{{closure}}\n      at ./src/cart.rs:8:9",
            "src/tax.rs:2 -, ./src/cart.rs:8 pay",
        ),
        (
            "    at async Cart.pay [as buy] (/srv/my shop/cart.js:8:3)\n    at file:///srv/run.mjs:1:1\n    at Object.<anonymous> (a.js:2:1)",
            "/srv/my shop/cart.js:8 pay, file:///srv/run.mjs:1 -, a.js:2 -",
        ),
        (" ❯ pay src/cart.ts:8:3\n ❯ src/a.test.ts:2:1", "src/cart.ts:8 pay, src/a.test.ts:2 -"),
        ("pay@http://localhost:3000/cart.js:8:3", "http://localhost:3000/cart.js:8 pay"),
        (
            r"   at Shop.Cart.Pay(Int32 n) in C:\src\Shop\Cart.cs:line 8",
            "C:/src/Shop/Cart.cs:8 Pay",
        ),
        (
            "/srv/tax.rb:2:in 'Tax#valid?': no (KeyError)\n\tfrom cart.rb:8:in `block (2 levels) in pay'",
            "/srv/tax.rb:2 valid?, cart.rb:8 pay",
        ),
        (
            "PHP Fatal error:  Uncaught Exception: no in /srv/Tax.php:2\nStack trace:\n#0 /srv/Cart.php(8): Tax->rate()",
            "/srv/Tax.php:2 -, /srv/Cart.php:8 -",
        ),
        (
            "#0  0x000055 in rate (land=1) at tax.c:2\n    #1 0x4011 in shop::pay(int) /srv/cart.cc:8:3",
            "tax.c:2 rate, /srv/cart.cc:8 pay",
        ),
        (
            "Shop/Tax.swift:2: Fatal error: no\n1 Cart.pay() + 20 in shop at /srv/Cart.swift:8:5",
            "Shop/Tax.swift:2 -, /srv/Cart.swift:8 pay",
        ),
        ("It fails at cart.py:8, as of version 1.2.", ""),
    ] {
        check(text, expected);
    }
}

#[test]
fn an_installed_package_starts_below_the_last_folder_of_packages() {
    let paths = ["/v/lib/python3.11/site-packages/shop/a.py", "node:fs", "/srv/vendors/a.py"];
    assert_eq!(paths.map(below_installed), [Some("shop/a.py"), Some("fs"), None]);
}
