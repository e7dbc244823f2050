#include <cstring>

#include "common/pool.hpp"
#include "render/render.hpp"

namespace hopfloom {
namespace {

using Bytes = uint8_t __attribute__((vector_size(4)));
using Shorts = uint16_t __attribute__((vector_size(8)));

constexpr float whitening = 0.12f, largest = 1e6;

}  // namespace

void draw_stars(Pixels picture, std::span<const Spot> spots, StridedColours colours, int threads) {
    share_out(picture.height, threads, [=](float bottom, float top) {
        for (size_t i = 0; i < spots.size(); ++i) {
            const auto [x, y, radius, strength] = spots[i];
            const bool shows = strength > 0 && radius > 0 && radius < largest && x + radius > 0 &&
                               x - radius < float(picture.width) && y + radius > bottom && y - radius < top;
            if (!shows) continue;
            Shorts colour{};
            for (int k = 0; k < 3; ++k) colour[k] = uint16_t(255 * whitening + (1 - whitening) * colours.at(i, k));
            const int left = int(std::max(x - radius + 0.5f, 0.f));
            const int right = int(std::min(x + radius + 0.5f, float(picture.width)));
            const int last = int(std::min(y + radius + 0.5f, top));
            const float narrowness = 1 / (radius * radius), peak = 256 * std::min(strength, 1.f);
            for (int row = int(std::max(y - radius + 0.5f, bottom)); row < last; ++row)
                for (int column = left; column < right; ++column) {
                    const float across = column + 0.5f - x, up = row + 0.5f - y;
                    const float near = std::max(0.f, 1 - (across * across + up * up) * narrowness);
                    const uint16_t share = uint16_t(peak * near * near);
                    const Shorts light = colour * share >> 8;
                    uint8_t* const at = picture.data + 4 * (size_t(row) * picture.width + column);
                    Bytes pixel;
                    std::memcpy(&pixel, at, 4);
                    const Shorts there = __builtin_convertvector(pixel, Shorts);
                    pixel = __builtin_convertvector(there + ((255 - there) * light >> 8), Bytes);
                    std::memcpy(at, &pixel, 4);
                }
        }
    });
}

}  // namespace hopfloom
