//! Gives freed memory back to the system.

/// mimalloc returns memory that has been unused for some seconds, but checks only when more is
/// freed. Without this, a process that has gone quiet would stay at its peak size.
pub async fn keep_trim() {
    loop {
        tessera_runtime::next_round().await;
        mimalloc::collect(false);
    }
}
