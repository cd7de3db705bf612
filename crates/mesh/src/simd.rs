//! The choice of vector instructions.

use std::fmt;

use fearless_simd::Level as Isa;

/// A set of vector instructions that this processor has. The default is the best one.
///
/// Every set gives the same quads, in the same order. Choosing a lower one is for tests and comparisons.
#[derive(Clone, Copy)]
pub struct InstructionSet {
    name: &'static str,
    pub(crate) isa: Isa,
}

impl InstructionSet {
    /// Every set that this processor has, from the lowest to the best. Never empty.
    pub fn available() -> impl Iterator<Item = Self> {
        let best = Isa::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let sets = [
            ("sse2", best.as_sse2().map(Isa::Sse2)),
            ("sse4.2", best.as_sse4_2().map(Isa::Sse4_2)),
            ("avx2", best.as_avx2().map(Isa::Avx2)),
            ("avx512", best.as_avx512().map(Isa::Avx512)),
        ];
        #[cfg(target_arch = "aarch64")]
        let sets = [("neon", best.as_neon().map(Isa::Neon))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let sets = [("simd128", (!best.is_fallback()).then_some(best))];

        std::iter::once(("scalar", best.is_fallback().then_some(best)))
            .chain(sets)
            .filter_map(|(name, isa)| Some(Self { name, isa: isa? }))
    }

    /// The set's name: `sse2`, `sse4.2`, `avx2`, `avx512`, `neon`, `simd128` or `scalar`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self::available().last().expect("the best is either the fallback or a named set")
    }
}

impl fmt::Debug for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
