//! A loop over the set bits of a mask.

/// The positions of the set bits of a mask, lowest first.
pub(crate) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lowest as usize)
    }
}

/// Reads a mask as the diagrams write it, with the lowest bit on the left.
#[cfg(test)]
pub(crate) fn diagram(bits: &str) -> u64 {
    bits.bytes().rev().fold(0, |mask, bit| mask << 1 | u64::from(bit == b'1'))
}
