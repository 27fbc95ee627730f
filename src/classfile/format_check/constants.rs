//! The constant pool (JVMS 4.4): each constant's encoding, and the constants that it refers to.

use super::checker::{Checker, role};
use super::profile::{ProfileSet, major};
use super::syntax::Text;
use super::violation::{CheckResult, ItemContext, ensure, reject};
use crate::classfile::{ConstantPool, PoolIndex, Tag};

/// By tag byte, the length of the constant's fixed part without its tag. It is 2 for an invalid tag.
const BODY_LENGTHS: [u8; 256] = {
    let mut lengths = [2; 256];
    let mut position = 0;
    while position < Tag::ALL.len() {
        lengths[Tag::ALL[position] as usize] = Tag::ALL[position].get_body_length();
        position += 1;
    }
    lengths
};
/// Replaces the fixed items of a constant in `pool_text`.
const ASCII_FILLER: u8 = b' ';

/// `reference_kind` values (JVMS table 5.4.3.5-A).
const GET_FIELD: u8 = 1;
const PUT_STATIC: u8 = 4;
const INVOKE_VIRTUAL: u8 = 5;
const INVOKE_STATIC: u8 = 6;
const INVOKE_SPECIAL: u8 = 7;
const NEW_INVOKE_SPECIAL: u8 = 8;
const INVOKE_INTERFACE: u8 = 9;

fn get_reference_role(is_method: bool) -> u8 {
    if is_method { role::METHOD_REFERENCE } else { role::FIELD_REFERENCE }
}

fn describe_constant(tag: Tag, index: u16) -> String {
    format!("{tag} constant #{index}")
}

