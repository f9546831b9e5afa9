// Finds a model's pages, and asks for them. Needs `pass.scene`.
#include "common/pass.glsl"

// In the geometry buffer, or 0 if the page is not there.
uint page_place(uint page) {
    return pass.scene.page_places.at[page];
}

uint impostor_page(ModelHeader header) {
    return header.first_page + header.page_count;
}

// It changes whenever one of the model's pages arrives.
uint arrival_stamp(ModelHeader header) {
    return page_place(impostor_page(header) + 1);
}

// `pixels` is how large the error would be without the page.
void want_page(uint page, bool is_missing, float pixels) {
    // With few bits, most instances find that another has asked for as much.
    uint need = floatBitsToUint(pixels > 1e-6 ? min(pixels, 1e9) : 1e-6) & 0xfff00000u;
    if (pass.scene.wants.pages.at[page] >= need) return;
    if (atomicMax(pass.scene.wants.pages.at[page], need) == 0 && is_missing) {
        atomicAdd(pass.scene.wants.missing.at[0], 1);
    }
}
