#include "render/render.hpp"

#include "bindings/arrays.hpp"

namespace hopfloom {

void bind_render(py::module_& module) {
    module.def("join_threads", [](const Grid& grid, const Array<NodeId>& nodes, const Array<uint8_t>& spins,
                                  int passes) {
        const Threads threads =
            without_gil([&, n = to_vector(nodes), s = to_vector(spins)] { return join_threads(grid, n, s, passes); });
        return py::make_tuple(to_array(threads.points), to_array(threads.next));
    });
}

}  // namespace hopfloom
