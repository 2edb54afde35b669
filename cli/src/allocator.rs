//! Gives freed memory back to the system.

/// mimalloc gives back what has lain unused for some seconds, but looks only when it frees more. So
/// a process that has gone quiet would stay as large as it was at its worst.
pub async fn keep_trim() {
    loop {
        tessera_runtime::next_round().await;
        mimalloc::collect(false);
    }
}
