//! `invalid-class`, and `jvm-refuses-archive` for manifests, signatures and Spring Boot libraries.

use std::io;
use std::sync::Arc;

use super::class_versions::ClassVersionCollector;
use crate::classfile::{JavaRelease, Utf8};
use crate::engine::{Collector, DeferredFindings, NotCheckedReason};
use crate::facts::{ArchiveFacts, ArchiveLoadability, ClassFacts, FactSelection, truncate_text};
use crate::findings::{Code, Finding, Severity};
use crate::input::get_file_name;
use crate::jvm::Target;
use crate::jvm::manifest_syntax::{MANIFEST_PATH, MAX_MANIFEST_SIZE};
use crate::jvm::signature::JarSignatures;
use crate::number_format::{format_count, format_number};

/// A name from a class or a manifest can have 65535 bytes. A message quotes at most this many.
const MAX_QUOTED_LENGTH: usize = 600;
const REMOVE_SIGNATURE_HINT: &str = "exclude META-INF/*.SF, META-INF/*.RSA, META-INF/*.DSA and META-INF/*.EC in the build step that repackages it";

pub struct LoadabilityCollector(pub Target);

#[derive(Default)]
pub struct State {
    current_archive: Option<Arc<ArchiveFacts>>,
    findings: Vec<Finding>,
    undetermined_signature_count: u64,
}

fn truncate_quote(text: &str) -> String {
    if text.len() <= MAX_QUOTED_LENGTH {
        text.to_owned()
    } else {
        truncate_text(Utf8(text.as_bytes()), MAX_QUOTED_LENGTH)
    }
}

impl LoadabilityCollector {
    fn check_format(&self, archive: &ArchiveFacts, class: &ClassFacts) -> Option<Finding> {
        let java = self.0.java;
        let violation = class.format_violations.as_ref()?.find_violation(java)?;
        // The JVM checks the version first.
        if !ClassVersionCollector(self.0).is_checked(archive, class)
            || self.0.find_version_rejection(class.version).is_some()
        {
            return None;
        }
        let [name, item, error] = [class.name(), &violation.item, &violation.error].map(truncate_quote);
        let message = format!(
            "Java {java} rejects {name} because of its {item}, and throws {error}. Recompile the class, or upgrade \
             the tool that generated or rewrote it."
        );
        Some(Finding::from_class(Code::InvalidClass, archive, class, message))
    }

    fn check_signature(&self, archive: &ArchiveFacts, class: &ClassFacts) -> Option<Finding> {
        let error = class.location.signatures.0.err()?;
        let is_loaded = self.0.is_class_loaded(
            class.location.placement,
            class.is_module_info(),
            archive.is_multi_release(),
        );
        if !is_loaded || !archive.get_signatures()?.has_entry_results_for(self.0.java) {
            return None;
        }
        let error = truncate_quote(&error.format_message(class.entry(), class.name()));
        let message = format!(
            "{} was modified after it was signed, so loading {} throws java.lang.SecurityException: {error}. \
             Restore the original jar, sign it again, or {REMOVE_SIGNATURE_HINT}.",
            get_file_name(&archive.name),
            truncate_quote(class.name()),
        );
        Some(Finding::from_class(Code::JvmRefusesArchive, archive, class, message))
    }
}

fn create_entry_finding(archive: &ArchiveFacts, entry: &str, message: String) -> Finding {
    Finding { entry: Some(entry.into()), ..Finding::from_archive(Code::JvmRefusesArchive, archive, message) }
}

