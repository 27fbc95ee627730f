//! Accumulates the symbols of one class. Hashes of Utf8 constants are memoized, which keeps time linear.

use std::num::NonZero;
use std::sync::Arc;

use foldhash::HashMap;

use super::guards::GuardSet;
use super::model::{ClassHeader, ClassSymbols, KeyedName, Reference, Usage};
use super::pool_scan::{get_element_class, iterate_descriptor_classes};
use super::texts::{MemberText, TextBuffer, TextRange};
use crate::classfile::{ClassFile, PoolIndex, Tag, flags};
use crate::jvm::api::ReferenceFilter;
use crate::jvm::symbol::{
    self, Declaration, MemberName, NameKey, PackedSignature, Signature, get_package_name,
};

const OBJECT: &[u8] = b"java/lang/Object";
/// The JVM ignores `NestHost` and `PermittedSubclasses` in older class files (JVMS table 4.7-A).
const MIN_NEST_MAJOR: u16 = 55;
const MIN_SEALED_MAJOR: u16 = 61;

/// Clearing a hash table takes time in proportion to its capacity.
const MAX_RETAINED_DESCRIPTOR_CLASSES: usize = 200;

/// What has been computed for one Utf8 constant.
#[derive(Clone, Copy, Default)]
struct Utf8State {
    /// The default key until it is computed.
    key: NameKey,
    /// With a filter, the end offset of its copy in the text buffer, or 0.
    text_end: u32,
    /// Its index in `class_names` plus one, once a reference names it.
    class_number: Option<NonZero<u32>>,
}

/// Allocations that are reused from class to class.
#[derive(Default)]
pub(super) struct BuilderBuffers {
    /// By pool index.
    utf8_states: Vec<Utf8State>,
    /// For each class of a resolved descriptor, its index in `class_names` and the guards of all its uses.
    descriptor_classes: HashMap<NameKey, (u32, GuardSet)>,
    /// By index in `class_names`, whether an unguarded reference resolves the class.
    is_resolved: Vec<bool>,
}

pub(super) struct SymbolBuilder<'c, 'a> {
    class: &'c ClassFile<'a>,
    filter: Option<&'c ReferenceFilter>,
    symbols: ClassSymbols,
    /// With a filter, the few texts that are needed. Without one, the constant pool: one copy of it is faster than
    /// one for each text.
    texts: TextBuffer,
    utf8_states: &'c mut [Utf8State],
    descriptor_classes: &'c mut HashMap<NameKey, (u32, GuardSet)>,
    is_resolved: &'c mut Vec<bool>,
}

impl<'c, 'a> SymbolBuilder<'c, 'a> {
    /// Adds the header, the supertypes and the declarations of `class`.
    #[inline]
    pub fn new(
        class: &'c ClassFile<'a>,
        filter: Option<&'c ReferenceFilter>,
        buffers: &'c mut BuilderBuffers,
    ) -> Self {
        let (BuilderBuffers { utf8_states, descriptor_classes, is_resolved }, pool) = (buffers, &class.pool);
        utf8_states.clear();
        utf8_states.resize(pool.count().into(), Utf8State::default());
        descriptor_classes.clear();
        descriptor_classes.shrink_to(MAX_RETAINED_DESCRIPTOR_CLASSES);
        let (symbols, texts) = Default::default();
        let mut builder =
            Self { class, filter, symbols, texts, utf8_states, descriptor_classes, is_resolved };
        if filter.is_none() {
            let sum_counts =
                |tags: &[Tag]| tags.iter().map(|&tag| usize::from(pool.count_of(tag))).sum::<usize>();
            // Estimates: each MethodType and InvokeDynamic constant adds about one class name from its descriptor.
            let name_count = sum_counts(&[Tag::Class, Tag::MethodType, Tag::InvokeDynamic]);
            let member_count = sum_counts(&[Tag::Fieldref, Tag::Methodref, Tag::InterfaceMethodref]);
            builder.symbols.declarations.reserve_exact(class.fields.len() + class.methods.len());
            builder.symbols.class_names.reserve_exact(name_count + 2);
            builder.symbols.references.reserve_exact(name_count + member_count);
            builder.texts.append_text(pool.as_bytes());
        }
        builder.add_header();
        builder.add_declarations();
        builder
    }

