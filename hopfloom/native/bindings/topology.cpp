#include "topology/topology.hpp"

#include "bindings/arrays.hpp"

namespace hopfloom {

void bind_topology(py::module_& module) {
    using Strands = std::vector<std::vector<int>>;
    module.attr("MAX_COORDINATE") = max_coordinate;
    module.attr("MAX_LINKED") = max_curves;
    module.attr("MAX_CROSSINGS") = max_crossings;
    py::register_exception<TooTangled>(module, "TooTangled", PyExc_ValueError);

    module.def("clearance", [](const std::vector<Array<double>>& curves, double at_most) {
        return without_gil([&, c = to_curves(curves)] { return clearance(c, at_most); });
    });

    module.def("writhe", [](const Array<double>& curve) {
        return without_gil([c = to_curves<double>({curve})] { return writhe(c[0]); });
    });

    module.def("linking", [](const std::vector<Array<int>>& polygons) {
        const auto matrix = without_gil([p = to_curves(polygons)] { return linking(p); });
        return to_array(matrix).reshape({polygons.size(), polygons.size()});
    });

    module.def("shrink", [](const std::vector<Array<int>>& polygons) {
        return to_arrays(without_gil([p = to_curves(polygons)] { return shrink(p); }));
    });

    module.def("simple_diagram", [](const std::vector<Array<int>>& polygons) {
        return without_gil([p = to_curves(polygons)] {
            Diagram diagram = project(p);
            simplify(diagram);
            return std::pair(diagram.strands, diagram.signs);
        });
    });

    module.def("alexander", [](const Strands& strands, const std::vector<int>& signs, int64_t prime) {
        return without_gil([&] { return alexander({strands, signs}, prime); });
    });

    module.def("bracket", [](const Strands& strands, const std::vector<int>& signs, int64_t prime) {
        return without_gil([&] { return bracket({strands, signs}, prime); });
    });
}

}  // namespace hopfloom
