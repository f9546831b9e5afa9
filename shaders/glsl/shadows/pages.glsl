// Finds the pages that something touches. Needs `pass.grid`.
#include "common/pass.glsl"
#include "shadows/grid.glsl"
#include "visibility/box.glsl"

// Snapping moves a vertex by 1/32 of a texel.
const float CASTER_MARGIN = 1.0 / 16.0;

// Counted from a cascade's first page, and cut to those that it holds.
struct PageRange {
    ivec2 first;
    ivec2 last;
};

uint cascade_of(uint piece_word) {
    return piece_word >> CASCADE_SHIFT & CASCADES - 1;
}

// The sun's rays are parallel, so it is the same everywhere in a piece's cascade.
float allowed_error(uint piece_word, vec3 center, float radius) {
    return pass.grid.error_texels / pass.grid.cascades[cascade_of(piece_word)].focal;
}

// The texels whose centres may lie within `extent` of `center`.
Footprint texels_under(uint cascade, vec3 center, vec3 extent) {
    float focal = pass.grid.cascades[cascade].focal;
    vec2 low = ceil((center.xy - extent.xy) * focal - 0.5 - CASTER_MARGIN);
    vec2 high = floor((center.xy + extent.xy) * focal - 0.5 + CASTER_MARGIN);
    const vec2 FAR = vec2(FARTHEST_PIXEL);
    return Footprint(ivec2(clamp(low, -FAR, FAR)), ivec2(clamp(high, -FAR, FAR)), center.z - extent.z);
}

// Along the axes of the sun's view, however the box has been rounded.
vec3 sun_extent(Box box) {
    return reach(box.axes) + rounding(box);
}

bool is_in_depth_range(vec3 center, vec3 extent) {
    return abs(center.z) - extent.z < pass.grid.depth_range;
}

PageRange pages_under(uint cascade, ivec2 first_texel, ivec2 last_texel) {
    ivec2 first_page = pass.grid.cascades[cascade].first_page;
    ivec2 first = (first_texel >> pass.grid.page_shift) - first_page;
    ivec2 last = (last_texel >> pass.grid.page_shift) - first_page;
    return PageRange(max(first, 0), min(last, int(SIDE_PAGES) - 1));
}

bool has_no_pages(PageRange pages) {
    return any(greaterThan(pages.first, pages.last));
}

// A bit for each of the range's columns.
uint column_bits(PageRange pages) {
    return (2u << pages.last.x) - (1u << pages.first.x);
}

// Into an array with a word for each row of each cascade's pages.
uint row_index(uint cascade, int row) {
    return cascade * SIDE_PAGES + uint(row);
}

// Whether `rows` has the bit of any of the pages.
bool has_any(In_uint rows, uint cascade, PageRange pages) {
    if (has_no_pages(pages)) return false;
    int row = pages.first.y;
    while (row <= pages.last.y && (rows.at[row_index(cascade, row)] & column_bits(pages)) == 0)
        row++;
    return row <= pages.last.y;
}

uint pack_pages(PageRange pages) {
    return uint(pages.first.x | pages.first.y << 8 | pages.last.x << 16 | pages.last.y << 24);
}

PageRange unpack_pages(uint word) {
    ivec4 bytes = ivec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 255);
    return PageRange(bytes.xy, bytes.zw);
}

// The texels that a cascade holds, within `area`.
Footprint within_cascade(uint cascade, Footprint area) {
    ivec2 first = pass.grid.cascades[cascade].first_page << pass.grid.page_shift;
    ivec2 last = first + int(SIDE_PAGES << pass.grid.page_shift) - 1;
    return Footprint(max(area.first, first), min(area.last, last), area.nearest);
}

// Where the signature of what a page holds is kept. It wraps around as the texels do.
uint held_index(uint cascade, ivec2 page) {
    return texel_index(0, cascade, pass.grid.cascades[cascade].first_page + page);
}
