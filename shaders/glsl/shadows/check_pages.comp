#version 460
// Finds the stale pages: those that hold something else than they should. One invocation a row of pages.
#include "common/prelude.glsl"

struct Parameters {
    ShadowGrid grid;
    In_uint signature_steps;
    // It changes with whatever changes every page, such as the sun.
    uint epoch;
    // The signature of what each page holds, or 0.
    Out_uint held;
    // That of what each should.
    Out_uint signatures;
    // A bit for each page.
    Out_uint stale_rows;
};

#include "common/dispatch.glsl"
#include "common/noise.glsl"
#include "shadows/pages.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint row = item_index();
    uint cascade = row / SIDE_PAGES;
    if (cascade >= CASCADES) return;
    uint content = 0;
    uint stale = 0;
    for (uint column = 0; column < SIDE_PAGES; column++) {
        ivec2 page = ivec2(column, row % SIDE_PAGES);
        uvec2 where = uvec2(pass.grid.cascades[cascade].first_page + page);
        content += pass.signature_steps.at[row * SIDE_PAGES + column];
        uint signature = max(hash_with(hash_with(hash_with(scramble(pass.epoch), where.x), where.y), content), 1);
        pass.signatures.at[row * SIDE_PAGES + column] = signature;
        if (pass.held.at[held_index(cascade, page)] != signature) {
            stale |= 1u << column;
            // Casters that are drawn for its neighbours may spill into it, so its old content cannot come back.
            pass.held.at[held_index(cascade, page)] = 0;
        }
    }
    pass.stale_rows.at[row] = stale;
}
