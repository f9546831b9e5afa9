// The hashes by which a kept shadow knows that its casters have changed. Needs `pass.view` and `pass.scene`.
#include "common/noise.glsl"
#include "residency/pages.glsl"
#include "visibility/placed_instance.glsl"

uint hash_with_vector(uint hashed, vec3 vector) {
    uvec3 bits = floatBitsToUint(vector);
    return hash_with(hash_with(hash_with(hashed, bits.x), bits.y), bits.z);
}

// Of all that decides an instance's shadow, but for its position and the wind.
uint hash_of_shape(PlacedInstance instance, ModelVersion version) {
    uvec2 rotation = pass.scene.rotations.at[instance.slot];
    uint hashed = hash_with(hash_with(scramble(instance.word), version.digest), arrival_stamp(instance.header));
    if (has_stance(instance)) hashed = hash_with(hashed, pass.scene.stances.entries.at[instance.stance].hash);
    return hash_with_vector(hash_with(hash_with(hashed, rotation.x), rotation.y), instance.scale);
}

uint hash_of_wind() {
    Gusts gusts = pass.scene.gusts;
    return hash_with_vector(hash_with_vector(0, gusts.direction), vec3(gusts.phases, gusts.turns_per_metre));
}
