#version 460
// Finds what each face should hold, and lists the casters of all cubes. One invocation a slot.
//
// As for a page of the sun's maps, a face's signature is the sum of a hash of each instance that touches it.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    LampCasting casting;
    Detail detail;
    LowDetailRule low_detail;
    In_uint near_squares;
    Entries_uint chunks;
    Atomic_uint signatures;
    PieceLists pieces;
};

#include "common/dispatch.glsl"
#include "common/noise.glsl"
#include "lights/casting.glsl"
#include "residency/versions.glsl"
#include "shadows/signature.glsl"
#include "visibility/list_pieces.glsl"
#include "visibility/range.glsl"

layout(local_size_x = GROUP_SIZE) in;

// Of all that decides its shadow while the wind leaves it alone. It does not depend on where the eye is.
uint hash_of_caster(PlacedInstance instance, ModelVersion version) {
    uint hashed = hash_with_vector(hash_of_shape(instance, version), vec3(instance_cell(instance.slot)));
    if (has_stance(instance)) {
        hashed = hash_with_vector(hashed, pass.scene.stances.entries.at[instance.stance].travel.xyz);
    }
    return hash_with_vector(hashed, pass.scene.positions.at[instance.slot]);
}

void main() {
    uint entry = entry_at(pass.chunks.head, item_index() / CHUNK_SLOTS);
    if (entry == NO_ENTRY) return;
    uint slot = pass.chunks.entries.at[entry] * CHUNK_SLOTS + item_index() % CHUNK_SLOTS;
    uint word = pass.scene.models.at[slot];
    if ((word & NOT_DRAWN) != 0) return;
    ModelRecord record = record_of(word);
    if (record.regular.offset == NOT_DRAWN) return;

    vec3 origin = instance_origin(slot);
    uint which_version = version_bit(record, word, origin);
    ModelVersion version = version_of(record, which_version);
    PlacedInstance instance = place_instance(slot, word, version, origin);
    if (record.unlimited == 0 && beyond_view_distance(world_center(instance), world_half_size(instance))) return;
    if (instance.largest_scale == 0.0) return;
    Box box = bounding_box(instance);
    uint at_rest = hash_of_caster(instance, version);
    uint swaying = hash_with(hash_with(at_rest, hash_of_wind()), floatBitsToUint(instance.sway));

    for (uint cube = 0; cube < SHADOWED_LIGHTS; cube++) {
        uint faces = faces_touched(cube, box);
        if (faces == 0) continue;
        uint piece_word = which_version | cube << CASCADE_SHIFT;
        bool is_at_rest = instance.sway <= allowed_error(piece_word, box.center, 0.0);
        for (uint left = faces; left != 0; left &= left - 1) {
            atomicAdd(pass.signatures.at[cube * CUBE_FACES + findLSB(left)], is_at_rest ? at_rest : swaying);
        }
        list_meshes(Piece(slot, piece_word | (is_at_rest ? AT_REST : 0), faces), instance, box.center);
    }
}
