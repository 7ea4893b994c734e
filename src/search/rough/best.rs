//! One TF's best genes so far, by their rough scores.

/// The entries that gather before the bar is raised again, at least.
const SLACK: usize = 64;
/// In standard deviations. About one list in 10,000 loses its last few genes to a rash bar.
const CAUTION: f32 = 3.5;

pub(super) struct Best {
    /// The TF itself, which is not listed.
    own: u32,
    k: usize,
    /// A key's worth as a correlation.
    unit: f32,
    /// The key's magnitude, the gene and the key's sign, so that the better entry is the smaller.
    entries: Vec<u64>,
    room: usize,
}

impl Best {
    pub fn new(own: u32, k: usize, unit: f32) -> Self {
        Self { own, k, unit, entries: Vec::with_capacity(k.min(200) + 2 * SLACK), room: SLACK }
    }

    #[inline(always)]
    pub fn push(&mut self, gene: u32, key: i16) {
        let magnitude = u64::from(!key.unsigned_abs()) << 48;
        if gene != self.own {
            self.entries.push(magnitude | u64::from(gene) << 1 | u64::from(key < 0));
        }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.entries.len() >= self.room
    }

    /// Drops the weaker entries, and gives the magnitude that later ones need, if it has risen.
    ///
    /// A random `share` of the genes holds about that share of the final list, so the bar is near
    /// its final height long before k good genes have come by.
    pub fn thin(&mut self, share: f32) -> Option<i16> {
        let expected = self.k as f32 * share;
        let likely = expected + CAUTION * (expected * (1.0 - share)).sqrt();
        let kept = self.k.min(likely as usize + 4);
        self.room = kept + SLACK.max(kept / 2);
        (self.entries.len() > kept).then(|| {
            let last = *self.entries.select_nth_unstable(kept - 1).1;
            self.entries.truncate(kept);
            magnitude(last)
        })
    }

    pub fn finished(mut self) -> Finished {
        self.thin(1.0);
        self.entries.sort_unstable();
        let signed = |entry: u64| magnitude(entry) * (1 - 2 * (entry & 1) as i16);
        let listed = |&entry: &u64| ((entry >> 1) as u32, f32::from(signed(entry)) * self.unit);
        self.entries.iter().map(listed).collect()
    }
}

/// Genes and their scores, best first.
pub(super) type Finished = Vec<(u32, f32)>;

fn magnitude(entry: u64) -> i16 {
    !(entry >> 48) as i16
}
