//! The macro that declares a record in both languages, and the types its fields may have.

/// A type with a GLSL twin of the same size.
pub trait Glsl {
    /// The twin's name.
    fn glsl() -> String;
}

macro_rules! twins {
    ($($rust:ty => $glsl:literal),*) => {
        $(impl Glsl for $rust {
            fn glsl() -> String {
                $glsl.into()
            }
        })*
    };
}

twins! {
    u32 => "uint",
    u64 => "uint64_t",
    f32 => "float",
    [u32; 2] => "uvec2",
    [u32; 3] => "uvec3",
    [u32; 4] => "uvec4",
    [u32; 32] => "uint[32]",
    [i32; 2] => "ivec2",
    [i32; 3] => "ivec3",
    [f32; 2] => "vec2",
    [f32; 3] => "vec3",
    [f32; 4] => "vec4",
    [f32; 16] => "float[16]"
}

/// A record made by `shared!`. Arrays of these are GLSL arrays, where arrays of numbers are vectors.
pub trait Record: Glsl {}

impl<T: Record, const N: usize> Glsl for [T; N] {
    fn glsl() -> String {
        format!("{}[{N}]", T::glsl())
    }
}

/// The name and size of a [`Record`].
#[derive(Clone, Copy, Debug)]
pub struct RecordType {
    /// The same in both languages.
    pub name: &'static str,
    /// Its size.
    pub bytes: usize,
}

/// The GLSL side of some records and constants.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    /// Their GLSL.
    pub text: String,
    /// The records among them.
    pub records: Vec<RecordType>,
}

/// Declares constants and records, and a function `declare` that adds their GLSL to some [`Declarations`].
macro_rules! shared {
    (
        $($(#[$const_doc:meta])* const $constant:ident: $const_type:ty = $value:expr;)*
        ---
        $($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*
    ) => {
        $($(#[$const_doc])* pub const $constant: $const_type = $value;)*
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[allow(missing_docs, reason = "fields are documented where name and type do not say it all")]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }

            impl $crate::declare::Glsl for $name {
                fn glsl() -> String {
                    stringify!($name).into()
                }
            }

            impl $crate::declare::Record for $name {}
        )*

        pub(crate) fn declare(all: &mut $crate::declare::Declarations) {
            $(
                let glsl_type = <$const_type as $crate::declare::Glsl>::glsl();
                all.text += &format!("const {glsl_type} {} = {glsl_type}({:?});\n", stringify!($constant), $constant);
            )*
            $(
                all.text += concat!("struct ", stringify!($name), " {\n");
                $(all.text += &format!("    {} {};\n", <$type as $crate::declare::Glsl>::glsl(), stringify!($field));)*
                all.text += "};\n";
                all.records.push($crate::declare::RecordType { name: stringify!($name), bytes: size_of::<$name>() });
            )*
        }
    };
}
