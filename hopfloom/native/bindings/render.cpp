#include "render/render.hpp"

#include <algorithm>

#include "bindings/arrays.hpp"
#include "common/pool.hpp"
#include "render/tubes.hpp"
#include "render/volume.hpp"

namespace hopfloom {
namespace {

Lens lens_of(const std::array<Vector, 4>& frame, float focal) {
    const auto fits = [](float value) { return std::abs(value) < 1e12f; };
    for (const Vector& vector : frame) require(std::ranges::all_of(vector, fits), "the camera is out of range");
    require(focal > 0 && fits(focal), "the focal length is out of range");
    return {frame[0], frame[1], frame[2], frame[3], focal};
}

// A copy of rows of floats, as records that hold nothing else.
template <class Record>
std::vector<Record> records_of(const Array<float>& rows) {
    require(rows.ndim() == 2 && rows.shape(1) * sizeof(float) == sizeof(Record), "the rows have the wrong length");
    const auto* const first = reinterpret_cast<const Record*>(rows.data());
    return {first, first + rows.shape(0)};
}

float* depths_for(Pixels picture, Array<float>& depths) {
    require(depths.size() == py::ssize_t{picture.width} * picture.height, "each pixel needs a depth");
    return depths.mutable_data();
}

Paths paths_of(const Array<double>& points, const Array<int32_t>& counts, const Array<uint8_t>& closed) {
    require(points.ndim() == 2 && points.shape(1) == 3 && points.shape(0) < 1 << 28, "points have shape (n, 3)");
    const auto *at = reinterpret_cast<const Point*>(points.data()), *const end = at + points.shape(0);
    std::vector<Curve> curves;
    for (const int32_t count : to_vector(counts)) {
        require(count > 0 && count <= end - at, "the counts do not fit the points");
        curves.emplace_back(at, at + count), at += count;
    }
    require(at == end, "the counts do not fit the points");
    return {curves, to_vector(closed)};
}

void bind_tubes(py::module_& module) {
    using Points = const Array<double>&;
    using Counts = const Array<int32_t>&;
    using Flags = const Array<uint8_t>&;

    module.def("join_streamlines", [](const Grid& grid, const Array<NodeId>& nodes, Flags spins, Flags on_strand) {
        const Streamlines lines = without_gil([&, n = to_vector(nodes), s = to_vector(spins),
                                               o = to_vector(on_strand)] { return join_streamlines(grid, n, s, o); });
        return py::make_tuple(to_array(lines.order), to_array(lines.counts), to_array(lines.closed));
    });

    module.def("smooth_paths", [](Points points, Counts counts, Flags closed, int passes, double leash) {
        const Paths paths = paths_of(points, counts, closed);
        return to_array(without_gil([&] { return smooth_paths(paths, passes, leash); }));
    });

    module.def("fit_radii", [](Points points, Counts counts, Flags closed, double radius) {
        const Paths paths = paths_of(points, counts, closed);
        return to_array(without_gil([&] { return fit_radii(paths, radius); }));
    });

    module.def("tube_mesh", [](Points points, Counts counts, Flags closed, const Array<float>& radii, int sides) {
        const Paths paths = paths_of(points, counts, closed);
        const Mesh mesh = without_gil([&, r = to_vector(radii)] { return tube_mesh(paths, r, sides); });
        return py::make_tuple(to_array(mesh.points), to_array(mesh.triangles), to_array(mesh.normals),
                              to_array(mesh.sources));
    });

    module.def(
        "draw_tubes",
        [](Array<uint8_t> picture, Array<float> depths, Array<uint8_t> gaps, Points points, Counts counts, Flags closed,
           const Array<float>& placed, float pixels_a_unit, float gap, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            const Paths paths = paths_of(points, counts, closed);
            require(gaps.size() == depths.size(), "each pixel needs a place for its gap");
            without_gil(
                [&, out = depths_for(onto, depths), cut = gaps.mutable_data(), rows = records_of<TubePoint>(placed)] {
                    draw_tubes(onto, out, cut, paths, rows, pixels_a_unit, gap, threads);
                });
        },
        py::arg().noconvert(), py::arg().noconvert(), py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(),
        py::arg(), py::arg(), py::arg());

    module.def(
        "draw_rods",
        [](Array<uint8_t> picture, Array<float> depths, const Array<float>& placed, Counts following,
           float pixels_a_unit, const Array<float>& light, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            const LitBall ball{records_of<Lit>(light), int(std::lround(std::sqrt(light.shape(0))))};
            without_gil(
                [&, out = depths_for(onto, depths), rows = records_of<TubePoint>(placed), next = to_vector(following)] {
                    draw_rods(onto, out, rows, next, pixels_a_unit, ball, threads);
                });
        },
        py::arg().noconvert(), py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg());
}

void bind_finishing(py::module_& module) {
    module.def(
        "blend_section",
        [](Array<uint8_t> picture, const Array<float>& sites, float reach) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            without_gil([&, rows = records_of<SectionSite>(sites)] { blend_section(onto, rows, reach); });
        },
        py::arg().noconvert(), py::arg(), py::arg());

