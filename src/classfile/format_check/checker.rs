//! The state of one format check, and the checks of a Utf8 constant in each of its roles.

use super::attribute_kind::AttributeKind;
use super::descriptor_cache::DescriptorCache;
use super::profile::{ProfileSet, major};
use super::syntax::{DescriptorError, Syntax, Text};
use super::violation::{CheckResult, ensure, reject};
use crate::classfile::pool_slots::Slot;
use crate::classfile::{ClassFile, PoolIndex, Tag, Utf8};

/// The number of `u2` values. A table of this length needs no bounds check.
const INDEX_COUNT: usize = 1 << 16;
const MAX_RETAINED_TEXT_LENGTH: usize = 1 << 20;

/// The roles in which a constant has been validated. Each is validated once, which keeps time linear.
pub(super) mod role {
    pub const CLASS_NAME: u8 = 1;
    pub const FIELD_NAME: u8 = 2;
    pub const METHOD_NAME: u8 = 4;
    pub const FIELD_DESCRIPTOR: u8 = 8;
    pub const METHOD_DESCRIPTOR: u8 = 16;
    /// Of a NameAndType constant: any field reference or dynamic constant may use it.
    pub const FIELD_REFERENCE: u8 = 32;
    /// Of a NameAndType constant: any method reference or call site may use it.
    pub const METHOD_REFERENCE: u8 = 64;
}

/// What is known of one constant pool slot.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
pub(super) struct SlotState {
    pub validated_roles: u8,
    /// Of a validated method descriptor. Saturates at 255, the JVM's limit.
    pub parameter_slots: u8,
    /// Of a Utf8 constant that has been used as an attribute name.
    pub attribute_kind: Option<AttributeKind>,
}

/// Allocations that are reused from class to class.
#[derive(Default)]
pub(super) struct Buffers {
    /// Grows to [`INDEX_COUNT`] elements.
    states: Vec<SlotState>,
    scratch: ScratchBuffers,
}

/// The buffers that a check fills as it needs them.
#[derive(Default)]
pub(super) struct ScratchBuffers {
    /// A copy of the file up to the end of the pool, in which each constant's fixed items are ASCII.
    pub pool_text: Vec<u8>,
    /// The hash table of the members or interfaces that must be distinct.
    pub row_table: Vec<u16>,
    /// The keys of the inner classes or local variables that must be distinct.
    pub keys: Vec<u64>,
    /// The keys of a method's `LocalVariableTypeTable` entries.
    pub variable_type_keys: Vec<u64>,
    descriptor_cache: DescriptorCache,
}

pub(super) struct Checker<'a> {
    pub class: &'a ClassFile<'a>,
    pub file: &'a [u8],
    pub major: u16,
    pub slots: &'a [Slot],
    states: &'a mut [SlotState; INDEX_COUNT],
    pub buffers: &'a mut ScratchBuffers,
    profiles: ProfileSet,
    syntax: Syntax,
}

impl Drop for Checker<'_> {
    fn drop(&mut self) {
        self.buffers.pool_text.clear();
        self.buffers.pool_text.shrink_to(MAX_RETAINED_TEXT_LENGTH);
    }
}

impl<'a> Checker<'a> {
    /// A checker that applies each rule of any of `profiles`.
    pub fn new(class: &'a ClassFile<'a>, profiles: ProfileSet, buffers: &'a mut Buffers) -> Self {
        let major = class.version.major;
        let syntax = if major < major::JAVA_5 {
            Syntax::Identifiers { allows_trailing_slash: !profiles.intersects(ProfileSet::FROM_21) }
        } else if profiles.intersects(ProfileSet::FROM_11) {
            Syntax::Unqualified
        } else {
            Syntax::UnqualifiedOnJava8
        };
        let slots = class.pool.get_slots();
        buffers.states.resize(INDEX_COUNT, SlotState::default());
        buffers.states[..slots.len()].fill(SlotState::default());
        let states = buffers.states.as_mut_array().expect("`states` has INDEX_COUNT elements");
        Self {
            class,
            file: class.bytes,
            major,
            slots,
            states,
            buffers: &mut buffers.scratch,
            profiles,
            syntax,
        }
    }

