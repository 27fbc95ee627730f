//! Links classes that are described in a small notation. Each expected result was observed on a JVM, or follows
//! from the section of the JVMS that the linker cites.

use super::*;
use crate::classfile::test_builder::{ClassFileBuilder, encode_pool_instruction, encode_u16s};
use crate::classfile::{ClassFile, JavaRelease, Opcode, Tag, flags};
use crate::facts::symbols::{SymbolBatch, TextPool, extract_symbols, list_jdk_packages};
use crate::jvm::api::{ReferenceFilter, TableRuntime};

/// Removes the modifiers from the start of `words`. Access is public unless a modifier says otherwise.
fn take_flags(words: &mut &[&str]) -> u16 {
    let mut access_flags = flags::PUBLIC;
    loop {
        access_flags = match words[0] {
            "package" => access_flags & !flags::PUBLIC,
            "private" => access_flags & !flags::PUBLIC | flags::PRIVATE,
            "protected" => access_flags & !flags::PUBLIC | flags::PROTECTED,
            "static" => access_flags | flags::STATIC,
            "final" => access_flags | flags::FINAL,
            "bridge" => access_flags | crate::jvm::symbol::BRIDGE,
            "abstract" => access_flags | flags::ABSTRACT,
            "interface" => access_flags | flags::INTERFACE | flags::ABSTRACT,
            _ => return access_flags,
        };
        words.split_off_first();
    }
}

/// `source` is `MODIFIERS NAME [SUPERCLASS INTERFACES]`, followed by items after ` | `: `MODIFIERS NAME DESCRIPTOR`,
/// `MNEMONIC CLASS [NAME DESCRIPTOR]`, `catch CLASS` for the previous instruction, `NestHost CLASS` or `permits CLASS`.
fn build_class(source: &str) -> Vec<u8> {
    let mut builder = ClassFileBuilder::default();
    let items: Vec<Vec<&str>> = source.split(" | ").map(|item| item.split(' ').collect()).collect();
    let (mut code, mut handlers, mut last_start) = (Vec::new(), Vec::new(), 0);
    for item in &items[1..] {
        let is_mnemonic = |opcode: &Opcode| opcode.mnemonic() == item[0].trim_end_matches('*');
        let opcode = (0..=u8::MAX).filter_map(Opcode::from_byte).find(is_mnemonic);
        let mut add_class = || builder.add_named_constant(Tag::Class, item[1]);
        match (item[0], opcode) {
            ("catch", _) => handlers.push([last_start, code.len() as u16, 0, add_class()]),
            ("NestHost", _) => {
                let info = encode_u16s(&[add_class()]);
                builder.add_class_attribute("NestHost", &info);
            }
            ("permits", _) => {
                let info = encode_u16s(&[1, add_class()]);
                builder.add_class_attribute("PermittedSubclasses", &info);
            }
            (mnemonic, Some(opcode)) => {
                let mut index = add_class();
                if let [_, _, name, descriptor] = item[..] {
                    // A `*` after the mnemonic selects an InterfaceMethodref.
                    let is_interface = mnemonic == "invokeinterface" || mnemonic.ends_with('*');
                    let method_tag = if is_interface { Tag::InterfaceMethodref } else { Tag::Methodref };
                    let tag = if descriptor.starts_with('(') { method_tag } else { Tag::Fieldref };
                    index = builder.add_reference(tag, index, name, descriptor);
                }
                last_start = code.len() as u16;
                code.extend(encode_pool_instruction(opcode.byte(), index));
                code.extend(if mnemonic == "invokeinterface" { &[1, 0][..] } else { &[] });
            }
            _ => {
                let words = &mut &item[..];
                let access_flags = take_flags(words);
                if words[1].starts_with('(') {
                    builder.add_method(access_flags, words[0], words[1], &[0xb1]);
                } else {
                    builder.add_field(access_flags, words[0], words[1], &[]);
                }
            }
        }
    }
    code.push(0xb1);
    builder.add_method_with_handlers(flags::STATIC, "test", "()V", &code, &handlers);
    let header = &mut &items[0][..];
    let access_flags = take_flags(header);
    let supertypes = if header.len() > 1 { &header[1..] } else { &["java/lang/Object"] };
    builder.build_named_class(access_flags, header[0], supertypes)
}

