//! Small signed numbers in few bits: Rice codes whose parameter follows the recent numbers, as in LOCO-I (Weinberger
//! et al. 2000).

use crate::error::Cause;

/// A number whose high part is at least this is written out in full.
const ESCAPE: u32 = 12;
/// Bits of a count of bits.
const WIDTH_BITS: u32 = 5;
/// The running mean is of about this many numbers.
const MEMORY: u64 = 16;
/// An outlier counts as no more than this many times the mean.
const MOST_JUMP: u64 = 8;

/// `MEMORY` times the mean of the recent numbers.
struct Recent(u64);

impl Recent {
    fn starting_at(low_bits: u32) -> Self {
        Self(MEMORY << low_bits)
    }

    fn low_bits(&self) -> u32 {
        (self.0 / MEMORY).max(1).ilog2().min(u32::BITS - 1)
    }

    fn add(&mut self, number: u32) {
        let mean = self.0 / MEMORY;
        self.0 = self.0 - mean + u64::from(number).min((mean + 1) * MOST_JUMP);
    }
}

/// 0, -1, 1, -2 and so on become 0, 1, 2, 3.
pub(super) fn zigzag(value: i32) -> u32 {
    (value << 1 ^ value >> 31).cast_unsigned()
}

/// How many bits a number has, without leading zeros.
pub(super) fn width(number: u32) -> u32 {
    u32::BITS - number.leading_zeros()
}

/// Bits fill each byte from its lowest.
#[derive(Default)]
pub(super) struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    /// `value` has no more than `bits` bits.
    pub fn write(&mut self, value: u32, bits: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += bits;
        if self.pending_bits >= u32::BITS {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= u32::BITS;
            self.pending_bits -= u32::BITS;
        }
    }

    /// Values that are all zero take one bit together.
    pub fn write_series(&mut self, values: &[i32]) {
        let has_any = values.iter().any(|&value| value != 0);
        self.write(has_any.into(), 1);
        if !has_any {
            return;
        }
        let mean_width = values.iter().map(|&value| width(zigzag(value)) as usize).sum::<usize>() / values.len();
        let first_low_bits = (mean_width as u32).min(u32::BITS - 1);
        self.write(first_low_bits, WIDTH_BITS);
        let mut recent = Recent::starting_at(first_low_bits);
        for number in values.iter().map(|&value| zigzag(value)) {
            let low_bits = recent.low_bits();
            let high = number >> low_bits;
            if high < ESCAPE {
                self.write(1 << high, high + 1);
                self.write(number & ((1 << low_bits) - 1), low_bits);
            } else {
                self.write(0, ESCAPE);
                self.write(width(number) - 1, WIDTH_BITS);
                self.write(number, width(number));
            }
            recent.add(number);
        }
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
        self.bytes
    }
}

/// Beyond the end it reads zeros, and [`finish`](Self::finish) then fails.
pub(super) struct BitReader {
    /// With eight zeros after them.
    padded: Vec<u8>,
    position: usize,
}

impl BitReader {
    pub fn new(bytes: &[u8]) -> Self {
        Self { padded: [bytes, &[0; 8]].concat(), position: 0 }
    }

    /// At least the next 57 bits.
    fn peek(&self) -> u64 {
        let bytes = self.padded.get(self.position / 8..).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes)) >> (self.position % 8)
    }

    pub fn read(&mut self, bits: u32) -> u32 {
        let value = self.peek() & ((1 << bits) - 1);
        self.position += bits as usize;
        value as u32
    }

    pub fn read_series(&mut self, values: &mut [i32]) {
        if self.read(1) == 0 {
            return values.fill(0);
        }
        let mut recent = Recent::starting_at(self.read(WIDTH_BITS));
        for value in values {
            let high = self.peek().trailing_zeros();
            let number = if high < ESCAPE {
                self.position += high as usize + 1;
                high << recent.low_bits() | self.read(recent.low_bits())
            } else {
                self.position += ESCAPE as usize;
                let bits = self.read(WIDTH_BITS) + 1;
                self.read(bits)
            };
            recent.add(number);
            *value = (number >> 1).cast_signed() ^ -(number & 1).cast_signed();
        }
    }

    pub fn finish(self) -> Result<(), Cause> {
        if self.position.div_ceil(8) + 8 == self.padded.len() { Ok(()) } else { Err("its length is wrong".into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_numbers_come_back_and_small_ones_take_few_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        let small: Vec<i32> = (0..1000).map(|_| random.i32(-8..8)).collect();
        let wild: Vec<i32> =
            (0..1000).map(|_| random.i32(..) >> random.u32(..32)).chain([i32::MIN, i32::MAX]).collect();
        for (values, most_bytes) in [(small, 600), (wild, 5000), (vec![0; 1000], 1), (vec![i32::MIN; 99], 500)] {
            let mut writer = BitWriter::default();
            writer.write_series(&values);
            let bytes = writer.into_bytes();
            assert!(bytes.len() <= most_bytes, "{}", bytes.len());
            let read = |bytes: &[u8]| {
                let mut reader = BitReader::new(bytes);
                let mut read = vec![7; values.len()];
                reader.read_series(&mut read);
                reader.finish().map(|()| read)
            };
            assert_eq!(read(&bytes).unwrap(), values);
            assert!(read(&bytes[..bytes.len() - 1]).is_err());
        }
    }
}
