#include <cstring>

#include "common/pool.hpp"
#include "render/render.hpp"

namespace hopfloom {
namespace {

// Four pixels of a row are lit at once.
using Floats = float __attribute__((vector_size(16)));
using Wholes = int32_t __attribute__((vector_size(16)));
using Shorts = uint16_t __attribute__((vector_size(16)));  // two for each pixel

constexpr float whitening = 0.12f, largest = 1e6;

// `even` holds the red and the blue of the light, and `odd` its green. Each pixel takes its share, in 256ths.
Shorts screened(Shorts pixels, Shorts even, Shorts odd, Wholes shares) {
    const auto lit = [twice = Shorts(shares | shares << 16)](Shorts there, Shorts colour) {
        return there + ((255 - there) * (colour * twice >> 8) >> 8);
    };
    return lit(pixels & 255, even) | lit(pixels >> 8, odd) << 8;
}

}  // namespace

void draw_stars(Pixels picture, std::span<const Spot> spots, StridedColours colours, int threads) {
    share_out(picture.height, threads, [=](float bottom, float top) {
        for (size_t i = 0; i < spots.size(); ++i) {
            const auto [x, y, radius, strength] = spots[i];
            const bool shows = strength > 0 && radius > 0 && radius < largest && x + radius > 0 &&
                               x - radius < float(picture.width) && y + radius > bottom && y - radius < top;
            if (!shows) continue;
            const auto pale = [&](int k) { return int(255 * whitening + (1 - whitening) * colours.at(i, k)); };
            const Shorts even = Shorts(Wholes{} + (pale(0) | pale(2) << 16)), odd = Shorts(Wholes{} + pale(1));
            const int left = int(std::max(x - radius + 0.5f, 0.f));
            const int right = int(std::min(x + radius + 0.5f, float(picture.width)));
            const int last = int(std::min(y + radius + 0.5f, top));
            const float narrowness = 1 / (radius * radius), peak = 256 * std::min(strength, 1.f);
            for (int column = left; column < right; column += 4) {
                const Floats across = Floats{0.5f, 1.5f, 2.5f, 3.5f} + float(column) - x;
                for (int row = int(std::max(y - radius + 0.5f, bottom)); row < last; ++row) {
                    const float up = row + 0.5f - y;
                    Floats near = 1 - (across * across + up * up) * narrowness;
                    near = near > 0 ? near : 0;
                    const auto light = [&](size_t bytes) {
                        uint8_t* const at = picture.data + 4 * (size_t(row) * picture.width + column);
                        Shorts pixels{};
                        std::memcpy(&pixels, at, bytes);
                        pixels = screened(pixels, even, odd, __builtin_convertvector(peak * near * near, Wholes));
                        std::memcpy(at, &pixels, bytes);
                    };
                    if (column + 4 <= picture.width) light(sizeof(Shorts));
                    else light(4 * (picture.width - column));
                }
            }
        }
    });
}

}  // namespace hopfloom
