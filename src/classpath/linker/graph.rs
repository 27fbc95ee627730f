//! Class loading (JVMS 5.3): which copy of each name is defined, and the graph of supertypes.

use std::num::NonZero;
use std::ops::{Index, Range};

use foldhash::{HashMap, HashMapExt, HashSet};

use super::input::{CodeRole, LinkInput, LinkScope};
use super::step_budget::StepBudget;
use crate::classfile::flags;
use crate::facts::symbols::{ClassView, TextPool};
use crate::jvm::api::{FIRST_MODULAR_RELEASE, JdkClass, JdkPackage, JdkRuntime};
use crate::jvm::symbol::{self, Declaration, NameKey, Signature, get_package_name};

/// `ClassLoader.defineClass` throws SecurityException for a class whose name starts with this.
const PROHIBITED_PREFIX: &[u8] = b"java/";

/// An index plus one, so that an `Option` of it takes four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct CompactIndex(NonZero<u32>);

impl CompactIndex {
    #[inline]
    fn new(index: usize) -> Self {
        Self(NonZero::<u32>::MIN.saturating_add(index as u32))
    }

    #[inline]
    fn to_index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A loaded class. It is greater than the ids of its supertypes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(CompactIndex);

impl ClassId {
    pub fn to_index(self) -> usize {
        self.0.to_index()
    }
}

/// A class file of the inputs, which may be shadowed. Ids are in search order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CopyId(CompactIndex);

#[derive(Clone, Copy)]
struct ClassCopy {
    input_index: u32,
    class_index: u32,
    /// The next copy that has the same name.
    next: Option<CopyId>,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Jdk(&'a JdkClass, JdkPackage<'a>),
    Input(CopyId),
}

pub struct LoadedClass<'a> {
    pub jdk: Option<Box<(&'a JdkClass, JdkPackage<'a>)>>,
    /// The first copy in the inputs, unless the class is the JDK's.
    pub copy: Option<CopyId>,
    pub declarations: &'a [Declaration],
    pub superclass: Option<ClassId>,
    supertypes: Range<u32>,
    pub flags: u16,
    /// Whether it, or a supertype at any depth, is opaque or has a supertype that did not load.
    pub is_incomplete: bool,
    /// Whether one of its supertypes is also its subtype.
    pub is_circular: bool,
    /// Whether it, or a supertype at any depth, has more than one copy.
    pub has_other_copies: bool,
    /// Whether it, or a supertype at any depth, is a JDK class other than `Object`.
    pub has_jdk_members: bool,
}

impl LoadedClass<'_> {
    /// Whether any flag of `mask` is set.
    pub fn has_flag(&self, mask: u16) -> bool {
        self.flags & mask != 0
    }
}

#[derive(Clone, Copy, Default)]
enum LoadState {
    #[default]
    Unvisited,
    Loading,
    Loaded(ClassId),
    Absent,
}

#[derive(Clone, Copy, Default)]
struct NameEntry {
    first_copy: Option<CopyId>,
    state: LoadState,
}

/// Where the text of a class name is.
#[derive(Clone, Copy)]
enum NameText<'a> {
    Known(&'a [u8]),
    /// The pool lacks the text only if the name cannot be the JDK's.
    InPool(&'a TextPool),
}

enum LoadTask<'a> {
    Locate(NameKey, NameText<'a>),
    Define(NameKey, Origin<'a>),
}

pub struct ClassGraph<'a> {
    inputs: &'a [LinkInput<'a>],
    pub runtime: &'a dyn JdkRuntime,
    pub scope: LinkScope,
    copies: Vec<ClassCopy>,
    names: HashMap<NameKey, NameEntry>,
    classes: Vec<LoadedClass<'a>>,
    supertypes: Vec<ClassId>,
    /// The packages of loaded classes that `runtime` does not have. Locating their other classes needs no text.
    library_packages: HashSet<NameKey>,
    /// Empty between calls of `load_class`.
    load_tasks: Vec<LoadTask<'a>>,
}

impl<'a> Index<ClassId> for ClassGraph<'a> {
    type Output = LoadedClass<'a>;

