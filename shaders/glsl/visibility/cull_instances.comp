#version 460
// Culls instances, and lists each that passes as an impostor or as meshes. One invocation a slot.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Culling culling;
    Detail detail;
    CullShaderState user;
    // Whether a strategy has chosen each slot's detail. Its choices are bits of a piece's word.
    bool has_lod_stops;
    In_uint lod_stops;
    LowDetailRule low_detail;
    // For each model, the squares in which it is regular, if the rule goes by squares.
    In_uint near_squares;
    // Chunks, or single slots.
    Entries_uint candidates;
    uint slots_per_candidate;
    bool uses_impostors;
    bool counts_funnel;
    Atomic_CullCounts counts;
    Append_uint retries;
    PieceLists pieces;
};

#include "common/dispatch.glsl"
#include "far_field/handover.glsl"
#include "lab/model_costs.glsl"
#include "residency/versions.glsl"
#include "visibility/culling.glsl"
#include "visibility/detail.glsl"
#include "visibility/funnel.glsl"
#include "visibility/list_pieces.glsl"
#include "visibility/range.glsl"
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

// Whether it goes on to be drawn in this phase.
bool passes_tests(PlacedInstance instance, Box box, Footprint area) {
    uint verdict = judge(box, area);
#ifdef CULL_SHADER
    if (verdict == KEEP) verdict = ask_of_instance(box, instance.slot, model_index(instance.word));
#endif
    COUNT_IN_FUNNEL(in_range, 1);
    COUNT_IN_FUNNEL(in_frustum, verdict < OUTSIDE);
    COUNT_IN_FUNNEL(large_enough, verdict < TOO_SMALL);
    if (verdict == RETRY) {
        APPEND(pass.retries, instance.slot);
    }
    return verdict == KEEP;
}

void count_instance() {
    uint instances = subgroupBallotBitCount(subgroupBallot(true));
    if (subgroupElect()) atomicAdd(pass.counts.at[0].instances, instances);
}

void main() {
    uint slot = find_slot();
    if (slot == NO_ENTRY) return;
    uint word = pass.scene.models.at[slot];
    if ((word & NOT_DRAWN) != 0) return;
    ModelRecord record = record_of(word);
    if (record.regular.offset == NOT_DRAWN) return;
    COUNT_IN_FUNNEL(in_kept_chunks, 1);

    vec3 origin = instance_origin(slot);
    if (is_left_to_proxy(slot, word, origin)) return;
    uint piece_word = version_bit(record, word, origin);
    if (pass.has_lod_stops) piece_word |= pass.lod_stops.at[slot];
    PlacedInstance instance = place_instance(slot, word, version_of(record, piece_word), origin);
    if (record.unlimited == 0 && beyond_view_distance(world_center(instance), world_half_size(instance))) return;
    Box box = bounding_box(instance);
    Footprint area = footprint(box, LEAF_MARGIN);
    bool is_far = pass.uses_impostors && error_as_impostor(instance) <= allowed_error(piece_word, box.center, 0.0);
    bool is_behind = box.center.z + reach(box.axes).z < pass.view.near;
    if (!passes_tests(instance, box, area)) return;

    area = within_picture(area);
    if (is_far && (is_empty(area) || is_behind)) return;
    if (is_far && area.nearest > pass.view.near && fits_impostor(area) && has_impostor_page(instance, area)) {
        COUNT_FOR_MODEL(slot, instances, 1);
        list_impostor(slot, piece_word, area);
    } else if (instance.largest_scale != 0.0) {
        COUNT_FOR_MODEL(slot, instances, 1);
        count_instance();
        list_meshes(Piece(slot, piece_word, 0), instance, box.center);
    }
}
