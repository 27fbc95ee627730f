//! Decodes attribute contents, and checks the attributes that classes, members and record components share.

use super::attribute_kind::{AttributeKind, AttributeSet};
use super::checker::Checker;
use super::profile::ProfileSet;
use super::violation::{CheckResult, ensure};
use crate::classfile::{Attribute, Tag};

/// The structure that holds an attribute table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Class,
    Field,
    Method,
    RecordComponent,
}

impl Owner {
    /// The words that follow "Multiple ... attributes" in HotSpot's messages.
    fn get_message_suffix(self) -> &'static str {
        match self {
            Self::Class => "",
            Self::Field => " for field",
            Self::Method => " for method",
            Self::RecordComponent => " for Record component",
        }
    }
}

/// Decodes a row of `N` big-endian `u2` items.
#[inline(always)]
pub(super) fn decode_row<const N: usize>(row: &[[u8; 2]; N]) -> [u16; N] {
    std::array::from_fn(|index| u16::from_be_bytes(row[index]))
}

/// Reads `N` `u2` items from the start of `bytes`, and advances `bytes`.
pub(super) fn read_row<const N: usize>(bytes: &mut &[u8]) -> Option<[u16; N]> {
    bytes.split_off(..2 * N)?.as_chunks().0.first_chunk().map(decode_row)
}

/// Returns the rows of `info` if it consists of a `u2` count and exactly that many rows of `N` `u2` items.
#[inline(always)]
pub(super) fn parse_table<const N: usize>(info: &[u8]) -> Option<&[[[u8; 2]; N]]> {
    let (&row_count, rows) = info.split_first_chunk()?;
    (rows.len() == usize::from(u16::from_be_bytes(row_count)) * 2 * N)
        .then_some(rows.as_chunks().0.as_chunks().0)
}

/// Returns the index in an attribute that consists of one pool index.
pub(super) fn parse_index(info: &[u8]) -> Option<u16> {
    info.try_into().ok().map(u16::from_be_bytes)
}

impl Checker<'_> {
    #[inline(always)]
    pub fn get_attribute_kind(&mut self, attribute: Attribute<'_>) -> AttributeKind {
        let cached_kind = self.get_state(attribute.name.0).attribute_kind;
        cached_kind.unwrap_or_else(|| self.resolve_attribute_kind(attribute.name.0))
    }

    #[inline(never)]
    fn resolve_attribute_kind(&mut self, name_index: u16) -> AttributeKind {
        let kind = AttributeKind::from_name(self.get_utf8(name_index).0, self.major);
        *self.get_state(name_index).attribute_kind.insert(kind)
    }

    /// Adds `kind` to `seen`, and fails if the table may hold only one such attribute and already has one.
    #[inline(always)]
    pub fn check_unique(&self, kind: AttributeKind, seen: &mut AttributeSet) -> CheckResult {
        ensure!(self, seen.insert(kind), "Multiple {:?} attributes", { kind });
        Ok(())
    }

    /// Checks `Signature`, `Synthetic`, `Deprecated` and the annotations, whose content HotSpot does not check.
    pub fn check_common_attribute(
        &self,
        owner: Owner,
        kind: AttributeKind,
        info: &[u8],
        seen: &mut AttributeSet,
    ) -> CheckResult {
        use AttributeKind as Kind;
        let profiles_requiring_one = match kind {
            Kind::RuntimeVisibleTypeAnnotations | Kind::RuntimeInvisibleTypeAnnotations => ProfileSet::ALL,
            Kind::Signature | Kind::RuntimeVisibleAnnotations | Kind::RuntimeInvisibleAnnotations => {
                ProfileSet::FROM_11
            }
            Kind::RuntimeVisibleParameterAnnotations
            | Kind::RuntimeInvisibleParameterAnnotations
            | Kind::AnnotationDefault
                if owner == Owner::Method =>
            {
                ProfileSet::FROM_11
            }
            Kind::Synthetic | Kind::Deprecated => {
                let owner_name = match owner {
                    Owner::Class => "classfile",
                    Owner::Field => "field",
                    Owner::Method => "method",
                    Owner::RecordComponent => return Ok(()),
                };
                ensure!(
                    self,
                    info.is_empty(),
                    "Invalid {kind:?} {owner_name} attribute length {}",
                    info.len()
                );
                return Ok(());
            }
            _ => return Ok(()),
        };
        let is_legal = seen.insert(kind) || !self.is_enabled(profiles_requiring_one);
        ensure!(self, is_legal, "Multiple {kind:?} attributes{}", owner.get_message_suffix());
        let is_valid_signature = || parse_index(info).is_some_and(|index| self.has_tag(index, Tag::Utf8));
        ensure!(
            self,
            kind != Kind::Signature || is_valid_signature(),
            "{}",
            describe_invalid_signature(owner, info)
        );
        Ok(())
    }
}

fn describe_invalid_signature(owner: Owner, info: &[u8]) -> String {
    let length = info.len();
    match (parse_index(info), owner) {
        (Some(index), Owner::Class) => format!("Invalid constant pool index {index} in Signature attribute"),
        (Some(index), _) => format!("Invalid Signature attribute at constant pool index {index}"),
        (None, Owner::Class) => format!("Wrong Signature attribute length {length}"),
        (None, Owner::Field) => format!("Wrong size {length} for field's Signature attribute"),
        (None, Owner::Method) => format!("Invalid Signature attribute length {length}"),
        (None, Owner::RecordComponent) => {
            format!("Invalid Signature attribute length {length} in Record component")
        }
    }
}