fn check_manifest(archive: &ArchiveFacts, facts: &ArchiveLoadability, java: JavaRelease) -> Option<Finding> {
    let overlong = facts.overlong_manifest.filter(|manifest| manifest.is_rejected_by(java));
    let (error, hint) = if let Some(size) = facts.excessive_manifest_size {
        (
            format!("IOException: Unsupported size: {size}"),
            format!("Reduce it to {} bytes", format_number(MAX_MANIFEST_SIZE)),
        )
    } else if let Some(manifest) = overlong {
        (
            format!("EOFException: Expected:{}, read:{}", manifest.declared_size, manifest.actual_size),
            "Its zip entry declares too small a size, so repackage the jar with `jar`".to_owned(),
        )
    } else {
        let error = facts.manifest_errors.find_error(java)?;
        (format!("IOException: {error}"), error.kind.get_hint().to_owned())
    };
    let manifest = &archive.manifest;
    let (severity, consequence) = if facts.has_named_package {
        (
            Severity::Error,
            "Its classes in named packages throw ClassNotFoundException, and `java -jar` does not start",
        )
    } else if !manifest.class_path.is_empty() || facts.excessive_manifest_size.is_some() || overlong.is_some()
    {
        (Severity::Error, "The JVM skips the jar on a class path")
    } else if !manifest.main_class.is_empty() {
        (Severity::Error, "`java -jar` does not start")
    } else {
        (
            Severity::Warning,
            "The jar has no class in a named package, so only code that reads the manifest fails",
        )
    };
    let message = format!(
        "Java {java} cannot parse the manifest of {}, and throws java.io.{error}. {consequence}. {hint}.",
        get_file_name(&archive.name)
    );
    Some(Finding {
        severity,
        ..create_entry_finding(archive, &String::from_utf8_lossy(MANIFEST_PATH), message)
    })
}

fn check_signature_files(archive: &ArchiveFacts, java: JavaRelease) -> Option<Finding> {
    let mismatch = archive.get_signatures()?.find_mismatch(java)?;
    let message = format!(
        "The signature {} does not match {}, so reading any entry throws java.lang.SecurityException: {}. For a \
         shaded or merged jar, {REMOVE_SIGNATURE_HINT}. Otherwise restore the original jar, or sign it again.",
        truncate_quote(&mismatch.block_path),
        get_file_name(&archive.name),
        truncate_quote(&mismatch.message),
    );
    Some(create_entry_finding(archive, &mismatch.block_path, message))
}

fn check_libraries(archive: &ArchiveFacts, facts: &ArchiveLoadability) -> Option<Finding> {
    let (count, examples) = (facts.compressed_library_count, &facts.compressed_library_examples);
    let (directory, _) = examples.first()?.rsplit_once('/')?;
    let message = format!(
        "{} has {} ({}{}), which Spring Boot's launcher cannot open. Build the archive with the Spring Boot \
         plugin, or store its libraries without compression (`jar --no-compress`, `zip -n .jar`).",
        get_file_name(&archive.name),
        format_count(count, "compressed library"),
        truncate_quote(&examples.join(", ")),
        if count > examples.len() as u64 { ", …" } else { "" },
    );
    Some(Finding { value: Some(count), ..create_entry_finding(archive, directory, message) })
}

impl Collector for LoadabilityCollector {
    type Part = ();
    type State = State;
    type Output = ();

    fn has_deferred_findings(&self) -> bool {
        true
    }

    fn select_facts(&self, selection: &mut FactSelection) {
        selection.loadability = true;
    }

    fn analyze_batch(
        &self,
        archive: &Arc<ArchiveFacts>,
        classes: &[ClassFacts],
        findings: &mut Vec<Finding>,
    ) {
        for class in classes {
            findings.extend(self.check_format(archive, class));
            findings.extend(self.check_signature(archive, class));
        }
    }

    fn merge_batch(&self, state: &mut State, archive: &Arc<ArchiveFacts>, (): ()) -> io::Result<()> {
        if let Some(facts) = &archive.loadability
            && !state.current_archive.as_ref().is_some_and(|current| Arc::ptr_eq(current, archive))
        {
            state.current_archive = Some(archive.clone());
            state.findings.extend(check_manifest(archive, facts, self.0.java));
            state.findings.extend(check_signature_files(archive, self.0.java));
            state.findings.extend(check_libraries(archive, facts));
            state.undetermined_signature_count +=
                u64::from(facts.signatures.as_ref().is_some_and(JarSignatures::is_undetermined));
        }
        Ok(())
    }

    fn build_output(&self, mut state: State, deferred: &mut DeferredFindings) -> io::Result<()> {
        deferred.findings.append(&mut state.findings);
        deferred
            .not_checked
            .add_count(NotCheckedReason::UnsupportedSignatures, state.undetermined_signature_count);
        Ok(())
    }
}