/// Links `entries`, of which the first is application code, and describes each problem.
fn link_entries<S: AsRef<str>>(release: u16, scope: LinkScope, entries: &[&[S]]) -> (Vec<String>, bool) {
    let release = JavaRelease(release);
    let filter = ReferenceFilter::find_for_target(release).filter(|_| scope == LinkScope::JdkOnly);
    let mut texts = TextPool::default();
    let build_batch = |sources: &&[S]| {
        let extract =
            |source: &S| extract_symbols(&ClassFile::parse(&build_class(source.as_ref())).unwrap(), filter);
        let symbols = Vec::from_iter(sources.iter().map(extract));
        let mut batch = SymbolBatch::from_classes(&Vec::from_iter(symbols.iter().map(|class| (class, true))));
        batch.move_texts_to(&mut texts);
        batch
    };
    let batches = Vec::from_iter(entries.iter().map(build_batch));
    let inputs = Vec::from_iter(batches.iter().enumerate().map(|(entry_index, symbols)| {
        let role = if entry_index == 0 { CodeRole::Application } else { CodeRole::Library };
        LinkInput { entry_index, role, symbols, texts: &texts }
    }));
    // Without the base allowance, a search that is not linear exceeds the limit at a small depth.
    let result = link_with_base_steps(
        &inputs,
        &[],
        TableRuntime::find_for_target(release).unwrap(),
        scope,
        None,
        10_000,
    )
    .unwrap();
    (result.problems.iter().map(describe_problem).collect(), result.is_complete)
}

fn describe_problem(problem: &LinkProblem<'_>) -> String {
    let kind = match problem.kind {
        ProblemKind::Incompatible(incompatibility) => format!("{incompatibility:?}"),
        ProblemKind::AbsentJdkApi(releases) => format!("({releases})"),
        kind => format!("{kind:?}"),
    };
    let member = problem.member.map_or(String::new(), |member| format!(".{}", member.name.escape_ascii()));
    let notes = [
        problem.is_guarded.then(|| " guarded".to_owned()),
        problem.unloadable_class.map(|class| format!(" via {}", class.escape_ascii())),
        problem.shadowed_provider.map(|index| format!(" shadowed in {index}")),
    ];
    let (class, notes) = (problem.class_name.escape_ascii(), String::from_iter(notes.into_iter().flatten()));
    format!("{kind} {class}{member} {:?}{notes}", problem.providers)
}

/// Each case has a caller, the classes of one library, and the expected problems.
fn assert_cases(cases: &[(&str, &[&str], &[&str])]) {
    for &(caller, library, expected) in cases {
        assert_eq!(
            link_entries(17, LinkScope::ClassPath, &[&[caller], library]).0,
            expected,
            "{caller} with {library:?}"
        );
    }
}

#[test]
fn members_resolve_by_name_and_descriptor_through_supertypes() {
    let call = "a/A | invokevirtual b/B m ()V";
    assert_cases(&[
        (call, &["b/B b/C", "b/C | m ()V"], &[]),
        (call, &["b/B java/lang/Object b/I", "interface b/I | m ()V"], &[]),
        (call, &["b/B | m ()I"], &["MissingMember b/B.m [1]"]),
        (call, &["b/B java/lang/Object b/I", "interface b/I | static m ()V"], &["MissingMember b/B.m [1]"]),
        (
            call,
            &[
                "b/B java/lang/Object b/I",
                "interface b/I java/lang/Object b/J | private m ()V",
                "interface b/J | m ()V",
            ],
            &[],
        ),
        (call, &["b/Other"], &["MissingClass b/B [1]"]),
        (call, &[], &["MissingClass b/B []"]),
        (
            "a/A | invokespecial b/B <init> ()V",
            &["b/B b/C", "b/C | <init> ()V"],
            &["MissingMember b/B.<init> [1]"],
        ),
        ("a/A | invokeinterface b/I hashCode ()I", &["interface b/I"], &[]),
        ("a/A | invokeinterface b/I finalize ()V", &["interface b/I"], &["MissingMember b/I.finalize [1]"]),
        // A field is sought in the superinterfaces before the superclass.
        ("a/A | getstatic b/B f I", &["b/B b/C b/I", "b/C | private f I", "interface b/I | static f I"], &[]),
        ("a/A b/B | invokevirtual a/A m ()V", &["b/B"], &["MissingMember a/A.m [1]"]),
        (
            "a/A | invokevirtual [[Lb/B; clone ()Ljava/lang/Object; | invokevirtual [I clone ()Ljava/lang/Object;",
            &["b/B"],
            &[],
        ),
        ("a/A | anewarray [Lb/B;", &[], &["MissingClass b/B []"]),
        ("a/A | invokevirtual java/lang/invoke/MethodHandle invokeExact (I)J", &[], &[]),
        (
            "a/A | invokevirtual java/lang/String absent ()V",
            &[],
            &["MissingMember java/lang/String.absent []"],
        ),
    ]);
}

