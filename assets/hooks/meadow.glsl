
// Tufts, and patches of drier grass. It varies the material's colour, and so suits soil and gravel too.
void paint(Point point, inout Surface surface) {
    vec2 p = point.position.xz;
    float pixel = max(point.footprint.x, point.footprint.z), dry = grain(0.23 * p + 0.5 * sin(0.31 * p.yx), 0.23 * pixel);
    surface.base_color *= mix(vec3(0.8, 0.9, 0.85), vec3(1.2, 1.1, 1.0), dry) * (0.7 + 0.6 * grain(3.7 * p, 3.7 * pixel));
}
