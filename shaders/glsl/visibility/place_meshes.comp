#version 460
// Puts meshes into view space, and lists the clusters that each may need. One invocation a mesh.
//
// The pieces that the CPU has chosen for its own draws come through here too, because only the same compiled code is
// sure to give every strategy the same matrices.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Culling culling;
    Detail detail;
    Entries_Piece pieces;
    bool are_part_runs;
    // The CPU will draw them, and each becomes the draw of its own index.
    bool are_direct;
    // The funnel counts what is out of view too.
    bool counts_funnel;
    DrawLists lists;
};

#include "far_field/handover.glsl"
#include "visibility/culling.glsl"
#include "visibility/detail.glsl"
#include "visibility/range.glsl"

bool may_show(uint piece_word, Box box) {
    return !pass.culling.enabled || !pass.culling.frustum || in_frustum(box);
}

// At the nearest point of a sphere.
float pixels_per_metre(uint piece_word, vec3 center, float radius) {
    return pass.view.focal / max(distance(center, pass.detail.eye) - radius, pass.view.near);
}

#include "visibility/walk_pages.glsl"

layout(local_size_x = GROUP_SIZE) in;

// What culling would have left out of the CPU's choice.
bool is_left_out(PlacedInstance instance) {
    if (is_left_to_proxy(instance.slot, instance.word, instance.origin)) return true;
    bool is_beyond = beyond_view_distance(world_center(instance), world_half_size(instance));
    return instance.largest_scale == 0.0 || (is_beyond && record_of(instance.word).unlimited == 0);
}

void main() {
    Piece piece;
    if (!find_piece(piece)) return;
    PlacedInstance instance = place_piece(piece.slot, piece.word);
    if (!has_mesh(instance, piece)) return;
    if (pass.are_direct && is_left_out(instance)) {
        pass.lists.draws.entries.at[item_index()].first_page = NO_PAGE;
        return;
    }
    NewDraw made = make_draw(instance, piece, vec3(0.0));
    made.draw.word |= piece.pages << FADE_SHIFT;
    if (pass.are_direct) {
        store_draw(item_index(), made);
    } else {
        walk_pages(made, true, pass.counts_funnel);
    }
}
