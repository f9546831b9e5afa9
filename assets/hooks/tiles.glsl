
// Three sandy tiles to 8 m, which multiply the material's colour.
void paint(Point point, inout Surface surface) {
    vec2 cell = point.position.xz * 0.375, pixel = point.footprint.xz * 0.375;
    vec3 tile = mix(vec3(0.58, 0.43, 0.26), vec3(0.75, 0.54, 0.35), tint(cell, pixel));
    tile *= 0.94 + 0.12 * grain(60.0 * cell, 60.0 * length(pixel));
    surface.base_color *= mix(vec3(0.25, 0.19, 0.11), tile, face_and_mask(cell, vec2(0.0125), 0.01, pixel).y);
}
