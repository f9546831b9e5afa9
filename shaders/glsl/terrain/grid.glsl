// Reads a grid of heights between its points. A place is a column and a row, with their fractions.

bool is_on_grid(uvec2 size, vec2 place) {
    return place == clamp(place, vec2(0.0), vec2(size - 1));
}

float height_on_grid(In_float heights, uvec2 size, vec2 place) {
    vec2 corner = min(floor(place), vec2(size - 2));
    uint first = NEAREST_INT(corner.y) * size.x + NEAREST_INT(corner.x);
    vec2 west = vec2(heights.at[first], heights.at[first + size.x]);
    vec2 east = vec2(heights.at[first + 1], heights.at[first + size.x + 1]);
    vec2 rows = mix(west, east, place.x - corner.x);
    return mix(rows.x, rows.y, place.y - corner.y);
}
