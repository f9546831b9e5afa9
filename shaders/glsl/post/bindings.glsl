// Light at some size: the picture's, or a level of bloom.
struct RadianceImage {
    In_uvec2 texels;
    uvec2 size;
};
