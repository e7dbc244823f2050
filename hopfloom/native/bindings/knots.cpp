#include "knots/knots.hpp"

#include "bindings/arrays.hpp"

namespace hopfloom {

void bind_knots(py::module_& module) {
    module.attr("MAX_COORDINATE") = max_coordinate;

    module.def("route", [](const Grid& grid, const std::vector<Array<double>>& curves, const Array<NodeId>& taken) {
        py::list paths;
        for (const Path& path :
             without_gil([&, c = to_curves(curves), t = to_vector(taken)] { return route(grid, c, t); }))
            paths.append(py::make_tuple(to_array(path.nodes), to_array(path.spins)));
        return paths;
    });

    module.def("trace", [](const Grid& grid, const Array<uint8_t>& spins, const Array<NodeId>& occupied) {
        auto work = [&, s = to_vector(spins), o = to_vector(occupied)]() mutable {
            return trace(grid, std::move(s), o);
        };
        py::list cycles;
        for (const auto& cycle : without_gil(std::move(work))) cycles.append(to_array(cycle));
        return cycles;
    });

    module.def("linking", [](const std::vector<Array<int>>& polygons) {
        const auto matrix = without_gil([p = to_curves(polygons)] { return linking(p); });
        return to_array(matrix).reshape({polygons.size(), polygons.size()});
    });
}

}  // namespace hopfloom
