#version 460
// Draws impostors, one texel for each pixel of their rectangles: a small one by one invocation, a large by a workgroup.
#include "common/prelude.glsl"

#pragma variant LARGE

struct Parameters {
    View view;
    Scene scene;
    RasterTarget target;
    Entries_ImpostorPiece pieces;
    // Where shading finds them again.
    Atomic_Impostor impostors;
    Places places;
};

#include "visibility/fade.glsl"
#include "visibility/impostor.glsl"
#include "visibility/impostor_team.glsl"
#include "visibility/place_impostor.glsl"
#include "visibility/places.glsl"
#include "visibility/write_pixel.glsl"

#ifdef LARGE
shared uint team_place;
#endif

// Returns its payload.
uint keep_for_shading(Impostor impostor) {
    uint place = 0;
    if (first_of_share() == 0) {
        place = take_place(pass.places, scramble(impostor.slot));
        pass.impostors.at[place] = impostor;
    }
#ifdef LARGE
    if (first_of_share() == 0) team_place = place;
    barrier();
    place = team_place;
#endif
    return FIRST_IMPOSTOR_PAYLOAD + place;
}

void main() {
    ImpostorPiece piece;
    if (!find_impostor(piece)) return;
    Impostor impostor = place_impostor(piece, Lens(false, pass.view.focal, pass.view.principal));
    uint payload = keep_for_shading(impostor);
    uint fade = fade_of(piece.word);
    for (uint index = first_of_share(); index < pixel_count(impostor); index += share_step()) {
        ivec2 offset = pixel_offset(impostor, index);
        ivec2 at = piece.first + offset;
        if (fade < FULL_FADE && !is_impostors_pixel(fade, at)) continue;
        uint texel = impostor_texel(impostor, offset);
        if (texel == 0) continue;
        float depth = depth_of(impostor_z(impostor, offset, texel));
        uint pixel = band_index(pass.view.size.x, at);
        if (depth > 0.0 && may_win(pixel, depth)) write_pixel(pixel, depth, payload, BY_IMPOSTOR);
    }
}
