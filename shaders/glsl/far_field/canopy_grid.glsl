// Where the texels of the canopy map lie. Every level has the anchor at its middle.

// A texel's numbers are in these parts of 1.
const float CANOPY_FIXED_POINT = 4096.0;
// A level serves places up to this many of its texels from the anchor.
const float CANOPY_REACH = float(CANOPY_SIDE / 2 - 2);
// In this outer share of that, some places take the next level.
const float CANOPY_RIM = 0.2;

float canopy_texel_metres(uint level) {
    return CANOPY_TEXEL * float(1 << level);
}

// `texel` counts from the level's corner.
uint canopy_index(uint level, ivec2 texel) {
    return (level * CANOPY_SIDE + texel.y) * CANOPY_SIDE + texel.x;
}
