// Where a pixel is in the visibility buffer, and in the tally and the layers, which are laid out alike.
uint band_index(uint width, uvec2 pixel) {
    return (pixel.y & ~(BAND_ROWS - 1)) * width + pixel.x * BAND_ROWS + pixel.y % BAND_ROWS;
}
