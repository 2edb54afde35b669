//! As much of PostgreSQL's protocol as it takes to find a `COMMIT` in what a client sends.

/// The whole messages at the start of `bytes`.
pub fn split(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        // A letter comes before the length, except in the short messages that open a connection.
        let start = usize::from(*bytes.first()? != 0);
        let length = u32::from_be_bytes(*bytes[start..].first_chunk()?).max(4);
        bytes.split_off(..start + length as usize)
    })
}

/// Whether it is a simple query whose last statement is `COMMIT`.
pub fn is_commit(message: &[u8]) -> bool {
    message.starts_with(b"Q") && (message.ends_with(b"COMMIT\0") || message.ends_with(b"COMMIT;\0"))
}