    module.def(
        "draw_panel",
        [](Array<uint8_t> picture, Array<float> depths, const Array<uint8_t>& texture, const Array<float>& corners,
           const std::array<double, 9>& mapping, int threads) {
            auto texels = to_vector(texture);
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            const Panel panel{pixels_of(texture, texels.data()), records_of<std::array<float, 2>>(corners), mapping};
            without_gil([&, out = depths_for(onto, depths)] { draw_panel(onto, out, panel, threads); });
        },
        py::arg().noconvert(), py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg());

    module.def(
        "shade_by_depth",
        [](Array<uint8_t> picture, Array<float> depths, float pixels_a_unit, float reach, float gap, float step,
           int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            without_gil([&, in = depths_for(onto, depths)] {
                shade_by_depth(onto, in, {pixels_a_unit, reach, gap, step}, threads);
            });
        },
        py::arg().noconvert(), py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg());

    module.def(
        "lay_on_background",
        [](Array<uint8_t> picture, std::array<uint8_t, 3> background, uint8_t ink, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            without_gil([&] { lay_on_background(onto, background, ink, threads); });
        },
        py::arg().noconvert(), py::arg(), py::arg(), py::arg());
}

void bind_volume(py::module_& module) {
    module.def(
        "draw_balls",
        [](Array<uint8_t> picture, Array<float> depths, const Grid& grid, const std::array<Vector, 4>& frame,
           float focal, const Array<NodeId>& nodes, const Array<float>& radii, const Array<uint8_t>& tints,
           const Array<uint8_t>& glows, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            const Balls balls{to_vector(nodes), to_vector(radii), to_vector(tints), to_vector(glows)};
            without_gil([&, out = depths_for(onto, depths)] {
                draw_balls(onto, out, grid, lens_of(frame, focal), balls, threads);
            });
        },
        py::arg().noconvert(), py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(),
        py::arg(), py::arg());

    module.def(
        "draw_fog",
        [](Array<uint8_t> picture, Array<float> depths, const Grid& grid, const std::array<Vector, 4>& frame,
           float focal, const Array<uint8_t>& colours, float gain, bool fine, int threads) {
            const Pixels onto = pixels_of(picture, picture.mutable_data());
            const Fog fog{to_vector(colours), gain, fine};
            const float* const solid = depths_for(onto, depths);
            without_gil([&] { draw_fog(onto, solid, grid, lens_of(frame, focal), fog, threads); });
        },
        py::arg().noconvert(), py::arg().noconvert(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(),
        py::arg());
}

}  // namespace

void bind_render(py::module_& module) {
    bind_tubes(module), bind_volume(module), bind_finishing(module);

    module.def(
        "screen_glow",
        [](Array<uint8_t> picture, const Array<uint8_t>& glow, const Array<uint8_t>& gaps, int threads) {
            const auto cut = to_vector(gaps);
            auto light = to_vector(glow);
            const Pixels onto = pixels_of(picture, picture.mutable_data()), from = pixels_of(glow, light.data());
            without_gil([&] { screen_glow(onto, from, cut, threads); });
        },
        py::arg().noconvert(), py::arg(), py::arg(), py::arg());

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
}

}  // namespace hopfloom
