//! BERT models from a folder, run on the CPU by candle.

use std::path::Path;

use candle_core::{DType, Device, IndexOp, Module, Tensor};
use candle_nn::{Linear, VarBuilder};
use candle_transformers::models::bert::{BertModel, Config};
use rayon::prelude::*;
use tokenizers::{EncodeInput, Encoding, Tokenizer, TruncationParams};
use xxhash_rust::xxh3::Xxh3Default;

use super::Error;
use super::model_files::{self, ModelResult, failed, unusable};
use super::pooling::Pooling;

/// Inputs are cut to this length, since the time grows faster than the length and the end of a
/// passage adds little.
const MAX_TOKENS: usize = 128;
/// Small, so that a batch stays in the processor's cache.
const BATCH: usize = 8;

pub(super) struct SentenceModel {
    bert: Bert,
    pooling: Pooling,
}

/// A cross-encoder, which reads a query and a text together.
pub(super) struct Reranker {
    bert: Bert,
    pooler: Linear,
    classifier: Linear,
}

struct Bert {
    model: BertModel,
    tokenizer: Tokenizer,
    width: usize,
}

impl SentenceModel {
    /// Also returns a hash of everything that affects the model's vectors.
    pub fn load(folder: &Path) -> Result<(Self, u128), Error> {
        let mut hasher = Xxh3Default::new();
        let (bert, _) = Bert::load(folder, &mut hasher).map_err(unusable(folder))?;
        let pooling = Pooling::load(folder, &mut hasher).map_err(unusable(folder))?;
        Ok((Self { bert, pooling }, hasher.digest128()))
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        self.bert.run(texts.iter().map(|&text| text.into()).collect(), |tokens, mask| {
            let lengths = mask.sum(1)?.to_vec1::<u32>()?.into_iter().enumerate();
            let rows =
                lengths.map(|(at, length)| self.pooling.apply(&tokens.i((at, ..length as usize))?));
            Tensor::stack(&rows.collect::<Result<Vec<_>, _>>()?, 0)
        })
    }
}

impl Reranker {
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let load = || -> ModelResult<_> {
            let (bert, weights) = Bert::load(folder, &mut Xxh3Default::new())?;
            let pooler =
                candle_nn::linear(bert.width, bert.width, weights.pp("bert.pooler.dense"))?;
            let classifier = candle_nn::linear(bert.width, 1, weights.pp("classifier"))?;
            Ok(Self { bert, pooler, classifier })
        };
        load().map_err(unusable(folder))
    }

    pub fn score(&self, query: &str, texts: &[&str]) -> Result<Vec<f32>, Error> {
        let rows =
            self.bert.run(texts.iter().map(|&text| (query, text).into()).collect(), |tokens, _| {
                self.classifier
                    .forward(&self.pooler.forward(&tokens.i((.., 0))?.contiguous()?)?.tanh()?)
            });
        Ok(rows?.concat())
    }
}

impl Bert {
    fn load(folder: &Path, hasher: &mut Xxh3Default) -> ModelResult<(Self, VarBuilder<'static>)> {
        let [config, tokenizer, weights] = model_files::read(folder, hasher);
        let config: serde_json::Value = serde_json::from_slice(&config?)?;
        if config["model_type"] != "bert" {
            return Err(format!("its type is {}", config["model_type"]).into());
        }
        let config: Config = serde_json::from_value(config)?;
        let mut tokenizer = Tokenizer::from_bytes(tokenizer?)?;
        let max_length = MAX_TOKENS.min(config.max_position_embeddings);
        tokenizer
            .with_padding(None)
            .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
        let weights = VarBuilder::from_buffered_safetensors(weights?, DType::F32, &Device::Cpu)?;
        let model = BertModel::load(weights.clone(), &config)?;
        Ok((Self { model, tokenizer, width: config.hidden_size }, weights))
    }

    /// `head` turns a batch's token vectors and its mask into one row for each input.
    fn run(
        &self,
        inputs: Vec<EncodeInput>,
        head: impl Fn(&Tensor, &Tensor) -> candle_core::Result<Tensor> + Sync,
    ) -> Result<Vec<Vec<f32>>, Error> {
        let run = || -> ModelResult<_> {
            let mut encoded: Vec<_> =
                self.tokenizer.encode_batch_fast(inputs, true)?.into_iter().enumerate().collect();
            // Sorting by length puts similar texts in one batch, so that they need little padding.
            encoded.sort_by_key(|(_, encoding)| encoding.len());
            let batches = encoded.par_chunks(BATCH).map(|batch| {
                let length = batch.last().map_or(0, |(_, encoding)| encoding.len());
                let tensor = |values: fn(&Encoding) -> &[u32]| {
                    let padded = batch.iter().flat_map(|(_, encoding)| {
                        values(encoding).iter().copied().chain(std::iter::repeat(0)).take(length)
                    });
                    Tensor::from_vec(padded.collect(), (batch.len(), length), &Device::Cpu)
                };
                let mask = tensor(Encoding::get_attention_mask)?;
                let (ids, types) = (tensor(Encoding::get_ids)?, tensor(Encoding::get_type_ids)?);
                head(&self.model.forward(&ids, &types, Some(&mask))?, &mask)?.to_vec2::<f32>()
            });
            let rows = batches.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
            let mut rows: Vec<_> = encoded.iter().map(|(at, _)| *at).zip(rows).collect();
            rows.sort_by_key(|(at, _)| *at);
            Ok(rows.into_iter().map(|(_, row)| row).collect())
        };
        run().map_err(failed)
    }
}
