//! Finds the constants that supertypes, instructions, handlers and bootstrap arguments use.
//!
//! The rest of the pool is never resolved: javac also writes a Class constant for `InnerClasses`, for `Exceptions`
//! and for the owner of an inlined constant.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use super::builder::{BuilderBuffers, SymbolBuilder};
use super::guards::{GuardSet, IgnoreAnnotations, compute_handler_guards};
use super::lines::LineTable;
use super::model::{ClassSymbols, Usage};
use super::pool_scan::{find_resolved_descriptor, has_selected_constant};
use crate::classfile::{
    BootstrapMethod, ClassFile, Constant, ConstantOperand, PoolIndex, Tag, collect_constant_offsets,
};
use crate::jvm::api::ReferenceFilter;

/// Only a method that exceeds the limit on `code_length` has more instructions with a pool operand.
const MAX_RETAINED_OFFSETS: usize = 1 << 15;

thread_local! {
    static BUFFERS: RefCell<(BuilderBuffers, UseBuffers, CodeBuffers)> = RefCell::default();
}

#[derive(Default)]
struct UseBuffers {
    uses: Vec<UseState>,
    pending_constants: Vec<PoolIndex>,
}

#[derive(Default)]
struct CodeBuffers {
    offsets: Vec<u32>,
    lines: LineTable,
}

/// Extracts every symbol of `class`, or with `filter` only those that a JDK API finding depends on.
pub fn extract_symbols(class: &ClassFile<'_>, filter: Option<&ReferenceFilter>) -> ClassSymbols {
    BUFFERS.with_borrow_mut(|(builder_buffers, UseBuffers { uses, pending_constants }, code_buffers)| {
        let mut builder = SymbolBuilder::new(class, filter, builder_buffers);
        if filter.is_none_or(|filter| has_selected_constant(&class.pool, filter)) {
            let has_call_sites =
                class.pool.count_of(Tag::InvokeDynamic) | class.pool.count_of(Tag::Dynamic) != 0;
            let bootstrap_methods =
                if has_call_sites { class.bootstrap_methods().collect() } else { Vec::new() };
            let constant_use_count = 2 * usize::from(class.pool.count());
            uses.clear();
            uses.resize(constant_use_count + bootstrap_methods.len(), UseState::default());
            let (uses, bootstrap_uses) = uses.split_at_mut(constant_use_count);
            Extractor {
                class,
                builder: &mut builder,
                uses,
                bootstrap_methods,
                bootstrap_uses,
                pending_constants,
            }
            .add_references(code_buffers);
            code_buffers.offsets.truncate(MAX_RETAINED_OFFSETS);
            code_buffers.offsets.shrink_to(2 * MAX_RETAINED_OFFSETS);
        }
        builder.build_symbols()
    })
}

/// The last usage of a constant, and the guards that all uses of that kind have in common.
#[derive(Clone, Copy, Default, PartialEq)]
struct UseState {
    /// The discriminant of the usage plus one, or 0.
    usage_number: u16,
    guards: GuardSet,
}

impl UseState {
    /// Returns whether this use can fail where no recorded one does.
    #[inline(always)]
    fn record_use(&mut self, usage: Usage, guards: GuardSet) -> bool {
        let usage_number = usage as u16 + 1;
        let common = select_unpredictable(self.usage_number == usage_number, self.guards, guards);
        let recorded = Self { usage_number, guards: common.compute_intersection(guards) };
        std::mem::replace(self, recorded) != recorded
    }
}

struct Extractor<'b, 'c, 'a> {
    class: &'c ClassFile<'a>,
    builder: &'b mut SymbolBuilder<'c, 'a>,
    /// Two for each pool index, because valid code uses a constant in up to two ways, such as a read and a write.
    uses: &'b mut [UseState],
    bootstrap_methods: Vec<BootstrapMethod<'a>>,
    bootstrap_uses: &'b mut [UseState],
    /// Bootstrap arguments to visit. They can be nested more deeply than the call stack allows.
    pending_constants: &'b mut Vec<PoolIndex>,
}

