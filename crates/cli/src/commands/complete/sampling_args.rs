//! The options of `complete` that say how tokens are drawn.

use bugsmith_model::Sampling;
use clap::value_parser;

use crate::values::up_to;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Sampling")]
pub(super) struct SamplingArgs {
    /// The paper's settings for one of its models, which the other options override
    #[arg(long, value_enum, default_value = "codegen")]
    preset: Preset,
    /// 0 always takes the likeliest token
    #[arg(long, value_name = "T", value_parser = up_to::<100>)]
    temperature: Option<f64>,
    /// Draw from the likeliest tokens whose probabilities add up to P
    #[arg(long, value_name = "P", value_parser = up_to::<1>)]
    top_p: Option<f64>,
    /// Draw from the K likeliest tokens [default: all]
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(1..))]
    top_k: Option<u32>,
    /// Leave out tokens that are less than P times as likely as the likeliest
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = up_to::<1>)]
    min_p: f64,
    /// The most new tokens [default: 300; for contest programs 128, or 256 after removal; for chat
    /// 1024; more for a long program to repair]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(super) max_tokens: Option<u32>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// Temperature 0.6
    Codegen,
    /// Temperature 0.2, top-p 0.95
    Incoder,
}

impl SamplingArgs {
    pub(super) fn sampling(&self) -> Sampling {
        let preset = match self.preset {
            Preset::Codegen => Sampling::at(0.6),
            Preset::Incoder => Sampling {
                top_p: 0.95,
                ..Sampling::at(0.2)
            },
        };
        Sampling {
            temperature: self.temperature.unwrap_or(preset.temperature),
            top_p: self.top_p.unwrap_or(preset.top_p),
            top_k: self.top_k,
            min_p: self.min_p,
        }
    }
}
