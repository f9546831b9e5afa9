
// Weathers the material's colour differently for each instance, and streaks it.
void paint(Point point, inout Surface surface) {
    float age = hash(point.origin.xz + point.origin.y), along = point.position.x + point.position.z;
    float streak = grain(vec2(1.5 * along + 90.0 * age, 40.0 * point.position.y), 40.0 * point.footprint.y);
    surface.base_color *= mix(vec3(0.6, 0.62, 0.66), vec3(1.25, 1.15, 1.0), age) * (0.8 + 0.4 * streak);
}
