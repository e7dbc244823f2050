#include "topology/topology.hpp"

#include "bindings/arrays.hpp"
#include "topology/vortices.hpp"

namespace hopfloom {

void bind_topology(py::module_& module) {
    using Strands = std::vector<std::vector<int>>;
    module.attr("MAX_COORDINATE") = max_coordinate;
    module.attr("MAX_CHAIN_COORDINATE") = max_chain_coordinate;
    module.attr("MAX_LINKED") = max_curves;
    module.attr("MAX_CROSSINGS") = max_crossings;
    module.attr("VORTEX_STEPS") = vortex_steps;
    py::register_exception<TooTangled>(module, "TooTangled", PyExc_ValueError);

    module.def("trace_vortices", [](const Grid& grid, const Array<float>& re, const Array<float>& im) {
        require(re.size() == grid.nodes() && im.size() == grid.nodes(), "there must be a value for each node");
        const auto found = without_gil([&] { return trace_vortices(grid, re.data(), im.data()); });
        return py::make_tuple(to_array(found.points), to_array(found.nodes), to_array(found.counts),
                              to_array(found.windings), to_array(found.closed), to_array(found.charges));
    });

    module.def(
        "clearance",
        [](const std::vector<Array<double>>& curves, double at_most, bool open) {
            return without_gil([&, c = to_curves(curves)] { return clearance(c, at_most, open); });
        },
        py::arg("curves"), py::arg("at_most"), py::arg("open") = false);

    module.def("rounds_safely", [](const std::vector<Array<double>>& curves, double reach, bool open) {
        return without_gil([&, c = to_curves(curves)] { return rounds_safely(c, reach, open); });
    });

    module.def(
        "writhe",
        [](const Array<double>& curve, bool open) {
            return without_gil([&, c = to_curves<double>({curve})] { return writhe(c[0], open); });
        },
        py::arg("curve"), py::arg("open") = false);

    // A closure is three rows. A diagram is a pair of tuples, its visits and its signs, so it can be a cache's key.
    module.def("close_chain", [](const Array<int>& chain, const Array<int>& rows) {
        const auto given = to_curves<int>({chain, rows});
        require(given[1].size() % 3 == 0, "a closure is three rows");
        std::vector<Closure> closures;
        for (auto row = given[1].begin(); row != given[1].end(); row += 3) closures.push_back({row[0], row[1], row[2]});
        const auto found = without_gil([&] { return close_chain(given[0], closures); });
        py::list diagrams;
        for (const auto& [strands, signs] : found.diagrams)
            diagrams.append(py::make_tuple(py::tuple(py::cast(strands[0])), py::tuple(py::cast(signs))));
        return py::make_tuple(diagrams, found.hashes, found.of_closure);
    });

    module.def("alexander_hash", [](const Strands& strands, const std::vector<int>& signs) {
        return without_gil([&] { return alexander_hash({strands, signs}); });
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
