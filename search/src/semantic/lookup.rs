//! Static models, in model2vec's format. A text's vector is the mean of a stored one for each token.

use std::path::Path;

use candle_core::safetensors::Load;
use candle_core::{DType, Device};
use rayon::prelude::*;
use safetensors::{Dtype, SafeTensors};
use tokenizers::Tokenizer;
use xxhash_rust::xxh3::Xxh3Default;

use super::Error;
use super::model_files::{self, ModelResult, failed, unusable};

pub(super) struct StaticModel {
    tokenizer: Tokenizer,
    /// The token for what the model has no word for, which says nothing.
    unknown: Option<u32>,
    vectors: Vec<f32>,
    width: usize,
    /// By token, the row of its vector and its weight. A model with a small table shares rows.
    tokens: Vec<(usize, f32)>,
}

impl StaticModel {
    /// model2vec gives a type only to the models that it has distilled itself.
    pub fn is_in(folder: &Path) -> bool {
        let config = std::fs::read(folder.join(model_files::NAMES[0])).unwrap_or_default();
        serde_json::from_slice::<serde_json::Value>(&config)
            .is_ok_and(|it| it["model_type"].as_str().is_none_or(|it| it == "model2vec"))
    }

    /// Also returns a hash of everything that affects the model's vectors.
    pub fn load(folder: &Path) -> Result<(Self, u128), Error> {
        let mut hasher = Xxh3Default::new();
        let model = Self::read(folder, &mut hasher).map_err(unusable(folder))?;
        Ok((model, hasher.digest128()))
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let embed = |&text: &&str| {
            let (encoding, mut sum) =
                (self.tokenizer.encode_fast(text, false).map_err(failed)?, vec![0.0; self.width]);
            let ids = encoding.get_ids().iter().filter(|&&id| Some(id) != self.unknown);
            for &(row, weight) in ids.filter_map(|&id| self.tokens.get(id as usize)) {
                let vector = &self.vectors[row * self.width..][..self.width];
                sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value);
            }
            // The caller scales it to length 1, so the sum is as good as the mean.
            Ok(sum)
        };
        texts.par_iter().map(embed).collect()
    }

    fn read(folder: &Path, hasher: &mut Xxh3Default) -> ModelResult<Self> {
        let [_, tokenizer, tensors] = model_files::read(folder, hasher);
        let (tokenizer_file, tensors) = (tokenizer?, tensors?);
        let (mut tokenizer, tensors) =
            (Tokenizer::from_bytes(&tokenizer_file)?, SafeTensors::deserialize(&tensors)?);
        tokenizer.with_padding(None).with_truncation(None)?;
        let model = serde_json::from_slice::<serde_json::Value>(&tokenizer_file)?["model"].take();
        let unknown = model["unk_token"].as_str().and_then(|it| tokenizer.token_to_id(it));
        let unknown = unknown.or(model["unk_id"].as_u64().map(|it| it as u32));

        let &[rows, width] = tensors.tensor("embeddings")?.shape() else {
            return Err("its embeddings are not a table".into());
        };
        let numbers = |name: &str| -> ModelResult<Option<Vec<f32>>> {
            let Ok(tensor) = tensors.tensor(name) else { return Ok(None) };
            Ok(Some(match tensor.dtype() {
                Dtype::I8 => tensor.data().iter().map(|it| it.cast_signed().into()).collect(),
                _ => tensor.load(&Device::Cpu)?.to_dtype(DType::F32)?.flatten_all()?.to_vec1()?,
            }))
        };
        let own_rows = match numbers("mapping")? {
            Some(mapping) => mapping.into_iter().map(|row| row as usize).collect(),
            None => Vec::from_iter(0..rows),
        };
        let weights = numbers("weights")?.unwrap_or_else(|| vec![1.0; own_rows.len()]);
        if width == 0
            || weights.len() != own_rows.len()
            || own_rows.len() < tokenizer.get_vocab_size(false)
            || own_rows.iter().any(|&row| row >= rows)
        {
            return Err("its embeddings do not fit its tokenizer".into());
        }
        let (vectors, tokens) = (
            numbers("embeddings")?.unwrap_or_default(),
            own_rows.into_iter().zip(weights).collect(),
        );
        Ok(Self { tokenizer, unknown, vectors, width, tokens })
    }
}
