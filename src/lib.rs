//! Find groups of transcription factors (TFs) that work together.
//!
//! This is the core of the `tfcollab` Python package, and needs no Python. It has three stages:
//!
//! 1. [`Search::top_genes`] lists each TF's most associated genes in any [`Rows`], by a [`Measure`].
//! 2. [`Network::from_top_genes`] links TFs by the number of genes that their lists share.
//! 3. [`decompose`] grows clusters in that network, by an [`Algorithm`].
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
mod error;
mod measures;
mod monitor;
mod network;
#[cfg(feature = "python")]
mod python;
mod rows;
mod search;
mod simd;
mod stats;

pub use clusters::{Algorithm, Cluster, ClusterOptions, Levels, decompose};
pub use error::{Error, Result};
pub use measures::Measure;
pub use monitor::Monitor;
pub use network::{Edges, Network};
pub use rows::{Rows, Selection, SparseRows};
pub use search::{Search, TopGenes};
pub use simd::Instructions;
pub use stats::{Blocks, NullCopy, find_replicates};
