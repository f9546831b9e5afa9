//! Shows the TIFF decoder a file as if its bands were shades of grey.
//!
//! The decoder refuses images with a palette, and scrambles RGB images that have a further band, as aerial photographs
//! with near infrared do. It reads the same samples correctly when they are labelled as grey.

use std::io::{self, Read, Seek, SeekFrom};

const PHOTOMETRIC_TAG: u16 = 262;
const BLACK_IS_ZERO: u8 = 1;

/// A file in which one byte may read differently.
pub(super) struct Relabelled<R> {
    file: R,
    position: u64,
    /// Where the low byte of the photometric interpretation is, if it is to be replaced.
    label: Option<u64>,
}

impl<R: Read + Seek> Relabelled<R> {
    pub fn unchanged(mut file: R) -> io::Result<Self> {
        file.rewind()?;
        Ok(Self { file, position: 0, label: None })
    }

    /// `directory` is the offset of the image's entries. Each is a tag, a type, a count and a value.
    pub fn as_grey(mut file: R, directory: u64) -> io::Result<Self> {
        let mut signature = [0; 4];
        file.rewind()?;
        file.read_exact(&mut signature)?;
        let is_big_endian = signature.starts_with(b"MM");
        let is_big_tiff = signature.contains(&b'+');
        let heading_bytes = if is_big_tiff { 8 } else { 2 };
        let word_bytes = if is_big_tiff { 8 } else { 4 };
        let wanted = if is_big_endian { PHOTOMETRIC_TAG.to_be_bytes() } else { PHOTOMETRIC_TAG.to_le_bytes() };

        file.seek(SeekFrom::Start(directory + heading_bytes))?;
        let mut entry = vec![0; 4 + 2 * word_bytes];
        while !entry.starts_with(&wanted) {
            file.read_exact(&mut entry)?;
        }
        let label = file.stream_position()? - word_bytes as u64 + u64::from(is_big_endian);
        Ok(Self { label: Some(label), ..Self::unchanged(file)? })
    }
}

impl<R: Read> Read for Relabelled<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let index = self.label.and_then(|label| label.checked_sub(self.position));
        if let Some(index) = index.filter(|&index| index < count as u64) {
            buffer[index as usize] = BLACK_IS_ZERO;
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl<R: Seek> Seek for Relabelled<R> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(target)?;
        Ok(self.position)
    }
}
