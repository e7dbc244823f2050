#include "weave/weave.hpp"

#include "bindings/arrays.hpp"

namespace hopfloom {

void bind_weave(py::module_& module) {
    module.def("route", [](const Grid& grid, const std::vector<Array<double>>& curves, const Array<NodeId>& taken) {
        py::list paths;
        for (const Path& path :
             without_gil([&, c = to_curves(curves), t = to_vector(taken)] { return route(grid, c, t); }))
            paths.append(py::make_tuple(to_array(path.nodes), to_array(path.spins)));
        return paths;
    });

    module.def(
        "relax", [](const std::vector<Array<double>>& curves, double gap, double tension, Point room, int steps) {
            return to_arrays(without_gil([&, c = to_curves(curves)] { return relax(c, {gap, tension, room, steps}); }));
        });
}

}  // namespace hopfloom
