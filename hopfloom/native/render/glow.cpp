#include <algorithm>

#include "common/pool.hpp"
#include "render/render.hpp"

namespace hopfloom {
namespace {

constexpr int cleared = 154;  // the 256ths of the glow that a gap takes out

// The two pixels of the small picture that a pixel of the large one lies between, and the second's share in 128ths.
struct Between {
    Between(int at, int large, int small) {
        const int place = int(std::max<int64_t>(0, (2 * int64_t{at} + 1) * small * 64 / large - 64));
        first = place / 128, second = std::min(first + 1, small - 1), share = uint16_t(place % 128);
    }
    int first, second;
    uint16_t share;
};

// Screen-blends a mix of two rows of light, scaled by `kept` 256ths, onto `count` bytes.
void screen(uint8_t* __restrict out, const uint8_t* __restrict low, const uint8_t* __restrict high, uint16_t share,
            uint16_t kept, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        const uint16_t mixed = uint16_t(low[i] * (128 - share) + high[i] * share + 64) >> 7,
                       light = uint16_t(mixed * kept) >> 8;
        out[i] += uint16_t(light * (255 - out[i]) + 255) >> 8;
    }
}

}  // namespace

void screen_glow(Pixels picture, Pixels glow, std::span<const uint8_t> gaps, int threads) {
    require(glow.width <= picture.width && glow.height <= picture.height, "the glow is larger than the picture");
    require(gaps.empty() || gaps.size() == size_t(picture.width) * picture.height, "each pixel needs a gap, or none");
    require(threads >= 1 && threads <= max_threads, "the threads are out of range");
    const size_t width = picture.width, row = 4 * width;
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
    share_out(picture.height, threads, [&](int bottom, int top) {
        for (int y = bottom; y < top; ++y) {
            const Between up(y, picture.height, glow.height);
            const uint8_t* const cut = gaps.empty() ? nullptr : &gaps[y * width];
            for (size_t x = 0, end; x < width; x = end) {  // a run of pixels that are equally deep in a gap
                const uint8_t gap = cut ? cut[x] : 0;
                end = cut ? std::find_if(cut + x, cut + width, [=](uint8_t next) { return next != gap; }) - cut : width;
                screen(picture.data + y * row + 4 * x, &widened[up.first * row + 4 * x],
                       &widened[up.second * row + 4 * x], up.share, uint16_t(256 - gap * cleared / 255), 4 * (end - x));
            }
        }
    });
}

}  // namespace hopfloom
