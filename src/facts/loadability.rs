//! The facts that decide whether a class loader accepts a jar: its manifest, signatures and nested libraries.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::input::{Buffers, Guards, InputErrorKind, OpenArchive};
use crate::jvm::manifest_syntax::{MANIFEST_PATH, MAX_MANIFEST_SIZE, ManifestErrors};
use crate::jvm::signature::{JarSignatures, SignatureEntry, verify_signatures};
use crate::jvm::signature_names::{is_block_file, is_signature_entry};
use crate::jvm::{Manifest, OverlongManifest, SealedPackages, is_spring_boot_library};

const MAX_LIBRARY_EXAMPLES: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ArchiveLoadability {
    pub manifest_errors: ManifestErrors,
    /// The size of a manifest that exceeds the JVM's limit.
    pub excessive_manifest_size: Option<u64>,
    pub overlong_manifest: Option<OverlongManifest>,
    /// Whether a class is in a named package. A class loader parses the manifest to define a package.
    pub has_named_package: bool,
    pub sealed_packages: SealedPackages,
    /// `None` if the JVM loads the jar as unsigned.
    pub signatures: Option<JarSignatures>,
    /// The number of libraries that Spring Boot's launcher cannot open, and the first of their paths.
    pub compressed_library_count: u64,
    pub compressed_library_examples: Vec<String>,
}

impl ArchiveLoadability {
    /// Reads the manifest and the signature files of `archive`, and sets its listing's `entry_verifier`. Returns
    /// `None` if there is nothing to retain, as for most jars.
    pub fn from_archive(
        archive: &mut OpenArchive,
        manifest: &Manifest,
        guards: &Guards,
        buffers: &mut Buffers,
    ) -> Option<Box<Self>> {
        let listing = &archive.listing;
        let is_manifest = |path: &[u8]| path.eq_ignore_ascii_case(MANIFEST_PATH);
        let has_unreadable_manifest = listing
            .errors
            .iter()
            .filter(|error| !matches!(error.kind, InputErrorKind::RejectedByJvm(_)))
            .any(|error| error.entry.as_ref().is_some_and(|path| is_manifest(path.as_bytes())));
        let is_opened_by_jvm = listing.is_opened_by_jvm || !manifest.main_class.is_empty();
        if !is_opened_by_jvm || listing.manifest_count == 0 || has_unreadable_manifest {
            return None;
        }
        let mut facts = Self::default();
        let libraries =
            listing.nested.iter().filter(|entry| entry.is_compressed() && !entry.has_unpack_marker);
        for path in libraries.map(|entry| listing.get_name(entry)) {
            if is_spring_boot_library(&manifest.main_class, path) {
                facts.compressed_library_count += 1;
                if facts.compressed_library_examples.len() < MAX_LIBRARY_EXAMPLES {
                    facts.compressed_library_examples.push(String::from_utf8_lossy(path).into_owned());
                }
            }
        }

        // The JVM treats a jar with more than one manifest as unsigned.
        let is_signed = listing.manifest_count == 1
            && listing
                .resources
                .iter()
                .map(|entry| listing.get_name(entry))
                .any(|path| is_signature_entry(path) && is_block_file(path));
        let (mut manifest_bytes, mut signature_entries) = (Vec::new(), Vec::new());
        let is_selected = |path: &[u8]| is_manifest(path) || (is_signed && is_signature_entry(path));
        let error_count = listing.errors.len();
        archive.read_resources(is_selected, guards, buffers, |path, bytes| {
            if is_manifest(path) {
                bytes.clone_into(&mut manifest_bytes);
            } else {
                signature_entries.push(SignatureEntry { path: path.to_vec(), bytes: bytes.to_vec() });
            }
        });
        facts.excessive_manifest_size =
            Some(manifest_bytes.len() as u64).filter(|&size| size > MAX_MANIFEST_SIZE);
        // Data past the declared size is either parsed or a reason to reject the jar. See `OverlongManifest`.
        let is_read = archive.listing.errors.len() == error_count;
        let entry =
            archive.listing.resources.iter().rfind(|entry| is_manifest(archive.listing.get_name(entry)));
        let mut excess = Vec::new();
        if let Some(entry) = entry.filter(|_| is_read).cloned() {
            excess = archive.read_excess_data(&entry, buffers);
            facts.overlong_manifest = (!excess.is_empty()).then(|| OverlongManifest {
                declared_size: entry.size,
                actual_size: entry.size + excess.len() as u64,
                is_deflated: entry.is_compressed(),
            });
        }
        facts.manifest_errors = ManifestErrors::from_entry(&manifest_bytes, &excess);
        facts.sealed_packages = SealedPackages::from_manifest(&manifest_bytes);
        let listing = &mut archive.listing;
        if let Some((signatures, verifier)) = verify_signatures(&manifest_bytes, &signature_entries) {
            facts.signatures = Some(signatures);
            listing.entry_verifier = Some(Arc::new(verifier));
        }
        (facts != Self::default()).then(|| {
            facts.has_named_package =
                listing.classes.iter().any(|class| listing.get_name(&class.entry).contains(&b'/'));
            Box::new(facts)
        })
    }
}
