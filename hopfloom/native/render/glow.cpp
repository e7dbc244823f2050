#include <algorithm>

#include "render/render.hpp"

namespace hopfloom {
namespace {

// The two pixels of the small picture that a pixel of the large one lies between, and the second's share in 128ths.
struct Between {
    Between(int at, int large, int small) {
        const int place = int(std::max<int64_t>(0, (2 * int64_t{at} + 1) * small * 64 / large - 64));
        first = place / 128, second = std::min(first + 1, small - 1), share = uint16_t(place % 128);
    }
    int first, second;
    uint16_t share;
};

}  // namespace

void screen_glow(Pixels picture, Pixels glow) {
    require(glow.width <= picture.width && glow.height <= picture.height, "the glow is larger than the picture");
    const size_t row = size_t(picture.width) * 4;
    std::vector<uint8_t> widened(row * glow.height);
    for (int x = 0; x < picture.width; ++x) {
        const Between across(x, picture.width, glow.width);
        for (int y = 0; y < glow.height; ++y) {
            const uint8_t* from = glow.data + size_t(y) * glow.width * 4;
            for (int k = 0; k < 3; ++k)  // light covers nothing, so the fourth byte gains none
                widened[y * row + 4 * x + k] = (from[4 * across.first + k] * (128 - across.share) +
                                                from[4 * across.second + k] * across.share + 64) >>
                                               7;
        }
    }
    for (int y = 0; y < picture.height; ++y) {
        const Between up(y, picture.height, glow.height);
        const uint8_t* __restrict low = &widened[up.first * row], * __restrict high = &widened[up.second * row];
        uint8_t* __restrict out = picture.data + y * row;
        for (size_t i = 0; i < row; ++i) {
            const uint16_t light = uint16_t(low[i] * (128 - up.share) + high[i] * up.share + 64) >> 7;
            out[i] += uint16_t(light * (255 - out[i]) + 255) >> 8;
        }
    }
}

}  // namespace hopfloom
