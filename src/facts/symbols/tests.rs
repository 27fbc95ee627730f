//! Extraction of the references that the linker's test notation cannot express.

use super::model::ClassSymbols;
use super::{SymbolBatch, TextPool, Usage, extract_symbols};
use crate::classfile::test_builder::{ClassFileBuilder, encode_pool_instruction, encode_u16s};
use crate::classfile::{ClassFile, Tag, flags};

const INVOKEDYNAMIC: u8 = 0xba;
const NEW: u8 = 0xbb;

fn extract_built_class(builder: ClassFileBuilder) -> ClassSymbols {
    extract_symbols(&ClassFile::parse(&builder.build_bytes()).unwrap(), None)
}

#[test]
fn call_site_resolves_its_descriptor_and_nested_bootstrap_arguments() {
    let mut builder = ClassFileBuilder::default();
    builder.add_named_constant(Tag::Class, "b/OnlyInPool");
    let factory = builder.add_static_handle("b/Factory", "link", "()V");
    let method_type = builder.add_named_constant(Tag::MethodType, "([Lb/Parameter;)V");
    let literal = builder.add_named_constant(Tag::Class, "b/Literal");
    // This constant is an argument of its own bootstrap method.
    let cyclic = builder.add_reference(Tag::Dynamic, 1, "value", "I");
    let call_site = builder.add_reference(Tag::InvokeDynamic, 0, "get", "()Lb/Function;");
    let rows = encode_u16s(&[2, factory, 2, method_type, cyclic, factory, 2, literal, cyclic]);
    builder.add_class_attribute("BootstrapMethods", &rows);
    builder.add_method(
        flags::STATIC,
        "m",
        "()V",
        &[encode_pool_instruction(INVOKEDYNAMIC, call_site), vec![0, 0]].concat(),
    );

    let (symbols, mut texts) = (extract_built_class(builder), TextPool::default());
    SymbolBatch::from_classes(&[(&symbols, true)]).move_texts_to(&mut texts);
    let mut uses = Vec::from_iter(symbols.references.iter().map(|(reference, _)| {
        let name = texts.find_name(symbols.class_names[reference.class_index as usize].key).unwrap();
        (str::from_utf8(name).unwrap(), reference.usage)
    }));
    uses.sort_by_key(|&(name, _)| name);
    let class_uses = ["b/Function", "b/Literal", "b/Parameter"].map(|name| (name, Usage::Class));
    assert_eq!((uses[0], &uses[1..]), (("b/Factory", Usage::InvokeStatic), &class_uses[..]));
}

#[test]
fn class_annotation_guards_only_with_the_exact_simple_name() {
    for (descriptor, expected) in
        [("La/IgnoreJRERequirement;", true), ("La/DoNotIgnoreJRERequirement;", false)]
    {
        let mut builder = ClassFileBuilder::default();
        let (annotation, class) =
            (builder.add_utf8(descriptor), builder.add_named_constant(Tag::Class, "b/B"));
        builder.add_class_attribute("RuntimeInvisibleAnnotations", &encode_u16s(&[1, annotation, 0]));
        builder.add_method(flags::STATIC, "m", "()V", &encode_pool_instruction(NEW, class));
        assert_eq!(
            extract_built_class(builder).references[0].0.guards.has_annotation(),
            expected,
            "{descriptor}"
        );
    }
}
