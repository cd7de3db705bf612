//! Measurements of time, and their percentiles.

use std::collections::VecDeque;
use std::time::Duration;

#[cfg(not(any(windows, target_arch = "wasm32")))]
use cpu_time::ThreadTime as Clock;
// Windows counts a thread's CPU time in ticks of 16 ms, too coarse for a chunk, and browsers do not
// report it at all. Both use the wall clock instead.
#[cfg(any(windows, target_arch = "wasm32"))]
use web_time::Instant as Clock;

/// Measures the CPU time of the current thread. On Windows and in browsers it measures wall-clock
/// time.
pub struct Stopwatch;

impl Stopwatch {
    /// Runs `work`, and returns its result and how long it took.
    pub fn time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
        let start = Clock::now();
        (work(), start.elapsed())
    }

    /// The time of one run of `work`. A browser's clock is too coarse for a short run, and goes on while
    /// the thread waits. So there the work is repeated in a few windows, and the fastest window counts.
    pub fn time_repeatable(mut work: impl FnMut()) -> Duration {
        const WINDOW: Duration = Duration::from_millis(1);
        const WINDOWS: u32 = 3;
        /// A run this long is hardly changed by a wait, and is not repeated.
        const LONG_RUN: Duration = Duration::from_millis(30);
        if !cfg!(target_arch = "wasm32") {
            return Self::time(work).1;
        }
        let mut fastest = Duration::MAX;
        for _ in 0..WINDOWS {
            let start = Clock::now();
            let mut runs = 0;
            while runs == 0 || start.elapsed() < WINDOW {
                work();
                runs += 1;
            }
            fastest = fastest.min(start.elapsed() / runs);
            if fastest > LONG_RUN {
                break;
            }
        }
        fastest
    }
}

/// Times short, repeatable work such as meshing a chunk. A browser's clock is too coarse for a
/// single run, so in a browser the work is repeated and averaged, and only some calls are timed.
#[derive(Default)]
pub(super) struct SampledTimer {
    count: u32,
}

impl SampledTimer {
    /// In a browser, the first `SAMPLE_INTERVAL` calls are all timed. After that, only one call in
    /// every `SAMPLE_INTERVAL` is timed.
    const SAMPLE_INTERVAL: u32 = 16;

    /// Runs `work`, which returns whether it produced anything. Returns the time of one run, or
    /// `None` if it produced nothing or this call was not sampled.
    pub fn time(&mut self, mut work: impl FnMut() -> bool) -> Option<Duration> {
        let (has_output, single_run) = Stopwatch::time(&mut work);
        if !has_output {
            return None;
        }
        if !cfg!(target_arch = "wasm32") {
            return Some(single_run);
        }
        self.count = self.count.wrapping_add(1);
        if self.count >= Self::SAMPLE_INTERVAL && !self.count.is_multiple_of(Self::SAMPLE_INTERVAL)
        {
            return None;
        }
        Some(Stopwatch::time_repeatable(|| {
            work();
        }))
    }
}

/// A sliding window of the most recent measurements of one quantity.
#[derive(Clone, Debug)]
pub struct Timings {
    samples: VecDeque<f32>,
    capacity: usize,
}

/// The median, the 99th percentile and the largest of some measurements, or zeros if there are no
/// measurements.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Percentiles {
    pub p50: f32,
    pub p99: f32,
    pub max: f32,
}

impl Timings {
    /// Creates an empty window that keeps the last `capacity` measurements.
    pub fn new(capacity: usize) -> Self {
        Self { samples: VecDeque::new(), capacity }
    }

    /// Adds a measurement, and drops the oldest if the window is full.
    pub fn push(&mut self, sample: f32) {
        if self.samples.len() >= self.capacity {
            self.samples.pop_front();
        }
        self.samples.push_back(sample);
    }

    /// The measurements, oldest first.
    pub fn samples(&self) -> &VecDeque<f32> {
        &self.samples
    }

    /// The mean of the measurements without the largest hundredth, which were probably interrupted.
    pub fn trimmed_mean(&self) -> f32 {
        let limit = self.summary().p99;
        let kept = self.samples.iter().filter(|&&sample| sample <= limit);
        kept.clone().sum::<f32>() / kept.count().max(1) as f32
    }

    /// The median, 99th percentile and maximum of the measurements, by the nearest-rank method.
    pub fn summary(&self) -> Percentiles {
        if self.samples.is_empty() {
            return Percentiles::default();
        }
        let mut samples = Vec::from(self.samples.clone());
        let mut rank = |percent: usize| {
            let index = (samples.len() * percent).div_ceil(100) - 1;
            *samples.select_nth_unstable_by(index, f32::total_cmp).1
        };
        Percentiles { p50: rank(50), p99: rank(99), max: rank(100) }
    }
}

impl Default for Timings {
    /// A window large enough to hold a measurement for every chunk of a large view.
    fn default() -> Self {
        Self::new(1 << 14)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(not(any(windows, target_arch = "wasm32")))]
    fn time_off_the_processor_is_not_counted() {
        let ((), time) = Stopwatch::time(|| std::thread::sleep(Duration::from_millis(200)));
        assert!(time < Duration::from_millis(100));
    }

    #[test]
    fn percentiles_are_of_the_latest_samples() {
        let mut timings = Timings::new(200);
        assert_eq!(timings.summary(), Percentiles::default());
        for sample in (1..=300u16).rev() {
            timings.push(sample.into());
        }
        assert_eq!(timings.summary(), Percentiles { p50: 100.0, p99: 198.0, max: 200.0 });
    }
}
