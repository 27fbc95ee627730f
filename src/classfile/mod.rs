//! Class files (JVMS chapter 4): parses bytes into a borrowed view, without I/O.
//!
//! [`ClassFile::parse`] checks the file's structure and every index that it resolves itself. It is not a
//! verifier: names, bytecode and the references between constants are decoded on demand.

mod attribute;
mod causes;
mod class;
mod constant_operands;
mod cursor;
pub mod descriptor;
mod error;
mod family;
mod flag_names;
pub mod flags;
mod format_check;
mod instruction;
mod member;
mod module;
mod opcode;
mod pool;
mod pool_index;
mod pool_slots;
mod references;
mod source;
mod tag;
#[cfg(test)]
pub(crate) mod test_builder;
mod utf8;
mod version;

pub use attribute::{Attribute, Attributes, Code, ExceptionHandler};
pub use causes::{PoolCause, PoolCauses};
pub use class::ClassFile;
pub(crate) use class::ParseBuffers;
pub(crate) use constant_operands::{ConstantOperand, collect_constant_offsets};
pub use cursor::Item;
pub use error::{ClassError, ClassErrorKind};
pub use family::Family;
pub use flag_names::FlagOwner;
pub use format_check::{FormatViolation, FormatViolations, check_format};
pub use instruction::{
    CodeError, CodeErrorKind, Instruction, Operands, Switch, count_families, instructions,
};
pub use member::Member;
pub(crate) use module::ModuleDescriptor;
pub use opcode::Opcode;
pub use pool::{Constant, ConstantPool, MemberRef};
pub use pool_index::PoolIndex;
pub use references::BootstrapMethod;
pub use tag::Tag;
pub use utf8::Utf8;
pub use version::{ClassVersion, JavaRelease, ReleaseError};
