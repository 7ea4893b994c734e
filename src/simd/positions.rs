/// Calls `visit(at, bit)` for each bit that is set in `masks[at]`. Most masks are 0, unforeseeably.
#[inline(always)]
pub(crate) fn each_bit<M: Copy + Into<u64>>(masks: &[M], mut visit: impl FnMut(usize, usize)) {
    for (start, run) in (0..).step_by(64).zip(masks.chunks(64)) {
        for at in positions(
            run,
            #[inline(always)]
            |&mask| mask.into() != 0,
        ) {
            let mut mask: u64 = run[at as usize].into();
            loop {
                visit(start + at as usize, mask.trailing_zeros() as usize);
                mask &= mask - 1;
                if mask == 0 {
                    break;
                }
            }
        }
    }
}

/// Where `holds` is true, among up to 64 values. No branch depends on them.
#[inline(always)]
pub(crate) fn positions<T, F: Fn(&T) -> bool>(
    run: &[T],
    holds: F,
) -> impl Iterator<Item = u32> + Clone + use<T, F> {
    let mut flags = [0u8; 64];
    flags.iter_mut().zip(run).for_each(|(flag, value)| *flag = u8::from(holds(value)));
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let mut filled =
        flags.as_chunks().0.iter().rev().fold(0, |bits, &bytes| bits << 8 | gather(bytes));
    (0..filled.count_ones()).map(move |_| {
        let at = filled.trailing_zeros();
        filled &= filled - 1;
        at
    })
}
