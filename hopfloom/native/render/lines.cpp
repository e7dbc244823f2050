#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/pool.hpp"
#include "render/render.hpp"

namespace hopfloom {
namespace {

using Pixel = std::array<float, 2>;
using Bytes = uint8_t __attribute__((vector_size(4)));
using Floats = float __attribute__((vector_size(16)));
using Wholes = int32_t __attribute__((vector_size(16)));

constexpr float far_off = 1e7;  // pixels; also stops what is not a number

// The rows that one thread draws.
struct Band {
    Pixels picture;
    int bottom, top;

    void lighten(int x, int y, Floats light) const {
        uint8_t* at = picture.data + 4 * (size_t(y) * picture.width + x);
        const Bytes ours = __builtin_convertvector(__builtin_convertvector(light, Wholes), Bytes);
        Bytes there;
        std::memcpy(&there, at, 4);
        there = there > ours ? there : ours;
        std::memcpy(at, &there, 4);
    }

    // Walks along the axis in which the line is longer, and covers a short span across it at each step.
    template <int along>
    void line(Pixel a, Pixel b, Floats from, Floats to, float width) const {
        constexpr int across = 1 - along;
        if (a[along] > b[along]) std::swap(a, b), std::swap(from, to);
        const float low[2] = {0, float(bottom)}, high[2] = {float(picture.width), float(top)};
        const float run = std::max(b[along] - a[along], 1e-3f), slope = (b[across] - a[across]) / run;
        const float secant = std::sqrt(1 + slope * slope), reach = (width + 1) / 2 * secant, cosine = 1 / secant;
        const int first = int(std::clamp(a[along], low[along], high[along])),
                  end = int(std::clamp(b[along] + 0.5f, low[along], high[along]));
        const Floats change = (to - from) / run;
        for (int step = first; step < end; ++step) {
            const float gone = step + 0.5f - a[along], middle = a[across] + slope * gone;
            const Floats light = from + change * std::min(std::max(gone, 0.f), run);
            const int last = int(std::min(middle + reach + 0.5f, high[across]));
            for (int side = int(std::max(middle - reach + 0.5f, low[across])); side < last; ++side) {
                const float cover = std::min(std::max(reach - std::abs(side + 0.5f - middle), 0.f) * cosine, 1.f);
                lighten(along ? side : step, along ? step : side, light * cover);
            }
        }
    }
};

}  // namespace

void draw_lines(Pixels picture, const Lines& lines, float width, int threads) {
    const int count = int(lines.next.size());
    require(lines.pixels.size() == 2 * lines.next.size() && lines.light.size() == 3 * lines.next.size(),
            "each point needs a place, a colour and a next");
    require(width > 0 && width <= 1000 && threads >= 1 && threads <= max_threads, "width or threads out of range");
    for (const int32_t next : lines.next) require(next >= -1 && next < count, "no such point");

    const auto place = [&](int i) { return Pixel{lines.pixels[2 * i], lines.pixels[2 * i + 1]}; };
    const auto light = [&](int i) {
        return Floats{float(lines.light[3 * i]), float(lines.light[3 * i + 1]), float(lines.light[3 * i + 2]), 0};
    };
    std::vector<uint8_t> drawn(size_t{4} * picture.width * picture.height);
    run_parallel(threads, [&](int k) {
        const Band band{{drawn.data(), picture.width, picture.height},
                        int(int64_t{picture.height} * k / threads),
                        int(int64_t{picture.height} * (k + 1) / threads)};
        for (int i = 0; i < count; ++i) {
            const int j = lines.next[i] < 0 ? i : lines.next[i];
            Pixel a = place(i), b = place(j);
            if (!(std::abs(a[0]) + std::abs(a[1]) + std::abs(b[0]) + std::abs(b[1]) < far_off)) continue;
            if (std::max(a[1], b[1]) + 2 * width < band.bottom || std::min(a[1], b[1]) - 2 * width > band.top) continue;
            if (i == j) a[0] -= 0.6f * width, b[0] += 0.6f * width;
            if (std::abs(b[0] - a[0]) >= std::abs(b[1] - a[1])) band.line<0>(a, b, light(i), light(j), width);
            else band.line<1>(a, b, light(i), light(j), width);
        }
        const uint8_t* __restrict from = drawn.data();
        uint8_t* __restrict onto = picture.data;
        const size_t row = size_t{4} * picture.width;
        for (size_t i = row * band.bottom; i < row * band.top; ++i) onto[i] += std::min<uint8_t>(from[i], ~onto[i]);
    });
}

}  // namespace hopfloom
