//! A scan for the instructions that have a constant pool operand. It is several times faster than decoding.

use std::hint::select_unpredictable;

use super::opcode::OperandFormat;
use super::{Opcode, PoolIndex, instruction};

/// An instruction that refers to the constant pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ConstantOperand {
    pub opcode: u8,
    pub index: PoolIndex,
}

/// By opcode, the length of the instruction and of its pool index. An instruction length of 0 needs the decoder.
const LENGTHS: [(u8, u8); 256] = {
    let mut lengths = [(0, 0); 256];
    let mut byte = 0;
    while let Some(opcode) = Opcode::from_byte(byte) {
        let index_length = match opcode.get_operand_format() {
            OperandFormat::NarrowConstant => 1,
            OperandFormat::Constant
            | OperandFormat::InterfaceCall
            | OperandFormat::DynamicCall
            | OperandFormat::MultiArray => 2,
            _ => 0,
        };
        if let Some(operand_length) = opcode.get_operand_format().get_operand_length() {
            lengths[byte as usize] = (1 + operand_length, index_length);
        }
        byte += 1;
    }
    lengths
};

impl ConstantOperand {
    /// `offset` is a result of [`collect_constant_offsets`] for `bytecode`.
    #[inline(always)]
    pub fn read(bytecode: &[u8], offset: usize) -> Self {
        let (opcode, first) = (bytecode[offset], bytecode[offset + 1]);
        let second = bytecode.get(offset + 2).copied().unwrap_or(0);
        let is_narrow = LENGTHS[usize::from(opcode)].1 == 1;
        let index = select_unpredictable(is_narrow, first.into(), u16::from_be_bytes([first, second]));
        Self { opcode, index: PoolIndex(index) }
    }
}

/// Returns the offsets of the instructions in `bytecode` that have a pool operand, up to any invalid instruction.
/// They are stored in `buffer`.
#[inline(always)]
pub(crate) fn collect_constant_offsets<'a>(bytecode: &[u8], buffer: &'a mut Vec<u32>) -> &'a [u32] {
    // An instruction with such an operand has at least two bytes.
    buffer.resize(buffer.len().max(bytecode.len() / 2 + 1), 0);
    let (offsets, mut offset, mut count, mut has_operand) = (&mut buffer[..], 0, 0, false);
    while let Some(&opcode) = bytecode.get(offset) {
        let (length, index_length) = LENGTHS[usize::from(opcode)];
        // A branch on the opcode would be mispredicted, so every offset is stored, and only some are counted.
        offsets[count] = offset as u32;
        has_operand = index_length != 0;
        count += usize::from(has_operand);
        offset += match length {
            0 => measure_instruction(bytecode, offset),
            _ => length.into(),
        };
    }
    let is_last_truncated = has_operand && offset > bytecode.len();
    &offsets[..count - usize::from(is_last_truncated)]
}

/// The length of the instruction at `offset`, or that of `bytecode` if it is invalid.
#[cold]
#[inline(never)]
fn measure_instruction(bytecode: &[u8], offset: usize) -> usize {
    instruction::decode_instruction(bytecode, offset).map_or(bytecode.len(), |decoded| decoded.length)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::classfile::instructions;

    fn scan_code(code: &[u8]) -> Vec<(usize, ConstantOperand)> {
        let read_operand = |&offset: &u32| (offset as usize, ConstantOperand::read(code, offset as usize));
        collect_constant_offsets(code, &mut Vec::new()).iter().map(read_operand).collect()
    }

    proptest! {
        #[test]
        fn scan_finds_the_operands_that_the_decoder_finds(code in prop::collection::vec(0..=0xca_u8, 0..64)) {
            let expected = Vec::from_iter(instructions(&code).flatten().filter_map(|instruction| {
                let index = instruction.operands.constant()?;
                Some((instruction.offset, ConstantOperand { opcode: instruction.opcode.byte(), index }))
            }));
            // The scan does not validate the element type of newarray, so it can continue past the decoder's error.
            prop_assert!(scan_code(&code).starts_with(&expected));
            let valid_length = instructions(&code).flatten().map(|instruction| instruction.length).sum();
            prop_assert_eq!(scan_code(&code[..valid_length]), expected);
        }
    }
}