    #[inline]
    pub fn build_symbols(mut self) -> ClassSymbols {
        let class = self.class;
        self.remove_implied_references();
        let has_findings = self.filter.is_none() || !self.symbols.references.is_empty();
        if has_findings || self.filter.is_some_and(|filter| filter.may_be_jdk_class(class.name.0)) {
            self.symbols.name_text = Some(self.store_text(class.name.0));
        }
        if has_findings
            && let Some(index) = self.find_index_attribute("SourceFile")
            && let Some(file_name) = class.pool.utf8(index)
        {
            self.symbols.header.source_file = self.compute_key(index, file_name.0);
            self.symbols.source_file_text = Some(self.store_text(file_name.0));
        }
        let has_texts = self.symbols.name_text.is_some() || !self.texts.is_empty();
        ClassSymbols {
            texts: has_texts.then(|| Arc::new(self.texts)),
            is_filtered: self.filter.is_some(),
            ..self.symbols
        }
    }

    /// Any unguarded reference resolves its class, so a cast or a class literal of that class adds no check.
    fn remove_implied_references(&mut self) {
        let (references, is_resolved) = (&mut self.symbols.references, &mut *self.is_resolved);
        if references.len() < 2 {
            return;
        }
        is_resolved.clear();
        is_resolved.resize(self.symbols.class_names.len(), false);
        for (reference, _) in references.iter() {
            is_resolved[reference.class_index as usize] |=
                (reference.usage != Usage::Class) & (reference.guards == GuardSet::EMPTY);
        }
        references.retain(|(reference, _)| {
            (reference.usage != Usage::Class) | !is_resolved[reference.class_index as usize]
        });
    }

    fn add_header(&mut self) {
        let class = self.class;
        let name = NameKey::from_name(class.name.0);
        let mut header = ClassHeader {
            name,
            nest_host: name,
            flags: class.access_flags & symbol::LINKAGE_FLAGS,
            ..ClassHeader::default()
        };
        for supertype in [class.super_class].into_iter().chain(class.interfaces()) {
            let Some((index, name)) = self.find_class_name(supertype) else { continue };
            let text = match self.filter {
                // Object has the same members in every release, so no selected member is inherited from it.
                Some(_) if name == OBJECT => continue,
                Some(filter) if !filter.may_be_jdk_class(name) => None,
                _ => Some(self.store_constant(index, name)),
            };
            let key = self.compute_key(index, name);
            self.symbols.class_names.push(KeyedName { key, text });
            header.supertype_count += 1;
        }
        if self.filter.is_some() {
            self.symbols.header = header;
            return;
        }
        header.package = NameKey::from_name(get_package_name(class.name.0));
        if class.version.major >= MIN_NEST_MAJOR
            && let Some((index, name)) =
                self.find_index_attribute("NestHost").and_then(|host| self.find_class_name(host))
        {
            header.nest_host = self.compute_key(index, name);
        }
        if class.version.major >= MIN_SEALED_MAJOR
            && let Some(info) = class.attributes.find(&class.pool, "PermittedSubclasses")
        {
            header.flags |= symbol::SEALED;
            let (entries, _) = info.get(2..).unwrap_or_default().as_chunks();
            for &entry in entries.iter().take(u16::MAX.into()) {
                let Some((index, name)) = self.find_class_name(PoolIndex(u16::from_be_bytes(entry))) else {
                    continue;
                };
                let key = self.compute_key(index, name);
                self.symbols.class_names.push(KeyedName { key, text: None });
                header.permitted_subclass_count += 1;
            }
            self.symbols.class_names[header.supertype_count as usize..].sort_unstable_by_key(|name| name.key);
        }
        self.symbols.header = header;
    }

