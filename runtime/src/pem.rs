//! Files of certificates and keys.

use std::path::Path;

use anyhow::ensure;
use rustls::pki_types::{CertificateDer, pem::PemObject};

use crate::small_file;

/// Several times a system's whole bundle.
const FILE_BYTES_MAX: usize = 4 << 20;

pub fn read(file: &Path) -> anyhow::Result<Vec<u8>> {
    Ok(small_file::read(file, FILE_BYTES_MAX)?)
}

/// A file with no certificate is an error here. Libraries would accept it, and then trust nobody.
pub fn read_certificates(file: &Path) -> anyhow::Result<Vec<u8>> {
    let pem = read(file)?;
    ensure!(CertificateDer::from_pem_slice(&pem).is_ok(), "it holds no certificate in PEM");
    Ok(pem)
}
