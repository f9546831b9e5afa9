#version 460
// Finds what each page should hold, and lists the casters of all cascades. One invocation a slot.
//
// A page's *signature* is the sum of a hash of each instance that touches it. Whatever would change its texels changes
// that: an edit, streaming, the wind, a pose, the view distance or a change of version. So nothing has to report a
// change.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    ShadowGrid grid;
    Detail detail;
    LowDetailRule low_detail;
    In_uint near_squares;
    Entries_uint chunks;
    bool uses_impostors;
    // For each page, by how much its signature exceeds that of the page before it in its row.
    Atomic_uint signature_steps;
    PieceLists pieces;
};

#include "common/dispatch.glsl"
#include "common/noise.glsl"
#include "residency/versions.glsl"
#include "shadows/pages.glsl"
#include "shadows/signature.glsl"
#include "visibility/list_pieces.glsl"
#include "visibility/range.glsl"

layout(local_size_x = GROUP_SIZE) in;

// Of all that decides its shadow while it is at rest. `extent` follows how far it may sway.
uint hash_of_instance(PlacedInstance instance, ModelVersion version, vec3 extent) {
    return hash_with_vector(hash_with_vector(hash_of_shape(instance, version), instance.origin), extent);
}

void add_to_signatures(uint cascade, PageRange pages, uint hashed) {
    for (int row = pages.first.y; row <= pages.last.y; row++) {
        uint first = row_index(cascade, row) * SIDE_PAGES;
        atomicAdd(pass.signature_steps.at[first + pages.first.x], hashed);
        if (pages.last.x + 1 < SIDE_PAGES) atomicAdd(pass.signature_steps.at[first + pages.last.x + 1], -hashed);
    }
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
    uint which_version = version_bit(record, word, from_detail_eye(origin));
    ModelVersion version = version_of(record, which_version);
    PlacedInstance instance = place_instance(slot, word, version, origin);
    if (record.unlimited == 0 && beyond_view_distance(world_center(instance), world_half_size(instance))) return;
    Box box = bounding_box(instance);
    vec3 extent = sun_extent(box);
    if (instance.largest_scale == 0.0 || !is_in_depth_range(box.center, extent)) return;
    uint hashed = hash_of_instance(instance, version, extent);
    float impostor_error = error_as_impostor(instance);

    // From the widest, since each holds the next.
    for (uint cascade = CASCADES; cascade-- > 0;) {
        Footprint area = texels_under(cascade, box.center, extent);
        if (is_empty(area)) continue;
        PageRange pages = pages_under(cascade, area.first, area.last);
        if (has_no_pages(pages)) break;
        uint piece_word = which_version | cascade << CASCADE_SHIFT;
        float error = allowed_error(piece_word, box.center, 0.0);
        // What sways by less than the error that is allowed anyway is drawn at rest, and so can be kept.
        bool is_at_rest = instance.sway <= error;
        piece_word |= is_at_rest ? AT_REST : 0;
        add_to_signatures(cascade, pages, is_at_rest ? hashed : hash_with(hashed, hash_of_wind()));
        if (pass.uses_impostors && impostor_error <= error && fits_impostor(area)
            && has_impostor_page(instance, area)) {
            list_impostor(slot, piece_word, area);
        } else {
            list_meshes(Piece(slot, piece_word, pack_pages(pages)), instance, box.center);
        }
    }
}
