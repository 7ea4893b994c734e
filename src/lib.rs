//! Find groups of transcription factors (TFs) that work together.
//!
//! This is the core of the `tfcollab` Python package, and needs no Python. [`analyse`] is the whole
//! method: it runs a [`Pipeline`], and says how far each cluster can be believed. The stages are:
//!
//! 1. [`Whitening`] weakens what many samples share. The published method leaves this out, and single
//!    cells take [`Profiles::Components`] instead.
//! 2. [`Search::top_genes`] lists each TF's most associated genes in any [`Rows`], by a [`Measure`].
//! 3. A [`Network`] weighs each pair of TFs by the genes that their lists share, as [`Links`] says.
//! 4. [`decompose`] grows clusters in that network, by an [`Algorithm`].
//! 5. An [`Assessor`] repeats the pipeline on null copies for q-values, and on halves for stability.
//!
//! Work runs on the current [rayon](https://docs.rs/rayon) pool, and a [`Monitor`] follows or stops
//! it. Ties go to the lower row number. Values are used as given: reading files and normalising
//! are left to the caller.
//!
//! This example also runs as `cargo run --release --example clusters`:
//!
//! ```
#![doc = include_str!("../examples/clusters.rs")]
//! ```

#![deny(unsafe_code)]

mod clusters;
mod components;
mod error;
mod expression;
mod measures;
mod monitor;
mod motifs;
mod network;
mod pipeline;
#[cfg(feature = "python")]
mod python;
mod random;
mod rows;
mod search;
mod simd;
mod stats;
mod whitening;

pub use clusters::{Algorithm, Bar, Cluster, ClusterOptions, Levels, decompose};
pub use error::{Error, Result};
pub use expression::Expression;
pub use measures::Measure;
pub use monitor::Monitor;
pub use motifs::{Motif, Promoters, motif_targets};
pub use network::{Edges, Links, Network};
pub use pipeline::{Found, Grouping, Pipeline, Profiles};
pub use rows::{Nonzeros, Rows, Selection, SparseRows};
pub use search::{Search, TopGenes};
pub use simd::Instructions;
pub use stats::{
    Assessment, Assessor, NullCluster, Outcome, Plan, Repeat, Significance, Stability,
    StatsOptions, analyse, find_replicates, q_values,
};
pub use whitening::Whitening;
