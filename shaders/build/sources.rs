//! The GLSL files, and the one that is generated from `layout/`.

use std::collections::BTreeMap;

use gleaner_layout::RecordType;

/// The types besides records that a buffer may hold.
const PLAIN_ELEMENTS: [RecordType; 6] = [
    RecordType { name: "uint", bytes: 4 },
    RecordType { name: "float", bytes: 4 },
    RecordType { name: "uvec2", bytes: 8 },
    RecordType { name: "uvec3", bytes: 12 },
    RecordType { name: "uint64_t", bytes: 8 },
    RecordType { name: "vec3", bytes: 12 },
];

/// Every file's text, by the name that it is included under.
pub struct Sources(BTreeMap<String, String>);

impl Sources {
    pub fn read(root: &str) -> std::io::Result<Self> {
        let mut files = BTreeMap::from([("layout.glsl".into(), layout_glsl())]);
        for folder in std::fs::read_dir(root)? {
            let folder = folder?;
            if folder.file_type()?.is_dir() {
                for file in std::fs::read_dir(folder.path())? {
                    let file = file?;
                    let name = format!("{}/{}", folder.file_name().display(), file.file_name().display());
                    if [".glsl", ".comp", ".vert", ".mesh", ".frag"].iter().any(|extension| name.ends_with(extension)) {
                        files.insert(name, std::fs::read_to_string(file.path())?);
                    }
                }
            }
        }
        Ok(Self(files))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn text(&self, name: &str) -> Result<&str, String> {
        self.0.get(name).map(String::as_str).ok_or(format!("there is no {name}"))
    }
}

/// The shared records, and for each the GLSL twins of the graph's handles. `address.at[i]` is an element.
fn layout_glsl() -> String {
    let layout = gleaner_layout::glsl();
    let mut text = String::from("#include \"common/list_head.glsl\"\n") + &layout.text;
    for RecordType { name, bytes } in PLAIN_ELEMENTS.into_iter().chain(layout.records) {
        // Arrays start on 16 bytes, so records whose size is a multiple of 16 get wide loads.
        let alignment = 1 << bytes.trailing_zeros().min(4);
        let reference = format!("layout(buffer_reference, scalar, buffer_reference_align = {alignment})");
        text += &format!(
            "{reference} restrict readonly buffer In_{name} {{ {name} at[]; }};\n\
             {reference} buffer Out_{name} {{ {name} at[]; }};\n\
             #define Atomic_{name} Out_{name}\n\
             struct Entries_{name} {{ In_{name} entries; ListHead head; }};\n\
             struct Append_{name} {{ Out_{name} entries; ListHead head; }};\n"
        );
    }
    text
}
