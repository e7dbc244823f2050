#include "render/render.hpp"

#include <algorithm>

#include "bindings/arrays.hpp"
#include "common/pool.hpp"
#include "render/volume.hpp"

namespace hopfloom {
namespace {

Lens lens_of(const std::array<Vector, 4>& frame, float focal) {
    const auto fits = [](float value) { return std::abs(value) < 1e12f; };
    for (const Vector& vector : frame) require(std::ranges::all_of(vector, fits), "the camera is out of range");
    require(focal > 0 && fits(focal), "the focal length is out of range");
    return {frame[0], frame[1], frame[2], frame[3], focal};
}

void bind_volume(py::module_& module) {
    module.def(
        "draw_balls",
        [](Array<uint8_t> picture, const Grid& grid, const std::array<Vector, 4>& frame, float focal,
           const Array<NodeId>& nodes, const Array<float>& radii, const Array<uint8_t>& tints,
           const Array<uint8_t>& glows, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            const Balls balls{to_vector(nodes), to_vector(radii), to_vector(tints), to_vector(glows)};
            Array<float> depths({onto.height, onto.width});
            without_gil([&, out = depths.mutable_data()] {
                draw_balls(onto, out, grid, lens_of(frame, focal), balls, threads);
            });
            return depths;
        },
        py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg());

    module.def(
        "draw_fog",
        [](Array<uint8_t> picture, const Grid& grid, const std::array<Vector, 4>& frame, float focal,
           const Array<uint8_t>& colours, float gain, const std::optional<Array<float>>& depths, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            require(!depths || 4 * depths->size() == picture.size(), "each pixel needs a depth");
            const Fog fog{to_vector(colours), gain};
            const float* const solid = depths ? depths->data() : nullptr;
            without_gil([&] { draw_fog(onto, solid, grid, lens_of(frame, focal), fog, threads); });
        },
        py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg());
}

}  // namespace

void bind_render(py::module_& module) {
    bind_volume(module);

    module.def(
        "screen_glow",
        [](Array<uint8_t> picture, const Array<uint8_t>& glow) {
            auto light = to_vector(glow);
            const Pixels onto = pixels_of(picture, picture.mutable_data()), from = pixels_of(glow, light.data());
            without_gil([&] { screen_glow(onto, from); });
        },
        py::arg().noconvert(), py::arg());

    module.def(
        "draw_lines",
        [](Array<uint8_t> picture, const Array<float>& pixels, const Array<uint8_t>& light, const Array<int32_t>& next,
           float width, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            const Lines lines{to_vector(pixels), to_vector(light), to_vector(next)};
            without_gil([&] { draw_lines(onto, lines, width, threads); });
        },
        py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg());

    module.def(
        "draw_stars",
        [](Array<uint8_t> picture, const Array<float>& spots, const py::array_t<uint8_t, 0>& colours, int threads) {
            require(colours.ndim() == 2 && colours.shape(1) == 3, "colours have shape (n, 3)");
            require(size_t(spots.nbytes()) == colours.shape(0) * sizeof(Spot), "each colour needs a spot");
            require(threads >= 1 && threads <= max_threads, "the threads are out of range");
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            const std::span places(reinterpret_cast<const Spot*>(spots.data()), colours.shape(0));
            const StridedColours rows{colours.data(), colours.strides(0), colours.strides(1)};
            without_gil([&] { draw_stars(onto, places, rows, threads); });
        },
        py::arg().noconvert(), py::arg(), py::arg(), py::arg());

    module.def(
        "join_streamlines", [](const Grid& grid, const Array<NodeId>& nodes, const Array<uint8_t>& spins, int passes) {
            const Streamlines lines = without_gil(
                [&, n = to_vector(nodes), s = to_vector(spins)] { return join_streamlines(grid, n, s, passes); });
            return py::make_tuple(to_array(lines.points), to_array(lines.next));
        });
}

}  // namespace hopfloom
