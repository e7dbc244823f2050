// The fog has no detail finer than a cell, so rays are cast every few pixels and the picture is filled in between.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/pool.hpp"
#include "render/volume.hpp"

namespace hopfloom {
namespace {

using Light = float __attribute__((vector_size(16)));
using Wholes = int32_t __attribute__((vector_size(16)));
using Bytes = uint8_t __attribute__((vector_size(4)));

constexpr int64_t most_cells = 600'000;  // a larger box is drawn coarser
constexpr float fine_rays_a_cell = 3.5f, quick_rays_a_cell = 1.2f, most_rays = 250'000;
constexpr float veil = 0.3f;      // fog before a ball is thinned, so that solids stay crisp
constexpr float opacity = 0.25f;  // how much of the light behind it fog takes, for the light that it gives

// Each cell is the mean of a cube of places, half of which are sites. The cells all round the box are dark.
class Cells {
  public:
    Cells(const Grid& grid, const Fog& fog) {
        for (;; scale *= 2) {
            for (int k = 0; k < 3; ++k) size[k] = grid.size[k] / scale + 3;
            if (int64_t{size[0]} * size[1] * size[2] <= most_cells) break;
        }
        stride = {1, size[0], size[0] * size[1]};
        light.resize(size_t(stride[2]) * size[2]);
        float linear[256];
        for (int level = 0; level < 256; ++level)
            linear[level] = level * level * fog.gain / (65025.f * 4 * scale * scale);

        const uint8_t* colour = fog.colours.data();
        const auto cell = [&](int place, int k) { return (place / scale + 1) * stride[k]; };
        for (int z = 0; z < grid.size[2]; ++z)
            for (int y = 0; y < grid.size[1]; ++y) {
                Light* const rows[4] = {&light[cell(z, 2) + cell(y, 1)], &light[cell(z, 2) + cell(y + 1, 1)],
                                        &light[cell(z + 1, 2) + cell(y, 1)], &light[cell(z + 1, 2) + cell(y + 1, 1)]};
                for (int x = (y + z) % 2; x < grid.size[0]; x += 2, colour += 3) {
                    const int brightest = std::max({colour[0], colour[1], colour[2]});
                    if (!brightest) continue;
                    // Brighter than on a screen where it is bright, since a ray adds up much that is faint.
                    const Light own =
                        Light{linear[colour[0]], linear[colour[1]], linear[colour[2]], opacity * linear[brightest]} *
                        (0.15f + brightest / 200.f);
                    const int left = cell(x, 0), right = cell(x + 1, 0);
                    for (Light* const row : rows) row[left] += own, row[right] += own;
                }
            }
    }

    // The light along a whole ray, and along it as far as the depth `stop`. It is sampled on each plane of cells
    // across its main axis.
    std::array<Light, 2> march(const Vector& eye, const Vector& way, float stop) const {
        Vector from, pace;
        float enter = 0, leave = INFINITY;
        for (int k = 0; k < 3; ++k) {
            from[k] = (eye[k] + 1 - scale / 2.f) / scale + 1, pace[k] = (way[k] == 0 ? 1e-9f : way[k]) / scale;
            const float a = -from[k] / pace[k], b = (size[k] - 1 - from[k]) / pace[k];
            enter = std::max(enter, std::min(a, b)), leave = std::min(leave, std::max(a, b));
        }
        if (!(enter < leave && leave < 1e9f)) return {};
        const int main = int(std::ranges::max_element(pace, {}, [](float p) { return std::abs(p); }) - pace.begin());
        const int a = (main + 1) % 3, b = (main + 2) % 3, step = pace[main] > 0 ? 1 : -1;
        const float each = step / pace[main], length = std::hypot(pace[0], pace[1], pace[2]) * each;
        const float start = std::clamp(from[main] + enter * pace[main], 0.f, size[main] - 1.f);
        const float last_u = size[a] - 1.001f, last_v = size[b] - 1.001f;
        const int across = stride[a], along = stride[b];

        Light whole{}, before{};
        float clear = length;
        int plane = int(step > 0 ? std::ceil(start) : start);
        for (float depth = (plane - from[main]) / pace[main]; depth < leave && unsigned(plane) < unsigned(size[main]);
             depth += each, plane += step) {
            const float u = std::min(last_u, std::max(0.f, from[a] + depth * pace[a]));
            const float v = std::min(last_v, std::max(0.f, from[b] + depth * pace[b]));
            const Light* const at = &light[plane * stride[main] + int(u) * across + int(v) * along];
            const Light low = at[0] + (at[across] - at[0]) * (u - int(u));
            const Light high = at[along] + (at[along + across] - at[along]) * (u - int(u));
            const Light here = low + (high - low) * (v - int(v));
            whole += here * clear;
            if (depth < stop) before = whole;
            clear *= std::max(1 - here[3] * length, 0.f);
        }
        return {whole, before};
    }

