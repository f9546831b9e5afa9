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

twins!(u32 => "uint", f32 => "float", u64 => "uint64_t", [u32; 2] => "uvec2", [u32; 4] => "uvec4", [i32; 2] => "ivec2",
    [i32; 3] => "ivec3", [f32; 2] => "vec2", [f32; 3] => "vec3", [f32; 4] => "vec4");

/// A record made by `shared!`. Arrays of these are GLSL arrays, where arrays of numbers are vectors.
pub trait Record: Glsl {}

impl<T: Record, const N: usize> Glsl for [T; N] {
    fn glsl() -> String {
        format!("{}[{N}]", T::glsl())
    }
}

macro_rules! addresses {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        pub struct $name<T>(u64, std::marker::PhantomData<T>);

        impl<T> From<u64> for $name<T> {
            fn from(address: u64) -> Self {
                Self(address, std::marker::PhantomData)
            }
        }

        impl<T: Glsl> Glsl for $name<T> {
            fn glsl() -> String {
                format!("{}_{}", stringify!($name), T::glsl())
            }
        }
    )*};
}

addresses!(
    /// The device address of an array that shaders only read: `address.at[i]` in GLSL.
    In,
    /// The device address of an array that some shader writes.
    Out
);

/// The GLSL twins of `In<name>` and `Out<name>`.
pub(crate) fn references(name: &str, align: usize) -> String {
    let layout = format!("layout(buffer_reference, scalar, buffer_reference_align = {align})");
    format!(
        "{layout} restrict readonly buffer In_{name} {{ {name} at[]; }};\n\
         {layout} buffer Out_{name} {{ {name} at[]; }};\n"
    )
}

/// Declares constants and records, and a function `declarations` that returns their GLSL.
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

            impl $crate::Glsl for $name {
                fn glsl() -> String {
                    stringify!($name).into()
                }
            }

            impl $crate::declare::Record for $name {}
        )*

        pub(crate) fn declarations() -> String {
            use $crate::Glsl;
            let mut text = String::new();
            $(text += &format!("const {0} {1} = {0}({2:?});\n", <$const_type>::glsl(), stringify!($constant), $constant);)*
            $(
                text += concat!("struct ", stringify!($name), " {\n");
                $(text += &format!("    {} {};\n", <$type>::glsl(), stringify!($field));)*
                text += "};\n";
                // Arrays start on 16 bytes, so records whose size is a multiple of 16 get wide loads.
                let align = 1 << size_of::<$name>().trailing_zeros().min(4);
                text += &$crate::declare::references(stringify!($name), align);
            )*
            text
        }
    };
}
