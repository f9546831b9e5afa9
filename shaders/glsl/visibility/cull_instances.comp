#version 460
// Culls instances, and sends each that passes on as an impostor or as runs of clusters. One invocation a slot.
//
// The pieces that the CPU has chosen for its own draws come through here too, because only the same compiled code is
// sure to give every strategy the same matrices.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Culling culling;
    CullShaderState user;
    LowDetailRule low_detail;
    // For each model, the squares in which it is regular, if the rule goes by squares.
    In_uint near_squares;
    // Chunks, or single slots.
    Entries_uint candidates;
    uint slots_per_candidate;
    // Each candidate is one mesh that the CPU will draw, and becomes the draw of its own index.
    bool are_pieces;
    // For each piece, which mesh of its instance it is.
    In_uint piece_words;
    bool uses_impostors;
    bool counts_funnel;
    Atomic_CullCounts counts;
    Append_uint retries;
    Append_Draw draws;
    Atomic_Motion motions;
    Append_DrawCluster runs;
    Append_Impostor small_impostors;
    Append_Impostor large_impostors;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "visibility/funnel.glsl"
#include "visibility/placed_instance.glsl"
#include "visibility/place_impostor.glsl"
#include "visibility/emit_draws.glsl"
#ifdef CULL_SHADER
#include "lab/cull_shader.glsl"
#endif

layout(local_size_x = GROUP_SIZE) in;

// NO_ENTRY if this invocation has none.
uint find_slot() {
    uint each = pass.slots_per_candidate;
    uint entry = entry_at(pass.candidates.head, item_index() / each);
    return entry == NO_ENTRY ? NO_ENTRY : pass.candidates.entries.at[entry] * each + item_index() % each;
}

// Whether the rule, or for a piece the CPU, has chosen the low-detail version.
bool wants_low_detail(uint word, vec3 origin, uint piece_word) {
    if (pass.are_pieces) return (piece_word & LOW_DETAIL_PIECE) != 0;
    if (pass.low_detail.by_square) return (pass.near_squares.at[model_index(word)] & square_bit(origin)) == 0;
    return !(length(origin.xz) <= pass.low_detail.distance);
}

// Whether it goes on to be drawn in this phase.
bool passes_tests(PlacedInstance instance, Footprint area) {
    uint verdict = judge(instance.box, area);
#ifdef CULL_SHADER
    if (verdict == KEEP) verdict = ask_of_instance(instance.box, instance.slot, model_index(instance.word));
#endif
    COUNT_IN_FUNNEL(in_range, 1);
    COUNT_IN_FUNNEL(in_frustum, verdict < OUTSIDE);
    COUNT_IN_FUNNEL(large_enough, verdict < TOO_SMALL);
    if (verdict == RETRY) {
        APPEND(pass.retries, instance.slot);
    }
    return verdict == KEEP;
}

bool is_far_enough_for_impostor(PlacedInstance instance) {
    // Instances change at distances up to a fifth apart, so that no line sweeps over a field.
    float spread = 1.0 + 0.2 * instance_random(instance.word, 1).x;
    float error = instance.header.impostor_error * instance.largest_scale * spread;
    return error > 0.0 && instance.handedness != 0.0 && error <= allowed_error(instance.box.center, 0.0);
}

// False if it must be drawn as triangles after all.
bool emit_impostor(PlacedInstance instance, Footprint area) {
    area = within_picture(area);
    bool is_behind = instance.box.center.z + reach(instance.box.axes).z < pass.view.near;
    if (is_empty(area) || is_behind) return true;
    ivec2 size = area.last - area.first + 1;
    if (!(area.nearest > pass.view.near) || max(size.x, size.y) > MAX_IMPOSTOR_SIDE) return false;
    Impostor impostor = place_impostor(instance, area);
    if (size.x * size.y <= SMALL_IMPOSTOR_PIXELS) {
        APPEND(pass.small_impostors, impostor);
    } else {
        APPEND(pass.large_impostors, impostor);
    }
    return true;
}

void count_instance() {
    uint instances = subgroupBallotBitCount(subgroupBallot(true));
    if (subgroupElect() && !pass.are_pieces) atomicAdd(pass.counts.at[0].instances, instances);
}

void main() {
    uint slot = find_slot();
    if (slot == NO_ENTRY) return;
    uint piece_word = 0;
    if (pass.are_pieces) {
        piece_word = pass.piece_words.at[item_index()];
        emit_empty_piece(slot);
    }

    uint word = pass.scene.models.at[slot];
    if ((word & NOT_DRAWN) != 0) return;
    ModelRecord record = pass.scene.model_records.at[model_index(word)];
    if (record.offset == NOT_DRAWN) return;
    vec3 origin = instance_origin(slot);
    if (record.low_detail != NOT_DRAWN && wants_low_detail(word, origin, piece_word)) {
        record.offset = record.low_detail;
        record.sway = record.low_detail_sway;
    }

    COUNT_IN_FUNNEL(in_kept_chunks, 1);
    PlacedInstance instance;
    if (!place_instance(slot, word, record, origin, instance)) return;
    Footprint area = footprint(instance.box, LEAF_MARGIN);
    if (!passes_tests(instance, area)) return;
    if (pass.uses_impostors && is_far_enough_for_impostor(instance) && emit_impostor(instance, area)) return;
    if (instance.largest_scale == 0.0) return;
    count_instance();
    emit_meshes(instance, piece_word & NO_PART);
}