#[test]
fn instructions_must_agree_with_the_kind_of_class_and_member() {
    assert_cases(&[
        ("a/A | invokestatic b/B m ()V", &["b/B | m ()V"], &["ExpectedStatic b/B.m [1]"]),
        ("a/A | getfield b/B f I", &["b/B | static f I"], &["ExpectedInstance b/B.f [1]"]),
        ("a/A | invokestatic b/B m ()V", &["interface b/B | static m ()V"], &["ExpectedClass b/B [1]"]),
        ("a/A | invokestatic* b/B m ()V", &["interface b/B | static m ()V"], &[]),
        ("a/A | invokeinterface b/B m ()V", &["b/B | m ()V"], &["ExpectedInterface b/B [1]"]),
        (
            "abstract a/A b/B | bridge m ()V | invokespecial b/B m ()V",
            &["abstract b/B | abstract m ()V"],
            &[],
        ),
        ("a/A | new b/B", &["abstract b/B"], &["AbstractInstantiation b/B [1]"]),
        ("a/A | getfield b/B f I | putfield b/B f I", &["b/B | final f I"], &["FinalFieldWrite b/B.f [1]"]),
        (
            "abstract a/A b/B | invokespecial b/B m ()V",
            &["abstract b/B | abstract m ()V"],
            &["AbstractSuperCall b/B.m [1]"],
        ),
    ]);
    let entries: [&[&str]; 2] = [&["a/A | invokestatic b/B m ()V"], &["interface b/B | static m ()V"]];
    assert_eq!(link_entries(8, LinkScope::ClassPath, &entries).0, [""; 0]);
}

#[test]
fn access_depends_on_package_nest_and_subclass() {
    let protected: &[&str] = &["b/B | protected m ()V | protected static s ()V", "b/Sibling b/B"];
    assert_cases(&[
        ("a/A | checkcast b/B", &["package b/B"], &["NonPublicClass b/B [1]"]),
        ("b/A | invokevirtual b/B m ()V", &["package b/B | package m ()V"], &[]),
        ("a/A | invokevirtual b/B m ()V", &["b/B b/C", "package b/C | m ()V"], &[]),
        ("a/A | invokevirtual b/B m ()V", &["b/B | package m ()V"], &["PackagePrivateMember b/B.m [1]"]),
        ("b/A | getfield b/B f I", &["b/B | private f I"], &["PrivateMember b/B.f [1]"]),
        ("b/A | NestHost b/B | getfield b/B f I", &["b/B | private f I"], &[]),
        ("a/A | invokevirtual b/B m ()V", protected, &["ProtectedMember b/B.m [1]"]),
        ("a/A b/B | invokespecial b/B m ()V | invokestatic b/Sibling s ()V", protected, &[]),
        ("a/A b/B | invokevirtual b/Sibling m ()V", protected, &["ProtectedMember b/Sibling.m [1]"]),
    ]);
}

#[test]
fn subclass_must_be_compatible_with_its_supertypes() {
    let implementing = "a/A java/lang/Object b/I";
    assert_cases(&[
        ("a/A b/B", &["final b/B"], &["FinalSuperclass b/B [1]"]),
        ("a/A b/B", &["interface b/B"], &["ExpectedClass b/B [1]"]),
        ("a/A b/B", &["b/B | permits b/C"], &["SealedSupertype b/B [1]"]),
        ("a/A b/B", &["b/B | permits a/A"], &[]),
        ("a/A a/A", &[], &["CircularSupertype a/A [0]"]),
        ("a/A b/B | m ()V", &["b/B b/C", "b/C | final m ()V"], &["FinalMethodOverride b/C.m [1]"]),
        ("a/A b/B | m ()V", &["b/B | package final m ()V"], &[]),
        ("a/A | notify ()V", &[], &["FinalMethodOverride java/lang/Object.notify []"]),
        (
            implementing,
            &["interface b/I | abstract m ()V | abstract hashCode ()I"],
            &["UnimplementedMethod b/I.m [1]"],
        ),
        (
            implementing,
            &["interface b/I java/lang/Object b/J | m ()V", "interface b/J | abstract m ()V"],
            &[],
        ),
        ("a/A b/B b/I", &["b/B | m ()V", "interface b/I | abstract m ()V"], &[]),
        // An abstract method of a superclass takes precedence over a default method.
        (
            "a/A b/B b/I",
            &["abstract b/B | abstract m ()V", "interface b/I | m ()V"],
            &["UnimplementedMethod b/B.m [1]"],
        ),
        ("a/A java/lang/Object java/lang/Runnable", &[], &["UnimplementedMethod java/lang/Runnable.run []"]),
    ]);
}

