// Cuts depth into slices, eight to each doubling. A tile and a slice make a *cluster*. Slices that are 32 apart share
// a bit, which can only keep a light that is not needed.

const DepthSpan NO_DEPTHS = DepthSpan(1e38, 0.0, 0);

uint slice_of(float z) {
    return floatBitsToUint(z) >> 20;
}

// A bit for each slice from one z to another. Both must be above 0.
uint slices_between(float nearest, float farthest) {
    uint run = (2u << min(slice_of(farthest) - slice_of(nearest), 31)) - 1;
    uint turn = slice_of(nearest) & 31;
    return run << turn | run >> (32 - turn & 31);
}

DepthSpan joined(DepthSpan a, DepthSpan b) {
    return DepthSpan(min(a.nearest, b.nearest), max(a.farthest, b.farthest), a.slices | b.slices);
}