impl Extractor<'_, '_, '_> {
    fn add_references(&mut self, CodeBuffers { offsets, lines }: &mut CodeBuffers) {
        let (class, pool) = (self.class, &self.class.pool);
        let annotations = IgnoreAnnotations::from_class(class);
        let select_guards = |is_annotated| if is_annotated { GuardSet::ANNOTATION } else { GuardSet::EMPTY };
        let class_guards = select_guards(annotations.is_on_class);
        self.builder.add_class_reference(class.super_class, Usage::Superclass, class_guards, 0);
        for interface in class.interfaces() {
            self.builder.add_class_reference(interface, Usage::Superinterface, class_guards, 0);
        }
        for method in &class.methods {
            let Some(code) = &method.code else { continue };
            let method_guards = select_guards(annotations.is_method_covered(method, pool));
            let handler_guards = compute_handler_guards(code, pool);
            lines.load_rows(code, pool);
            for &offset in collect_constant_offsets(code.bytecode, offsets) {
                let (offset, operand) =
                    (offset as usize, ConstantOperand::read(code.bytecode, offset as usize));
                let guards = handler_guards
                    .get(offset)
                    .map_or(method_guards, |guards| guards.compute_union(method_guards));
                let usage = INSTRUCTION_USAGES[usize::from(operand.opcode)];
                if self.record_use(operand.index, usage, guards) {
                    self.add_constant(operand.index, usage, guards, lines.find_line(offset));
                }
            }
            // The verifier loads a catch type before the method runs, so no handler guards it.
            for handler in code.exception_handlers() {
                if handler.catch_type.0 != 0
                    && self.record_use(handler.catch_type, Usage::Catch, method_guards)
                {
                    let line = lines.find_line(handler.handler_pc.into());
                    self.builder.add_class_reference(handler.catch_type, Usage::Catch, method_guards, line);
                }
            }
        }
    }

    #[inline]
    fn record_use(&mut self, index: PoolIndex, usage: Usage, guards: GuardSet) -> bool {
        let is_second_way =
            matches!(usage, Usage::New | Usage::PutField | Usage::PutStatic | Usage::InvokeSpecial);
        let state = self.uses.get_mut(2 * usize::from(index.0) + usize::from(is_second_way));
        state.is_some_and(|state| state.record_use(usage, guards))
    }

    #[inline]
    fn add_constant(&mut self, index: PoolIndex, usage: Usage, guards: GuardSet, line: u16) {
        match usage {
            Usage::New => self.builder.add_class_reference(index, usage, guards, line),
            Usage::Class => {
                self.add_loadable_constant(index, guards, line);
                while let Some(argument) = self.pending_constants.pop() {
                    if self.record_use(argument, Usage::Class, guards) {
                        self.add_loadable_constant(argument, guards, line);
                    }
                }
            }
            _ => self.add_member(index, usage, guards, line),
        }
    }

    #[inline]
    fn add_member(&mut self, index: PoolIndex, usage: Usage, guards: GuardSet, line: u16) {
        let Some(indexes) = self.class.pool.split_member_ref(index) else { return };
        let usage = match (usage, self.class.pool.tag(index)) {
            (Usage::InvokeSpecial, Some(Tag::InterfaceMethodref)) => Usage::InvokeSpecialInterface,
            (Usage::InvokeStatic, Some(Tag::InterfaceMethodref)) => Usage::InvokeStaticInterface,
            _ => usage,
        };
        self.builder.add_member_reference(indexes, usage, guards, line);
    }

    /// Adds a loadable constant (JVMS table 4.4-C) or a call site, and queues its bootstrap method and arguments.
    fn add_loadable_constant(&mut self, index: PoolIndex, guards: GuardSet, line: u16) {
        let pool = &self.class.pool;
        match pool.get(index) {
            Some(Constant::Class { .. }) => {
                return self.builder.add_class_reference(index, Usage::Class, guards, line);
            }
            Some(Constant::MethodHandle { kind, reference }) => {
                if kind == REF_NEW_INVOKE_SPECIAL
                    && let Some([class_index, ..]) = pool.split_member_ref(reference)
                {
                    self.builder.add_class_reference(class_index, Usage::New, guards, line);
                }
                if let Some(&usage) = HANDLE_USAGES.get(usize::from(kind).wrapping_sub(1)) {
                    self.add_member(reference, usage, guards, line);
                }
            }
            Some(
                Constant::Dynamic { bootstrap_method, .. } | Constant::InvokeDynamic { bootstrap_method, .. },
            ) => {
                if let Some(method) = self.bootstrap_methods.get(usize::from(bootstrap_method))
                    && self.bootstrap_uses[usize::from(bootstrap_method)].record_use(Usage::Class, guards)
                {
                    self.pending_constants.extend(method.arguments().chain([method.handle]));
                }
            }
            Some(Constant::MethodType { .. }) => {}
            _ => return,
        }
        if let Some(descriptor) = find_resolved_descriptor(pool, index)
            && pool.utf8(descriptor).is_some()
            && self.record_use(descriptor, Usage::Class, guards)
        {
            self.builder.add_descriptor_references(descriptor, guards, line);
        }
    }
}

const REF_NEW_INVOKE_SPECIAL: u8 = 8;
/// By `reference_kind`, starting at 1 (JVMS table 5.4.3.5-A).
const HANDLE_USAGES: [Usage; 9] = [
    Usage::GetField,
    Usage::GetStatic,
    Usage::PutField,
    Usage::PutStatic,
    Usage::InvokeVirtual,
    Usage::InvokeStatic,
    Usage::InvokeSpecial,
    Usage::InvokeSpecial,
    Usage::InvokeInterface,
];

/// By opcode, for the instructions that have a pool index operand (JVMS chapter 7).
const INSTRUCTION_USAGES: [Usage; 256] = {
    let mut usages = [Usage::Class; 256];
    usages[0xb2] = Usage::GetStatic;
    usages[0xb3] = Usage::PutStatic;
    usages[0xb4] = Usage::GetField;
    usages[0xb5] = Usage::PutField;
    usages[0xb6] = Usage::InvokeVirtual;
    usages[0xb7] = Usage::InvokeSpecial;
    usages[0xb8] = Usage::InvokeStatic;
    usages[0xb9] = Usage::InvokeInterface;
    usages[0xbb] = Usage::New;
    usages
};
