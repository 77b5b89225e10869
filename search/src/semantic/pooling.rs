//! How a sentence model makes one vector of its tokens' vectors, as sentence-transformers declares it.

use std::path::Path;
use std::{fs, io};

use candle_core::{IndexOp, Tensor};
use serde::Deserialize;
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3Default;

use super::model_files::ModelResult;

/// A model may lack either file. Its vector is then the mean of its token vectors.
pub(super) const FILES: [&str; 2] = ["modules.json", "1_Pooling/config.json"];

/// The older way to declare modes, in the order in which their vectors are joined.
const FLAGS: [(&str, Mode); 6] = [
    ("pooling_mode_cls_token", Mode::Cls),
    ("pooling_mode_max_tokens", Mode::Max),
    ("pooling_mode_mean_tokens", Mode::Mean),
    ("pooling_mode_mean_sqrt_len_tokens", Mode::MeanSqrtLenTokens),
    ("pooling_mode_weightedmean_tokens", Mode::Weightedmean),
    ("pooling_mode_lasttoken", Mode::Lasttoken),
];

#[derive(Debug, PartialEq)]
pub(super) struct Pooling(Vec<Mode>);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Cls,
    Max,
    Mean,
    MeanSqrtLenTokens,
    Weightedmean,
    Lasttoken,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    class: String,
}

impl Pooling {
    /// Adds what decides the vectors to `hasher`.
    pub fn load(folder: &Path, hasher: &mut Xxh3Default) -> ModelResult<Self> {
        let [modules_file, usual_file] = FILES;
        let modules: Vec<Module> = match read(folder, modules_file)? {
            Some(bytes) => serde_json::from_value(parse(modules_file, &bytes)?)?,
            None => Vec::new(),
        };
        let mut declared_file = None;
        for Module { path, class } in modules {
            match class.rsplit('.').next() {
                Some("Transformer" | "Normalize") => {}
                Some("Pooling") => declared_file = Some(format!("{path}/config.json")),
                _ => return Err(format!("it needs the module {class}, which kg lacks").into()),
            }
        }
        let file = declared_file.as_deref().unwrap_or(usual_file);
        let Some(bytes) = read(folder, file)? else {
            return match declared_file {
                Some(file) => Err(format!("{file} is missing").into()),
                None => Ok(Self(vec![Mode::Mean])),
            };
        };
        let modes = modes(&parse(file, &bytes)?).map_err(|cause| format!("{file}: {cause}"))?;
        hasher.update(&bytes);
        // Other modes change the hash, because an older cache may hold vectors that were pooled by
        // the mean whatever the file said.
        if modes != [Mode::Mean] {
            hasher.update(&Vec::from_iter(modes.iter().map(|&mode| mode as u8)));
        }
        Ok(Self(modes))
    }

    /// `tokens` has a row for each token of one text, and none for padding.
    pub fn apply(&self, tokens: &Tensor) -> candle_core::Result<Tensor> {
        let length = tokens.dim(0)?;
        let pool = |mode: &Mode| match mode {
            Mode::Cls => tokens.i(0),
            Mode::Lasttoken => tokens.i(length.saturating_sub(1)),
            Mode::Max => tokens.max(0),
            Mode::Mean => tokens.mean(0),
            Mode::MeanSqrtLenTokens => tokens.sum(0)? / (length as f64).sqrt(),
            Mode::Weightedmean => {
                let places = Tensor::arange(1.0, length as f32 + 1.0, tokens.device())?;
                let sum = tokens.broadcast_mul(&places.unsqueeze(1)?)?.sum(0)?;
                sum / (length * (length + 1) / 2) as f64
            }
        };
        Tensor::cat(&self.0.iter().map(pool).collect::<Result<Vec<_>, _>>()?, 0)
    }
}

fn modes(config: &Value) -> serde_json::Result<Vec<Mode>> {
    let flagged = FLAGS.iter().filter(|(flag, _)| config[flag] == true);
    let modes = match &config["pooling_mode"] {
        Value::Null => flagged.map(|&(_, mode)| mode).collect(),
        several @ Value::Array(_) => Vec::deserialize(several)?,
        one => vec![Mode::deserialize(one)?],
    };
    Ok(if modes.is_empty() { vec![Mode::Mean] } else { modes })
}

fn read(folder: &Path, file: &str) -> ModelResult<Option<Vec<u8>>> {
    match fs::read(folder.join(file)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => Ok(Some(outcome.map_err(|cause| format!("{file}: {cause}"))?)),
    }
}

fn parse(file: &str, bytes: &[u8]) -> ModelResult<Value> {
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    Ok(serde_json::from_slice(json).map_err(|cause| format!("{file}: {cause}"))?)
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;

    fn load(files: &[(&str, &str)]) -> ModelResult<Pooling> {
        let folder = tempfile::tempdir().unwrap();
        for (file, text) in files {
            fs::create_dir_all(folder.path().join(file).parent().unwrap()).unwrap();
            fs::write(folder.path().join(file), text).unwrap();
        }
        Pooling::load(folder.path(), &mut Xxh3Default::new())
    }

    #[test]
    fn each_mode_gives_its_vector_in_either_spelling() {
        let rows = [[1f32, 20.0], [8.0, 0.0], [1.0, 0.0], [10.0, -20.0]];
        let tokens = Tensor::new(&rows, &Device::Cpu).unwrap();
        let cases: &[(&str, &[f32])] = &[
            ("{}", &[5.0, 0.0]),
            (r#"{"pooling_mode": "mean", "pooling_mode_cls_token": true}"#, &[5.0, 0.0]),
            ("\u{feff}{\"pooling_mode\": \"cls\"}\r\n", &[1.0, 20.0]),
            (r#"{"pooling_mode": "max"}"#, &[10.0, 20.0]),
            (r#"{"pooling_mode": "mean_sqrt_len_tokens"}"#, &[10.0, 0.0]),
            (r#"{"pooling_mode": "weightedmean"}"#, &[6.0, -6.0]),
            (r#"{"pooling_mode": ["lasttoken", "cls"]}"#, &[10.0, -20.0, 1.0, 20.0]),
            (r#"{"pooling_mode_lasttoken": true}"#, &[10.0, -20.0]),
            (
                r#"{"pooling_mode_mean_tokens": true, "pooling_mode_max_tokens": true}"#,
                &[10.0, 20.0, 5.0, 0.0],
            ),
        ];
        for (config, expected) in cases {
            let pooled = load(&[(FILES[1], config)]).unwrap().apply(&tokens).unwrap();
            assert_eq!(pooled.to_vec1::<f32>().unwrap(), *expected, "{config}");
        }
    }

    #[test]
    fn what_kg_cannot_follow_is_an_error() {
        let pooling = r#"[{"path": "pool", "type": "sentence_transformers.models.Pooling"}]"#;
        let dense = pooling.replace("Pooling", "Dense");
        for (file, message) in [
            ((FILES[1], r#"{"pooling_mode": "median"}"#), "unknown variant `median`"),
            ((FILES[1], "{"), "1_Pooling/config.json: EOF"),
            ((FILES[0], pooling), "pool/config.json is missing"),
            ((FILES[0], &dense), "models.Dense"),
        ] {
            let error = load(&[file]).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
        let moved = [(FILES[0], pooling), ("pool/config.json", r#"{"pooling_mode": "cls"}"#)];
        assert_eq!(load(&moved).unwrap(), Pooling(vec![Mode::Cls]));
    }
}
