//! Scans of the constant pool that need no bytecode.

use crate::classfile::{ClassFile, Constant, ConstantPool, JavaRelease, PoolIndex, Tag};
use crate::jvm::api::ReferenceFilter;
use crate::jvm::symbol::{MemberName, get_package_name};

/// JVMS 4.4.1.
const MAX_ARRAY_DIMENSIONS: usize = 255;

/// Whether `filter` selects any class or member in the pool. If not, the bytecode need not be scanned.
pub(super) fn has_selected_constant(pool: &ConstantPool<'_>, filter: &ReferenceFilter) -> bool {
    let is_class_selected = |index| {
        pool.class_name(index)
            .and_then(|name| get_element_class(name.0))
            .is_some_and(|name| filter.is_class_selected(name))
    };
    let is_member_selected = |index| {
        pool.member_ref(index).is_some_and(|member| {
            filter.is_member_selected(
                member.class.0,
                MemberName { name: member.name.0, descriptor: member.descriptor.0 },
            )
        })
    };
    // Many constants can share one long descriptor. Past this total, the exact scan is the cheaper one.
    let mut remaining_length = pool.byte_length() as usize * 4;
    let mut is_descriptor_selected = |index| {
        let descriptor =
            find_resolved_descriptor(pool, index).and_then(|index| pool.utf8(index)).unwrap_or_default();
        remaining_length = remaining_length.saturating_sub(descriptor.0.len());
        remaining_length == 0
            || iterate_descriptor_classes(descriptor.0).any(|name| filter.is_class_selected(name))
    };
    let descriptor_tags = [Tag::MethodHandle, Tag::MethodType, Tag::Dynamic, Tag::InvokeDynamic];
    pool.indexes_of(Tag::Class).any(is_class_selected)
        || [Tag::Fieldref, Tag::Methodref, Tag::InterfaceMethodref]
            .into_iter()
            .any(|tag| pool.indexes_of(tag).any(is_member_selected))
        || descriptor_tags.into_iter().any(|tag| pool.indexes_of(tag).any(&mut is_descriptor_selected))
}

/// The descriptor whose classes the JVM loads when it resolves the constant at `index` (JVMS 5.4.3.5, 5.4.3.6).
pub(super) fn find_resolved_descriptor(pool: &ConstantPool<'_>, index: PoolIndex) -> Option<PoolIndex> {
    match pool.get(index)? {
        Constant::MethodType { descriptor } => Some(descriptor),
        Constant::MethodHandle { reference, .. } => Some(pool.split_member_ref(reference)?[2]),
        Constant::Dynamic { name_and_type, .. } | Constant::InvokeDynamic { name_and_type, .. } => {
            pool.get(name_and_type)?.references().nth(1)
        }
        _ => None,
    }
}

/// The class that the JVM loads for a Class constant: an array's element class, and none for a primitive array.
#[inline]
pub(super) fn get_element_class(name: &[u8]) -> Option<&[u8]> {
    let dimensions = name.iter().take(MAX_ARRAY_DIMENSIONS).take_while(|&&byte| byte == b'[').count();
    match &name[dimensions..] {
        _ if dimensions == 0 => Some(name),
        [b'L', element @ .., b';'] => Some(element),
        _ => None,
    }
}

/// Yields the class names in a field or method descriptor.
#[inline]
pub(super) fn iterate_descriptor_classes(mut descriptor: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let start = descriptor.iter().position(|&byte| byte == b'L')? + 1;
        let end = start + memchr::memchr(b';', &descriptor[start..])?;
        Some(&descriptor.split_off(..end)?[start..])
    })
}

/// Returns the sorted packages in Class constants and descriptors that may belong to a JDK module. The most common
/// ones of `java.base` are omitted.
///
/// A runtime needs the modules of these packages, because reflection resolves descriptors too.
pub fn list_jdk_packages(class: &ClassFile<'_>) -> Vec<Box<[u8]>> {
    let filter = ReferenceFilter::find_for_target(JavaRelease(u16::MAX)).expect("the table has a release");
    let pool = &class.pool;
    let declared = class.fields.iter().chain(&class.methods).map(|member| (member.descriptor_index, true));
    let in_constants = pool.iter().filter_map(|(_, constant)| match constant {
        Constant::Class { name } => Some((name, pool.utf8(name)?.0.starts_with(b"["))),
        Constant::NameAndType { descriptor, .. } | Constant::MethodType { descriptor } => {
            Some((descriptor, true))
        }
        _ => None,
    });
    let (mut packages, mut is_visited) = (Vec::new(), vec![false; pool.count().into()]);
    for (index, is_descriptor) in declared.chain(in_constants) {
        let Some(text) = pool.utf8(index) else { continue };
        if !std::mem::replace(&mut is_visited[usize::from(index.0)], true) {
            let (descriptor, class_name) =
                if is_descriptor { (text.0, None) } else { (&[][..], Some(text.0)) };
            let names = iterate_descriptor_classes(descriptor)
                .chain(class_name)
                .filter(|name| filter.may_be_jdk_class(name));
            let is_common = |package: &[u8]| matches!(package, b"java/lang" | b"java/util" | b"java/io");
            packages.extend(names.map(get_package_name).filter(|package| !is_common(package)));
        }
    }
    packages.sort_unstable();
    packages.dedup();
    packages.into_iter().map(Box::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descriptor_classes_may_contain_the_letter_l() {
        let classes = Vec::from_iter(iterate_descriptor_classes(b"(I[LL/List;JLa/B;)[[La/L;"));
        assert_eq!(classes, [&b"L/List"[..], b"a/B", b"a/L"]);
    }
}
