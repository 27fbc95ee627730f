//! Guards: the exception handlers and annotations which show that code expects a reference to fail.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use crate::classfile::{Attributes, ClassFile, Code, ConstantPool, Member, PoolIndex};

const ANNOTATION_SUFFIX: &[u8] = b"IgnoreJRERequirement;";

/// What the JVM throws for a reference, among the classes that a guard can catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Throwable {
    NoClassDefFoundError,
    NoSuchMethodError,
    NoSuchFieldError,
    IllegalAccessError,
    AbstractMethodError,
    InstantiationError,
    IncompatibleClassChangeError,
    UnsupportedOperationException,
}

/// One bit for each [`Throwable`] that a handler catches, and one for `@IgnoreJRERequirement`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GuardSet(pub(super) u16);

impl GuardSet {
    pub const EMPTY: Self = Self(0);
    pub(super) const ANNOTATION: Self = Self(1 << Self::THROWABLE_COUNT);
    const THROWABLE_COUNT: usize = 8;

    pub fn is_caught(self, throwable: Throwable) -> bool {
        self.0 & (1 << throwable as u16) != 0
    }

    pub fn has_annotation(self) -> bool {
        self.0 & Self::ANNOTATION.0 != 0
    }

    pub(super) fn compute_union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn compute_intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// `Throwable` and `Error` are not guards: try-with-resources compiles to a handler for the former.
    fn from_catch_type(name: &[u8]) -> Self {
        use Throwable::*;
        const CLASS_CHANGE_ERRORS: u16 =
            (2 << IncompatibleClassChangeError as u16) - (1 << NoSuchMethodError as u16);
        Self(match name.strip_prefix(b"java/lang/").unwrap_or_default() {
            b"LinkageError" => CLASS_CHANGE_ERRORS | 1 << NoClassDefFoundError as u16,
            b"IncompatibleClassChangeError" => CLASS_CHANGE_ERRORS,
            b"NoClassDefFoundError" => 1 << NoClassDefFoundError as u16,
            b"NoSuchMethodError" => 1 << NoSuchMethodError as u16,
            b"NoSuchFieldError" => 1 << NoSuchFieldError as u16,
            b"IllegalAccessError" => 1 << IllegalAccessError as u16,
            b"AbstractMethodError" => 1 << AbstractMethodError as u16,
            b"InstantiationError" => 1 << InstantiationError as u16,
            b"UnsupportedOperationException" => 1 << UnsupportedOperationException as u16,
            _ => 0,
        })
    }
}

/// The guards at each offset of `code`, in linear time. It is empty if no handler is a guard.
pub(super) fn compute_handler_guards(code: &Code<'_>, pool: &ConstantPool<'_>) -> Vec<GuardSet> {
    // By start offset and throwable, the highest end offset of a handler.
    let mut end_offsets: Vec<[u16; GuardSet::THROWABLE_COUNT]> = Vec::new();
    for handler in code.exception_handlers() {
        let caught = GuardSet::from_catch_type(pool.class_name(handler.catch_type).unwrap_or_default().0);
        if caught != GuardSet::EMPTY && usize::from(handler.start_pc) < code.bytecode.len() {
            end_offsets.resize(code.bytecode.len().min(1 << u16::BITS), Default::default());
            for (bit, end_offset) in end_offsets[usize::from(handler.start_pc)].iter_mut().enumerate() {
                *end_offset = (handler.end_pc * (caught.0 >> bit & 1)).max(*end_offset);
            }
        }
    }
    if end_offsets.is_empty() {
        return Vec::new();
    }
    let mut covered_until = [0; GuardSet::THROWABLE_COUNT];
    let compute_guards = |(offset, ends): (usize, &[u16; _])| {
        covered_until = std::array::from_fn(|bit| covered_until[bit].max(ends[bit]));
        GuardSet(covered_until.iter().rfold(0, |bits, &end| bits << 1 | u16::from(offset < usize::from(end))))
    };
    end_offsets.iter().enumerate().map(compute_guards).collect()
}

