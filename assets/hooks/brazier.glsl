
// Only what faces up glows.
void paint(Point point, inout Surface surface) {
    surface.emissive *= firelight(point) * smoothstep(0.7, 0.95, point.normal.y);
}
