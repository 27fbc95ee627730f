//! The symbols of consecutive classes, in flat arrays that are kept until their class path is complete.

use super::model::{ClassHeader, ClassSymbols, KeyedName, Reference};
use super::targets::{TargetTable, TargetTableBuilder};
use super::texts::{PendingTexts, TextPool};
use crate::jvm::symbol::{Declaration, NameKey};

#[derive(Debug, Default)]
pub struct SymbolBatch {
    classes: Vec<ClassRecord>,
    /// The supertypes and the permitted subclasses of each class.
    class_names: Vec<NameKey>,
    declarations: Vec<Declaration>,
    pub target_table: TargetTable,
    reference_count: usize,
    symbol_count: usize,
    pending_texts: Option<Box<PendingTexts>>,
    /// Whether any class has only the symbols that a JDK API finding depends on.
    pub is_filtered: bool,
}

#[derive(Debug)]
struct ClassRecord {
    header: ClassHeader,
    /// The start of its items in `class_names`, `declarations` and the words of `target_table`.
    starts: [u32; 3],
    is_caller: bool,
}

/// The fields of a [`ClassSymbols`], borrowed from a batch.
#[derive(Clone, Copy, Debug)]
pub struct ClassView<'a> {
    pub header: &'a ClassHeader,
    class_names: &'a [NameKey],
    pub declarations: &'a [Declaration],
    target_table: &'a TargetTable,
    reference_words: &'a [u16],
    /// Whether the class is checked. If not, it only satisfies the references of others.
    pub is_caller: bool,
}

impl SymbolBatch {
    /// Each item of `classes` has the value for [`ClassView::is_caller`].
    pub fn from_classes(classes: &[(&ClassSymbols, bool)]) -> Self {
        let sum_lengths = |get_length: fn(&ClassSymbols) -> usize| -> usize {
            classes.iter().map(|(class, _)| get_length(class)).sum()
        };
        let callers = classes.iter().filter(|(_, is_caller)| *is_caller);
        let reference_count = callers.map(|(class, _)| class.references.len()).sum();
        let declaration_count = sum_lengths(|class| class.declarations.len());
        let mut batch = Self {
            classes: Vec::with_capacity(classes.len()),
            class_names: Vec::with_capacity(sum_lengths(|class| get_hierarchy_names(class).len())),
            declarations: Vec::with_capacity(declaration_count),
            target_table: TargetTable::default(),
            reference_count,
            symbol_count: classes.len()
                + sum_lengths(|class| class.class_names.len())
                + declaration_count
                + reference_count,
            pending_texts: None,
            is_filtered: classes.iter().any(|(class, _)| class.is_filtered),
        };
        let mut targets = TargetTableBuilder::with_capacity(reference_count);
        for &(class, is_caller) in classes {
            let starts = batch.get_lengths(targets.count_words());
            batch.classes.push(ClassRecord { header: class.header, starts, is_caller });
            batch.class_names.extend(get_hierarchy_names(class).iter().map(|name| name.key));
            batch.declarations.extend_from_slice(&class.declarations);
            targets.add_class(class, is_caller);
        }
        let (target_table, texts) = targets.build_table();
        (batch.target_table, batch.pending_texts) = (target_table, Some(Box::new(texts)));
        batch
    }

    /// Moves the texts of the classes to `pool`, where most of them already are.
    pub fn move_texts_to(&mut self, pool: &mut TextPool) {
        if let Some(texts) = self.pending_texts.take() {
            pool.add_texts(&texts);
        }
    }

    pub fn count_classes(&self) -> usize {
        self.classes.len()
    }

    pub fn count_references(&self) -> usize {
        self.reference_count
    }

    /// The total number of classes, class names, declarations and references.
    pub fn count_symbols(&self) -> usize {
        self.symbol_count
    }

    #[inline]
    pub fn get_class(&self, index: usize) -> ClassView<'_> {
        let record = &self.classes[index];
        let ends = self
            .classes
            .get(index + 1)
            .map_or_else(|| self.get_lengths(self.target_table.words.len()), |next| next.starts);
        let get_range = |array: usize| record.starts[array] as usize..ends[array] as usize;
        ClassView {
            header: &record.header,
            class_names: &self.class_names[get_range(0)],
            declarations: &self.declarations[get_range(1)],
            target_table: &self.target_table,
            reference_words: &self.target_table.words[get_range(2)],
            is_caller: record.is_caller,
        }
    }

    fn get_lengths(&self, word_count: usize) -> [u32; 3] {
        [self.class_names.len(), self.declarations.len(), word_count].map(|length| length as u32)
    }
}

/// The supertypes and the permitted subclasses of `class`.
fn get_hierarchy_names(class: &ClassSymbols) -> &[KeyedName] {
    let header = &class.header;
    &class.class_names[..header.supertype_count as usize + usize::from(header.permitted_subclass_count)]
}

impl<'a> ClassView<'a> {
    pub fn has_references(self) -> bool {
        !self.reference_words.is_empty()
    }

    /// Yields each reference with the index of its target in [`SymbolBatch::target_table`].
    #[inline]
    pub fn iterate_references(self) -> impl Iterator<Item = (usize, Reference)> {
        self.target_table.decode_references(self.reference_words)
    }

    /// The class that `reference`, an item of [`Self::iterate_references`], names.
    #[inline]
    pub fn get_referenced_class(self, reference: &Reference) -> NameKey {
        self.target_table.class_names[reference.class_index as usize]
    }

    /// The superclass, then the direct superinterfaces.
    pub fn get_supertypes(self) -> &'a [NameKey] {
        &self.class_names[..self.header.supertype_count as usize]
    }

    /// Sorted.
    pub fn get_permitted_subclasses(self) -> &'a [NameKey] {
        &self.class_names[self.header.supertype_count as usize..]
    }
}