#[test]
fn application_use_of_an_unloadable_library_class_has_the_cause() {
    let library: &[&str] = &["b/B b/C", "b/C c/Absent"];
    assert_cases(&[(
        "a/A | invokestatic b/B m ()V",
        library,
        &["MissingClass c/Absent [] via b/B", "MissingClass c/Absent []"],
    )]);
}

#[test]
fn handler_guards_only_what_it_catches_at_every_use() {
    for (rest, is_guarded) in [
        ("catch java/lang/NoSuchMethodError", true),
        ("catch java/lang/IncompatibleClassChangeError", true),
        ("catch java/lang/LinkageError", true),
        ("catch java/lang/NoClassDefFoundError", false),
        ("catch java/lang/Throwable", false),
        ("new b/B | catch java/lang/LinkageError", false),
        ("catch java/lang/LinkageError | invokestatic b/B m ()V", false),
    ] {
        let expected = format!("MissingMember b/B.m [1]{}", if is_guarded { " guarded" } else { "" });
        assert_cases(&[(&format!("a/A | invokestatic b/B m ()V | {rest}"), &["b/B"], &[&expected])]);
    }
    assert_cases(&[(
        "a/A | new a/A | catch b/Failure | catch java/lang/LinkageError",
        &[],
        &["MissingClass b/Failure []"],
    )]);
}

#[test]
fn first_copy_shadows_the_others() {
    let link = |entries: &[&[&str]]| link_entries(17, LinkScope::ClassPath, entries).0;
    let (caller, old, new): (&[&str], &[&str], &[&str]) =
        (&["a/A | invokevirtual b/B m ()V"], &["b/B"], &["b/B b/C", "b/C | m ()V"]);
    assert_eq!(link(&[caller, new, old]), [""; 0]);
    assert_eq!(link(&[caller, old, new]), ["MissingMember b/B.m [1] shadowed in 2"]);
    assert_eq!(link(&[&["a/A"], caller]), [""; 0], "a shadowed class is not a caller");
}

#[test]
fn jdk_shadows_the_class_path_by_class_on_java_8_and_by_package_after() {
    let entries: [&[&str]; 2] = [
        &["a/A | new javax/xml/parsers/Extra | new java/util/Stub"],
        &["javax/xml/parsers/Extra", "java/util/Stub", "javax/xml/parsers/SAXParser | new b/Absent"],
    ];
    assert_eq!(link_entries(8, LinkScope::ClassPath, &entries).0, ["MissingClass java/util/Stub [1]"]);
    assert_eq!(
        link_entries(17, LinkScope::ClassPath, &entries).0,
        [
            r#"MissingFromModule("java.base") java/util/Stub []"#,
            r#"MissingFromModule("java.xml") javax/xml/parsers/Extra []"#
        ]
    );
}

#[test]
fn jdk_problems_are_the_same_in_both_scopes() {
    let caller = "abstract a/A java/util/ArrayList | invokevirtual a/A getFirst ()Ljava/lang/Object; | new java/util/jar/Pack200 \
                  | new sun/nio/ch/DirectBuffer | invokevirtual java/lang/Thread stop ()V";
    let unexported = r#"UnexportedJdkApi("java.base") sun/nio/ch/DirectBuffer []"#;
    let on_17 = [
        "(Java 21 to 25) java/util/ArrayList.getFirst []",
        "(Java 8 to 13) java/util/jar/Pack200 []",
        unexported,
    ];
    let on_21 = [
        "UnsupportedJdkApi java/lang/Thread.stop []",
        "DeprecatedJdkApi java/lang/Thread.stop []",
        on_17[1],
        unexported,
    ];
    for scope in [LinkScope::ClassPath, LinkScope::JdkOnly] {
        assert_eq!(link_entries(17, scope, &[&[caller]]).0, on_17);
        assert_eq!(link_entries(21, scope, &[&[caller]]).0, on_21);
    }
}