/// The uses of `@IgnoreJRERequirement`, of any package, in one class.
#[derive(Default)]
pub(super) struct IgnoreAnnotations<'a> {
    pub is_on_class: bool,
    /// The names of the annotated methods, sorted.
    method_names: Vec<&'a [u8]>,
}

impl<'a> IgnoreAnnotations<'a> {
    pub fn from_class(class: &ClassFile<'a>) -> Self {
        static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(ANNOTATION_SUFFIX));
        if FINDER.find(class.pool.as_bytes()).is_none() {
            return Self::default();
        }
        let annotated =
            class.methods.iter().filter(|method| has_ignore_annotation(method.attributes, &class.pool));
        let mut method_names: Vec<_> = annotated.map(|method| method.name.0).collect();
        method_names.sort_unstable();
        Self { is_on_class: has_ignore_annotation(class.attributes, &class.pool), method_names }
    }

    /// The annotation of a method `m` also covers the lambda bodies `lambda$m$0` that javac generates from it.
    pub fn is_method_covered(&self, method: &Member<'_>, pool: &ConstantPool<'_>) -> bool {
        if self.is_on_class || self.method_names.is_empty() {
            return self.is_on_class;
        }
        let enclosing_name =
            method.name.0.strip_prefix(b"lambda$").and_then(|name| name.get(..memchr::memrchr(b'$', name)?));
        enclosing_name.is_some_and(|name| self.method_names.binary_search(&name).is_ok())
            || has_ignore_annotation(method.attributes, pool)
    }
}

fn has_ignore_annotation(attributes: Attributes<'_>, pool: &ConstantPool<'_>) -> bool {
    let is_ignore_annotation = |type_index| {
        let qualifier =
            pool.utf8(type_index).and_then(|descriptor| descriptor.0.strip_suffix(ANNOTATION_SUFFIX));
        matches!(qualifier, Some([b'L'] | [.., b'/' | b'$']))
    };
    ["RuntimeInvisibleAnnotations", "RuntimeVisibleAnnotations"]
        .iter()
        .filter_map(|name| attributes.find(pool, name))
        .flat_map(iterate_annotation_types)
        .any(is_ignore_annotation)
}

/// Yields the `type_index` of each annotation in an annotations attribute (JVMS 4.7.16), up to any invalid byte.
fn iterate_annotation_types(mut info: &[u8]) -> impl Iterator<Item = PoolIndex> {
    (0..read_u16(&mut info).unwrap_or(0)).map_while(move |_| {
        let type_index = PoolIndex(read_u16(&mut info)?);
        // For each open annotation or array, the number of remaining values and whether they have names.
        let mut open_lists = vec![(read_u16(&mut info)?, true)];
        while let Some((remaining_count, has_names)) = open_lists.pop() {
            let Some(remaining_count) = remaining_count.checked_sub(1) else { continue };
            open_lists.push((remaining_count, has_names));
            let tag = *info.split_off(..if has_names { 3 } else { 1 })?.last()?;
            let first_item = read_u16(&mut info)?;
            match tag {
                b'[' => open_lists.push((first_item, false)),
                b'@' => open_lists.push((read_u16(&mut info)?, true)),
                b'e' => drop(read_u16(&mut info)?),
                _ => {}
            }
        }
        Some(type_index)
    })
}

fn read_u16(bytes: &mut &[u8]) -> Option<u16> {
    bytes.split_off(..2)?.first_chunk().copied().map(u16::from_be_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn annotation_types_exclude_nested_annotations() {
        let nested = [0, 9, b'[', 0, 2, b'@', 0, 7, 0, 1, 0, 9, b'I', 0, 1, b'e', 0, 1, 0, 2];
        let info = [&[0, 2, 0, 5, 0, 1][..], &nested, &[0, 6, 0, 0]].concat();
        assert_eq!(Vec::from_iter(iterate_annotation_types(&info)), [PoolIndex(5), PoolIndex(6)]);
        assert_eq!(iterate_annotation_types(&info[..12]).count(), 0);
    }
}
