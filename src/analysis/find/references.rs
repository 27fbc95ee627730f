//! Lists the classes, members and string literals that a class file refers to.

use crate::classfile::{ClassFile, Constant, PoolIndex, Tag, Utf8};

/// Returns the Utf8 constants of the string literals, each once.
pub fn list_literals<'a>(class: &ClassFile<'a>) -> impl Iterator<Item = Utf8<'a>> {
    class.pool.list_literal_indexes().into_iter().filter_map(|index| class.pool.utf8(index))
}

/// Returns the owner and the name of each field and method reference. Overloads occur once.
pub fn list_member_references<'a>(class: &ClassFile<'a>) -> impl Iterator<Item = (Utf8<'a>, Utf8<'a>)> {
    let pool = &class.pool;
    let references = [Tag::Fieldref, Tag::Methodref, Tag::InterfaceMethodref].map(|tag| pool.indexes_of(tag));
    let get_indexes = |index| pool.split_member_ref(index).map(|[owner, name, _]| (owner, name));
    let mut indexes: Vec<_> = references.into_iter().flatten().filter_map(get_indexes).collect();
    indexes.sort_unstable();
    indexes.dedup();
    indexes.into_iter().filter_map(|(owner, name)| pool.class_name(owner).zip(pool.utf8(name)))
}

/// Calls `visit` with the internal name of each other class that `class` names: in a Class constant, or in a
/// descriptor, a generic signature or an annotation. It takes time linear in the size of the constant pool.
/// A Utf8 constant is skipped unless `may_match` accepts its text.
pub fn visit_class_references<'a>(
    class: &ClassFile<'a>,
    may_match: impl Fn(&[u8]) -> bool,
    mut visit: impl FnMut(Utf8<'a>),
) {
    const CLASS_NAME: u8 = 1;
    const DESCRIPTOR: u8 = 2;
    const OTHER_TEXT: u8 = 4;
    let get_text = |index| Some((index, class.pool.utf8(index).filter(|text| may_match(text.0))?));
    let texts = Vec::from_iter(class.pool.indexes_of(Tag::Utf8).filter_map(get_text));
    if texts.is_empty() {
        return;
    }
    let mut roles = vec![0; class.pool.count().into()];
    let mut add_role = |index: PoolIndex, role| {
        roles.get_mut(usize::from(index.0)).into_iter().for_each(|roles| *roles |= role);
    };
    for (_, constant) in class.pool.iter() {
        match constant {
            Constant::Class { name } => add_role(name, CLASS_NAME),
            Constant::NameAndType { descriptor, .. } | Constant::MethodType { descriptor } => {
                add_role(descriptor, DESCRIPTOR)
            }
            Constant::String { text } => add_role(text, OTHER_TEXT),
            _ => {}
        }
    }
    class
        .fields
        .iter()
        .chain(&class.methods)
        .for_each(|member| add_role(member.descriptor_index, DESCRIPTOR));

    let mut visit_other_class = |name: Utf8<'a>| {
        if name != class.name {
            visit(name);
        }
    };
    for (index, text) in texts {
        let role = roles[usize::from(index.0)];
        let is_class_name = role & CLASS_NAME != 0 && !text.0.starts_with(b"[");
        if is_class_name {
            visit_other_class(text);
        } else if role != OTHER_TEXT && is_signature(text.0) {
            // A constant without a role belongs to an attribute, such as `Signature` or an annotation.
            visit_signature_classes(text.0, &mut visit_other_class);
        }
    }
}

/// Whether `text` has the shape of a descriptor or a signature that names a class. No identifier contains `;`.
fn is_signature(text: &[u8]) -> bool {
    matches!(text, [b'(' | b'<', ..] | [b'L' | b'[', .., b';']) && text.contains(&b';')
}

/// Calls `visit` with each class name in a descriptor (JVMS 4.3) or a signature (JVMS 4.7.9.1).
fn visit_signature_classes<'a>(signature: &'a [u8], visit: &mut impl FnMut(Utf8<'a>)) {
    let mut follows_dot = false;
    for token in signature.split_inclusive(|byte| b";<>:.".contains(byte)) {
        // A name before `:` is a type parameter, and one after `.` is the simple name of an inner class.
        if let [token @ .., b';' | b'<' | b'.'] = token
            && !follows_dot
            && let Some(start) = token.iter().position(|byte| !b"BCDFIJSVZ[()+-*^".contains(byte))
            && let [b'L', name @ ..] = &token[start..]
        {
            visit(Utf8(name));
        }
        follows_dot = token.ends_with(b".");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signature_yields_class_names_and_no_type_variables() {
        for (signature, expected) in [
            ("(I[JLa/B;Z)[[Lc;", "a/B c"),
            ("<LEFT:La/Bound;:La/I;>La/Base<TLEFT;*+La/X;>;", "a/Bound a/I a/Base a/X"),
            ("La/Outer<TT;>.Leaf<La/Y;>;", "a/Outer a/Y"),
            ("(TLEFT;)V^La/Failure;", "a/Failure"),
        ] {
            let mut names = Vec::new();
            visit_signature_classes(signature.as_bytes(), &mut |name| names.push(name.decode()));
            assert_eq!(names.join(" "), expected, "{signature}");
        }
    }
}