    fn add_declarations(&mut self) {
        let class = self.class;
        for member in class.fields.iter().chain(&class.methods) {
            let name = MemberName { name: member.name.0, descriptor: member.descriptor.0 };
            if self.filter.is_some_and(|filter| !filter.is_member_selected(class.name.0, name)) {
                continue;
            }
            let indexes = [member.name_index, member.descriptor_index];
            let signature = self.compute_signature(name, indexes);
            let declaration = Declaration::new(signature, member.access_flags & symbol::LINKAGE_FLAGS);
            if self.filter.is_none()
                && declaration.is_virtual_method()
                && declaration.has_flag(flags::ABSTRACT | flags::FINAL)
                && class.access_flags & flags::FINAL == 0
            {
                let text = self.store_member(name, indexes);
                self.symbols.inheritable_methods.push((signature, text));
            }
            self.symbols.declarations.push(declaration);
        }
        self.symbols.declarations.sort_unstable();
    }

    /// Adds a reference to the Class constant at `class_index`, or to its element class.
    pub fn add_class_reference(&mut self, class_index: PoolIndex, usage: Usage, guards: GuardSet, line: u16) {
        let Some((name_index, name)) = self.find_class_name(class_index) else { return };
        let Some(element) = get_element_class(name) else { return };
        let is_own_class = class_index == self.class.this_class && !usage.is_supertype();
        if is_own_class
            || element == OBJECT
            || self.filter.is_some_and(|filter| !filter.is_class_selected(element))
        {
            return;
        }
        let usage = if element.len() == name.len() { usage } else { Usage::Class };
        let class_index = self.add_class_name(name_index, element);
        self.push_class_reference(class_index, usage, guards, line);
    }

    #[inline]
    fn push_class_reference(&mut self, class_index: u32, usage: Usage, guards: GuardSet, line: u16) {
        let reference = Reference { signature: PackedSignature::default(), class_index, line, usage, guards };
        self.symbols.references.push((reference, MemberText::default()));
    }

    /// `indexes` are those of the Class constant, the name and the descriptor.
    pub fn add_member_reference(
        &mut self,
        indexes: [PoolIndex; 3],
        usage: Usage,
        guards: GuardSet,
        line: u16,
    ) {
        let ([class_index, name_index, descriptor_index], pool) = (indexes, &self.class.pool);
        let Some((class_name_index, class_name)) = self.find_class_name(class_index) else { return };
        let Some((name, descriptor)) = pool.utf8(name_index).zip(pool.utf8(descriptor_index)) else { return };
        let member = MemberName { name: name.0, descriptor: descriptor.0 };
        // An array has the methods of Object and a public clone(), so only its element class can fail.
        if class_name.starts_with(b"[")
            || self.filter.is_some_and(|filter| !filter.is_member_selected(class_name, member))
        {
            return self.add_class_reference(class_index, Usage::Class, guards, line);
        }
        if class_name == OBJECT && member == (MemberName { name: b"<init>", descriptor: b"()V" }) {
            return;
        }
        let signature = self.compute_signature(member, [name_index, descriptor_index]);
        if class_index == self.class.this_class
            && Declaration::find_by_signature(&self.symbols.declarations, signature)
                .is_some_and(|declaration| declaration.has_flag(flags::STATIC) == usage.is_static())
        {
            return;
        }
        let text = self.store_member(member, [name_index, descriptor_index]);
        let class_index = self.add_class_name(class_name_index, class_name);
        let reference = Reference { signature: signature.into(), class_index, line, usage, guards };
        self.symbols.references.push((reference, text));
    }

