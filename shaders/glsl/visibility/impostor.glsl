// Which of an impostor's texels a pixel shows. Needs `pass.scene`.
#include "common/pass.glsl"

ivec2 first_pixel(Impostor impostor) {
    return ivec2(impostor.first_pixel & 0xffff, impostor.first_pixel >> 16);
}

// The texel at `offset` pixels from the first, or 0 where the model is not.
uint impostor_texel(Impostor impostor, ivec2 offset) {
    uvec2 at = uvec2((impostor.texel + impostor.texel_per_x * offset.x + impostor.texel_per_y * offset.y) >> 16);
    uvec2 size = uvec2(impostor.sizes, impostor.sizes >> 8) & 255;
    return all(lessThan(at, size)) ? pass.scene.geometry.at[impostor.texels + at.y * size.x + at.x] : 0;
}

uint pixel_count(Impostor impostor) {
    return (impostor.sizes >> 16 & 255) * (impostor.sizes >> 24);
}

// From the first pixel of its rectangle to the one at `index`, row by row.
ivec2 pixel_offset(Impostor impostor, uint index) {
    uint width = impostor.sizes >> 16 & 255;
    uint y = NEAREST_INT(floor((float(index) + 0.5) * (1.0 / float(width))));
    return ivec2(index - y * width, y);
}

float impostor_z(Impostor impostor, ivec2 offset, uint texel) {
    return max(impostor.z + dot(impostor.z_slope, vec3(offset, texel & 255)), impostor.nearest_z);
}
