//! The `ClassFile` structure (JVMS 4.1).

use super::cursor::Cursor;
use super::pool_slots::SlotTable;
use super::{
    Attributes, ClassError, ClassErrorKind, ClassVersion, ConstantPool, Item, Member, PoolIndex, Tag, Utf8,
};

/// A parsed class file, which borrows its bytes.
#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    /// The complete class file.
    pub bytes: &'a [u8],
    /// The class file version, which may be newer than any Java release.
    pub version: ClassVersion,
    /// The constant pool.
    pub pool: ConstantPool<'a>,
    /// See [`flags`](super::flags).
    pub access_flags: u16,
    /// The internal name of the class, such as `a/b/C$D`.
    pub name: Utf8<'a>,
    /// The internal name of the superclass. `Object` and `module-info` have none.
    pub super_name: Option<Utf8<'a>>,
    /// The Class constant for `name`.
    pub this_class: PoolIndex,
    /// The Class constant for `super_name`, or index 0.
    pub super_class: PoolIndex,
    /// The declared fields.
    pub fields: Vec<Member<'a>>,
    /// The declared methods.
    pub methods: Vec<Member<'a>>,
    /// The attributes of the class itself.
    pub attributes: Attributes<'a>,
    interfaces: &'a [u8],
}

/// The allocations of one parsed class, for the next class to reuse.
#[derive(Default)]
pub(crate) struct ParseBuffers {
    slot_table: SlotTable,
    fields: Vec<Member<'static>>,
    methods: Vec<Member<'static>>,
}

impl<'a> ClassFile<'a> {
    /// Parses a class file of any version. Never panics.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ClassError> {
        Self::parse_traced(bytes, |_| {})
    }

    /// Parses `bytes`, and calls `trace` with each item in file order, up to the first error.
    pub fn parse_traced(bytes: &'a [u8], trace: impl FnMut(Item)) -> Result<Self, ClassError> {
        Self::read(bytes, trace, ParseBuffers::default())
    }

    /// Parses `bytes` with the allocations in `buffers`, and calls `visit` with the class.
    #[inline]
    pub(crate) fn parse_with_buffers<T>(
        bytes: &[u8],
        buffers: &mut ParseBuffers,
        visit: impl FnOnce(&ClassFile<'_>) -> T,
    ) -> Result<T, ClassError> {
        let class = ClassFile::read(bytes, |_| {}, std::mem::take(buffers))?;
        let result = visit(&class);
        // An in-place `collect` keeps the allocation, and changes the lifetime of the element type.
        let recycle_members = |mut members: Vec<Member<'_>>| {
            members.clear();
            members.into_iter().map(|_| unreachable!("the vector is empty")).collect()
        };
        *buffers = ParseBuffers {
            slot_table: class.pool.into_table(),
            fields: recycle_members(class.fields),
            methods: recycle_members(class.methods),
        };
        Ok(result)
    }

    #[inline(never)]
    fn read(bytes: &'a [u8], trace: impl FnMut(Item), buffers: ParseBuffers) -> Result<Self, ClassError> {
        if u32::try_from(bytes.len()).is_err() {
            return Err(ClassErrorKind::TooLarge.with_offset(0));
        }
        let mut cursor = Cursor::new(bytes, trace);
        let version = ClassVersion::read(&mut cursor)?;
        let pool = ConstantPool::read(&mut cursor, buffers.slot_table)?;
        // No call takes the address of this copy, so its fields stay in registers.
        let cursor = &mut Cursor { bytes, ..cursor };
        let resolve_class_name = |index, item, end: usize| {
            let create_error =
                || ClassErrorKind::BadIndex { item, index, expected: Tag::Class }.with_offset(end - 2);
            pool.class_name(index).ok_or_else(create_error)
        };

        let access_flags = cursor.read_u16("access_flags")?;
        let this_class = PoolIndex(cursor.read_u16("this_class")?);
        let name = resolve_class_name(this_class, "this_class", cursor.position)?;
        let super_class = PoolIndex(cursor.read_u16("super_class")?);
        let super_name = match super_class {
            PoolIndex(0) => None,
            index => Some(resolve_class_name(index, "super_class", cursor.position)?),
        };
        let interfaces_count = cursor.read_u16("interfaces_count")?;
        let interfaces_start = cursor.position;
        for _ in 0..interfaces_count {
            let index = PoolIndex(cursor.read_u16("interface")?);
            resolve_class_name(index, "interface", cursor.position)?;
        }
        let interfaces = cursor.get_bytes_since(interfaces_start);

        let fields = Member::read_table::<false>(cursor, &pool, buffers.fields)?;
        let methods = Member::read_table::<true>(cursor, &pool, buffers.methods)?;
        let attributes = Attributes::read(cursor, &pool)?;
        if cursor.position != bytes.len() {
            return Err(
                ClassErrorKind::ExtraBytes(bytes.len() - cursor.position).with_offset(cursor.position)
            );
        }
        Ok(Self {
            bytes,
            version,
            pool,
            access_flags,
            name,
            super_name,
            this_class,
            super_class,
            fields,
            methods,
            attributes,
            interfaces,
        })
    }

    /// The Class constants of the direct superinterfaces.
    pub fn interfaces(&self) -> impl ExactSizeIterator<Item = PoolIndex> + use<'a> {
        self.interfaces.as_chunks().0.iter().map(|&index| PoolIndex(u16::from_be_bytes(index)))
    }

    /// The internal names of the direct superinterfaces.
    pub fn interface_names(&self) -> impl Iterator<Item = Utf8<'a>> {
        self.interfaces().filter_map(|index| self.pool.class_name(index))
    }
}
