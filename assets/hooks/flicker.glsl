
void paint(Point point, inout Surface surface) {
    surface.emissive *= firelight(point);
}
