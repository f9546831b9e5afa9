#version 460
// Culls instances, and lists each that passes as an impostor, as meshes or as both. One invocation a slot.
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

// An impostor has no perspective, which would move a point of its sphere by up to radius² / (2 × distance). This gives
// its distance as a share of that at which so much is allowed.
float share_of_flat_distance(PlacedInstance instance, vec3 center, float allowed) {
    precise float radius = min(instance.header.radius, instance.header.lod_radius) * instance.largest_scale;
    precise float share = sqrt(2.0 * allowed * detail_distance(center)) / radius;
    return share;
}

// How far it has given way to its impostor. Unless it `fades`, it does that at once. `center` is in view space.
uint find_fade(PlacedInstance instance, bool fades, uint piece_word, vec3 center) {
    // As shares of the distance at which the impostor is fine enough.
    const float FADE_START = 0.72;
    const float FADE_END = 1.05;
    if (!pass.uses_impostors) return 0;
    float allowed = allowed_error(piece_word, center, 0.0);
    float flat_share = share_of_flat_distance(instance, center, allowed);
    if (!fades) return error_as_impostor(instance) <= allowed && flat_share >= 1.0 ? FULL_FADE : 0;
    precise float share = clamp(min(allowed / own_impostor_error(instance), flat_share), FADE_START, FADE_END);
    // It follows the plant's area, so that the fewer pixels the plant has, the smaller a share of them changes at once.
    precise float area = FADE_START * FADE_START / (share * share);
    precise float faded = (1.0 - area) / (1.0 - FADE_START * FADE_START / (FADE_END * FADE_END));
    return uint(faded * float(FULL_FADE) + 0.5);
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
    ModelVersion version = version_of(record, piece_word);
    PlacedInstance instance = place_instance(slot, word, version, origin);
    if (record.unlimited == 0 && beyond_view_distance(world_center(instance), world_half_size(instance))) return;
    Box box = bounding_box(instance);
    Footprint area = footprint(box, LEAF_MARGIN);
    uint fade = find_fade(instance, version.fades != 0, piece_word, box.center);
    bool is_behind = box.center.z + reach(box.axes).z < pass.view.near;
    if (!passes_tests(instance, box, area)) return;

    area = within_picture(area);
    if (fade != 0 && (is_empty(area) || is_behind)) return;
    if (instance.largest_scale == 0.0) return;
    COUNT_FOR_MODEL(slot, instances, 1);
    if (fade != 0 && area.nearest > pass.view.near && fits_impostor(area) && has_impostor_page(instance, area)) {
        list_impostor(slot, piece_word | fade << FADE_SHIFT, area);
    } else {
        fade = 0;
        count_instance();
    }
    if (fade < FULL_FADE) list_meshes(Piece(slot, piece_word, fade), instance, box.center);
}
