//! Where the compiler has put each field, so that Rust writes it to the same place.

use std::collections::{BTreeMap, HashMap};

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, Word};

/// In bytes.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub offset: u32,
    /// From one element to the next, if the field is an array.
    pub stride: u32,
}

/// The places of each struct's fields, in order, by the struct's name.
pub type Offsets = BTreeMap<String, Vec<Place>>;

/// `words` must still have their names.
pub fn read(words: &[u32]) -> Result<Offsets, String> {
    let module = rspirv::dr::load_words(words).map_err(|error| error.to_string())?;
    let mut strides: HashMap<Word, u32> = HashMap::new();
    let mut offsets: HashMap<Word, BTreeMap<u32, u32>> = HashMap::new();
    for annotation in &module.annotations {
        use Operand::{Decoration as Decorated, IdRef, LiteralBit32 as Number};
        match annotation.operands[..] {
            [IdRef(array), Decorated(Decoration::ArrayStride), Number(stride)] => {
                strides.insert(array, stride);
            }
            [IdRef(owner), Number(field), Decorated(Decoration::Offset), Number(offset)] => {
                offsets.entry(owner).or_default().insert(field, offset);
            }
            _ => {}
        }
    }
    let mut found = Offsets::new();
    for naming in module.debug_names.iter().filter(|naming| naming.class.opcode == Op::Name) {
        let id = naming.operands[0].unwrap_id_ref();
        let definition = module.types_global_values.iter().find(|definition| definition.result_id == Some(id));
        if let (Some(offsets), Some(definition)) = (offsets.get(&id), definition) {
            let place = |(&offset, field_type): (&u32, &Operand)| Place {
                offset,
                stride: strides.get(&field_type.unwrap_id_ref()).copied().unwrap_or(0),
            };
            let places = offsets.values().zip(&definition.operands).map(place).collect();
            found.insert(naming.operands[1].unwrap_literal_string().into(), places);
        }
    }
    Ok(found)
}