impl Checker<'_> {
    /// Returns the number of bootstrap methods that the constants require.
    ///
    /// Tags follow no pattern that a branch predictor could learn, so there is one loop for each tag. In this order,
    /// each constant refers only to constants that are already checked.
    pub fn check_constant_pool(&mut self) -> CheckResult<u32> {
        let mut bootstrap_method_count = 0;
        for (tag, min_major) in [
            (Tag::MethodHandle, major::JAVA_7),
            (Tag::MethodType, major::JAVA_7),
            (Tag::InvokeDynamic, major::JAVA_7),
            (Tag::Dynamic, major::JAVA_11),
        ] {
            if self.major < min_major {
                self.check_group(tag, |checker, _| {
                    let (tag, class_name) = (tag as u8, checker.class.name);
                    reject!(
                        "Class file version does not support constant tag {tag} in class file {class_name}"
                    )
                })?;
            }
        }
        for tag in [Tag::Module, Tag::Package] {
            self.check_group(tag, |checker, _| {
                reject!("Unknown constant tag {} in class file {}", tag as u8, checker.class.name)
            })?;
        }
        self.check_encoding()?;
        self.check_group(Tag::Class, |checker, index| {
            let name_index = checker.check_reference(checker.get_operand(index), Tag::Utf8)?;
            checker.check_class_name(name_index)
        })?;
        self.check_group(Tag::String, |checker, index| {
            checker.check_reference(checker.get_operand(index), Tag::Utf8).map(drop)
        })?;
        self.check_group(Tag::MethodType, |checker, index| {
            let descriptor_index = checker.check_reference(checker.get_operand(index), Tag::Utf8)?;
            checker.check_method_descriptor(None, descriptor_index).map(drop)
        })?;
        self.check_group(Tag::NameAndType, Self::check_name_and_type)?;
        for tag in [Tag::Fieldref, Tag::Methodref, Tag::InterfaceMethodref] {
            self.check_group(tag, |checker, index| checker.check_member_reference(index, tag))?;
        }
        for tag in [Tag::Dynamic, Tag::InvokeDynamic] {
            self.check_group(tag, |checker, index| {
                let (bootstrap_method_index, name_and_type_index) = checker.get_operands(index);
                bootstrap_method_count = bootstrap_method_count.max(u32::from(bootstrap_method_index) + 1);
                checker.check_name_and_type_use(name_and_type_index, tag)
            })?;
        }
        self.check_group(Tag::MethodHandle, |checker, index| checker.check_method_handle(index))?;
        Ok(bootstrap_method_count)
    }

    /// Copies the pool to `pool_text` with ASCII for all fixed items, without a branch on any tag.
    fn copy_pool_text(&mut self) {
        let pool = &self.class.pool;
        self.buffers.pool_text.extend_from_slice(&self.file[..ConstantPool::OFFSET + pool.as_bytes().len()]);
        let pool_text = &mut self.buffers.pool_text[..];
        for slot in self.slots {
            // The items of an unusable slot are in the magic number.
            let start = slot.offset as usize + 1;
            let end = start + usize::from(BODY_LENGTHS[usize::from(slot.tag)]);
            pool_text[end - 2..end].fill(ASCII_FILLER);
            pool_text[start..start + 2].fill(ASCII_FILLER);
        }
        for index in pool.indexes_of(Tag::Long).chain(pool.indexes_of(Tag::Double)) {
            pool_text[self.slots[usize::from(index.0)].offset as usize + 1..][..8].fill(ASCII_FILLER);
        }
    }

    /// Validates all Utf8 constants in one pass over `pool_text`, and one by one only to name the invalid one.
    fn check_encoding(&mut self) -> CheckResult {
        self.copy_pool_text();
        let allows_overlong = self.major < major::JAVA_4;
        let length = self.class.pool.byte_length() as usize;
        if (Text { bytes: &self.buffers.pool_text[ConstantPool::OFFSET..], length })
            .is_modified_utf8(allows_overlong)
        {
            return Ok(());
        }
        self.class.pool.indexes_of(Tag::Utf8).try_for_each(|PoolIndex(index)| {
            let check_text = || {
                let is_legal = self.get_text(index).is_modified_utf8(allows_overlong);
                ensure!(self, is_legal, "Illegal UTF8 string in constant pool");
                Ok(())
            };
            check_text().with_item(|| describe_constant(Tag::Utf8, index))
        })
    }

    #[inline(always)]
    fn check_group(
        &mut self,
        tag: Tag,
        mut check_constant: impl FnMut(&mut Self, u16) -> CheckResult,
    ) -> CheckResult {
        for PoolIndex(index) in self.class.pool.indexes_of(tag) {
            check_constant(self, index).with_item(move || describe_constant(tag, index))?;
        }
        Ok(())
    }

    /// Returns `index` if the constant there has `expected_tag`.
    #[inline(always)]
    fn check_reference(&self, index: u16, expected_tag: Tag) -> CheckResult<u16> {
        ensure!(self, self.has_tag(index, expected_tag), "Invalid constant pool index {}", { index });
        Ok(index)
    }

    #[inline(always)]
    fn is_method_descriptor(&self, descriptor_index: u16) -> bool {
        self.get_first_byte(descriptor_index) == b'('
    }

    #[inline(always)]
    fn check_name_and_type(&mut self, index: u16) -> CheckResult {
        let (name_index, descriptor_index) = self.get_operands(index);
        self.check_reference(name_index, Tag::Utf8)?;
        self.check_reference(descriptor_index, Tag::Utf8)?;
        // Java 8 checks the descriptor from class version 51, and the name only where a constant uses it.
        let checks_name = self.is_enabled(ProfileSet::FROM_11);
        if !checks_name && self.major < major::JAVA_7 {
            return Ok(());
        }
        if self.get_operand(descriptor_index) == 0 || (checks_name && self.get_operand(name_index) == 0) {
            let empty_index =
                if self.get_operand(descriptor_index) == 0 { descriptor_index } else { name_index };
            reject!("Illegal zero length constant pool entry at {empty_index} in class {}", self.class.name);
        }
        let is_method = self.is_method_descriptor(descriptor_index);
        self.check_name_and_descriptor(name_index, descriptor_index, is_method, checks_name)?;
        if self.get_first_byte(name_index) == b'<' && is_method {
            if !self.is_enabled(ProfileSet::UP_TO_17) {
                return Ok(());
            }
            let name = self.get_utf8(name_index);
            self.check_initializer_descriptor(name, descriptor_index)?;
            if name != "<init>" {
                return Ok(());
            }
        }
        if checks_name {
            self.get_state(index).validated_roles = get_reference_role(is_method);
        }
        Ok(())
    }

    #[inline(always)]
    fn check_name_and_descriptor(
        &mut self,
        name_index: u16,
        descriptor_index: u16,
        is_method: bool,
        checks_name: bool,
    ) -> CheckResult {
        if is_method {
            if checks_name {
                self.check_method_name(name_index)?;
            }
            self.check_method_descriptor(Some(name_index), descriptor_index).map(drop)
        } else {
            if checks_name {
                self.check_field_name(name_index)?;
            }
            self.check_field_descriptor(name_index, descriptor_index)
        }
    }

    #[inline(always)]
    fn check_member_reference(&mut self, index: u16, tag: Tag) -> CheckResult {
        let (class_index, name_and_type_index) = self.get_operands(index);
        self.check_reference(class_index, Tag::Class)?;
        self.check_name_and_type_use(name_and_type_index, tag)
    }

    /// Checks the NameAndType of a member reference or a dynamic constant with `tag`.
    #[inline(always)]
    fn check_name_and_type_use(&mut self, name_and_type_index: u16, tag: Tag) -> CheckResult {
        let is_method = !matches!(tag, Tag::Fieldref | Tag::Dynamic);
        // A state past the end of the pool is left over from an earlier class.
        let is_in_pool = usize::from(name_and_type_index) < self.slots.len();
        if is_in_pool
            && self.get_state(name_and_type_index).validated_roles & get_reference_role(is_method) != 0
        {
            return Ok(());
        }
        self.validate_name_and_type_use(name_and_type_index, tag, is_method)
    }

    #[cold]
    fn validate_name_and_type_use(
        &mut self,
        name_and_type_index: u16,
        tag: Tag,
        is_method: bool,
    ) -> CheckResult {
        self.check_reference(name_and_type_index, Tag::NameAndType)?;
        let (name_index, descriptor_index) = self.get_operands(name_and_type_index);
        if !self.is_enabled(ProfileSet::FROM_11) {
            self.check_name_and_descriptor(name_index, descriptor_index, is_method, true)?;
        }
        if self.is_method_descriptor(descriptor_index) != is_method {
            let kind = match tag {
                Tag::Fieldref => "Field",
                Tag::Dynamic => "CONSTANT_Dynamic",
                _ => "Method",
            };
            return self.reject_descriptor(kind, self.get_utf8(name_index), descriptor_index);
        }
        if is_method && self.get_first_byte(name_index) == b'<' {
            let name = self.get_utf8(name_index);
            if tag == Tag::Methodref {
                ensure!(self, name == "<init>", "Bad method name at constant pool index {}", { name_index });
            }
            if tag == Tag::Methodref || self.is_enabled(ProfileSet::UP_TO_17) {
                self.check_initializer_descriptor(name, descriptor_index)?;
            }
        }
        Ok(())
    }

    fn check_method_handle(&self, index: u16) -> CheckResult {
        let [kind, high, low, _] = self.slots[usize::from(index)].operands;
        let member_index = u16::from_be_bytes([high, low]);
        let is_in_range = (1..self.class.pool.count()).contains(&member_index);
        ensure!(self, is_in_range, "Invalid constant pool index {member_index}");
        let has_tag = |tag| self.has_tag(member_index, tag);
        let (is_legal, expected) = match kind {
            GET_FIELD..=PUT_STATIC => (has_tag(Tag::Fieldref), "a field"),
            INVOKE_VIRTUAL | NEW_INVOKE_SPECIAL => (has_tag(Tag::Methodref), "a method"),
            INVOKE_STATIC | INVOKE_SPECIAL => {
                let is_interface_method = self.major >= major::JAVA_8 && has_tag(Tag::InterfaceMethodref);
                (has_tag(Tag::Methodref) || is_interface_method, "a method")
            }
            INVOKE_INTERFACE => (has_tag(Tag::InterfaceMethodref), "an interface method"),
            _ => reject!(
                "Bad method handle kind at constant pool index {index} in class file {}",
                self.class.name
            ),
        };
        if !is_legal {
            reject!(
                "Invalid constant pool index {member_index} in class file {} (not {expected})",
                self.class.name
            );
        }
        if let INVOKE_VIRTUAL..=NEW_INVOKE_SPECIAL = kind {
            let (name_index, _) = self.get_operands(self.get_operands(member_index).1);
            let expects_constructor = kind == NEW_INVOKE_SPECIAL;
            let expected = if expects_constructor { "constructor" } else { "method" };
            let is_legal = (self.get_utf8(name_index) == "<init>") == expects_constructor;
            ensure!(self, is_legal, "Bad {expected} name at constant pool index {name_index}");
        }
        Ok(())
    }
}