    #[inline(always)]
    pub fn get_state(&mut self, index: u16) -> &mut SlotState {
        &mut self.states[usize::from(index)]
    }

    /// Whether a rule that `rule_profiles` have applies in this check.
    #[inline(always)]
    pub fn is_enabled(&self, rule_profiles: ProfileSet) -> bool {
        self.profiles.intersects(rule_profiles)
    }

    #[inline(always)]
    pub fn has_tag(&self, index: u16, tag: Tag) -> bool {
        self.slots.get(usize::from(index)).is_some_and(|slot| slot.tag == tag as u8)
    }

    /// Returns the only item of a Class, String or MethodType constant, or the length of a Utf8 constant.
    #[inline(always)]
    pub fn get_operand(&self, index: u16) -> u16 {
        self.get_operands(index).0
    }

    /// Returns both items of a NameAndType, a member reference or a dynamic constant.
    #[inline(always)]
    pub fn get_operands(&self, index: u16) -> (u16, u16) {
        self.slots[usize::from(index)].get_items().into()
    }

    /// Returns the first byte of a Utf8 constant. For an empty one it returns the byte after the constant.
    #[inline(always)]
    pub fn get_first_byte(&self, utf8_index: u16) -> u8 {
        self.slots[usize::from(utf8_index)].operands[2]
    }

