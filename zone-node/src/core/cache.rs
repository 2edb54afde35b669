//! A tick starts on cold caches, and a long loop body waits for each of its misses in turn. So such a
//! loop goes by batches, and first reads each batch in a short loop, whose misses overlap.

/// A batch stays in the nearest cache.
pub const BATCH: usize = 32;

/// Has the compiler keep the reads that gave `values`.
pub fn warm(values: impl Copy) {
    std::hint::black_box(values);
}
