// Finds texels in the shadow maps.

// A map wraps around, so a page keeps its memory for as long as the cascade holds it.
uint texel_index(uint page_shift, uint cascade, ivec2 texel) {
    uint side = SIDE_PAGES << page_shift;
    uvec2 wrapped = uvec2(texel) & side - 1;
    return (cascade * side + wrapped.y) * side + wrapped.x;
}

float sun_depth(float depth_range, float z) {
    return 0.5 - 0.5 / depth_range * z;
}

// From 0 in the middle of a cascade to 1 at the edge of what it serves. `point` is in the sun's view.
float towards_edge(Cascade cascade, float radius, vec3 point) {
    vec2 sideways = abs(point.xy * cascade.focal - cascade.middle);
    float beyond = (point.z - cascade.far) * cascade.focal + radius + float(SHADOW_REACH);
    return max(sideways.x, max(sideways.y, beyond)) / radius;
}

// In this outer share of a cascade some pixels take the next, so that no seam shows.
const float BLENDED_RIM = 0.12;