    int scale = 1;  // the side of a cell

  private:
    Site size, stride;
    std::vector<Light> light;  // linear RGB, and how much is absorbed
};

// From 0 to 1, as a screen shows it. Bright light of any colour runs to white.
Light shown(Light light) {
    light += 0.12f * light[3] * light[3];
    light = light * (1 + light) / (1 + light + light * light);
    for (int c = 0; c < 3; ++c) light[c] = std::sqrt(light[c]) * (0.6f + 0.4f * light[c]);
    light[3] = 0;
    return light;
}

}  // namespace

void draw_fog(Pixels picture, const float* depths, const Grid& grid, const Lens& lens, const Fog& fog, int threads) {
    require(grid.dimensions == 3 && fog.colours.size() == 3 * size_t(grid.nodes()), "each node needs a colour");
    require(threads >= 1 && threads <= max_threads && fog.gain >= 0 && fog.gain < 1e6f, "threads or gain out of range");
    const Cells cells(grid, fog);
    const int width = picture.width, height = picture.height;
    const float distance = distance_to_middle(lens, grid);
    const float finest = std::sqrt(float(width) * height / most_rays) + 1,
                wanted = lens.focal * cells.scale / distance / (fog.fine ? fine_rays_a_cell : quick_rays_a_cell);
    const int gap = int(std::max(finest, wanted < 16 ? wanted : 16)), columns = width / gap + 2,
              rows = height / gap + 2;

    std::vector<std::array<Light, 2>> rays(size_t(rows) * columns);
    run_parallel(threads, [&](int k) {
        for (int row = k; row < rows; row += threads)
            for (int column = 0; column < columns; ++column) {
                const int x = column * gap, y = row * gap;
                float stop = INFINITY;  // at the nearest ball among the pixels that this ray counts in
                for (int j = std::max(y - gap + 1, 0); j < std::min(y + gap, height); j += (gap + 1) / 2)
                    for (int i = std::max(x - gap + 1, 0); i < std::min(x + gap, width); i += (gap + 1) / 2)
                        stop = std::min(stop, depths[size_t(j) * width + i]);
                const float u = (x + 0.5f - width / 2.f) / lens.focal, v = (y + 0.5f - height / 2.f) / lens.focal;
                Vector way;
                for (int c = 0; c < 3; ++c) way[c] = u * lens.right[c] + v * lens.up[c] - lens.back[c];
                const auto [whole, before] = cells.march(lens.eye, way, stop);
                if (whole[3] > 0) rays[size_t(row) * columns + column] = {shown(whole), shown(veil * before)};
            }
    });
    run_parallel(threads, [&](int k) {
        for (int y = k; y < height; y += threads) {
            const auto *const below = &rays[size_t(y / gap) * columns], *const above = below + columns;
            const float up = float(y % gap) / gap, each = 1.f / gap;
            for (int column = 0; column * gap < width; ++column) {
                Light left[2], right[2];
                for (int hit = 0; hit < 2; ++hit) {
                    left[hit] = below[column][hit] + (above[column][hit] - below[column][hit]) * up;
                    right[hit] = below[column + 1][hit] + (above[column + 1][hit] - below[column + 1][hit]) * up;
                }
                const Light either = left[0] + right[0];
                if (either[0] + either[1] + either[2] == 0) continue;
                for (int i = 0; i < gap && column * gap + i < width; ++i) {
                    const size_t at = size_t(y) * width + column * gap + i;
                    const bool hit = depths[at] < INFINITY;
                    Bytes pixel;
                    std::memcpy(&pixel, picture.data + 4 * at, 4);
                    const Light under = __builtin_convertvector(__builtin_convertvector(pixel, Wholes), Light);
                    const Light over = left[hit] + (right[hit] - left[hit]) * (i * each);
                    pixel =
                        __builtin_convertvector(__builtin_convertvector(under + (255 - under) * over, Wholes), Bytes);
                    std::memcpy(picture.data + 4 * at, &pixel, 4);
                }
            }
        }
    });
}

}  // namespace hopfloom
