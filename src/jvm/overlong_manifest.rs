//! A manifest whose zip entry has more data than it declares, as `java.util.jar.JarFile` treats it.

use serde::{Deserialize, Serialize};

use crate::classfile::JavaRelease;

/// After Java 8, `JarFile` compares the sizes only if the entry declares more than this.
const MAX_TRUSTED_SIZE: u64 = 65535;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverlongManifest {
    pub declared_size: u64,
    pub actual_size: u64,
    pub is_deflated: bool,
}

impl OverlongManifest {
    /// Whether `release` throws `EOFException`, and so skips the jar. Java 8 ends a stored entry at its declared size.
    pub fn is_rejected_by(self, release: JavaRelease) -> bool {
        if release <= JavaRelease(8) { self.is_deflated } else { self.declared_size > MAX_TRUSTED_SIZE }
    }
}
