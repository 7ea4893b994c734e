//! Sequences in the form that the scan reads.

use rayon::prelude::*;

/// The bases that one look-up scores.
pub(super) const WORD: usize = 4;
/// A, C, G, T, and one for any other.
pub(super) const LETTERS: usize = 5;
pub(super) const WORDS: usize = LETTERS.pow(WORD as u32);
const UNKNOWN: u8 = 4;

/// DNA sequences. Case and white space are ignored, and no site spans a letter other than ACGT.
#[derive(Clone, Debug)]
pub struct Promoters {
    /// For each position, the number of the word that starts there, first base lowest.
    words: Vec<Vec<u16>>,
    gc_share: f64,
}

impl Promoters {
    pub fn new(sequences: &[impl AsRef<[u8]> + Sync]) -> Self {
        let words: Vec<_> = sequences.par_iter().map(|text| words_of(text.as_ref())).collect();
        let count = |bases: [u16; 2]| -> usize {
            let is_one = |word: &&u16| bases.contains(&(**word % LETTERS as u16));
            words.par_iter().map(|words| words.iter().filter(is_one).count()).sum()
        };
        // One more of each keeps every base possible.
        let (gc, at) = (count([1, 2]) + 1, count([0, 3]) + 1);
        Self { words, gc_share: gc as f64 / (gc + at) as f64 }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The shares of A, C, G and T over both strands.
    pub fn composition(&self) -> [f64; 4] {
        let (strong, weak) = (self.gc_share / 2.0, (1.0 - self.gc_share) / 2.0);
        [weak, strong, strong, weak]
    }

    pub(super) fn words(&self) -> impl IndexedParallelIterator<Item = &[u16]> {
        self.words.par_iter().map(Vec::as_slice)
    }
}

fn words_of(text: &[u8]) -> Vec<u16> {
    const BASES: [u8; 256] = {
        let (mut bases, mut at) = ([UNKNOWN; 256], 0);
        while at < 8 {
            bases[b"ACGTacgt"[at] as usize] = at as u8 % 4;
            at += 1;
        }
        bases
    };
    let mut bases = Vec::with_capacity(text.len() + WORD);
    bases.extend(text.iter().filter(|c| !c.is_ascii_whitespace()).map(|&c| BASES[c as usize]));
    bases.extend([UNKNOWN; WORD - 1]);
    let number = |word: &[u8]| word.iter().rfold(0, |n, &base| n * LETTERS as u16 + base as u16);
    bases.windows(WORD).map(number).collect()
}
