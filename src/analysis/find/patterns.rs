//! The compiled `--class`, `--uses` and `--string` patterns.

use regex::RegexSet;

use super::name_patterns::NamePatterns;
use super::references::{list_literals, list_member_references, visit_class_references};
use crate::classfile::ClassFile;
use crate::facts::{ClassMatcher, ClassMatches, MatchKind};

/// The maximum total length of the `owner.member` names of one class, as a multiple of the class's size. Many
/// references can share one long owner name, which would make the search quadratic.
const MAX_MEMBER_NAME_RATIO: usize = 64;

pub struct SearchPatterns {
    class_names: NamePatterns,
    /// `class_names`, each with a leading `*`, since any prefix of an entry's path can be a class root.
    entry_paths: NamePatterns,
    references: NamePatterns,
    literals: RegexSet,
    has_reference_patterns: bool,
    fingerprint: Vec<u8>,
}

impl SearchPatterns {
    pub fn new(
        class_globs: &[String],
        uses_globs: &[String],
        string_regexes: &[String],
    ) -> Result<Self, regex::Error> {
        let iter_class_globs = || {
            class_globs.iter().map(|glob| glob.trim()).map(|glob| glob.strip_suffix(".class").unwrap_or(glob))
        };
        Ok(Self {
            class_names: NamePatterns::new(iter_class_globs().map(str::to_owned)),
            entry_paths: NamePatterns::new(iter_class_globs().map(|glob| format!("*{glob}"))),
            references: NamePatterns::new(uses_globs.iter().map(|glob| normalize_member_glob(glob))),
            literals: RegexSet::new(string_regexes)?,
            has_reference_patterns: !uses_globs.is_empty(),
            fingerprint: format!("{:?}", [class_globs, uses_globs, string_regexes]).into_bytes(),
        })
    }

    fn add_reference_matches(&self, class: &ClassFile<'_>, matches: &mut ClassMatches) -> Result<(), String> {
        let mut add_if_match =
            |name: String| matches.extend(self.references.is_match(&name).then_some((MatchKind::Uses, name)));
        visit_class_references(
            class,
            |text| self.references.may_match(text),
            |name| {
                if self.references.may_match(name.0) {
                    add_if_match(name.dotted());
                }
            },
        );
        let max_length = class.bytes.len() * MAX_MEMBER_NAME_RATIO;
        let (mut total_length, mut name_bytes) = (0, Vec::new());
        for (owner, member) in list_member_references(class) {
            total_length += owner.0.len() + member.0.len();
            if total_length > max_length {
                return Err(format!(
                    "the names of its member references exceed {MAX_MEMBER_NAME_RATIO} times its size, so it cannot be searched"
                ));
            }
            name_bytes.clear();
            [owner.0, b".", member.0].into_iter().for_each(|part| name_bytes.extend_from_slice(part));
            if self.references.may_match(&name_bytes) {
                add_if_match(format!("{}.{}", owner.dotted(), member.decode()));
            }
        }
        Ok(())
    }
}

/// Converts the notations of Javadoc and of method references: `a.B#run`, `a.B::run` and `a.B.run()`.
fn normalize_member_glob(glob: &str) -> String {
    let glob = glob.trim();
    glob.strip_suffix("()").unwrap_or(glob).replace("::", ".").replace('#', ".")
}

impl ClassMatcher for SearchPatterns {
    fn get_fingerprint(&self) -> &[u8] {
        &self.fingerprint
    }

    fn is_selective(&self) -> bool {
        !self.has_reference_patterns && self.literals.is_empty()
    }

    fn is_entry_selected(&self, entry_name: &[u8]) -> bool {
        self.entry_paths.may_match(entry_name) && {
            let path = String::from_utf8_lossy(entry_name);
            let path = path.trim_end_matches('/');
            self.entry_paths.is_match(&path.strip_suffix(".class").unwrap_or(path).replace('/', "."))
        }
    }

    fn find_matches(&self, class: &ClassFile<'_>) -> Result<ClassMatches, String> {
        let mut matches = ClassMatches::new();
        if self.class_names.may_match(class.name.0) {
            let name = class.name.dotted();
            matches.extend(self.class_names.is_match(&name).then_some((MatchKind::Class, name)));
        }
        if self.references.may_match(class.pool.as_bytes()) {
            self.add_reference_matches(class, &mut matches)?;
        }
        if !self.literals.is_empty() {
            let literals = list_literals(class).map(|literal| literal.decode());
            let literals = literals.filter(|literal| self.literals.is_match(literal));
            matches.extend(literals.map(|literal| (MatchKind::String, literal.into_owned())));
        }
        matches.sort_unstable();
        matches.dedup();
        Ok(matches)
    }
}
