// Walks down to the pages that a draw needs, asks for them, and lists the clusters of those that are there. Needs what
// `place_mesh.glsl` does, and functions `allowed_error`, `pixels_per_metre` and `may_show`.
#include "residency/pages.glsl"
#include "visibility/lod.glsl"
#include "visibility/place_mesh.glsl"

uint node_index(PageNode node) {
    return node.contents & (1u << NODE_COUNT_SHIFT) - 1;
}

uint node_count(PageNode node) {
    return node.contents >> NODE_COUNT_SHIFT;
}

// In its pose, and in any wind.
bool may_show_node(NewDraw made, PageNode node) {
    follow_pose(made.draw, node.center, node.half_size);
    Affine view_from_model = made.draw.view_from_model;
    mat3 axes = scale_columns(linear_part(view_from_model), node.half_size + abs(made.motion.reach));
    return may_show(made.draw.word, Box(apply(view_from_model, node.center), axes));
}

void list_runs(uint draw_index, uint place, uint cluster_count) {
    for (uint first = 0; first < cluster_count; first += RUN_CLUSTERS) {
        uint last = min(cluster_count - first, RUN_CLUSTERS) - 1;
        APPEND(pass.lists.runs, DrawCluster(draw_index | last << RUN_LAST_SHIFT, place + first * CLUSTER_WORDS));
    }
}

// With NO_ENTRY as the draw's index, it only asks.
void walk_branch(NewDraw made, uint draw_index, In_PageNode nodes, PageNode branch) {
    Draw draw = made.draw;
    float scale = abs(draw.scale);
    float unseen_anywhere = unseen_error(draw, branch.sphere);
    uint end = node_index(branch) + node_count(branch);
    for (uint index = node_index(branch); index < end && nodes.at[index].error > unseen_anywhere; index++) {
        PageNode node = nodes.at[index];
        if (is_fine_enough(draw, node.sphere, node.error)) continue;
        uint page = draw.first_page + node_index(node);
        uint place = page_place(page);
        if (pass.scene.wants.enabled && may_show_node(made, node)) {
            vec3 page_center = apply(draw.view_from_model, node.sphere.xyz);
            float pixels = node.error * scale * pixels_per_metre(draw.word, page_center, node.sphere.w * scale);
            want_page(page, place == 0, pixels);
        }
        if (place != 0 && draw_index != NO_ENTRY) list_runs(draw_index, place, node_count(node));
    }
}

// Unless it `is_drawn`, it only asks. If it `keeps_unseen`, it lists the branches that cannot show too.
void walk_pages(NewDraw made, bool is_drawn, bool keeps_unseen) {
    // The draw is stored even if no branch needs it, because the loops then take far fewer registers.
    uint draw_index = NO_ENTRY;
    if (is_drawn) {
        draw_index = reserve(pass.lists.draws.head);
        if (draw_index == NO_ENTRY) return;
        store_draw(draw_index, made);
        // With poses, reading it back takes fewer registers than keeping it.
        if (IS_ANIMATED) made.draw = pass.lists.draws.entries.at[draw_index];
    }
    ModelHeader header = model_header(made.draw.model);
    In_PageNode nodes = In_PageNode(geometry_at(made.draw.model + header.nodes));
    uint end = made.branch == 0 ? header.branch_count : made.branch;
    for (uint index = max(made.branch, 1) - 1; index < end; index++) {
        PageNode branch = nodes.at[index];
        // A single branch is the whole mesh.
        if (header.branch_count > 1) {
            if (is_fine_enough(made.draw, branch.sphere, branch.error)) continue;
            if (!keeps_unseen && !may_show_node(made, branch)) continue;
        }
        walk_branch(made, draw_index, nodes, branch);
    }
}
