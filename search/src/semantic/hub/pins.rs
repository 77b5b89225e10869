//! The exact files of the models that kg downloads by default.

use crate::semantic::{DEFAULT_MODEL, DEFAULT_RERANKER};

pub(super) struct Pin {
    pub model: &'static str,
    pub commit: &'static str,
    /// Each with its SHA-256.
    pub files: &'static [(&'static str, &'static str)],
}

#[rustfmt::skip]
pub(super) const PINS: &[Pin] = &[
    Pin {
        model: DEFAULT_MODEL,
        commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        files: &[
            ("config.json", "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
            ("modules.json", "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf"),
            ("1_Pooling/config.json", "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
            ("tokenizer.json", "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
            ("model.safetensors", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
        ],
    },
    Pin {
        model: DEFAULT_RERANKER,
        commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        files: &[
            ("config.json", "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
            ("tokenizer.json", "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
            ("model.safetensors", "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
        ],
    },
];
