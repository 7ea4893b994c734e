//! The association measures. Each file holds one measure's exact score and its screen.

pub(crate) mod distance;
pub(crate) mod hoeffding;
pub(crate) mod kendall;
mod parts;
pub(crate) mod pearson;
mod scorer;
pub(crate) mod spearman;
pub(crate) mod theil_sen;
pub(crate) mod weighted_rank;

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

pub(crate) use parts::cosine;
pub(crate) use parts::ranks::{Sorted, Sorter};
pub(crate) use parts::row::{Moments, Row};
pub(crate) use scorer::{Block, Bounds, Scorer, Setup};

use crate::Error;

/// How the association of a TF's profile `x` with a gene's profile `y` is scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measure {
    /// Pearson's r.
    Pearson,
    /// Pearson's r of the mid-ranks.
    #[default]
    Spearman,
    /// Kendall's tau-b.
    Kendall,
    /// A rank correlation that weighs the highest values most.
    WeightedRank,
    /// Hoeffding's D, times 30.
    Hoeffding,
    /// The median slope of `y` on `x`; when scaled, times sd(x) / sd(y).
    TheilSen,
    /// The median slope of the mid-ranks.
    RankTheilSen,
    /// Distance correlation; when not scaled, distance covariance.
    Distance,
}

impl Measure {
    pub const ALL: [Self; 8] = [
        Self::Pearson,
        Self::Spearman,
        Self::Kendall,
        Self::WeightedRank,
        Self::Hoeffding,
        Self::TheilSen,
        Self::RankTheilSen,
        Self::Distance,
    ];

    /// The name that [`FromStr`] takes, as in Python and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pearson => "pearson",
            Self::Spearman => "spearman",
            Self::Kendall => "kendall",
            Self::WeightedRank => "weighted_rank",
            Self::Hoeffding => "hoeffding",
            Self::TheilSen => "theil_sen",
            Self::RankTheilSen => "rank_theil_sen",
            Self::Distance => "distance",
        }
    }

    /// Whether a gene that falls as the TF rises scores below 0, rather than above.
    pub fn is_signed(self) -> bool {
        !matches!(self, Self::Hoeffding | Self::Distance)
    }

    /// The numbers of samples that the measure can score.
    pub fn samples(self) -> RangeInclusive<usize> {
        match self {
            Self::Hoeffding => 5..=1_000_000,
            Self::TheilSen | Self::RankTheilSen => 3..=10_000,
            _ => 3..=1_000_000,
        }
    }
}

/// Evaluates `$body` with `$scorer` bound to the [`Scorer`] of a measure.
macro_rules! with_scorer {
    ($measure:expr, $setup:expr, $scorer:ident => $body:expr) => {{
        use $crate::measures::*;
        macro_rules! using {
            ($built:expr) => {{
                let $scorer = &$built;
                $body
            }};
        }
        match $measure {
            Measure::Pearson => using!(pearson::Pearson::new($setup)),
            Measure::Spearman => using!(spearman::Spearman::new($setup)),
            Measure::Kendall => using!(kendall::Kendall::new($setup)),
            Measure::WeightedRank => using!(weighted_rank::WeightedRank::new($setup)),
            Measure::Hoeffding => using!(hoeffding::Hoeffding::new($setup)),
            Measure::TheilSen => using!(theil_sen::TheilSen::of_values($setup)),
            Measure::RankTheilSen => using!(theil_sen::TheilSen::of_ranks($setup)),
            Measure::Distance => using!(distance::Distance::new($setup)),
        }
    }};
}
pub(crate) use with_scorer;

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|measure| measure.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::Input(format!("measure must be one of {names}, not {name:?}."))
        })
    }
}