    #[inline(always)]
    pub fn get_text(&self, utf8_index: u16) -> Text<'a> {
        let start = self.slots[usize::from(utf8_index)].get_text_offset();
        Text { bytes: &self.file[start..], length: self.get_operand(utf8_index).into() }
    }

    #[inline(always)]
    pub fn get_utf8(&self, utf8_index: u16) -> Utf8<'a> {
        self.get_text(utf8_index).to_utf8()
    }

    pub fn is_array_class(&self, class_index: PoolIndex) -> bool {
        self.get_first_byte(self.get_operand(class_index.0)) == b'['
    }

    /// Adds `role` to the Utf8 constant at `index`. Returns whether that role has yet to be validated.
    #[inline(always)]
    fn insert_role(&mut self, index: u16, role: u8) -> bool {
        let roles = &mut self.get_state(index).validated_roles;
        let is_new = *roles & role == 0;
        if is_new {
            *roles |= role;
        }
        is_new
    }

    #[inline(always)]
    pub fn check_class_name(&mut self, index: u16) -> CheckResult {
        if !self.insert_role(index, role::CLASS_NAME) {
            return Ok(());
        }
        let name = self.get_text(index);
        let result = match name.to_utf8().0 {
            [b'[', ..] => self.syntax.check_field_descriptor(name),
            _ if self.syntax.is_class_name(name) => Ok(()),
            _ => Err(DescriptorError::Malformed),
        };
        if let Err(error) = result {
            self.check_specific_error(error)?;
            reject!("Illegal class name \"{}\" in class file {}", name.to_utf8(), self.class.name);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn check_field_name(&mut self, index: u16) -> CheckResult {
        self.check_member_name::<false>(index)
    }

    #[inline(always)]
    pub fn check_method_name(&mut self, index: u16) -> CheckResult {
        self.check_member_name::<true>(index)
    }

    #[inline(always)]
    fn check_member_name<const IS_METHOD: bool>(&mut self, index: u16) -> CheckResult {
        if !self.insert_role(index, if IS_METHOD { role::METHOD_NAME } else { role::FIELD_NAME }) {
            return Ok(());
        }
        let name = self.get_text(index);
        let is_legal = self.syntax.is_member_name::<IS_METHOD>(name)
            || (IS_METHOD && matches!(name.to_utf8().0, b"<init>" | b"<clinit>"));
        if !is_legal {
            let kind = if IS_METHOD { "method" } else { "field" };
            reject!("Illegal {kind} name \"{}\" in class {}", name.to_utf8(), self.class.name);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn check_field_descriptor(&mut self, name_index: u16, index: u16) -> CheckResult {
        if self.insert_role(index, role::FIELD_DESCRIPTOR) {
            self.validate_field_descriptor(name_index, index)?;
        }
        Ok(())
    }

    fn validate_field_descriptor(&self, name_index: u16, index: u16) -> CheckResult {
        self.syntax.check_field_descriptor(self.get_text(index)).or_else(|error| {
            self.check_specific_error(error)?;
            self.reject_descriptor("Field", self.get_utf8(name_index), index)
        })
    }

    /// Returns the slots that the parameters take. A MethodType constant has no `name_index`.
    #[inline(always)]
    pub fn check_method_descriptor(&mut self, name_index: Option<u16>, index: u16) -> CheckResult<u8> {
        if self.insert_role(index, role::METHOD_DESCRIPTOR) {
            self.validate_method_descriptor(name_index, index)?;
        }
        Ok(self.get_state(index).parameter_slots)
    }

    fn validate_method_descriptor(&mut self, name_index: Option<u16>, index: u16) -> CheckResult {
        let descriptor = self.get_text(index);
        let entry = self.buffers.descriptor_cache.get_entry(descriptor);
        let is_cacheable = self.syntax == Syntax::Unqualified;
        let parameter_slots = match entry.get_parameter_slots(descriptor.to_utf8().0) {
            Some(parameter_slots) if is_cacheable => parameter_slots,
            _ => match self.syntax.check_method_descriptor(descriptor) {
                Ok(slot_count) => {
                    let parameter_slots = slot_count.try_into().unwrap_or(u8::MAX);
                    if is_cacheable {
                        entry.store(descriptor.to_utf8().0, parameter_slots);
                    }
                    parameter_slots
                }
                Err(error) => {
                    self.check_specific_error(error)?;
                    let name = name_index.map_or(Utf8(b"type"), |name_index| self.get_utf8(name_index));
                    return self.reject_descriptor("Method", name, index);
                }
            },
        };
        self.get_state(index).parameter_slots = parameter_slots;
        Ok(())
    }

    /// Checks that a method whose name starts with `<` returns `void`, and that `<clinit>` has no parameter.
    #[inline(always)]
    pub fn check_initializer_descriptor(&self, name: Utf8<'_>, descriptor_index: u16) -> CheckResult {
        let descriptor = self.get_utf8(descriptor_index);
        let forbids_parameters =
            name == "<clinit>" && self.major >= major::JAVA_7 && self.is_enabled(ProfileSet::FROM_11);
        if !descriptor.0.ends_with(b"V") || (forbids_parameters && descriptor != "()V") {
            return self.reject_descriptor("Method", name, descriptor_index);
        }
        Ok(())
    }

    #[cold]
    pub fn reject_descriptor(&self, kind: &str, name: Utf8<'_>, descriptor_index: u16) -> CheckResult {
        let descriptor = self.get_utf8(descriptor_index);
        reject!("{kind} \"{name}\" in class {} has illegal signature \"{descriptor}\"", self.class.name)
    }

    /// Fails for each `error` whose message does not depend on the role of the descriptor.
    #[cold]
    fn check_specific_error(&self, error: DescriptorError) -> CheckResult {
        let message = match error {
            DescriptorError::Malformed => "",
            DescriptorError::IllegalClassName => {
                "Class name is empty or contains illegal character in descriptor"
            }
            DescriptorError::DotInClassName => "Class name contains illegal character '.' in descriptor",
            DescriptorError::TooManyDimensions => "Array type descriptor has more than 255 dimensions",
        };
        ensure!(self, message.is_empty(), "{message}");
        Ok(())
    }
}