#[test]
fn without_an_order_any_copy_or_unknown_supertype_may_have_the_member() {
    let count_problems = |classes: &[&str]| {
        link_entries(
            17,
            LinkScope::JdkOnly,
            &[&["a/A | invokevirtual b/B getFirst ()Ljava/lang/Object;"], classes],
        )
        .0
        .len()
    };
    assert_eq!(count_problems(&["b/B java/util/ArrayList"]), 1);
    assert_eq!(count_problems(&["b/B java/util/ArrayList", "b/B java/util/LinkedList"]), 0);
    assert_eq!(count_problems(&["b/B java/util/ArrayList", "b/B | getFirst ()Ljava/lang/Object;"]), 0);
    assert_eq!(count_problems(&["b/B java/util/ArrayList c/Unknown"]), 0);
}

/// `p/C0` extends `p/C1`, and so on up to `root`. Each class calls the method that `format_method` returns.
fn build_chain(depth: usize, root: &str, format_method: impl Fn(usize) -> String) -> Vec<String> {
    let format_class = |index| {
        let superclass = if index + 1 == depth { root.to_owned() } else { format!("p/C{}", index + 1) };
        format!(
            "p/C{index} {superclass} | invokevirtual p/C{index} {} ()Ljava/lang/Object;",
            format_method(index)
        )
    };
    (0..depth).map(format_class).collect()
}

#[test]
fn deep_and_cyclic_hierarchies_resolve_within_the_step_limit() {
    const DEPTH: usize = 10_000;
    for (root, expected_count) in [("java/util/ArrayList", DEPTH), ("p/C0", 1)] {
        let chain = build_chain(DEPTH, root, |_| "getFirst".to_owned());
        let (problems, is_complete) = link_entries(17, LinkScope::ClassPath, &[&chain]);
        assert_eq!((problems.len(), is_complete), (expected_count, true));
    }
}

#[test]
fn every_task_reports_the_problems_of_its_callers_in_order() {
    let class_count = 2 * CALLERS_PER_TASK + 1;
    let get_target = |index| (index + CALLERS_PER_TASK) % class_count;
    let build_source = |index| format!("p/C{index} | private f I | getfield p/C{} f I", get_target(index));
    let sources = Vec::from_iter((0..class_count).map(build_source));
    let (problems, is_complete) = link_entries(17, LinkScope::ClassPath, &[&sources]);
    assert_eq!((problems.len(), is_complete), (class_count, true));
    for (index, problem) in problems.iter().enumerate() {
        assert_eq!(*problem, format!("PrivateMember p/C{}.f [0]", get_target(index)));
    }
}

#[test]
fn task_can_use_the_steps_for_the_symbols_of_other_tasks() {
    let mut chain = build_chain(2_000, "java/lang/Object", |index| format!("m{index}"));
    chain.extend((chain.len()..CALLERS_PER_TASK).map(|index| format!("q/C{index}")));
    assert!(!link_entries(17, LinkScope::ClassPath, &[&chain]).1);
    let fields = String::from_iter((0..1_000).map(|index| format!(" | f{index} I")));
    let library = Vec::from_iter((0..100).map(|index| format!("r/C{index}{fields}")));
    assert!(link_entries(17, LinkScope::ClassPath, &[&chain, &library]).1);
}

#[test]
fn quadratic_search_stops_at_the_step_limit() {
    let chain = build_chain(2_000, "java/lang/Object", |index| format!("m{index}"));
    assert!(!link_entries(17, LinkScope::ClassPath, &[&chain]).1);
}

#[test]
fn packages_include_those_in_descriptors() {
    let bytes = build_class(
        "a/A | m ([Ljava/sql/Date;)V | getstatic b/B f Ljava/awt/Font; | checkcast [Ljava/net/URL;",
    );
    let expected = ["java/awt", "java/net", "java/sql"].map(|name| Box::from(name.as_bytes()));
    assert_eq!(list_jdk_packages(&ClassFile::parse(&bytes).unwrap()), expected);
}
