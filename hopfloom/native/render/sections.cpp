#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/pool.hpp"
#include "render/render.hpp"

namespace hopfloom {
namespace {

using Bytes = uint8_t __attribute__((vector_size(4)));
using Wholes = int32_t __attribute__((vector_size(16)));
using Floats = float __attribute__((vector_size(16)));

Floats colour_at(Pixels texture, float x, float y) {
    const auto texel = [&](int column, int row) {
        Bytes bytes;
        std::memcpy(&bytes, texture.data + 4 * (size_t(row) * texture.width + column), 4);
        return __builtin_convertvector(__builtin_convertvector(bytes, Wholes), Floats);
    };
    x = x > 0 ? std::min(x, texture.width - 1.f) : 0, y = y > 0 ? std::min(y, texture.height - 1.f) : 0;
    const int left = int(x), low = int(y);
    const int right = std::min(left + 1, texture.width - 1), high = std::min(low + 1, texture.height - 1);
    const Floats below = texel(left, low) + (texel(right, low) - texel(left, low)) * (x - left),
                 above = texel(left, high) + (texel(right, high) - texel(left, high)) * (x - left);
    return below + (above - below) * (y - low);
}

// The first pixel of a row that is inside a convex polygon, and the one after the last.
std::array<int, 2> span_of(const std::vector<std::array<float, 2>>& corners, float y, int width) {
    float left = float(width), right = 0;
    for (size_t k = 0; k < corners.size(); ++k) {
        const auto a = corners[k], b = corners[(k + 1) % corners.size()];
        const float x = a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1]) + 0.5f;
        if ((a[1] < y) != (b[1] < y)) left = std::min(left, x), right = std::max(right, x);
    }
    return {int(std::max(left, 0.f)), int(std::min(right, float(width)))};
}

}  // namespace

void draw_panel(Pixels picture, float* depths, const Panel& panel, int threads) {
    require(threads >= 1 && threads <= max_threads, "the threads are out of range");
    run_parallel(threads, [&, m = panel.mapping](int thread) {
        for (int y = thread; y < picture.height; y += threads) {
            const auto [left, right] = span_of(panel.corners, y + 0.5f, picture.width);
            for (int x = left; x < right; ++x) {
                const auto mapped = [&](int k) {
                    return m[3 * k] * (x + 0.5) + m[3 * k + 1] * (y + 0.5) + m[3 * k + 2];
                };
                const size_t at = size_t(y) * picture.width + x;
                uint8_t* const pixel = picture.data + 4 * at;
                const double depth = 1 / mapped(2);
                if (pixel[3] == 255 && depths[at] < depth) continue;
                Floats colour = colour_at(panel.texture, float(mapped(0) * depth), float(mapped(1) * depth));
                colour[3] = 255;
                if (pixel[3] && depths[at] < depth)
                    colour = colour * (1 - pixel[3] / 255.f) +
                             Floats{1.f * pixel[0], 1.f * pixel[1], 1.f * pixel[2], 1.f * pixel[3]};
                else depths[at] = float(depth);
                const Bytes bytes = __builtin_convertvector(__builtin_convertvector(colour + 0.01f, Wholes), Bytes);
                std::memcpy(pixel, &bytes, 4);
            }
        }
    });
}

void blend_section(Pixels picture, std::span<const SectionSite> sites, float reach) {
    require(reach > 0 && reach <= 100, "the reach is out of range");
    std::vector<std::array<float, 4>> sums(size_t(picture.width) * picture.height);
    for (const auto& [x, y, height, weight, colour] : sites) {
        if (!(std::abs(x) + std::abs(y) < 1e7f)) continue;
        const int right = std::min(picture.width, int(x + reach + 1)),
                  top = std::min(picture.height, int(y + reach + 1));
        for (int row = std::max(0, int(y - reach + 1)); row < top; ++row)
            for (int column = std::max(0, int(x - reach + 1)); column < right; ++column) {
                const float square = (column - x) * (column - x) + (row - y) * (row - y) + height * height;
                const float near = std::max(1 - square / (reach * reach), 0.f), share = weight * near * near * near;
                auto& sum = sums[size_t(row) * picture.width + column];
                for (int c = 0; c < 3; ++c) sum[c] += share * colour[c];
                sum[3] += share;
            }
    }
    for (size_t at = 0; at < sums.size(); ++at)
        for (int c = 0; c < 3; ++c) {
            const float mean = sums[at][c] / sums[at][3];
            picture.data[4 * at + c] = mean > 0 ? uint8_t(std::min(mean + 0.5f, 255.f)) : 0;
        }
}

}  // namespace hopfloom
