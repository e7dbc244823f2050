#include "render/render.hpp"

#include "bindings/arrays.hpp"

namespace hopfloom {

void bind_render(py::module_& module) {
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

    module.def("join_threads", [](const Grid& grid, const Array<NodeId>& nodes, const Array<uint8_t>& spins,
                                  int passes) {
        const Threads threads =
            without_gil([&, n = to_vector(nodes), s = to_vector(spins)] { return join_threads(grid, n, s, passes); });
        return py::make_tuple(to_array(threads.points), to_array(threads.next));
    });
}

}  // namespace hopfloom
