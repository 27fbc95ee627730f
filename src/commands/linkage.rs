//! Resolves the options of `check` that configure the linkage check.

use std::ffi::OsString;
use std::path::PathBuf;

use super::class_path::expand_class_path;
use super::context::CommandContext;
use crate::analysis::linkage::{
    ApplicationPatterns, JdkOptions, LinkageCollector, LinkageOptions, ProvidedClassPath, SolePath,
};
use crate::engine::{Error, SymbolReader};
use crate::findings::Code;
use crate::input::Globs;
use crate::jvm::Target;
use crate::paths::BaseDirectory;

/// Which code is the application's, and which classes its container supplies.
#[derive(Clone, Debug, Default)]
pub struct ApplicationOptions {
    /// `--app`: globs of the archives that are application code. They replace those of the configuration.
    pub app: Vec<String>,
    /// `--provided`: class paths that satisfy references and are not checked. They replace those of the configuration.
    pub provided: Vec<OsString>,
}

/// `class_path` has the entries of `--classpath`.
pub fn create_linkage_collector(
    context: &mut CommandContext<'_>,
    options: &ApplicationOptions,
    target: Target,
    class_path: &[PathBuf],
    sole_path: SolePath,
) -> Result<LinkageCollector, Error> {
    let config = &context.common.config;
    let globs = match &options.app[..] {
        [] => Globs::new(&config.app).map(|globs| globs.with_base(BaseDirectory::new(&config.directory))),
        patterns => Globs::new(patterns),
    };
    let globs = globs.map_err(Error::from_message)?;

    let reader = SymbolReader::new(&context.engine.options).with_cached_input(context.cached_input.clone());
    let (arguments, directory) = if options.provided.is_empty() {
        (&config.provided, &*config.directory)
    } else {
        (&options.provided, "".as_ref())
    };
    let mut provided_entries = Vec::new();
    for argument in arguments {
        provided_entries.append(&mut expand_class_path(
            argument,
            directory,
            &mut context.engine.recorder.summary.not_checked,
        )?);
    }
    let provided =
        (!arguments.is_empty()).then(|| ProvidedClassPath::read_entries(&reader, provided_entries, target));

    let filter = &context.engine.options.filter;
    let is_filtered = |name: &str| filter.is_excluded(name) || !filter.is_included(name);
    let linkage_options = LinkageOptions {
        target,
        runtime: context.find_runtime(target),
        jdk: JdkOptions {
            exported_packages: context.settings.add_exports.clone(),
            reports_deprecation: context.engine.recorder.policy.is_requested(Code::ApiDeprecated),
            needs_all_symbols: context
                .installed_runtime
                .as_ref()
                .is_some_and(|runtime| !runtime.is_described_by_table()),
        },
        application: ApplicationPatterns::new(globs.split_patterns().collect(), sole_path),
        provided: provided.transpose()?,
        reader,
        has_filter: !filter.is_empty(),
        is_command_line_filtered: class_path.iter().any(|path| is_filtered(&path.to_string_lossy())),
        max_report_size: context.engine.options.guards.max_report_size,
        threads: context.engine.options.threads,
    };
    Ok(LinkageCollector::new(linkage_options, class_path))
}
