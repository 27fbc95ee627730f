//! The references of a batch. Consecutive classes share most of their targets, so each is stored once.

use foldhash::{HashMap, HashMapExt};

use super::guards::GuardSet;
use super::model::{ClassSymbols, KeyedName, Reference, Usage};
use super::texts::PendingTexts;
use crate::jvm::symbol::{NameKey, PackedSignature, Signature};

/// Set in the first word of a reference that has guards or a large target index.
const LONG_FORM: u16 = 1 << 15;

/// A [`Reference`] without its line and its guards.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub struct ReferenceTarget {
    pub signature: PackedSignature,
    pub class_index: u32,
    pub usage: Usage,
}

#[derive(Debug, Default)]
pub struct TargetTable {
    /// The `class_index` of a target is an index into these names.
    pub class_names: Box<[NameKey]>,
    pub targets: Box<[ReferenceTarget]>,
    /// For each reference, its target index and its line. The long form has a two-word index, and the guards before
    /// the line.
    pub(super) words: Box<[u16]>,
}

#[derive(Clone, Copy, Default)]
struct KnownName {
    /// The index in `class_names`, once a caller has the name.
    class_index: Option<u32>,
    has_text: bool,
}

pub(super) struct TargetTableBuilder {
    class_names: Vec<NameKey>,
    targets: Vec<ReferenceTarget>,
    words: Vec<u16>,
    /// Only the first use of a text in the batch adds it.
    texts: PendingTexts,
    known_names: HashMap<NameKey, KnownName>,
    /// By signature, class index and usage.
    target_indexes: HashMap<(Signature, u64), u32>,
    /// For each class name of the current class, its index in `class_names`.
    remapped_indexes: Vec<u32>,
}

impl TargetTableBuilder {
    pub fn with_capacity(reference_count: usize) -> Self {
        Self {
            class_names: Vec::with_capacity(reference_count / 8),
            targets: Vec::with_capacity(reference_count / 2),
            words: Vec::with_capacity(2 * reference_count),
            texts: PendingTexts::with_capacity(reference_count),
            known_names: HashMap::with_capacity(reference_count / 4),
            target_indexes: HashMap::with_capacity(reference_count / 2),
            remapped_indexes: Vec::new(),
        }
    }

    pub fn count_words(&self) -> usize {
        self.words.len()
    }

    /// Adds the texts of `class`, and its references if it `is_caller`.
    pub fn add_class(&mut self, class: &ClassSymbols, is_caller: bool) {
        let Some(buffer) = &class.texts else { return };
        let has_references = is_caller && !class.references.is_empty();
        self.add_name(KeyedName { key: class.header.name, text: class.name_text }, false);
        self.add_name(KeyedName { key: class.header.source_file, text: class.source_file_text }, false);
        self.remapped_indexes.clear();
        for &name in &class.class_names {
            let class_index = self.add_name(name, has_references);
            self.remapped_indexes.push(class_index.unwrap_or_default());
        }
        self.texts.members.extend_from_slice(&class.inheritable_methods);
        if has_references {
            self.add_references(class);
        }
        self.texts.finish_class(buffer);
    }

    /// Returns the index of `name` in `class_names`, to which it is added if it `needs_index`.
    #[inline(always)]
    fn add_name(&mut self, name: KeyedName, needs_index: bool) -> Option<u32> {
        let known = self.known_names.entry(name.key).or_default();
        if let Some(text) = name.text.filter(|_| !known.has_text) {
            known.has_text = true;
            self.texts.names.push((name.key, text));
        }
        if needs_index && known.class_index.is_none() {
            known.class_index = Some(self.class_names.len() as u32);
            self.class_names.push(name.key);
        }
        known.class_index
    }

    fn add_references(&mut self, class: &ClassSymbols) {
        for (reference, member_text) in &class.references {
            let class_index = self.remapped_indexes[reference.class_index as usize];
            let key =
                (reference.get_signature(), u64::from(class_index) << u8::BITS | reference.usage as u64);
            let index = *self.target_indexes.entry(key).or_insert_with(|| {
                if reference.usage.is_member() {
                    self.texts.members.push((reference.get_signature(), *member_text));
                }
                self.targets.push(ReferenceTarget {
                    signature: reference.signature,
                    class_index,
                    usage: reference.usage,
                });
                self.targets.len() as u32 - 1
            });
            if index < LONG_FORM.into() && reference.guards == GuardSet::EMPTY {
                self.words.extend([index as u16, reference.line]);
            } else {
                let first_word = LONG_FORM | (index >> u16::BITS) as u16;
                self.words.extend([first_word, index as u16, reference.guards.0, reference.line]);
            }
        }
    }

    /// Copies the arrays, because shrinking them would leave gaps between long-lived allocations.
    pub fn build_table(self) -> (TargetTable, PendingTexts) {
        let table = TargetTable {
            class_names: self.class_names[..].into(),
            targets: self.targets[..].into(),
            words: self.words[..].into(),
        };
        (table, self.texts)
    }
}

impl TargetTable {
    /// Yields the target index and the reference for each item of `words`, which is a range of [`Self::words`].
    #[inline]
    pub(super) fn decode_references(&self, words: &[u16]) -> impl Iterator<Item = (usize, Reference)> {
        let mut words = words.iter().copied();
        std::iter::from_fn(move || {
            let (index, guards) = match words.next()? {
                word @ ..LONG_FORM => (usize::from(word), GuardSet::EMPTY),
                word => (
                    usize::from(word - LONG_FORM) << u16::BITS | usize::from(words.next()?),
                    GuardSet(words.next()?),
                ),
            };
            let ReferenceTarget { signature, class_index, usage } = self.targets[index];
            Some((index, Reference { signature, class_index, line: words.next()?, usage, guards }))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_share_targets_and_keep_their_lines_and_guards_at_any_index_width() {
        const TARGET_COUNT: u32 = 70_000;
        let create_name =
            |index: u32| KeyedName { key: NameKey::from_name(&index.to_le_bytes()), text: None };
        let create_class = |line, guards| ClassSymbols {
            class_names: (0..TARGET_COUNT).map(create_name).collect(),
            references: Vec::from_iter((0..TARGET_COUNT).map(|class_index| {
                let signature = Default::default();
                (Reference { signature, class_index, line, usage: Usage::New, guards }, Default::default())
            })),
            texts: Some(Default::default()),
            ..ClassSymbols::default()
        };
        let classes = [create_class(1, GuardSet::EMPTY), create_class(u16::MAX, GuardSet::ANNOTATION)];
        let mut builder = TargetTableBuilder::with_capacity(0);
        classes.iter().for_each(|class| builder.add_class(class, true));
        let (table, _) = builder.build_table();
        assert_eq!(table.targets.len(), TARGET_COUNT as usize);
        assert!(table.class_names.iter().eq(classes[0].class_names.iter().map(|name| &name.key)));
        let expected =
            classes.iter().flat_map(|class| class.references.iter().map(|item| item.0).enumerate());
        assert!(table.decode_references(&table.words).eq(expected));
    }
}
