//! The symbols of one class. Names are keys, and their text is separate because only a finding needs it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::guards::GuardSet;
use super::texts::{MemberText, TextBuffer, TextRange};
use crate::jvm::symbol::{Declaration, NameKey, PackedSignature, Signature};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ClassSymbols {
    pub header: ClassHeader,
    /// The superclass and direct superinterfaces, then the permitted subclasses, then the referenced classes.
    pub class_names: Vec<KeyedName>,
    /// Sorted.
    pub declarations: Vec<Declaration>,
    /// A reference to the class itself, or to a member that it declares compatibly, is omitted.
    pub references: Vec<(Reference, MemberText)>,
    /// Whether it has only the symbols that a JDK API finding depends on.
    pub is_filtered: bool,
    /// The text of `header.name`.
    pub name_text: Option<TextRange>,
    /// The text of `header.source_file`.
    pub source_file_text: Option<TextRange>,
    /// The declared methods that a finding about a subclass can name without any reference to them.
    pub inheritable_methods: Vec<(Signature, MemberText)>,
    /// What the ranges refer to. `None` if no text is needed.
    pub texts: Option<Arc<TextBuffer>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct KeyedName {
    pub key: NameKey,
    /// `None` if no finding needs the text.
    pub text: Option<TextRange>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ClassHeader {
    pub name: NameKey,
    pub package: NameKey,
    /// The class in its `NestHost` attribute, or else `name`.
    pub nest_host: NameKey,
    /// The value of its `SourceFile` attribute. The key has no text if the class has no such attribute.
    pub source_file: NameKey,
    pub supertype_count: u32,
    pub permitted_subclass_count: u16,
    /// Access flags, and the flags of [`crate::jvm::symbol`].
    pub flags: u16,
}

/// One way in which a class uses a class or a member. Repeated uses share one reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// The member, if `usage` is a field access or an invocation.
    pub signature: PackedSignature,
    /// The index in [`ClassSymbols::class_names`] of the class that the reference names. In a batch, the index in the
    /// class names of its target table.
    pub class_index: u32,
    /// The source line of the first such use, or 0.
    pub line: u16,
    pub usage: Usage,
    pub guards: GuardSet,
}

impl Reference {
    #[inline]
    pub fn get_signature(&self) -> Signature {
        self.signature.into()
    }
}

/// The operation that a reference is resolved for. It determines what the JVM checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Usage {
    /// A class literal, a cast, an array element type, or a type in a resolved descriptor.
    Class,
    New,
    Catch,
    Superclass,
    Superinterface,
    GetField,
    PutField,
    GetStatic,
    PutStatic,
    InvokeVirtual,
    InvokeSpecial,
    InvokeStatic,
    InvokeInterface,
    /// `invokespecial` of an InterfaceMethodref.
    InvokeSpecialInterface,
    /// `invokestatic` of an InterfaceMethodref.
    InvokeStaticInterface,
}

impl Usage {
    pub fn is_member(self) -> bool {
        !matches!(self, Self::Class | Self::New | Self::Catch) && !self.is_supertype()
    }

    pub fn is_supertype(self) -> bool {
        matches!(self, Self::Superclass | Self::Superinterface)
    }

    pub fn is_static(self) -> bool {
        matches!(self, Self::GetStatic | Self::PutStatic | Self::InvokeStatic | Self::InvokeStaticInterface)
    }

    pub fn is_field_write(self) -> bool {
        matches!(self, Self::PutField | Self::PutStatic)
    }

    /// Whether the named class must be an interface (`true`) or must not be one (`false`).
    pub fn get_expected_interface_flag(self) -> Option<bool> {
        match self {
            Self::Superinterface | Self::InvokeInterface => Some(true),
            Self::InvokeSpecialInterface | Self::InvokeStaticInterface => Some(true),
            Self::Superclass | Self::InvokeVirtual | Self::InvokeSpecial | Self::InvokeStatic => Some(false),
            _ => None,
        }
    }
}
