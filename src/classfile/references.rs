//! References between constants: direct, or through a bootstrap method (JVMS 4.7.23).

use super::cursor::Cursor;
use super::{ClassError, ClassFile, ClassVersion, Constant, ConstantPool, PoolIndex};

impl Constant<'_> {
    /// The constants that this constant refers to directly, in file order.
    pub fn references(self) -> impl Iterator<Item = PoolIndex> + use<> {
        let pair = match self {
            Constant::Utf8(_)
            | Constant::Integer(_)
            | Constant::Float(_)
            | Constant::Long(_)
            | Constant::Double(_) => [None, None],
            Constant::Class { name: target }
            | Constant::String { text: target }
            | Constant::MethodHandle { reference: target, .. }
            | Constant::MethodType { descriptor: target }
            | Constant::Dynamic { name_and_type: target, .. }
            | Constant::InvokeDynamic { name_and_type: target, .. }
            | Constant::Module { name: target }
            | Constant::Package { name: target } => [Some(target), None],
            Constant::Fieldref { class: first, name_and_type: second }
            | Constant::Methodref { class: first, name_and_type: second }
            | Constant::InterfaceMethodref { class: first, name_and_type: second }
            | Constant::NameAndType { name: first, descriptor: second } => [Some(first), Some(second)],
        };
        pair.into_iter().flatten()
    }

    /// The index in [`ClassFile::bootstrap_methods`] of the method that links a dynamic constant or call.
    pub fn bootstrap_method(self) -> Option<u16> {
        match self {
            Constant::Dynamic { bootstrap_method, .. } | Constant::InvokeDynamic { bootstrap_method, .. } => {
                Some(bootstrap_method)
            }
            _ => None,
        }
    }
}

impl<'a> ConstantPool<'a> {
    /// Reads a class file only as far as the end of its pool, so errors after the pool are not detected.
    pub fn parse(class_file: &'a [u8]) -> Result<Self, ClassError> {
        // Offsets are kept in 32 bits.
        let cursor = &mut Cursor::new(class_file.get(..u32::MAX as usize).unwrap_or(class_file), |_| {});
        ClassVersion::read(cursor)?;
        Self::read(cursor, Default::default())
    }
}

/// A row of the `BootstrapMethods` attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BootstrapMethod<'a> {
    /// The MethodHandle constant of the bootstrap method.
    pub handle: PoolIndex,
    arguments: &'a [u8],
}

impl<'a> BootstrapMethod<'a> {
    /// The constant pool indexes of the static arguments.
    pub fn arguments(self) -> impl Iterator<Item = PoolIndex> + use<'a> {
        self.arguments.as_chunks().0.iter().map(|&index| PoolIndex(u16::from_be_bytes(index)))
    }
}

impl<'a> ClassFile<'a> {
    /// The rows of the `BootstrapMethods` attribute, up to the first malformed row.
    pub fn bootstrap_methods(&self) -> impl Iterator<Item = BootstrapMethod<'a>> + use<'a> {
        let info = self.attributes.find(&self.pool, "BootstrapMethods").unwrap_or_default();
        let mut cursor = Cursor::new(info, |_| {});
        (0..cursor.read_u16("num_bootstrap_methods").unwrap_or(0)).map_while(move |_| {
            let handle = PoolIndex(cursor.read_u16("bootstrap_method_ref").ok()?);
            let count = usize::from(cursor.read_u16("num_bootstrap_arguments").ok()?);
            Some(BootstrapMethod {
                handle,
                arguments: cursor.read_bytes(2 * count, "bootstrap_arguments").ok()?,
            })
        })
    }
}
