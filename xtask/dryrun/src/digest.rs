//! Hashes.

use borsh::BorshSerialize;
use sha2::{Digest as _, Sha256};

/// A hash of a sequence of fields. Goldens store these, so the encoding may never change.
#[derive(Clone, Default)]
pub struct Digest(Sha256);

impl Digest {
    pub fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((field.as_ref().len() as u64).to_le_bytes());
        self.0.update(field);
        self
    }

    /// Adds every field of a struct, in an encoding that is the same on every machine.
    pub fn add_fields(&mut self, value: &impl BorshSerialize) -> &mut Self {
        // Only NaN cannot be encoded, and no suite can hold one.
        self.add(borsh::to_vec(value).unwrap_or_default())
    }

    pub fn finish(&self) -> String {
        hex(&self.0.clone().finalize()[..8])
    }
}

/// The hash that `sha256sum` prints.
pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect()
}
