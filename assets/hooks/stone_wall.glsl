
// Courses of dressed stone, each shifted by half a block.
void paint(Point point, inout Surface surface) {
    const vec2 BLOCK = vec2(0.6, 0.3);
    vec2 p = 2.0 * vec2(point.position.x + point.position.z, point.position.y), cell = p / BLOCK;
    vec2 pixel = 2.0 * vec2(point.footprint.x + point.footprint.z, point.footprint.y) / BLOCK;
    cell.x += 0.5 * mod(floor(cell.y), 2.0);
    vec2 cover = face_and_mask(cell, 0.015 / BLOCK, 0.06, pixel);
    vec3 stone = vec3(0.62, 0.52, 0.38) + tint(cell, pixel) * vec3(0.10, 0.08, 0.08) + 0.08 * grain(15.0 * p, 9.0 * length(pixel));
    surface.base_color = stone * cover.x + vec3(0.35, 0.28, 0.20) * (1.0 - cover.y);
    surface.roughness = mix(0.92, 0.72 + 0.10 * tint(cell + vec2(5.0, 3.0), pixel), cover.y);
}
