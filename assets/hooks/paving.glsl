
// Square flagstones, 1.2 m wide.
void paint(Point point, inout Surface surface) {
    vec2 cell = point.position.xz / 1.2, pixel = point.footprint.xz / 1.2;
    vec2 cover = face_and_mask(cell, vec2(0.02 / 1.2), 0.05, pixel);
    vec3 stone = vec3(0.68, 0.54, 0.36) + tint(cell, pixel) * vec3(0.12, 0.10, 0.08) + 0.06 * grain(14.4 * cell, 14.4 * length(pixel));
    surface.base_color = stone * cover.x + vec3(0.40, 0.32, 0.22) * (1.0 - cover.y);
    surface.roughness = mix(0.90, 0.60 + 0.12 * tint(cell + vec2(7.0, 11.0), pixel), cover.y);
}