    #[inline]
    fn index(&self, id: ClassId) -> &LoadedClass<'a> {
        &self.classes[id.to_index()]
    }
}

impl<'a> ClassGraph<'a> {
    pub fn new(inputs: &'a [LinkInput<'a>], runtime: &'a dyn JdkRuntime, scope: LinkScope) -> Self {
        let copy_count = inputs.iter().map(|input| input.symbols.count_classes()).sum();
        let mut copies = Vec::with_capacity(copy_count);
        for (input, input_index) in inputs.iter().zip(0..) {
            let class_indexes = 0..input.symbols.count_classes() as u32;
            copies.extend(class_indexes.map(|class_index| ClassCopy {
                input_index,
                class_index,
                next: None,
            }));
        }
        let mut names = HashMap::<_, NameEntry>::with_capacity(copy_count);
        for (index, copy) in copies.iter_mut().enumerate().rev() {
            let name =
                inputs[copy.input_index as usize].symbols.get_class(copy.class_index as usize).header.name;
            copy.next = names.entry(name).or_default().first_copy.replace(CopyId(CompactIndex::new(index)));
        }
        // A class path loads all its classes, and about a thousand of the JDK.
        let class_count = if scope == LinkScope::ClassPath { names.len() + names.len() / 16 } else { 0 };
        let (classes, supertypes) = (Vec::with_capacity(class_count), Vec::with_capacity(2 * class_count));
        Self {
            inputs,
            runtime,
            scope,
            copies,
            names,
            classes,
            supertypes,
            library_packages: HashSet::default(),
            load_tasks: Vec::new(),
        }
    }

    /// Loads and returns the copies whose references are checked, each with the class of its name.
    pub fn load_callers(&mut self) -> Vec<(CopyId, ClassId)> {
        let copy_count = self.copies.len();
        let load_caller = |copy| {
            let (input, view) = (self.get_input(copy), self.get_view(copy));
            let is_ordered = self.scope == LinkScope::ClassPath;
            if input.role == CodeRole::Provided || !view.is_caller || !is_ordered && !view.has_references() {
                return None;
            }
            let class = self.load_class(view.header.name, input.texts)?;
            self[class].copy.filter(|&first| first == copy || !is_ordered).map(|_| (copy, class))
        };
        let mut callers = Vec::with_capacity(copy_count);
        callers.extend((0..copy_count).map(CompactIndex::new).map(CopyId).filter_map(load_caller));
        callers
    }

    /// Loads the class `name` and its supertypes. `texts` is the pool of the class that refers to it.
    ///
    /// Uses an explicit stack, because a chain of supertypes can be deeper than the call stack.
    pub fn load_class(&mut self, name: NameKey, texts: &'a TextPool) -> Option<ClassId> {
        let mut tasks = std::mem::take(&mut self.load_tasks);
        tasks.push(LoadTask::Locate(name, NameText::InPool(texts)));
        while let Some(task) = tasks.pop() {
            self.run_load_task(task, &mut tasks);
        }
        self.load_tasks = tasks;
        self.find_loaded_class(name)
    }

    #[inline]
    pub fn find_loaded_class(&self, name: NameKey) -> Option<ClassId> {
        if let LoadState::Loaded(id) = self.get_state(name) { Some(id) } else { None }
    }

    /// Whether `name` has been searched for, by itself or as a supertype.
    #[inline]
    pub fn is_visited(&self, name: NameKey) -> bool {
        !matches!(self.get_state(name), LoadState::Unvisited)
    }

    /// Whether a class loader finds a class of this name.
    pub fn has_class(&self, name: &'a [u8]) -> bool {
        let first_copy = self.names.get(&NameKey::from_name(name)).and_then(|entry| entry.first_copy);
        self.locate_class(Some(name), first_copy).is_some()
    }

    #[inline]
    fn get_state(&self, name: NameKey) -> LoadState {
        self.names.get(&name).map_or(LoadState::Unvisited, |entry| entry.state)
    }

    #[inline]
    fn run_load_task(&mut self, task: LoadTask<'a>, tasks: &mut Vec<LoadTask<'a>>) {
        let (name, state) = match task {
            LoadTask::Define(name, origin) => (name, LoadState::Loaded(self.define_class(origin))),
            LoadTask::Locate(name, text) => {
                let entry = self.names.get(&name).copied().unwrap_or_default();
                if !matches!(entry.state, LoadState::Unvisited) {
                    return;
                }
                let origin = self.locate_named_class(name, text, entry.first_copy);
                if let Some(origin) = origin {
                    tasks.push(LoadTask::Define(name, origin));
                    self.visit_supertype_names(origin, |name, text| {
                        if !self.is_visited(name) {
                            tasks.push(LoadTask::Locate(name, text));
                        }
                    });
                }
                (name, if origin.is_some() { LoadState::Loading } else { LoadState::Absent })
            }
        };
        self.names.entry(name).or_default().state = state;
    }

    /// As `locate_class`, but it searches a pool for the text only once for each library package.
    fn locate_named_class(
        &mut self,
        name: NameKey,
        text: NameText<'a>,
        first_copy: Option<CopyId>,
    ) -> Option<Origin<'a>> {
        // A class whose symbols are filtered has no package key.
        let package = first_copy
            .map(|copy| self.get_view(copy).header.package)
            .filter(|&key| key != NameKey::default());
        if package.is_some_and(|package| self.library_packages.contains(&package)) {
            return first_copy.map(Origin::Input);
        }
        let text = match text {
            NameText::Known(text) => Some(text),
            NameText::InPool(texts) => texts.find_name(name),
        };
        let is_in_library = |text: &[u8]| {
            !text.starts_with(PROHIBITED_PREFIX)
                && self.runtime.find_package(get_package_name(text)).is_none()
        };
        self.library_packages.extend(package.filter(|_| text.is_some_and(is_in_library)));
        self.locate_class(text, first_copy)
    }

    fn locate_class(&self, name: Option<&'a [u8]>, first_copy: Option<CopyId>) -> Option<Origin<'a>> {
        let input_origin = first_copy.map(Origin::Input);
        let Some(name) = name else { return input_origin };
        let input_origin = input_origin.filter(|_| !name.starts_with(PROHIBITED_PREFIX));
        let Some(package) = self.runtime.find_package(get_package_name(name)) else { return input_origin };
        let jdk_origin = self.runtime.find_class(name).map(|class| Origin::Jdk(class, package));
        match package.is_resolved_by_default {
            true if self.is_package_exclusive(package) => jdk_origin,
            true => jdk_origin.or(input_origin),
            false => input_origin.or(jdk_origin),
        }
    }

    /// Whether class loaders search only the JDK module for the classes of `package`.
    pub fn is_package_exclusive(&self, package: JdkPackage<'_>) -> bool {
        package.is_resolved_by_default && self.runtime.get_release() >= FIRST_MODULAR_RELEASE
    }

    /// Calls `visit` with the key and the text of each direct supertype.
    fn visit_supertype_names(&self, origin: Origin<'a>, mut visit: impl FnMut(NameKey, NameText<'a>)) {
        match origin {
            Origin::Jdk(class, _) => {
                class
                    .supertypes
                    .iter()
                    .for_each(|name| visit(NameKey::from_name(name), NameText::Known(name)));
            }
            Origin::Input(first) => {
                let copy_count = if self.scope == LinkScope::ClassPath { 1 } else { usize::MAX };
                for copy in self.iterate_copies(first).take(copy_count) {
                    let texts = self.get_input(copy).texts;
                    self.get_view(copy)
                        .get_supertypes()
                        .iter()
                        .for_each(|&name| visit(name, NameText::InPool(texts)));
                }
            }
        }
    }

    fn define_class(&mut self, origin: Origin<'a>) -> ClassId {
        let (jdk, copy, declarations, class_flags) = match origin {
            Origin::Jdk(class, package) => {
                (Some(Box::new((class, package))), None, &*class.declarations, class.flags)
            }
            Origin::Input(copy) => {
                let view = self.get_view(copy);
                (None, Some(copy), view.declarations, view.header.flags)
            }
        };
        let mut supertypes = std::mem::take(&mut self.supertypes);
        let start = supertypes.len();
        let mut class = LoadedClass {
            has_jdk_members: jdk.as_ref().is_some_and(|jdk| !jdk.0.supertypes.is_empty()),
            jdk,
            copy,
            declarations,
            superclass: None,
            supertypes: 0..0,
            flags: class_flags,
            is_incomplete: class_flags & symbol::OPAQUE != 0,
            is_circular: false,
            has_other_copies: copy.is_some_and(|copy| self.copies[copy.0.to_index()].next.is_some()),
        };
        self.visit_supertype_names(origin, |name, _| match self.get_state(name) {
            LoadState::Loaded(id) => {
                class.is_incomplete |= self[id].is_incomplete;
                class.has_other_copies |= self[id].has_other_copies;
                class.has_jdk_members |= self[id].has_jdk_members;
                supertypes.push(id);
            }
            state => {
                class.is_incomplete = true;
                class.is_circular |= matches!(state, LoadState::Loading);
            }
        });
        class.superclass = supertypes.get(start).copied().filter(|&id| !self[id].has_flag(flags::INTERFACE));
        class.supertypes = start as u32..supertypes.len() as u32;
        self.supertypes = supertypes;
        self.classes.push(class);
        ClassId(CompactIndex::new(self.classes.len() - 1))
    }

    /// The direct supertypes that loaded, starting with the superclass.
    #[inline]
    pub fn get_supertypes(&self, id: ClassId) -> &[ClassId] {
        let Range { start, end } = self[id].supertypes;
        &self.supertypes[start as usize..end as usize]
    }

    /// The declaration of `signature` in the class `id` itself.
    #[inline]
    pub fn find_declaration(
        &self,
        id: ClassId,
        signature: Signature,
        budget: &mut StepBudget,
    ) -> Option<Declaration> {
        let declaration = Declaration::find_by_signature(self[id].declarations, signature);
        if declaration.is_some() || self.scope == LinkScope::ClassPath || !self[id].has_other_copies {
            return declaration;
        }
        let mut step_count = 0;
        let declaration = self.iterate_copies(self[id].copy?).skip(1).find_map(|copy| {
            step_count += 1;
            Declaration::find_by_signature(self.get_view(copy).declarations, signature)
        });
        budget.consume_steps(step_count);
        declaration
    }

    /// The classes loaded so far, each after its supertypes.
    pub fn iterate_classes(&self) -> impl ExactSizeIterator<Item = ClassId> + use<> {
        (0..self.classes.len()).map(CompactIndex::new).map(ClassId)
    }

    /// Yields `first`, and the later copies of the same name.
    pub fn iterate_copies(&self, first: CopyId) -> impl Iterator<Item = CopyId> {
        std::iter::successors(Some(first), |copy| self.copies[copy.0.to_index()].next)
    }

    pub fn get_inputs(&self) -> &'a [LinkInput<'a>] {
        self.inputs
    }

    /// The index of the input of `copy`, and the index of the class in that input.
    pub fn get_position(&self, copy: CopyId) -> (usize, usize) {
        let copy = self.copies[copy.0.to_index()];
        (copy.input_index as usize, copy.class_index as usize)
    }

    #[inline]
    pub fn get_input(&self, copy: CopyId) -> &'a LinkInput<'a> {
        &self.inputs[self.get_position(copy).0]
    }

    #[inline]
    pub fn get_view(&self, copy: CopyId) -> ClassView<'a> {
        self.get_input(copy).symbols.get_class(self.get_position(copy).1)
    }

    pub fn get_class_name(&self, id: ClassId) -> &'a [u8] {
        let find_input_name = || {
            self[id]
                .copy
                .and_then(|copy| self.get_input(copy).texts.find_name(self.get_view(copy).header.name))
        };
        self[id].jdk.as_ref().map(|jdk| &*jdk.0.name).or_else(find_input_name).unwrap_or_default()
    }
}