    /// Adds a reference to each class in the descriptor at `index`.
    pub fn add_descriptor_references(&mut self, index: PoolIndex, guards: GuardSet, line: u16) {
        for name in iterate_descriptor_classes(self.class.pool.utf8(index).unwrap_or_default().0) {
            if name == OBJECT
                || name == self.class.name.0
                || self.filter.is_some_and(|filter| !filter.is_class_selected(name))
            {
                continue;
            }
            let key = NameKey::from_name(name);
            let (class_index, common_guards) = match self.descriptor_classes.get(&key) {
                Some(&(_, known)) if known.compute_intersection(guards) == known => continue,
                Some(&(class_index, known)) => (class_index, known.compute_intersection(guards)),
                None => (self.push_class_name(key, name), guards),
            };
            self.descriptor_classes.insert(key, (class_index, common_guards));
            self.push_class_reference(class_index, Usage::Class, guards, line);
        }
    }

    /// The index and text of the Utf8 constant in a Class constant.
    #[inline]
    fn find_class_name(&self, class_index: PoolIndex) -> Option<(PoolIndex, &'a [u8])> {
        let name = self.class.pool.find_class_name_index(class_index)?;
        Some((name, self.class.pool.utf8(name)?.0))
    }

    /// The contents of a class attribute that consists of one pool index.
    fn find_index_attribute(&self, name: &str) -> Option<PoolIndex> {
        Some(PoolIndex(u16::from_be_bytes(
            *self.class.attributes.find(&self.class.pool, name)?.first_chunk()?,
        )))
    }

    /// `element` is the class that the Utf8 constant at `name_index` names. Returns its index in `class_names`.
    #[inline]
    fn add_class_name(&mut self, name_index: PoolIndex, element: &[u8]) -> u32 {
        if let Some(class_number) = self.utf8_states[usize::from(name_index.0)].class_number {
            return class_number.get() - 1;
        }
        let class_index = self.push_class_name(NameKey::from_name(element), element);
        self.utf8_states[usize::from(name_index.0)].class_number = NonZero::new(class_index + 1);
        class_index
    }

    #[inline]
    fn push_class_name(&mut self, key: NameKey, name: &[u8]) -> u32 {
        let text = Some(self.store_text(name));
        self.symbols.class_names.push(KeyedName { key, text });
        self.symbols.class_names.len() as u32 - 1
    }

    /// `text` is the Utf8 constant at `index`.
    #[inline]
    fn compute_key(&mut self, index: PoolIndex, text: &[u8]) -> NameKey {
        let key = &mut self.utf8_states[usize::from(index.0)].key;
        if *key == NameKey::default() {
            *key = NameKey::from_name(text);
        }
        *key
    }

    #[inline]
    fn compute_signature(&mut self, member: MemberName<'_>, [name, descriptor]: [PoolIndex; 2]) -> Signature {
        Signature::from_keys(
            member,
            self.compute_key(name, member.name),
            self.compute_key(descriptor, member.descriptor),
        )
    }

    /// `text` is a subslice of the constant pool.
    #[inline(always)]
    fn store_text(&mut self, text: &[u8]) -> TextRange {
        if self.filter.is_some() {
            return self.texts.append_text(text);
        }
        TextRange::new(text.as_ptr().addr() - self.class.pool.as_bytes().as_ptr().addr(), text.len())
    }

    /// As `store_text` for the Utf8 constant at `index`, which is copied at most once.
    #[inline(always)]
    fn store_constant(&mut self, index: PoolIndex, text: &[u8]) -> TextRange {
        if self.filter.is_none() {
            return self.store_text(text);
        }
        let end = &mut self.utf8_states[usize::from(index.0)].text_end;
        if *end == 0 {
            *end = self.texts.append_text(text).get_end();
        }
        TextRange::new(*end as usize - text.len(), text.len())
    }

    #[inline(always)]
    fn store_member(&mut self, member: MemberName<'_>, [name, descriptor]: [PoolIndex; 2]) -> MemberText {
        [self.store_constant(name, member.name), self.store_constant(descriptor, member.descriptor)]
    }
}
