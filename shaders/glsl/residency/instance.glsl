// Reads the instance arrays. Needs `pass.view` and `pass.scene`.
#include "common/view.glsl"

mat3 instance_rotation(uint slot) {
    return decode_rotation(pass.scene.rotations.at[slot]);
}

ivec3 instance_cell(uint slot) {
    uvec3 step = uvec3(pass.scene.cell_steps.at[slot]) >> uvec3(0, 1, 2) * CELL_STEP_BITS & (1u << CELL_STEP_BITS) - 1;
    return pass.scene.chunks.at[slot / CHUNK_SLOTS].cell + ivec3(step);
}

// From the eye to an instance's origin, along the world's axes.
vec3 instance_origin(uint slot) {
    return cell_offset(instance_cell(slot)) + pass.scene.positions.at[slot];
}

// In the world, and so only as exact as a float is there.
vec3 instance_position(uint slot) {
    return vec3(instance_cell(slot)) * CELL_SIZE + pass.scene.positions.at[slot];
}

// `word` is a slot's in `pass.scene.models`.
uint model_index(uint word) {
    return word & ((1u << MODEL_BITS) - 1);
}

// Two numbers from 0 to 1 that stay with the instance whose word this is. Another `salt` gives another two.
vec2 instance_random(uint word, uint salt) {
    uint bits = ((word >> MODEL_BITS) + (salt << 12) + 1) * 0x9e3779b9u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return unpackUnorm2x16(bits ^ bits >> 13);
}
