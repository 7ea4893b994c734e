//! What several measures share, and the larger parts of single measures.

pub mod comparisons;
pub mod cosine;
pub mod counts;
pub mod median_slope;
pub mod ramps;
pub mod ranked;
pub mod ranks;
pub mod ratio;
pub mod row;
pub mod sign_tree;
pub mod tally;
